"""Samples for the commands that only look: from the cache where it has them, and otherwise from the source."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from harness.addresses import page_key
from harness.archive.cache import is_sound
from harness.archive.candidates import Window, candidates, has_likely_pages
from harness.archive.sources.choice import SourceChoice
from harness.archive.sources.protocol import WHOLE_ARCHIVE
from harness.archive.sources.warc_folder import collected_pages
from harness.errors import ArchiveError, TardirError, UsageError
from harness.phrases import some_of
from harness.records.content import ENOUGH_RECIPES, MAX_PAGES, Cut
from harness.records.observations import Sampling
from harness.records.parsing import Environment
from harness.steps.retrieval import Retrieval
from harness.steps.workspace import HostSample, Workspace
from harness.trends.history import HostHistory

log = logging.getLogger(__name__)


def stored_samplings(history: HostHistory, last_day: date) -> list[Sampling]:
    """List a host's samples by a date: those of the chart, newest first, then those of looks, and empty ones last."""
    return _by_preference(_charted(history), history.record.look_samplings, last_day)


def _charted(history: HostHistory) -> list[Sampling]:
    """List the sample that the chart shows for each date, newest first."""
    return [point.sampling._replace(day=point.day) for point in reversed(history.points) if point.sampling]


def _by_preference(charted: Sequence[Sampling], looks: Sequence[Sampling], last_day: date) -> list[Sampling]:
    looks = sorted(looks, key=lambda sampling: (sampling.day, sampling.tally.pages))
    known = [sampling for sampling in (*charted, *reversed(looks)) if sampling.day <= last_day]
    return sorted(known, key=lambda sampling: not sampling.tally.pages)


def stored_samples(work: Workspace, hosts: Sequence[str]) -> dict[str, HostSample]:
    """Give the sample that each host's row rests on, or else a look's. The pages may have been pruned."""
    found = ((history.host, stored_samplings(history, work.content_date)) for history in work.histories(hosts))
    return {host: _first_pages(work, work.load(known[0])) for host, known in found if known}


def is_cached(work: Workspace, sample: HostSample) -> bool:
    """Tell whether all of the pages to parse are in the cache, and sound."""
    return all(is_sound(work.cache.path(sample.host, page.record_id)) for page in sample.to_parse.values())


def samples_for(work: Workspace, hosts: Sequence[str], environment: Environment) -> dict[str, HostSample]:
    """Give a cached sample of each host. The source is asked only where no stored one fits the options."""
    stored, found = stored_samples(work, hosts), {}
    for history in work.histories(hosts):
        if (sampling := _fitting_sampling(work, history)) and is_cached(work, sample := work.load(sampling)):
            found[history.host] = sample
        elif (
            sampling
            and work.date_is_named
            and not work.source_is_named
            and sampling.source not in (work.source.kind, "collected")
        ):
            raise TardirError(  # The default source would give other pages in their place.
                f"the pages of {history.host} from a {sampling.source} source were pruned or damaged. "
                "Name a --source to fetch from."
            )
    if not work.source_is_named and (fresher := [h for h in hosts if _is_collected_later(work, h, stored.get(h))]):
        found |= _retrieve(replace(work, source=SourceChoice("none")), fresher, environment)
    if lacking := [host for host in hosts if host not in found]:
        try:
            found |= _retrieve(work, lacking, environment)
        except ArchiveError as error:
            cached = {host: stored[host] for host in lacking if host in stored and is_cached(work, stored[host])}
            if not cached:
                raise
            log.warning("Using the cached pages: %s", error)
            found |= cached
    return {host: _first_pages(work, sample) for host, sample in found.items()}


def sample_for(work: Workspace, host: str, environment: Environment) -> HostSample:
    """Give a cached sample of one host, as `samples_for` does, or raise."""
    if found := samples_for(work, [host], environment).get(host):
        return found
    raise TardirError(f"no page of {host} could be fetched. Try again later, or name another --source.")


def samples_with_recipes(
    work: Workspace, hosts: Sequence[str], environment: Environment, *, may_fetch: bool
) -> dict[str, HostSample]:
    """Give the cached samples that have recipes. Fetching must be asked for: for all hosts it can take hours."""
    if may_fetch:
        samples = samples_for(work, hosts, environment)
    elif hosts and not work.store.hosts(looks_too=True):
        raise TardirError(f"no pages in {work.data_dir}. Run `tardir fetch` first, or name a host or a --source.")
    else:
        stored = {host: sample for host, sample in stored_samples(work, hosts).items() if sample.sample.recipes}
        samples = {host: sample for host, sample in stored.items() if is_cached(work, sample)}
        if stored and not samples:
            raise TardirError(
                f"the pages of {some_of(list(stored))} were pruned or damaged; naming a host fetches them again"
            )
    return {host: sample for host, sample in samples.items() if sample.sample.recipes and sample.to_parse}


def only_page(work: Workspace, sample: HostSample, url: str) -> HostSample:
    """Narrow a sample to one page. If it lacks that page, take the newest stored sample that has it."""
    wanted = page_key(url if "://" in url else f"https://{url}")
    others = map(work.load, stored_samplings(work.history(sample.host), sample.sampling.day))
    for found in (each for some in ([sample], others) for each in some):
        for position, page in enumerate(found.sample.pages):
            if page_key(page.url) == wanted:
                return found._replace(only=frozenset({position}))
    example = f", such as {sample.sample.pages[0].url}" if sample.sample.pages else ""
    raise UsageError(f"{url} is not among the sampled pages of {sample.host}. Name one that is{example}")


def _first_pages(work: Workspace, sample: HostSample) -> HostSample:
    size = work.pages or MAX_PAGES
    return sample._replace(only=frozenset(range(size))) if len(sample.sample.pages) > size else sample


def _fitting_sampling(work: Workspace, history: HostHistory) -> Sampling | None:
    """Give the first of a host's stored samples that is of the source, date and size which the options ask for."""
    # The size of a check's sample stands if the team chose it.
    charted = [each for each in _charted(history) if _fits_options(work, each, may_grow=each.cut == Cut.ENOUGH)]
    looks = [each for each in history.record.look_samplings if _fits_options(work, each, may_grow=each.is_partial)]
    return next(iter(_by_preference(charted, looks, work.content_date)), None)


def _fits_options(work: Workspace, sampling: Sampling, *, may_grow: bool) -> bool:
    # A folder is read again, since that is free and it may have changed.
    is_of_source = work.source.kind != "folder" and sampling.source in (work.source.kind, "collected")
    is_short = sampling.tally.pages < work.pages if work.pages else sampling.tally.recipes < ENOUGH_RECIPES
    is_too_small = is_short and may_grow
    return (not work.source_is_named or (is_of_source and sampling.tally.pages > 0 and not is_too_small)) and (
        not work.date_is_named or sampling.day == work.content_date
    )


def _is_collected_later(work: Workspace, host: str, stored: HostSample | None) -> bool:
    if not (collected := collected_pages(work.data_dir, host)):
        return False
    listing = candidates(collected.listing(host, WHOLE_ARCHIVE), host, Window.ending(work.content_date, work.look_back))
    sampled = max((page.captured for page in stored.sample.pages), default="") if stored else ""
    return has_likely_pages(listing, 1) and max(capture.moment for capture in listing.captures) > sampled


def _retrieve(work: Workspace, hosts: Sequence[str], environment: Environment) -> dict[str, HostSample]:
    retrieval = Retrieval(work, hosts, environment, work.budget)
    retrieval.run()
    return {sample.host: sample for sample in retrieval.samples}
