"""Describes a patch: in the terminal with all that it rests on, and for upstream as a pull request's text."""

from collections.abc import Callable, Iterator
from itertools import chain

from harness.fix.gate import PageRole
from harness.fix.placing import RepairKind
from harness.fix.proposal import BeforeAndAfter, Proposal, wrong_fields
from harness.fix.search import TestedRepair
from harness.judge.verdicts import Verdict
from harness.phrases import count, some_of
from harness.records.parsing import BUILDING
from harness.report import terminal
from harness.report.wording import code, score
from harness.upstream.pull_requests import difference_of, fenced

_WHEN: dict[RepairKind, str] = {"fills": ", where the old code gives nothing", "replaces": ", or else do as before"}
_OTHER_PAGES: dict[PageRole, str] = {
    "other date": "On stored pages of other dates",
    "relative": "On the hosts that run the same code",
    "case": "On the checkout's test cases",
}
# The fields that are shown of a new scraper.
_OF_A_NEW_SCRAPER = ("title", "author", "total_time", "yields", "ingredients", "instructions")
_FILE_HEADERS = ("diff --git", "new file", "--- ")
_MOST_PAGES = 3  # The text is published, so it shows only a part of a few pages.
_LONGEST_ADDRESS = 2000


def _scores(scores: BeforeAndAfter | None) -> str:
    return f"{score(scores.before)} → {score(scores.after)} on {count(scores.pages)}" if scores else ""


def _scores_and_basis(proposal: Proposal) -> str:
    """Say what a patch does to the sample's score, and how many pages were held out."""
    learnt = proposal.search_result.learnt_from
    pages = len(proposal.positions("sample"))
    held_out = f"learnt from {learnt} and checked on the other {pages - learnt}"
    found = proposal.scores()
    if found and not proposal.patch.repairs:
        return f"{score(found.after)} on {count(pages)}"
    return f"{_scores(found)}, {held_out if learnt < pages else 'too few to hold any out'}"


def _repair_sentences(proposal: Proposal, quoted: Callable[[str], str], *, with_witnesses: bool) -> Iterator[str]:
    """Yield a sentence for a new host's entry, and one for each repair. `quoted` marks up names and selectors."""
    if proposal.addition:
        entry = proposal.addition.entry
        new = f"A new scraper, {quoted(entry.name)}, which reads schema.org."
        yield f"An entry for {quoted(entry.name)}, since {entry.reason}." if entry.reason else new
    for repair, _, ruling, _ in proposal.patch.repairs:
        summary = repair.code.summary.format(quoted(repair.code.selector))
        if with_witnesses or not proposal.addition:  # Upstream has no old code for a new site.
            summary += _WHEN.get(repair.kind, "")
        if repair.field == "ingredients" and "ingredient_groups" in repair.methods:
            summary += "; there, leave the groups to the library"
        if with_witnesses and ruling.witness:
            summary += f". Witness: {ruling.witness}"
        yield f"{quoted(repair.field)}: {summary}."


def _new_values(proposal: Proposal) -> Iterator[tuple[str, str, list[str]]]:
    """Yield what a new site's scraper gives on one page: each main field's name, the page's, and the value."""
    if not proposal.addition:
        return
    for at in proposal.positions("sample")[:1]:
        for field in _OF_A_NEW_SCRAPER:
            lines = list(difference_of(None, proposal.patch.after[at].fields[field]))
            yield field, proposal.search_result.pages[at].name, lines


def _changed_values(proposal: Proposal) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each changed field on a few pages: its name, the page's, and the value before and after."""
    for field, positions in proposal.changes():
        cases = [at for at in positions[_MOST_PAGES:] if proposal.search_result.pages[at].role == "case"]
        shown = []
        for at in positions[:_MOST_PAGES] + cases:
            old, new = (side[at].fields[field] for side in (proposal.search_result.before, proposal.patch.after))
            page = proposal.search_result.pages[at]
            values = (old.value, new.value)
            if page.role != "case" or values not in shown:  # A test case is often one of the sampled pages.
                shown.append(values)
                yield field, page.name, list(difference_of(old, new))


def _cautions(proposal: Proposal) -> Iterator[str]:
    """Yield what the sender of a patch should know besides."""
    for role, where in _OTHER_PAGES.items():
        if found := proposal.scores(role):
            yield f"{where}: {_scores(found)}."
    if proposal.untested:
        yield f"It also reaches {some_of(proposal.untested)}, with no stored pages to test it on."
    for refreshed in proposal.refreshed:
        yield f"It mends the expected {', '.join(refreshed.fields)} in {refreshed.file}."
        if refreshed.faults:
            yield f"There, {', '.join(refreshed.faults)} is better than it was, and still not what the page states."
    if faults := sorted({field for case in proposal.cases for field in case.faults}):
        yield f"The new test case expects what the scraper gives for {', '.join(faults)}, which is wrong."
    if proposal.no_case:
        yield f"No test case from {proposal.no_case}."


