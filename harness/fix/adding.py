"""The work of `tardir add`: try hosts that the library lacks, and find hosts that are worth trying.

A host can get a new scraper that reads schema.org, or an entry for a scraper that exists (`registry.py`). Each of these
options is run on its sample, and the best is kept. A new scraper is then repaired as `fix` would repair an old one.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from statistics import fmean

from harness.fix.fixing import Fixer, HostSearch, PatchedCopy, patched_copy
from harness.fix.gate import flaw_in
from harness.fix.library import LibrarySource
from harness.fix.proposal import Addition, FixResult, Proposal
from harness.fix.registry import INDEX, RegistryEntry, existing_entries, new_entry, with_entries
from harness.fix.search import Patch, Search, SearchResult, SearchSteps, Verdicts
from harness.judge.suspects import lines_of
from harness.page.declared import site_names
from harness.page.document import Document
from harness.phrases import count
from harness.records.outcomes import CORE
from harness.records.parsing import Environment
from harness.steps.judging import judge_of
from harness.steps.workspace import HostSample, Workspace
from harness.trends.status import in_words, status_of

_PAGES_TO_LOOK_AT = 5
_LONGEST_SHELL = 1000  # A page with scripts and fewer characters of text is taken to be built by them.
_LEAST_SCORE_OF_OTHER_SITE = 90  # for the scraper of another site to serve a host


def moves(work: Workspace) -> dict[str, dict[str, int]]:
    """Give each host that checked hosts have moved to, with those hosts and how many sampled addresses lead there."""
    targets: dict[str, dict[str, int]] = {}
    for history in work.histories(work.store.hosts(looks_too=True)):
        sampled = [each for each in history.record.all_samplings if each.tally.pages]
        newest = max(sampled, key=lambda sampling: (sampling.day, sampling.tally.pages), default=None)
        if not newest:
            continue
        if target := status_of(newest.day, newest, None).moved_to:
            targets.setdefault(target, {})[history.host] = newest.tally.to_target
    return targets


def hosts_of_source(work: Workspace) -> Counter[str]:
    """Count each host's addresses that may be recipes. Common Crawl lists only a few, and some sources none."""
    with closing(work.open_source(())) as source:
        return source.census(work.content.day)


def why_no_recipes(work: Workspace, sample: HostSample | None) -> str:
    """Say why a host's sample has nothing to learn from."""
    if sample is None or not sample.sampling.tally.pages:
        return "no pages: the source has none of it. Try another --source or --look-back, or `tardir collect`"
    status = status_of(sample.sampling.day, sample.sampling, None)
    if status.condition != "no-recipes":
        return f"no pages: {in_words(status)}"
    return _built_by_scripts_reason(work, sample) or f"no recipes among its {count(sample.sampling.tally.pages)}"


def _texts(work: Workspace, sample: HostSample) -> list[str]:
    """Give the HTML of a sample's first few pages, recipes first."""
    pages = [page for page in sample.pages.values() if page.page_id]
    first = sorted(pages, key=lambda page: bool(page.skipped))[:_PAGES_TO_LOOK_AT]
    return [text for page in first if (text := work.cache.text(sample.host, page))]


def _built_by_scripts_reason(work: Workspace, sample: HostSample) -> str:
    """Say that scripts build a host's pages, if most have scripts and next to no text. Otherwise give a blank."""
    pages = [Document(text) for text in _texts(work, sample)]
    scripted = (page for page in pages if page.tree.css_first("script:not([type='application/ld+json'])"))
    shells = [page for page in scripted if sum(len(line.text) for line in page.text[0]) < _LONGEST_SHELL]
    if len(shells) > len(pages) / 2:
        return "pages that scripts build: they have next to no text as they are served"
    return ""


def additions(
    work: Workspace, environment: Environment, samples: Sequence[HostSample], case_url: str | None
) -> Iterator[FixResult]:
    """Yield the pull requests that add the hosts of `samples`, or why there is none."""
    library = LibrarySource(environment)
    options = _options(work, library, samples)
    with patched_copy(environment) as copy:
        chosen = _best_entries(work, library, copy, samples, options)
        entries = [entry for entry, _ in chosen.values()]
        copy.patch(_files_with(library, entries))
        extended = with_entries(copy.environment, entries)
        with patched_copy(extended) as second:
            for result in _Adder(work, extended, second, library, chosen).results(samples, case_url):
                sample = next(sample for sample in samples if sample.host == result.host)
                scripted = "" if result.proposals else _built_by_scripts_reason(work, sample)
                yield result._replace(reason=scripted or result.reason)


