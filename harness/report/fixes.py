"""What a patch changes and what it rests on: in the terminal, and as the description of a pull request."""

import difflib
import json
import os
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from typing import Any

from harness.fix.gate import Role
from harness.fix.placing import Reach
from harness.fix.proposal import Comparison, Proposal
from harness.judge.suspects import lines_of
from harness.judge.verdicts import FieldResult
from harness.phrases import count, some_of
from harness.report import terminal
from harness.report.tables import MADE_UP
from harness.report.wording import code, printable, score

_WHEN: dict[Reach, str] = {"fills": ", where the old code gives nothing", "replaces": ", or else do as before"}
_OTHER_PAGES: dict[Role, str] = {
    "other date": "On stored pages of other dates",
    "relative": "On the hosts that run the same code",
    "case": "On the checkout's test cases",
}
# The text is published, so it shows only a part of a few pages.
_OF_A_NEW_SCRAPER = ("title", "author", "total_time", "yields", "ingredients", "instructions")
_FILE_HEADERS = ("diff --git", "new file", "--- ")
_MOST_PAGES, _MOST_LINES, _LONGEST_LINE = 3, 12, 160


def _scores(found: Comparison | None) -> str:
    return f"{score(found.before)} → {score(found.after)} on {count(found.pages)}" if found else ""


def _basis(proposal: Proposal) -> str:
    learnt, pages = proposal.finding.learnt_from, len(proposal.positions("sample"))
    held_out = f"learnt from {learnt} and checked on the other {pages - learnt}"
    if not proposal.patch.repairs and (found := proposal.result()):
        return f"{score(found.after)} on {count(pages)}"
    return f"{_scores(proposal.result())}, {held_out if learnt < pages else 'too few to hold any out'}"


def _repairs(proposal: Proposal, quoted: Callable[[str], str]) -> Iterator[str]:
    if entry := proposal.addition and proposal.addition.entry:
        new = f"A new scraper, {quoted(entry.name)}, which reads schema.org."
        yield f"An entry for {quoted(entry.name)}, since {entry.reason}." if entry.reason else new
    for repair, _, testimony, _ in proposal.patch.repairs:
        summary = repair.reader.summary.format(quoted(repair.reader.selector)) + _WHEN.get(repair.reach, "")
        if repair.field == "ingredients" and "ingredient_groups" in repair.methods:
            summary += "; there, leave the groups to the library"
        yield f"{quoted(repair.field)}: {summary}." + f" Witness: {testimony.witness}." * bool(testimony.witness)


def _shown(result: FieldResult) -> list[str]:
    """Give a value in lines that can be compared."""
    value: Any = result.value
    if result.state != "value":
        return [{"crash": "(crashes)", "n/a": "(declared not provided)"}.get(result.state, "(nothing)")]
    if isinstance(value, dict):
        return [f"{key}: {item}" for key, item in value.items()]
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        return [json.dumps(item, ensure_ascii=False) for item in value]
    return lines_of(value) or [str(value)]


def _excerpt(line: str, differs_at: int) -> str:
    start = differs_at - 40 if differs_at > _LONGEST_LINE - 40 else 0
    cut = "…" * bool(start) + line[start : start + _LONGEST_LINE] + "…" * (len(line) > start + _LONGEST_LINE)
    return printable(cut)