def show_proposal(proposal: Proposal, *, in_full: bool) -> None:
    """Print a patch's result, its repairs and the values that it changes. `in_full` adds the patch itself."""
    kind, style = ("draft", "bold yellow") if proposal.doubts else ("safe", "bold")
    terminal.say(f"\n{proposal.host}  {kind}  {_scores_and_basis(proposal)}", style)
    for line in (
        *_repair_sentences(proposal, str, with_witnesses=True),
        *(f"Not safe: {doubt}." for doubt in proposal.doubts),
    ):
        terminal.say(f"  {line}")
    if in_full or not proposal.addition:
        _show_values(proposal)
    for line in _cautions(proposal):
        terminal.say(f"  {line}")
    if in_full:
        lines = [line for line in proposal.diff.splitlines() if not line.startswith(_FILE_HEADERS)]
        _show_diff(["", *lines, ""], "  ")


def _show_values(proposal: Proposal) -> None:
    """Print the new and the changed values. A draft leaves out those that the safe patch above it has shown."""
    safe = proposal.search_result.safe
    shown_above = set()
    if safe and proposal.patch is not safe and not proposal.objections:
        shown_above = {each.repair.field for each in safe.repairs if each in proposal.patch.repairs}
    for field, page, lines in chain(_new_values(proposal), _changed_values(proposal)):
        if field not in shown_above:
            terminal.say(f"  {field} on {page}", "dim")
            _show_diff(lines, "    ")


def _show_diff(lines: list[str], indent: str) -> None:
    for line in lines:
        terminal.say(f"{indent}{line}".rstrip(), {"+": "green", "-": "red"}.get(line[:1], ""))


def _symptom(field: str, verdict: Verdict) -> str:
    """Say what a field does wrong on a page."""
    raised = verdict.parse.errors["raised"]
    if error := raised.get(BUILDING):
        return f"cannot be called, since the scraper's constructor raises {code(error['type'])}"
    if error := raised.get(field):
        return f"raises {code(error['type'])}"
    if field not in verdict.fields or not verdict.fields[field].is_given:
        return "returns nothing"
    kind = verdict.fields[field].check.kind
    return f"does not match the page ({kind})" if kind else "does not match the page"


def _problem(proposal: Proposal, tested: TestedRepair) -> Iterator[str]:
    """Yield a list item for each way in which a repair's field was wrong, with the pages."""
    field = tested.repair.field
    sample = proposal.positions("sample")
    pages: dict[str, list[str]] = {}
    helped = tested.effect.mended | tested.effect.eased
    for at in sorted(helped or tested.effect.changed):
        pages.setdefault(_symptom(field, proposal.search_result.before[at]), []).append(
            proposal.search_result.pages[at].name
        )
    for symptom, addresses in pages.items():
        where = "this page" if len(sample) == 1 else f"{len(addresses)} of the {len(sample)} pages that were checked"
        yield f"- {code(f'{field}()') if field else 'Each method'} {symptom} on {where}:"
        yield from (f"  - {code(address, _LONGEST_ADDRESS)}" for address in addresses[:_MOST_PAGES])
        if len(addresses) > _MOST_PAGES:
            yield f"  - and {len(addresses) - _MOST_PAGES} more"


def _change_items(proposal: Proposal) -> Iterator[str]:
    """Yield the list items of a pull request's section "The change"."""
    yield from _repair_sentences(proposal, code, with_witnesses=False)
    sample = [proposal.patch.after[at] for at in proposal.positions("sample")]
    if left := sorted({field for verdict in sample for field in wrong_fields(verdict) if field in verdict.losses}):
        yield f"Still wrong on some pages: {', '.join(map(code, left))}."
    if proposal.untested:
        yield f"Also used by {some_of(proposal.untested)}, which this was not tried on."


def _test_items(proposal: Proposal) -> Iterator[str]:
    """Yield the list items of a pull request's section "Tests"."""
    for case in proposal.cases:
        yield f"Adds a test case from {code(case.url, _LONGEST_ADDRESS)}."
    for refreshed in proposal.refreshed:
        yield f"Corrects the expected {', '.join(map(code, refreshed.fields))} in {code(refreshed.file)}."


def pull_request(proposal: Proposal, parser: str) -> str:
    """Write the title and the description of a pull request, for a reader who does not know tardir."""
    sample = proposal.positions("sample")
    repairs = proposal.patch.repairs
    captured = max(proposal.patch.after[at].page.captured[:10] for at in sample)
    if proposal.addition:
        title = f"Add {proposal.host}"
        problem = ""
        heading = "What it returns"
        values = _new_values(proposal)
    else:
        fields = [each.repair.field or "the constructor" for each in repairs]
        title = f"Fix {some_of(list(dict.fromkeys(fields)), 3)} for {proposal.host}"
        problem = "\n".join(line for each in repairs for line in _problem(proposal, each))
        heading = "Before and after"
        values = _changed_values(proposal)
    sections = {
        "What was wrong": problem,
        "The change": "\n".join(f"- {line}" for line in _change_items(proposal)),
        heading: "\n\n".join(
            f"{code(field)} on {code(page, _LONGEST_ADDRESS)}\n\n{fenced(lines)}" for field, page, lines in values
        ),
        "Tests": "\n".join(f"- {line}" for line in _test_items(proposal)),
    }
    parts = [f"# {title}"]
    if proposal.doubts:
        parts.append("**A draft: the values below have yet to be checked against the pages.**")
    parts += (f"## {name}\n\n{text}" for name, text in sections.items() if text)
    parts.append(f"Generated by tardir, and run with {parser} on {count(len(sample))} archived up to {captured}.")
    return "\n\n".join(parts) + "\n"