def _options(work: Workspace, library: LibrarySource, samples: Sequence[HostSample]) -> dict[str, list[RegistryEntry]]:
    """List the entries that each host could get: first a new scraper, and then those that exist."""
    moved = moves(work)
    options: dict[str, list[RegistryEntry]] = {}
    for sample in samples:
        texts = _texts(work, sample)
        taken = {entries[0].name.lower() for entries in options.values()}
        site_name = " ".join(site_names(Document(texts[0]).declared)) if texts else ""
        options[sample.host] = [
            new_entry(library, sample.host, site_name, taken, texts),
            *existing_entries(library, sample.host, moved.get(sample.host, ()), texts),
        ]
    return options


def _files_with(library: LibrarySource, entries: Sequence[RegistryEntry]) -> dict[str, str]:
    """Give the text of each file that `entries` add or change."""
    index = library.text_of(INDEX)
    for entry in entries:
        index = entry.added_to(index)
    return {INDEX: index} | {entry.file: entry.source for entry in entries}


def _score(verdicts: Verdicts) -> float:
    return fmean(verdict.score or 0 for verdict in verdicts.values())


def _best_entries(
    work: Workspace,
    library: LibrarySource,
    copy: PatchedCopy,
    samples: Sequence[HostSample],
    options: Mapping[str, Sequence[RegistryEntry]],
) -> dict[str, tuple[RegistryEntry, Verdicts]]:
    """Run each host's options on its sample, and give the best with its verdicts."""
    best: dict[str, tuple[RegistryEntry, Verdicts]] = {}
    for turn in range(max(map(len, options.values()), default=0)):
        trying = {each.host: options[each.host][turn] for each in samples if turn < len(options[each.host])}
        host_searches = [
            HostSearch.of(work, sample, judge_of(work, sample)) for sample in samples if sample.host in trying
        ]
        copy.patch(_files_with(library, list(trying.values())))
        found = copy.verdicts(work, [dict(enumerate(each.pages)) for each in host_searches])
        for host_search, verdicts in zip(host_searches, found, strict=True):
            host = host_search.host
            if host not in best or _is_preferred(trying[host], verdicts, *best[host]):
                best[host] = trying[host], verdicts
    return best


def _is_preferred(entry: RegistryEntry, verdicts: Verdicts, rival: RegistryEntry, rival_verdicts: Verdicts) -> bool:
    """Tell whether an entry for a scraper that exists beats the best option so far.

    A scraper of the same site need only do as well as a new one. That of another site must do better, and score high.
    """
    score, rival_score = _score(verdicts), _score(rival_verdicts)
    if not entry.is_same_site:
        return score > rival_score and score >= _LEAST_SCORE_OF_OTHER_SITE
    return score > rival_score or (rival.is_new and score == rival_score and score > 0)


class _Adder(Fixer):
    """Repairs new scrapers as `fix` does old ones, in a copy of the library that has them."""

    def __init__(
        self,
        work: Workspace,
        extended: Environment,
        copy: PatchedCopy,
        original: LibrarySource,
        chosen: Mapping[str, tuple[RegistryEntry, Verdicts]],
    ) -> None:
        super().__init__(work, extended, copy, {})
        self._original = original
        self._chosen = chosen

    def search_for(self, sample: HostSample) -> tuple[HostSearch, SearchSteps[SearchResult]] | str:
        """Set up a host's search. A scraper that other hosts use is only judged, and not repaired."""
        host_search = HostSearch.of(self.work, sample, judge_of(self.work, sample))
        entry, verdicts = self._chosen[sample.host]
        search = Search(
            self.library.scraper_of(host_search.host), host_search.trial_pages, verdicts, self.library.static_fields
        )
        return host_search, search.run(may_repair=entry.is_new)

    def proposals(self, host_search: HostSearch, search_result: SearchResult) -> list[Proposal]:
        """Propose the scraper with its safe repairs, and the draft. If the first is not safe, give only the last."""
        entry, _ = self._chosen[host_search.host]
        index = self._original.text_of(INDEX)
        patches = filter(
            None, (search_result.safe or Patch([], entry.source, search_result.before), search_result.draft)
        )
        proposals = [
            Proposal(
                host_search.host,
                entry.file,
                self._original.text_of(entry.file),
                search_result,
                patch,
                Addition(entry, index),
            )
            for patch in patches
            if _score(patch.after)
        ]
        for proposal in proposals:
            proposal.objections += _objections(proposal.patch.after)
        return proposals[-1:] if proposals and proposals[0].doubts else proposals


def _objections(verdicts: Verdicts) -> Iterator[str]:
    """Say why a new scraper is not ready. One page in ten may be an odd one."""
    for field in CORE:
        results = [verdict.fields[field] for verdict in verdicts.values()]
        wrong = len([result for result in results if result.loss and not result.check.is_minor])
        flaws = [flaw for result in results if (flaw := flaw_in(field, lines_of(result.value)))]
        if 10 * wrong > len(results):
            yield f"{field}: it is not what the page states on {count(wrong)}"
        elif 10 * len(flaws) > len(results):
            yield f"{field}: {flaws[0]}"