def _difference(old: FieldResult | None, new: FieldResult) -> Iterator[str]:
    """Yield the lines that go and those that come, with a count of those that stay. Each side gets half the room."""
    was, now = _shown(old) if old else [], _shown(new)
    if old and was == now:  # They differ in their type, or in blanks.
        was, now = [repr(old.value)], [repr(new.value)]
    room, hidden, same = {"-": _MOST_LINES // 2, "+": _MOST_LINES - min(len(was), _MOST_LINES // 2)}, 0, 0
    for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if kind == "equal":
            same += end - start
            continue
        pairs = zip(was[start:end], now[new_start:new_end], strict=False)
        alike = [len(os.path.commonprefix(pair)) for pair in pairs]  # noqa: RUF071
        for sign, lines in (("-", was[start:end]), ("+", now[new_start:new_end])):
            shown = lines[: room[sign]]
            room[sign], hidden = room[sign] - len(shown), hidden + len(lines) - len(shown)
            yield from (
                f"{sign} {_excerpt(line, at)}" for line, at in zip(shown, chain(alike, repeat(0)), strict=False)
            )
    if rest := [f"{hidden} more changed"] * bool(hidden) + [f"{same} the same"] * bool(same):
        yield f"  (lines: {', '.join(rest)})"


def _values(proposal: Proposal) -> Iterator[tuple[str, str, list[str]]]:
    """Yield each changed field on a few pages: its name, the page's, and the value before and after."""
    for at in proposal.positions("sample")[:1] if proposal.addition else ():
        for field in _OF_A_NEW_SCRAPER:
            yield (
                field,
                proposal.finding.pages[at].name,
                list(_difference(None, proposal.patch.after[at].fields[field])),
            )
    for field, positions in proposal.changes():
        cases = [at for at in positions[_MOST_PAGES:] if proposal.finding.pages[at].role == "case"]
        for at in positions[:_MOST_PAGES] + cases:
            old, new = (side[at].fields[field] for side in (proposal.finding.before, proposal.patch.after))
            yield field, proposal.finding.pages[at].name, list(_difference(old, new))


def _cautions(proposal: Proposal, quoted: Callable[[str], str]) -> Iterator[str]:
    """Yield what a reviewer should know besides."""
    yield from (
        f"{where}: {_scores(found)}." for role, where in _OTHER_PAGES.items() if (found := proposal.result(role))
    )
    if proposal.untested:
        yield f"It also reaches {some_of(proposal.untested)}, with no stored pages to test it on."
    yield from (
        f"It mends the expected {', '.join(each.fields)} in {quoted(each.file)}." for each in proposal.refreshed
    )
    if proposal.case and proposal.case.faults:
        yield f"The new test case expects what the scraper gives for {', '.join(proposal.case.faults)}, which is wrong."


def show_proposal(proposal: Proposal, *, in_full: bool) -> None:
    """Print a patch's result, its repairs and the values that it changes. `in_full` adds the patch itself."""
    kind, style = ("draft", "bold yellow") if proposal.doubts else ("safe", "bold")
    terminal.say(f"\n{proposal.host}  {kind}  {_basis(proposal)}", style)
    for line in (*_repairs(proposal, str), *(f"Not safe: {doubt}." for doubt in proposal.doubts)):
        terminal.say(f"  {line}")
    safe = proposal.finding.safe
    shown_above = {each.repair.field for each in safe.repairs if each in proposal.patch.repairs} if safe else set()
    for field, page, lines in _values(proposal) if in_full or not proposal.addition else ():
        if proposal.patch is not safe and field in shown_above and not proposal.objections:
            continue
        terminal.say(f"  {field} on {page}", "dim")
        _show_diff(lines, "    ")
    for line in _cautions(proposal, str):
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


def _fenced(lines: list[str]) -> str:
    """Make a block of code. No line of it can end the block, since each begins with a sign or a bracket."""
    return "\n".join(["```diff", *lines, "```"])


def pull_request(proposal: Proposal, parser: str, remaining: str, *, made_up: bool) -> str:
    """Write the title and the description of a pull request. `remaining` says why other faults are not mended."""
    captured = max(proposal.patch.after[at].page.captured[:10] for at in proposal.positions("sample"))
    mended = {each.repair.field: len(each.effect.mended | each.effect.eased) for each in proposal.patch.repairs}
    pages = len(proposal.positions("sample"))
    rows = [f"| {code(field)} | {number} of {pages} |" for field, number in mended.items()]
    parts = [
        f"# Add {proposal.host}" if proposal.addition else f"# Fix {some_of(list(mended), 3)} for {proposal.host}",
        MADE_UP if made_up else "",
        "**A draft, which may be wrong.**" * bool(proposal.doubts),
        "\n".join(f"- {code(doubt)}" for doubt in proposal.doubts),
        f"On pages archived up to {captured}, {parser} does not give what the site states."
        if not proposal.addition
        else f"Written for {parser}, from pages archived up to {captured}.",
        "\n".join(f"- {line}" for line in _repairs(proposal, code)),
        "\n".join(["| Field | Pages mended |", "|---|---|", *rows] if rows else []),
        f"tardir proposed this change and ran it. Its score: {_basis(proposal)}.",
        "\n".join(
            f"- {line}"
            for line in (*_cautions(proposal, code), *[f"Not mended: {code(remaining, 999)}"] * bool(remaining))
        ),
        f"The test case is {code(proposal.case.url, 2000)}. Its values are the patched scraper's."
        if proposal.case
        else "",
        "## What it gives" if proposal.addition else "## Before and after",
        *(f"{code(field)} on {code(page, 2000)}\n\n{_fenced(lines)}" for field, page, lines in _values(proposal)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
