"""What a patch rests on: in the terminal, and as the description of a pull request."""

from collections.abc import Callable, Iterator
from pathlib import Path

from harness.fix.proposal import Comparison, Proposal
from harness.phrases import count, some_of
from harness.report import terminal
from harness.report.tables import MADE_UP
from harness.report.wording import code, score


def _scores(found: Comparison) -> str:
    worse = f"; worse: {', '.join(found.worse)}" if found.worse else ""
    return f"{score(found.before)} → {score(found.after)} on {count(found.pages)}{worse}"


def _basis(proposal: Proposal) -> str:
    learnt, pages = proposal.finding.learnt_from, proposal.result.pages
    if learnt < pages:
        return f"learnt from {learnt} and checked on the other {pages - learnt}"
    return "too few to hold any out"


def _repairs(proposal: Proposal, quoted: Callable[[str], str]) -> Iterator[str]:
    for repair in proposal.finding.repairs:
        also = [name for name in repair.drops if f"def {name}(" in proposal.old_text and name != repair.field]
        summary = repair.summary.format(quoted(repair.selector))
        yield f"{quoted(repair.field)}: {summary}" + (f"; delete {', '.join(map(quoted, also))} too" if also else "")


def _cautions(proposal: Proposal, quoted: Callable[[str], str]) -> Iterator[str]:
    """Yield what a reviewer should know besides."""
    for repair in proposal.finding.repairs:
        if repair.is_brittle:
            yield f"The selector for {repair.field} rests on the page's layout and not on names, so it may break soon."
    if proposal.finding.unmended:
        yield f"Not mended: {proposal.finding.reasons}."
    yield from (f"On older pages, of {day}: {_scores(found)}." for day, found in proposal.older.items())
    yield from (f"On {host}, which runs this code too: {_scores(c)}." for host, c in proposal.relatives.items() if c)
    if untested := [host for host, found in proposal.relatives.items() if not found]:
        yield f"It also reaches {some_of(untested)}, with no stored pages to test it on."
    for case in proposal.changed_cases:
        lost = f" That page no longer gives {', '.join(case.lost)}: replace it if it is out of date." * bool(case.lost)
        yield f"It changes the expected {', '.join(case.fields)} in {quoted(case.file)}.{lost}"
    if proposal.case and proposal.case.conflicts:
        yield f"Upstream's suite fails on the new test case until {proposal.case.conflicts[0]}() is mended."


def show_proposal(proposal: Proposal, patch: Path, *, in_full: bool) -> None:
    """Print a patch's result and repairs. `in_full` adds the patch itself."""
    terminal.say(f"\n{proposal.host}  {_scores(proposal.result)}, {_basis(proposal)}", "bold")
    for line in (*_repairs(proposal, str), *_cautions(proposal, str), f"Patch: {patch}"):
        terminal.say(f"  {line}")
    for line in ["", *proposal.patch.splitlines()[3:]] if in_full else ():
        terminal.say(f"  {line}".rstrip(), {"+": "green", "-": "red"}.get(line[:1], ""))


def pull_request(proposal: Proposal, parser: str, *, made_up: bool) -> str:
    """Write the title and the description of a pull request."""
    captured = max(verdict.page.captured[:10] for verdict in proposal.finding.after.values())
    rows = (f"| {code(field)} | {pages} of {proposal.result.pages} |" for field, pages in proposal.mended.items())
    parts = [
        f"# Fix {some_of(list(proposal.mended), 3)} for {proposal.host}",
        MADE_UP if made_up else "",
        f"On pages archived up to {captured}, {parser} does not give what the site states.",
        "\n".join(f"- {line}" for line in _repairs(proposal, code)),
        "\n".join(["| Field | Pages mended |", "|---|---|", *rows]),
        f"tardir proposed this change and ran it. The score goes {_scores(proposal.result)}, {_basis(proposal)}. "
        "No field gets worse on any of them.",
        "\n".join(f"- {line}" for line in _cautions(proposal, code)),
        f"The test case is {code(proposal.case.url, 2000)}. Its values are the patched scraper's."
        if proposal.case
        else "",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
