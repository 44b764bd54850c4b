"""Samples for `debug`, `diff` and the other commands that only look, and change nothing in the chart.

Such a command should show the pages that the host's row rests on. So it takes a stored sample where one fits its
options and is still cached, and only otherwise asks the source.
"""

import logging
from collections.abc import Sequence
from datetime import date
from itertools import chain

from harness.addresses import page_key
from harness.archive.cache import is_sound
from harness.archive.candidates import candidates, has_likely_pages
from harness.archive.sources.choice import SourceChoice
from harness.archive.sources.protocol import WHOLE_ARCHIVE
from harness.archive.sources.warc_folder import collected_pages
from harness.errors import ArchiveError, TardirError, UsageError
from harness.phrases import some_of
from harness.records.content import ENOUGH_RECIPES, MAX_PAGES, Cut
from harness.records.observations import Sampling
from harness.records.parsing import Environment
from harness.steps.retrieval import Retrieval
from harness.steps.workspace import ContentOptions, HostSample, Workspace
from harness.trends.history import HostHistory

log = logging.getLogger(__name__)


def stored_samplings(history: HostHistory, last_day: date) -> list[Sampling]:
    """List a host's samples by a date: those of the chart, newest first, then those of looks, and empty ones last."""
    return _by_preference(_charted(history), history.record.look_samplings, last_day)


def _charted(history: HostHistory) -> list[Sampling]:
    """List the sample that the chart shows for each date, newest first."""
    return [point.sampling._replace(day=point.day) for point in reversed(history.points) if point.sampling]


def _by_preference(charted: Sequence[Sampling], looks: Sequence[Sampling], last_day: date) -> list[Sampling]:
    """Put samples in the order of `stored_samplings`, and leave out those after a date."""
    looks = sorted(looks, key=lambda sampling: (sampling.day, sampling.tally.pages))
    known = [sampling for sampling in (*charted, *reversed(looks)) if sampling.day <= last_day]
    return sorted(known, key=lambda sampling: not sampling.tally.pages)


def stored_samples(work: Workspace, hosts: Sequence[str]) -> dict[str, HostSample]:
    """Give the sample that each host's row rests on, or else a look's. The pages may have been pruned."""
    found = {}
    for history in work.histories(hosts):
        if samplings := stored_samplings(history, work.content.day):
            found[history.host] = _first_pages(work.load(samplings[0]), work.content.pages)
    return found


def is_cached(work: Workspace, sample: HostSample) -> bool:
    """Tell whether all of the pages to parse are in the cache, and sound."""
    return all(is_sound(work.cache.path(sample.host, page.record_id)) for page in sample.to_parse.values())


def samples_for(work: Workspace, hosts: Sequence[str], environment: Environment) -> dict[str, HostSample]:
    """Give a cached sample of each host. The source is asked only where no stored one fits the options."""
    stored = stored_samples(work, hosts)
    samples_by_host = {}
    for history in work.histories(hosts):
        if sample := _cached_sample(work, history):
            samples_by_host[history.host] = sample
    if not work.content.source_is_named:
        fresher = [host for host in hosts if _is_collected_later(work, host, stored.get(host))]
        if fresher:  # Without a source, only the collected pages are sampled.
            samples_by_host |= _retrieve(work.with_content(source=SourceChoice("none")), fresher, environment)
    if lacking := [host for host in hosts if host not in samples_by_host]:
        try:
            samples_by_host |= _retrieve(work, lacking, environment)
        except ArchiveError as error:
            cached = {host: stored[host] for host in lacking if host in stored and is_cached(work, stored[host])}
            if not cached:
                raise
            log.warning("Using the cached pages: %s", error)
            samples_by_host |= cached
    return {host: _first_pages(sample, work.content.pages) for host, sample in samples_by_host.items()}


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
        raise TardirError(f"no pages in {work.folder.path}. Run `tardir fetch` first, or name a host or a --source.")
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
    for found in chain([sample], others):
        for position, page in enumerate(found.sample.pages):
            if page_key(page.url) == wanted:
                return found._replace(only=frozenset({position}))
    example = f", such as {sample.sample.pages[0].url}" if sample.sample.pages else ""
    raise UsageError(f"{url} is not among the sampled pages of {sample.host}. Name one that is{example}")


def _first_pages(sample: HostSample, pages: int | None) -> HostSample:
    """Narrow a sample to the size that `--pages` asks for."""
    size = pages or MAX_PAGES
    if len(sample.sample.pages) > size:
        return sample._replace(only=frozenset(range(size)))
    return sample


def _cached_sample(work: Workspace, history: HostHistory) -> HostSample | None:
    """Give a host's first stored sample that fits the options, if its pages are still cached."""
    content = work.content
    # A check's sample that is small because the team chose its size stands as it is.
    charted = [each for each in _charted(history) if _fits_options(each, content, may_grow=each.cut == Cut.ENOUGH)]
    looks = [each for each in history.record.look_samplings if _fits_options(each, content, may_grow=each.is_partial)]
    fitting = _by_preference(charted, looks, content.day)
    if not fitting:
        return None
    sample = work.load(fitting[0])
    if is_cached(work, sample):
        return sample
    its_source = sample.sampling.source
    if content.day_is_named and not content.source_is_named and its_source not in (content.source.kind, "collected"):
        raise TardirError(  # The default source would give other pages in their place.
            f"the pages of {history.host} from a {its_source} source were pruned or damaged. "
            "Name a --source to fetch from."
        )
    return None


def _fits_options(sampling: Sampling, content: ContentOptions, *, may_grow: bool) -> bool:
    """Tell whether a stored sample is of the date that was named, and of the source and size if a source was named."""
    if content.day_is_named and sampling.day != content.day:
        return False
    if not content.source_is_named:
        return True
    if content.source.kind == "folder":  # It is read again, since that is free and it may have changed.
        return False
    if sampling.source not in (content.source.kind, "collected") or not sampling.tally.pages:
        return False
    is_short = sampling.tally.pages < content.pages if content.pages else sampling.tally.recipes < ENOUGH_RECIPES
    return not (is_short and may_grow)


def _is_collected_later(work: Workspace, host: str, stored: HostSample | None) -> bool:
    """Tell whether the collector has likely pages of a host, and a capture that is newer than the stored sample."""
    collected = collected_pages(work.folder.path, host)
    if not collected:
        return False
    listing = candidates(collected.listing(host, WHOLE_ARCHIVE), host, work.content.window)
    stored_pages = stored.sample.pages if stored else ()
    last_sampled = max((page.captured for page in stored_pages), default="")
    return has_likely_pages(listing, 1) and max(capture.moment for capture in listing.captures) > last_sampled


def _retrieve(work: Workspace, hosts: Sequence[str], environment: Environment) -> dict[str, HostSample]:
    retrieval = Retrieval(work, hosts, environment, work.budget)
    retrieval.run()
    return {sample.host: sample for sample in retrieval.samples}
