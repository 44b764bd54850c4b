"""Choosing the pages that become a patch's test cases.

The best few pages of each patch are parsed again as upstream's suite would parse them. Those that pass there, and would
expect no wrong value, become the cases.
"""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

from harness.addresses import page_key, path_and_query
from harness.fix.proposal import Proposal, TestCase, wrong_fields
from harness.judge.verdicts import Verdict, has_groups
from harness.phrases import some_of
from harness.records.parsing import Environment, Parse
from harness.steps.workspace import Workspace
from harness.upstream import formats
from harness.upstream.cases import Case, as_case_text, cases_of, parse_as_cases

# The suite gives a bare host for the address, which a page may fail on. So a few more are parsed than are needed.
_PAGES_TO_TRY = 4
_SUITE_FAILS = "upstream's suite would fail on it"


def add_cases(
    work: Workspace, original: Environment, patched: Environment, proposals: Sequence[Proposal], url: str | None
) -> None:
    """Give each patch a test case, and a new site two, or say why not. `patched` has all of the patches."""
    choices = [_Choice(proposal, list(cases_of(original, [proposal.host])), url) for proposal in proposals]
    pages = [(choice, at, text) for choice in choices for at, text in choice.candidates().items()]
    parses = parse_as_cases(work, patched, [(choice.proposal.host, text) for choice, _, text in pages])
    for (choice, at, text), parse in zip(pages, parses, strict=True):
        choice.offer(at, text, parse, formats.expected_values(parse, original))
    for choice in choices:
        choice.settle()


def _cannot_be_left_out(verdict: Verdict) -> list[str]:
    """Name the wrong fields that a case for this page would have to expect."""
    required = {*formats.MANDATORY, "instructions"}
    if has_groups(verdict.parse):
        required.add("ingredient_groups")
    return [field for field in wrong_fields(verdict) if field in required]


def _addresses(*urls: Any) -> set[str]:
    """Give the page keys of these URLs. A bare host or a home page, as some canonical URLs are, is left out."""
    return {page_key(url) for url in urls if isinstance(url, str) and "//" in url and any(path_and_query(url))}


class _Choice:
    """The choice of one patch's cases. Call `candidates`, then `offer` for each of them, and then `settle`."""

    def __init__(self, proposal: Proposal, existing: Collection[Case], url: str | None) -> None:
        self.proposal = proposal
        self._existing = existing
        self._url = url
        self._before, self._after = proposal.search_result.before, proposal.patch.after
        self._refused: dict[int, str] = {}  # why a page makes no case
        self._usable: dict[int, TestCase] = {}

    def _is_asked_for(self, at: int) -> bool:
        """Tell whether this is the page of `--url`."""
        return self._url is not None and page_key(self._after[at].page.url) == page_key(self._url)

    def _addresses_of(self, at: int) -> set[str]:
        return _addresses(self._after[at].page.url, self._after[at].parse.values.get("canonical_url"))

    @cached_property
    def _ranked(self) -> list[int]:
        """The pages that show the patch: the one that was asked for, and then the smallest of the best."""
        changed = {at for _, positions in self.proposal.changes() for at in positions}

        def preference(at: int) -> tuple[int, ...]:
            old, new = self._before[at], self._after[at]
            mended = len(old.losses.keys() - new.losses.keys())
            is_right = not _cannot_be_left_out(new)
            return self._is_asked_for(at), is_right, mended > 0, new.score or 0, mended, -old.page.size

        sample = self.proposal.positions("sample")
        showing = [at for at in sample if self.proposal.addition or at in changed or self._is_asked_for(at)]
        return sorted(showing, key=preference, reverse=True)

    def candidates(self) -> dict[int, str]:
        """Give the texts of the best pages that differ from each other, and that are no cases yet."""
        texts: dict[int, str] = {}
        refreshed = {case.file for case in self.proposal.refreshed}
        for at in self._ranked:
            if len(texts) == _PAGES_TO_TRY:
                break
            if not (loaded := self.proposal.search_result.pages[at].load()):
                continue
            _, html = loaded
            text = as_case_text(html)
            addresses = self._addresses_of(at)
            if same := self._case_with(text, addresses):
                self._refused[at] = f"it is {same.file} already"
                if same.file in refreshed and not any(map(self._is_asked_for, texts)):
                    self._refused = {at: self._refused[at]}
                    return {}  # That case tests the patch.
            elif formats.parse_conflicts(self._after[at].parse):
                self._refused[at] = _SUITE_FAILS
            elif not any(text == other or addresses & self._addresses_of(place) for place, other in texts.items()):
                texts[at] = text
        return texts

    def _case_with(self, text: str, addresses: set[str]) -> Case | None:
        """Find a test case that the checkout already has for a page, by its text or its address."""
        for case in self._existing:
            if case.text == text or addresses & _addresses(case.expected.get("canonical_url")):
                return case
        return None

    def offer(self, at: int, text: str, parse: Parse, values: dict[str, Any]) -> None:
        """Take a candidate as the suite parses it. Wrong values that the suite does not ask for are left out."""
        verdict = self._after[at]
        if formats.parse_conflicts(parse) or "ingredients" not in values:
            self._refused[at] = _SUITE_FAILS
            return
        faults = _cannot_be_left_out(verdict)
        # Without groups of its own, a page has the key only for an old suite, which demands it.
        left_out = set(wrong_fields(verdict)) - {*faults, "ingredient_groups"}
        expected = {field: value for field, value in values.items() if field not in left_out}
        self._usable[at] = TestCase(verdict.page.url, text, expected, faults)

    def settle(self) -> None:
        """Give the patch its cases. Only a draft's may expect a wrong value, and only if no page is right."""
        proposal = self.proposal
        right = {at: case for at, case in self._usable.items() if not case.faults}
        if proposal.addition and not right:
            if faults := sorted({field for case in self._usable.values() for field in case.faults}):
                proposal.objections.append(f"each test case would expect a wrong {some_of(faults)}")
            else:
                proposal.objections.append("upstream's suite would fail on each of its pages, so it has no test case")
        if proposal.doubts and (not right or any(map(self._is_asked_for, self._usable))):
            right = self._usable
        for at in self._usable.keys() - right.keys():
            self._refused[at] = f"it would expect a wrong {some_of(self._usable[at].faults)}"
        wanted = 2 if proposal.addition else 1
        proposal.cases = list(right.values())[:wanted]
        # Say why the best page that was refused is no case, if a case is lacking or that page was asked for.
        refused = [at for at in self._ranked if at in self._refused]
        if len(proposal.cases) == wanted:
            refused = [at for at in refused if self._is_asked_for(at)]
        if refused:
            proposal.no_case = f"{self._after[refused[0]].page.url}: {self._refused[refused[0]]}"
