"""What a patch changes: in the terminal with all that it rests on, and for upstream as a pull request's text."""

from collections.abc import Callable, Iterator
from itertools import chain

from harness.fix.gate import PageRole
from harness.fix.placing import Reach
from harness.fix.proposal import BeforeAndAfter, Proposal, wrong_fields
from harness.fix.search import Tested
from harness.judge.verdicts import Verdict
from harness.phrases import count, some_of
from harness.records.parsing import BUILDING
from harness.report import terminal
from harness.report.wording import code, score
from harness.upstream.pull_requests import difference_of, fenced

_WHEN: dict[Reach, str] = {"fills": ", where the old code gives nothing", "replaces": ", or else do as before"}
_OTHER_PAGES: dict[PageRole, str] = {
    "other date": "On stored pages of other dates",
    "relative": "On the hosts that run the same code",
    "case": "On the checkout's test cases",
}
# The text is published, so it shows only a part of a few pages.
_OF_A_NEW_SCRAPER = ("title", "author", "total_time", "yields", "ingredients", "instructions")
_FILE_HEADERS = ("diff --git", "new file", "--- ")
_MOST_PAGES, _LONGEST_ADDRESS = 3, 2000


def _scores(found: BeforeAndAfter | None) -> str:
    return f"{score(found.before)} → {score(found.after)} on {count(found.pages)}" if found else ""


def _basis(proposal: Proposal) -> str:
    learnt, pages = proposal.finding.learnt_from, len(proposal.positions("sample"))
    held_out = f"learnt from {learnt} and checked on the other {pages - learnt}"
    if not proposal.patch.repairs and (found := proposal.result()):
        return f"{score(found.after)} on {count(pages)}"
    return f"{_scores(proposal.result())}, {held_out if learnt < pages else 'too few to hold any out'}"


def _repairs(proposal: Proposal, quoted: Callable[[str], str], *, with_witnesses: bool) -> Iterator[str]:
    if entry := proposal.addition and proposal.addition.entry:
        new = f"A new scraper, {quoted(entry.name)}, which reads schema.org."
        yield f"An entry for {quoted(entry.name)}, since {entry.reason}." if entry.reason else new
    for repair, _, testimony, _ in proposal.patch.repairs:
        summary = repair.reader.summary.format(quoted(repair.reader.selector))
        if with_witnesses or not proposal.addition:  # Upstream has no old code for a new site.
            summary += _WHEN.get(repair.reach, "")
        if repair.field == "ingredients" and "ingredient_groups" in repair.methods:
            summary += "; there, leave the groups to the library"
        if with_witnesses and testimony.witness:
            summary += f". Witness: {testimony.witness}"
        yield f"{quoted(repair.field)}: {summary}."


def _new_values(proposal: Proposal) -> Iterator[tuple[str, str, list[str]]]:
    """Yield what a new site's scraper gives on one page: each main field's name, the page's, and the value."""
    for at in proposal.positions("sample")[:1] if proposal.addition else ():
        for field in _OF_A_NEW_SCRAPER:
            lines = list(difference_of(None, proposal.patch.after[at].fields[field]))
            yield field, proposal.finding.pages[at].name, lines


def _changed_values(proposal: Proposal) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each changed field on a few pages: its name, the page's, and the value before and after."""
    for field, positions in proposal.changes():
        cases = [at for at in positions[_MOST_PAGES:] if proposal.finding.pages[at].role == "case"]
        shown = []
        for at in positions[:_MOST_PAGES] + cases:
            old, new = (side[at].fields[field] for side in (proposal.finding.before, proposal.patch.after))
            page, values = proposal.finding.pages[at], (old.value, new.value)
            if page.role != "case" or values not in shown:  # A test case is often one of the sampled pages.
                shown.append(values)
                yield field, page.name, list(difference_of(old, new))


