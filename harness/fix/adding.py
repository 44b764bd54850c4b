"""The add step: try hosts that the library lacks, and find hosts that are worth trying."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from statistics import fmean

from harness.fix.fixing import Fixer, HostSearch, PatchedCopy, patched_copy
from harness.fix.gate import flaw_in
from harness.fix.library import LibrarySource
from harness.fix.proposal import Addition, FixResult, Proposal
from harness.fix.registry import INDEX, RegistryEntry, existing_entries, new_entry, with_entries
from harness.fix.search import Patch, Search, SearchResult, Trying, Verdicts
from harness.judge.suspects import lines_of
from harness.page.declared import site_names
from harness.page.document import Document
from harness.phrases import count
from harness.records.outcomes import CORE
from harness.records.parsing import Environment
from harness.steps.judging import judge_of
from harness.steps.workspace import HostSample, Workspace
from harness.trends.status import in_words, status_of

_PAGES_TO_LOOK_AT, _LONGEST_SHELL, _FIT_TWIN = 5, 1000, 90


def moves(work: Workspace) -> dict[str, dict[str, int]]:
    """Give each host that checked hosts have moved to, with those hosts and how many sampled addresses lead there."""
    targets: dict[str, dict[str, int]] = {}
    for history in work.histories(work.store.hosts(looks_too=True)):
        sampled = [each for each in history.record.all_samplings if each.tally.pages]
        newest = max(sampled, key=lambda sampling: (sampling.day, sampling.tally.pages), default=None)
        if newest and (target := status_of(newest.day, newest, None).moved_to):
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
    if (status := status_of(sample.sampling.day, sample.sampling, None)).condition != "no-recipes":
        return f"no pages: {in_words(status)}"
    return _is_built_by_scripts(work, sample) or f"no recipes among its {count(sample.sampling.tally.pages)}"


def _texts(work: Workspace, sample: HostSample) -> list[str]:
    pages = [page for page in sample.pages.values() if page.page_id]
    first = sorted(pages, key=lambda page: bool(page.skipped))[:_PAGES_TO_LOOK_AT]
    return [text for page in first if (text := work.cache.text(sample.host, page))]


def _is_built_by_scripts(work: Workspace, sample: HostSample) -> str:
    pages = [Document(text) for text in _texts(work, sample)]
    scripted = (page for page in pages if page.tree.css_first("script:not([type='application/ld+json'])"))
    shells = sum(sum(len(line.text) for line in page.text[0]) < _LONGEST_SHELL for page in scripted)
    if 2 * shells > len(pages):
        return "pages that scripts build: they have next to no text as they are served"
    return ""


def additions(
    work: Workspace, environment: Environment, samples: Sequence[HostSample], case_url: str | None
) -> Iterator[FixResult]:
    """Yield the pull requests that add these hosts, or why there is none."""
    library, options, moved = LibrarySource(environment), dict[str, list[RegistryEntry]](), moves(work)
    for sample in samples:
        texts, taken = _texts(work, sample), {entries[0].name.lower() for entries in options.values()}
        site_name = " ".join(name for text in texts[:1] for name in site_names(Document(text).declared))
        options[sample.host] = [
            new_entry(library, sample.host, site_name, taken, texts),
            *existing_entries(library, sample.host, moved.get(sample.host, ()), texts),
        ]
    with patched_copy(environment) as copy:
        chosen = _best_entries(work, library, copy, samples, options)
        entries = [entry for entry, _ in chosen.values()]
        copy.patch(_files_with(library, entries))
        extended = with_entries(copy.environment, entries)
        with patched_copy(extended) as second:
            for outcome in _Adder(work, extended, second, library, chosen).outcomes(samples, case_url):
                sample = next(sample for sample in samples if sample.host == outcome.host)
                is_shell = "" if outcome.proposals else _is_built_by_scripts(work, sample)
                yield outcome._replace(reason=is_shell or outcome.reason)


def _files_with(library: LibrarySource, entries: Sequence[RegistryEntry]) -> dict[str, str]:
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
    """Run each host's options. A scraper of the same site must do as well as a new one, and any other better."""
    best: dict[str, tuple[RegistryEntry, Verdicts]] = {}
    for turn in range(max(map(len, options.values()), default=0)):
        trying = {each.host: options[each.host][turn] for each in samples if turn < len(options[each.host])}
        jobs = [HostSearch.of(work, sample, judge_of(work, sample)) for sample in samples if sample.host in trying]
        copy.patch(_files_with(library, list(trying.values())))
        for job, verdicts in zip(jobs, copy.verdicts(work, [dict(enumerate(job.pages)) for job in jobs]), strict=True):
            entry, (rival, theirs) = trying[job.host], best.get(job.host, (None, verdicts))
            is_better = _score(verdicts) > _score(theirs) and (entry.is_same_site or _score(verdicts) >= _FIT_TWIN)
            is_enough = entry.is_same_site and rival and not rival.reason and 0 < _score(verdicts) == _score(theirs)
            if rival is None or is_better or is_enough:
                best[job.host] = entry, verdicts
    return best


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
        self._original, self._chosen = original, chosen

    def search_for(self, sample: HostSample) -> tuple[HostSearch, Trying[SearchResult]] | str:
        job, (entry, verdicts) = (
            HostSearch.of(self.work, sample, judge_of(self.work, sample)),
            self._chosen[sample.host],
        )
        search = Search(self.library.scraper_of(job.host), job.described, verdicts, self.library.static_fields)
        return job, search.run(may_repair=not entry.reason)

    def proposals(self, job: HostSearch, finding: SearchResult) -> list[Proposal]:
        entry, index = self._chosen[job.host][0], self._original.text_of(INDEX)
        patches = filter(None, (finding.safe or Patch([], entry.source, finding.before), finding.draft))
        proposals = [
            Proposal(job.host, entry.file, self._original.text_of(entry.file), finding, patch, Addition(entry, index))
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
        wrong = sum(bool(result.loss) and not result.check.is_minor for result in results)
        flaws = [flaw for result in results if (flaw := flaw_in(field, lines_of(result.value)))]
        if 10 * wrong > len(results):
            yield f"{field}: it is not what the page states on {count(wrong)}"
        elif 10 * len(flaws) > len(results):
            yield f"{field}: {flaws[0]}"
