"""All that a patch's pull request needs: its effect on other stored pages, a test case, and the cases it changes."""

from collections.abc import Iterator, Mapping, Sequence

from harness.addresses import page_key
from harness.fix.library import Library
from harness.fix.proposal import Comparison, Proposal, Refusal, TestCase
from harness.judge.verdicts import Verdict
from harness.phrases import some_of
from harness.records.content import SampledPage
from harness.report import upstream
from harness.steps.examining import text_of
from harness.steps.judging import judge_of, verdicts_of
from harness.steps.looking import is_cached, stored_samples, stored_samplings
from harness.steps.parsing import parse_samples
from harness.steps.patched_copy import PatchedCopy
from harness.steps.upstream_cases import as_case_text, changed_cases, parse_as_cases
from harness.steps.workspace import HostSample, Workspace

_MOST_OLDER_SAMPLES, _MOST_OLDER_PAGES = 3, 10


def finish(
    work: Workspace,
    library: Library,
    copy: PatchedCopy,
    proposals: Sequence[Proposal],
    samples: Mapping[str, HostSample],
    case_url: str | None,
) -> Iterator[Proposal | Refusal]:
    """Complete patches that reach none of the same files. Refuse one that harms another host."""
    copy.patch({proposal.file: proposal.new_text for proposal in proposals})
    _compare_elsewhere(work, library, copy, proposals, samples)
    pages = [_page_for_case(proposal, case_url) for proposal in proposals]
    texts = [
        (each.host, as_case_text(text_of(work, each.host, page))) for each, page in zip(proposals, pages, strict=True)
    ]
    parses = parse_as_cases(work, copy.environment, texts)
    old = library.environment
    hosts = [] if old.release else [host for each in proposals for host in (each.host, *each.relatives)]
    changed = changed_cases(work, old, copy.environment, hosts, old.library.parent)
    for proposal, page, (_, text), parse in zip(proposals, pages, texts, parses, strict=True):
        proposal.case = TestCase(page.url, text, upstream.expected_values(parse, old), upstream.parse_conflicts(parse))
        proposal.changed_cases = [case for case in changed if case.host in (proposal.host, *proposal.relatives)]
        if harmed := [host for host, found in proposal.relatives.items() if found and found.worse]:
            yield Refusal(proposal.host, f"a patch mends it, but harms {some_of(harmed)}, which runs the same code")
        else:
            yield proposal


def _compare_elsewhere(
    work: Workspace,
    library: Library,
    copy: PatchedCopy,
    proposals: Sequence[Proposal],
    samples: Mapping[str, HostSample],
) -> None:
    """Run the patches on their hosts' older pages, and on the pages of the hosts that share their code."""
    others: list[tuple[Proposal, HostSample]] = []
    for proposal in proposals:
        proposal.relatives = dict.fromkeys(library.relatives_of(proposal.host))
        related = stored_samples(work, list(proposal.relatives)).values()
        others += ((proposal, sample) for sample in related if sample.sample.recipes and is_cached(work, sample))
        others += ((proposal, sample) for sample in _older_samples(work, samples[proposal.host]))
    # With `only` set, no trial is recorded, so these parses do not even sharpen blame.
    parts = [sample._replace(only=frozenset(sample.pages)) for _, sample in others]
    parse_samples(work, [library.environment], parts)
    judges = [judge_of(work, sample) for sample in parts]
    results = copy.verdicts(list(zip(parts, judges, strict=True)))
    for (proposal, sample), own, after in zip(others, judges, results, strict=True):
        if after:
            found = Comparison.of(verdicts_of(work, library.environment, sample, own), after)
            if sample.host == proposal.host:
                proposal.older[max(verdict.page.captured[:10] for verdict in after.values())] = found
            else:
                proposal.relatives[sample.host] = found


def _older_samples(work: Workspace, present: HostSample) -> list[HostSample]:
    """Give a few pages from each of the last stored samples that have others than the present one."""
    seen, older = set(present.sample.recipes), []
    for sample in map(work.load, stored_samplings(work.history(present.host), present.sampling.day)):
        new = sample.sample.recipes.keys() - seen
        unseen = [at for at, page in sample.pages.items() if page.page_id in new]
        seen |= new
        if unseen and is_cached(work, part := sample._replace(only=frozenset(unseen[:_MOST_OLDER_PAGES]))):
            older.append(part)
        if len(older) == _MOST_OLDER_SAMPLES:
            break
    return older


def _page_for_case(proposal: Proposal, url: str | None) -> SampledPage:
    """Choose the page that was asked for, or else the smallest of those that the patch mends best."""
    before, after = proposal.finding.before, proposal.finding.after

    def merit(at: int) -> tuple[int, ...]:
        old: Verdict = before[at]
        is_named = url is not None and page_key(old.page.url) == page_key(url)
        mended = len(old.losses.keys() - after[at].losses.keys())
        return (
            is_named,
            mended > 0,
            not upstream.parse_conflicts(after[at].parse),
            after[at].score or 0,
            mended,
            -old.page.size,
        )

    return after[max(after, key=merit)].page
