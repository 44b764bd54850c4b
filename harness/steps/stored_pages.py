"""Pages for the commands that look closely: from the cache where it has them, and otherwise from the source."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from harness.archive.cache import is_sound
from harness.archive.candidates import Window, candidates, has_likely_pages
from harness.archive.sources.choice import SourceChoice
from harness.archive.sources.protocol import WHOLE_ARCHIVE
from harness.archive.sources.warc_folder import collected_pages
from harness.errors import ArchiveError
from harness.records.content import Check, Sample
from harness.steps.retrieval import Retrieval
from harness.steps.workspace import Workspace
from harness.store.store import StoredCheck

log = logging.getLogger(__name__)


def stored_check(work: Workspace, host: str) -> Check | None:
    """The newest by T. A later date on which nothing was found does not hide it."""
    checks = [check for check in work.store.checks(host) if check.day <= work.content_date]
    with_pages = [check for check in checks if check.tally["newest"]] or checks
    return load(work, with_pages[-1]) if with_pages else None


def load(work: Workspace, check: StoredCheck) -> Check:
    return Check(check.day, work.store.sample(check.sample), check.source, check.crawl, check.complete)


def is_cached(work: Workspace, sample: Sample) -> bool:
    return all(is_sound(work.cache.path(sample.host, page.record_id or "")) for page in sample.recipes.values())


def _is_collected_later(work: Workspace, host: str, stored: Check | None) -> bool:
    if not (collected := collected_pages(work.data_dir, host)):
        return False
    listing = candidates(collected.listing(host, WHOLE_ARCHIVE), host, Window.ending(work.content_date, work.look_back))
    sampled = max((page.captured for page in stored.sample.pages), default="") if stored else ""
    return has_likely_pages(listing, 1) and max(capture.moment for capture in listing.captures) > sampled


def checks_for(
    work: Workspace, hosts: Sequence[str], version: str, *, source_is_named: bool, date_is_named: bool
) -> dict[str, Check]:
    def will_do(check: Check) -> bool:
        # A folder is read again, since that is free and it may have changed.
        is_other_source = work.source.kind == "folder" or check.source not in (work.source.kind, "collected")
        is_other_source = is_other_source or not check.sample.pages
        is_other_date = date_is_named and check.day != work.content_date
        return not (source_is_named and is_other_source) and not is_other_date and is_cached(work, check.sample)

    checks = {host: check for host in hosts if (check := stored_check(work, host))}
    if not source_is_named and (
        fresher := [host for host in hosts if _is_collected_later(work, host, checks.get(host))]
    ):
        retrieval = Retrieval(replace(work, source=SourceChoice("none")), work.content_date, only_looking=True)
        retrieval.run(fresher, version, work.budget)
        checks |= retrieval.checks
    if lacking := [host for host in hosts if host not in checks or not will_do(checks[host])]:
        retrieval = Retrieval(work, work.content_date, only_looking=True)
        try:
            retrieval.run(lacking, version, work.budget)
            retrieval.require_some_page()
        except ArchiveError as error:
            if not any(host in checks and is_cached(work, checks[host].sample) for host in lacking):
                raise
            log.warning("Using the cached pages: %s", error)
        checks |= retrieval.checks
        checks = {host: check for host, check in checks.items() if host not in lacking or is_cached(work, check.sample)}
    return {host: replace(c, sample=Sample(host, c.sample.pages[: work.pages])) for host, c in checks.items()}
