"""A host's failures, for the terminal."""

import json
import linecache
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from harness.judge.causes import Cause, describe, faults_of
from harness.judge.outcomes import Verdict
from harness.phrases import count
from harness.records.content import Check
from harness.records.outcomes import DECIDING
from harness.records.parsing import LIBRARY, Raised
from harness.report import terminal, wording
from harness.trends.blame import Blame, markup_evidence
from harness.trends.status import HostStatus, in_words

_LONGEST_VALUE = 110
_PAGES_LISTED = 5


def traceback_lines(raised: Raised, library: Path) -> Iterator[str]:
    """Without the library's plugin wrappers, which are the same for every field."""
    if "during" in raised:
        yield from traceback_lines(raised["during"], library)
        yield "While handling that:"
    yield "Traceback (most recent call last):"
    frames = raised["frames"]
    for file, line, function in [f for f in frames[:-1] if not f[0].startswith(f"{LIBRARY}/plugins/")] + frames[-1:]:
        path = library.parent / file
        yield f'  File "{path if path.exists() else file}", line {line}, in {function}'
        if source := linecache.getline(str(path), line).strip():
            yield f"    {source}"
    yield f"{raised['type']}: {raised['message']}"


def value_lines(verdict: Verdict, *, everything: bool = False) -> Iterator[str]:
    for field, state in verdict.states.items():
        if everything or field in DECIDING:
            value = verdict.parse.values.get(field)
            shown = json.dumps(value, ensure_ascii=False) if field in verdict.parse.values else ""
            if len(shown) > _LONGEST_VALUE and not everything:
                shown = shown[:_LONGEST_VALUE] + "…" + (f" ({len(value)} items)" if isinstance(value, list) else "")
            yield f"{field:<21}{state:<8}{shown}".rstrip()


def page_message(verdict: Verdict, library: Path, saved: str) -> str:
    faults = [fault for fault in faults_of(verdict) if fault.decides]
    lines = [f"{verdict.outcome}: {verdict.page.url}"]
    lines += [f"  {f.field or 'the scraper'}: {f.what}: {f.message}{f.place and f' ({f.place})'}" for f in faults]
    if raised := next((found for fault in faults if (found := verdict.parse.errors["raised"].get(fault.field))), None):
        lines += traceback_lines(raised, library)
    return terminal.inert("\n".join([*lines, f"Cached page: {saved}"])).plain


def show_standing(check: Check, standing: HostStatus, parser: str, blame: Blame | None) -> None:
    counts = ", ".join(
        f"{number} {kind}" for kind, number in check.sample.counts().items() if number and kind != "size"
    )
    terminal.say(f"\n{check.sample.host} with {parser}, as of {check.day}", "bold")
    terminal.say(f"Sample from {' '.join(filter(None, [check.source, check.crawl]))}: {counts or 'no captures'}")
    if (summary := standing.summary) and summary.pages:
        terminal.say(
            f"Score {wording.score(summary.score)}: {summary.success} success, {summary.partial} partial, "
            f"{summary.error} error; {summary.suspect} with suspect values"
        )
    if standing.condition != "scored":
        terminal.say(in_words(standing).capitalize())
    if blame:
        terminal.say(str(blame))


def show_cause(number: int, cause: Cause, example: Verdict, library: Path, saved: Path, *, with_values: bool) -> None:
    terminal.say(
        f"\n{number}. {describe(cause)}, on {count(len(cause['pages']))}", "bold red" if cause["decides"] else ""
    )
    raised = example.parse.errors["raised"].get(cause["fields"][0])
    lines = [markup_evidence(cause) if cause["decides"] else "This does not lower the score."]
    lines += [f"Example: {example.page.url}", f"Saved page: {saved}"]
    lines += traceback_lines(raised, library) if raised and cause["decides"] else [cause["message"]]
    if with_values:
        lines += ["Values read:", *(f"  {line}" for line in value_lines(example))]
    for line in filter(None, lines):
        terminal.say(f"   {line}")


def show_values(verdicts: Mapping[int, Verdict]) -> None:
    for verdict in verdicts.values():
        terminal.say(f"\n{verdict.outcome}: {verdict.page.url}", "bold")
        for line in value_lines(verdict, everything=True):
            terminal.say(f"   {line}")


def show_unparsed(check: Check, record_path: Callable[[str, str], Path]) -> None:
    pages = [page for page in check.sample.pages if not page.page_id]
    if pages:
        terminal.say(f"\n{count(len(pages))} not parsed", "bold")
    for page in pages[:_PAGES_LISTED]:
        where = record_path(check.sample.host, page.record_id) if page.record_id else page.target
        terminal.say(
            f"   {page.skipped or f'{page.content} ({page.status})'}: {page.url}{f' → {where}' if where else ''}"
        )