def _cautions(proposal: Proposal) -> Iterator[str]:
    """Yield what the sender of a patch should know besides."""
    yield from (
        f"{where}: {_scores(found)}." for role, where in _OTHER_PAGES.items() if (found := proposal.result(role))
    )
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
    terminal.say(f"\n{proposal.host}  {kind}  {_basis(proposal)}", style)
    for line in (*_repairs(proposal, str, with_witnesses=True), *(f"Not safe: {doubt}." for doubt in proposal.doubts)):
        terminal.say(f"  {line}")
    safe = proposal.finding.safe
    shown_above = {each.repair.field for each in safe.repairs if each in proposal.patch.repairs} if safe else set()
    values = chain(_new_values(proposal), _changed_values(proposal))
    for field, page, lines in values if in_full or not proposal.addition else ():
        if proposal.patch is not safe and field in shown_above and not proposal.objections:
            continue
        terminal.say(f"  {field} on {page}", "dim")
        _show_diff(lines, "    ")
    for line in _cautions(proposal):
        terminal.say(f"  {line}")
    _show_diff(
        ["", *(line for line in proposal.diff.splitlines() if not line.startswith(_FILE_HEADERS)), ""]
        if in_full
        else [],
        "  ",
    )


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


def _problem(proposal: Proposal, tested: Tested) -> Iterator[str]:
    """Yield a list item for each way in which a repair's field was wrong, with the pages."""
    field, sample = tested.repair.field, proposal.positions("sample")
    pages: dict[str, list[str]] = {}
    for at in sorted(tested.effect.mended | tested.effect.eased or tested.effect.changed):
        pages.setdefault(_symptom(field, proposal.finding.before[at]), []).append(proposal.finding.pages[at].name)
    for symptom, addresses in pages.items():
        where = "this page" if len(sample) == 1 else f"{len(addresses)} of the {len(sample)} pages that were checked"
        yield f"- {code(f'{field}()') if field else 'Each method'} {symptom} on {where}:"
        yield from (f"  - {code(address, _LONGEST_ADDRESS)}" for address in addresses[:_MOST_PAGES])
        if len(addresses) > _MOST_PAGES:
            yield f"  - and {len(addresses) - _MOST_PAGES} more"


def _changes(proposal: Proposal) -> Iterator[str]:
    yield from _repairs(proposal, code, with_witnesses=False)
    sample = [proposal.patch.after[at] for at in proposal.positions("sample")]
    if left := sorted({field for verdict in sample for field in wrong_fields(verdict) if field in verdict.losses}):
        yield f"Still wrong on some pages: {', '.join(map(code, left))}."
    if proposal.untested:
        yield f"Also used by {some_of(proposal.untested)}, which this was not tried on."


def _tests(proposal: Proposal) -> Iterator[str]:
    for case in proposal.cases:
        yield f"Adds a test case from {code(case.url, _LONGEST_ADDRESS)}."
    for refreshed in proposal.refreshed:
        yield f"Corrects the expected {', '.join(map(code, refreshed.fields))} in {code(refreshed.file)}."


def pull_request(proposal: Proposal, parser: str) -> str:
    """Write the title and the description of a pull request, for a reader who does not know tardir."""
    sample, repairs = proposal.positions("sample"), proposal.patch.repairs
    captured = max(proposal.patch.after[at].page.captured[:10] for at in sample)
    if proposal.addition:
        title, problem, heading, values = f"Add {proposal.host}", "", "What it returns", _new_values(proposal)
    else:
        fields = [each.repair.field or "the constructor" for each in repairs]
        title = f"Fix {some_of(list(dict.fromkeys(fields)), 3)} for {proposal.host}"
        problem = "\n".join(line for each in repairs for line in _problem(proposal, each))
        heading, values = "Before and after", _changed_values(proposal)
    sections = {
        "What was wrong": problem,
        "The change": "\n".join(f"- {line}" for line in _changes(proposal)),
        heading: "\n\n".join(
            f"{code(field)} on {code(page, _LONGEST_ADDRESS)}\n\n{fenced(lines)}" for field, page, lines in values
        ),
        "Tests": "\n".join(f"- {line}" for line in _tests(proposal)),
    }
    parts = [f"# {title}"]
    if proposal.doubts:
        parts.append("**A draft: the values below have yet to be checked against the pages.**")
    parts += (f"## {name}\n\n{text}" for name, text in sections.items() if text)
    parts.append(f"Generated by tardir, and run with {parser} on {count(len(sample))} archived up to {captured}.")
    return "\n\n".join(parts) + "\n"
