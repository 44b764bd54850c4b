"""Prints a host's failures for `tardir debug`, and words the message of a page whose test fails under pytest."""

import json
import linecache
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from harness.judge.causes import Cause, call_of, describe, is_fault
from harness.judge.evidence import evidence_lines
from harness.judge.faults import costly_faults
from harness.judge.scoring import Detail, accepted_in
from harness.judge.verdicts import Verdict
from harness.phrases import count
from harness.records.checks import AGREES
from harness.records.content import SampledPage
from harness.records.observations import Acceptance
from harness.records.outcomes import CORE, DECIDING
from harness.records.parsing import BUILDING, LIBRARY, Raised
from harness.report import explaining, terminal, wording
from harness.trends.blame import Blame
from harness.trends.status import HostStatus, in_words
from harness.trends.usable import Usable

_LINES_LISTED = 8  # of one field's evidence
_LINES_IN_FULL = 200  # the same, with --url
_LONGEST_VALUE = 110  # characters
_PAGES_LISTED = 5


def traceback_lines(raised: Raised, library: Path) -> Iterator[str]:
    """Yield a traceback, without the library's plugin wrappers, which are the same for every field."""
    if "during" in raised:
        yield from traceback_lines(raised["during"], library)
        yield "While handling that:"
    yield "Traceback (most recent call last):"
    frames = raised["frames"]
    for depth, (file, line, function) in enumerate(frames, 1):
        if file.startswith(f"{LIBRARY}/plugins/") and depth < len(frames):  # The frame that raised is always shown.
            continue
        path = library.parent / file
        yield f'  File "{path if path.exists() else file}", line {line}, in {function}'
        if source := linecache.getline(str(path), line).strip():
            yield f"    {source}"
    yield f"{raised['type']}: {raised['message']}"


def value_lines(verdict: Verdict, *, everything: bool = False) -> Iterator[str]:
    """Yield each core and expected field's state, check and value. With `everything`, all fields, uncut."""
    for field, field_result in verdict.fields.items():
        if everything or field in DECIDING:
            shown = json.dumps(field_result.value, ensure_ascii=False) if field in verdict.parse.values else ""
            if len(shown) > _LONGEST_VALUE and not everything:
                items = f" ({len(field_result.value)} items)" if isinstance(field_result.value, list) else ""
                shown = f"{shown[:_LONGEST_VALUE]}…{items}"
            if field_result.accepted and not field_result.check.is_fault:
                check = "accepted"
            elif field in DECIDING or field_result.check.is_fault or field_result.check == AGREES:
                check = field_result.check.check
            else:
                check = ""
            yield f"{field:<21}{check:<10}{field_result.state:<8}{shown}".rstrip()


def _evidence(verdict: Verdict, fields: Iterable[str], most_lines: int) -> Iterator[str]:
    """Yield the lines that set the values of `fields` beside what the page states."""
    if verdict.page.skipped:
        return
    for field in fields:
        if field != BUILDING:
            yield from evidence_lines(field, verdict.fields[field], most_lines=most_lines)
        else:  # The scraper cannot be built, so all of the recipe is lacking.
            for name in CORE:
                yield from evidence_lines(name, verdict.fields[name], most_lines=1)


def page_message(verdict: Verdict, library: Path, saved: str) -> str:
    """Say why a page's test fails."""
    faults = costly_faults(verdict)
    lines = [f"Score {verdict.score}: {verdict.page.url}"]
    for fault in faults:
        subject = "the scraper" if fault.field == BUILDING else fault.field
        what = ": ".join(filter(None, [subject, fault.what, fault.message]))
        lines.append(f"  {what} ({fault.place})" if fault.place else f"  {what}")
        lines += (f"    {line}" for line in _evidence(verdict, [fault.field], _LINES_LISTED))
    raised = verdict.parse.errors["raised"]
    if exceptions := [raised[fault.field] for fault in faults if fault.field in raised]:
        lines += traceback_lines(exceptions[0], library)
    return terminal.inert("\n".join([*lines, f"Cached page: {saved}"])).plain


def show_status(host: str, status: HostStatus, parser: str, blame: Blame | None, causes: Sequence[Cause]) -> None:
    """Print the head of `debug`: the sample, the score, and whose fault it is."""
    assert status.sampling
    sampling = status.sampling
    counts = explaining.sample_in_words(sampling.tally)
    terminal.say(f"\n{host} with {parser}, as of {status.day}", "bold")
    origin = f"{sampling.source} {sampling.crawl}".strip()
    terminal.say(f"Sample from {origin}: {counts}")
    if (summary := status.summary) and summary.pages:
        pages = explaining.pages_in_words(summary, causes)
        terminal.say(f"Score {wording.score(summary.score)} of 100, on {count(summary.pages)}: {pages}")
    if status.condition != "scored":
        terminal.say(in_words(status).capitalize())
    if blame:
        terminal.say(str(blame))
        if blame.since:
            terminal.say(f"Since when: {blame.since[0].lower()}{blame.since[1:]}")


def show_next_step(blame: Blame | None) -> None:
    """Print the command that would settle what the blame leaves open."""
    if blame and blame.command:
        terminal.say(f"\nTo find out more: {blame.command}")
        if blame.command.startswith("tardir bisect"):
            terminal.say(explaining.BISECT_COSTS)


def show_cause(
    number: int, cause: Cause, example: Verdict, library: Path, saved: Path, *, scored_pages: int, with_values: bool
) -> None:
    """Print a cause that costs points, with the evidence of one page."""
    terminal.say(
        f"\n{number}. {describe(cause)}, on {count(len(cause['pages']))}", "bold red" if is_fault(cause) else "bold"
    )
    raised = example.parse.errors["raised"].get(cause["fields"][0])
    lines = [explaining.what_is_wrong(cause), f"{explaining.gravity(cause)}. {explaining.cost(cause, scored_pages)}"]
    for line in _evidence(example, cause["fields"], _LINES_LISTED):
        counts_the_rest = line.startswith("  and ")
        lines.append(f"{line}: --url with the example shows them" if counts_the_rest else line)
    if call := call_of(cause):
        lines.append(f"In shared code: {call}")
    lines += [f"Example: {example.page.url}", f"Saved page: {saved}"]
    if raised and cause["kind"] != "declared":
        lines += traceback_lines(raised, library)
    else:
        lines.append(cause["message"])
    if with_values:
        lines += ["Values read:", *(f"  {line}" for line in value_lines(example))]
    for line in filter(None, lines):
        terminal.say(f"   {line}")


def show_harmless(causes: Sequence[Cause]) -> None:
    """Print the causes that cost nothing, briefly."""
    if causes:
        terminal.say("\nThese do not lower the score", "bold")
    for cause in causes:
        terminal.say(f"   {describe(cause)}, on {count(len(cause['pages']))}")
        if cause["kind"] in ("differs", "crash", "needs-network"):
            for line in filter(None, [explaining.what_is_wrong(cause), cause["message"], *cause["evidence"]]):
                terminal.say(f"     {line}")


def show_usable(usable: Usable) -> None:
    """Print how many pages are usable, and which fields spoil the others."""
    lacking = ", ".join(f"{field} on {pages}" for field, pages in usable.lacking.items())
    words = wording.usable(usable.pages, usable.of)
    if lacking:
        words += f" Lacking or wrong: {lacking}."
    terminal.say(words)


def show_acceptance(host: str, detail: Detail, entries: Sequence[Acceptance]) -> None:
    """Print the faults that the team has accepted, and the entries that would accept the others or put them off."""
    if entries:
        terminal.say("\nAccepted in the known issues", "bold")
    for entry in entries:
        pages = accepted_in(detail).get(entry.fault)
        found = f"on {count(pages)}" if pages else "which matches no present failure"
        terminal.say(f"   {entry.field}: {entry.kind}, {found}. {entry.reason}")
    for heading, entry_of in (
        ("If you hold that a fault is none, add its entry to known-issues.toml", explaining.accept_entry),
        ("If a fault is real but must wait, add its entry to known-issues.toml", explaining.issue_entry),
    ):
        offers = dict.fromkeys(filter(None, (entry_of(host, cause) for cause in detail["causes"])))
        if offers:
            terminal.say(f"\n{heading}", "bold")
        for offer in offers:
            for line in f"# {offer.covers}\n{offer.text}".split("\n"):
                terminal.say(f"   {line}".rstrip())


def show_values(verdicts: Mapping[int, Verdict]) -> None:
    """Print every value of some pages in full, and all the evidence."""
    for verdict in verdicts.values():
        terminal.say(f"\nScore {wording.score(verdict.score)}: {verdict.page.url}", "bold")
        for line in (*value_lines(verdict, everything=True), *_evidence(verdict, verdict.fields, _LINES_IN_FULL)):
            terminal.say(f"   {line}")


def show_unparsed(sampled: Iterable[SampledPage], record_path: Callable[[SampledPage], Path]) -> None:
    """Print some of the sampled pages that were not parsed, and why."""
    pages = [page for page in sampled if page.skipped or not page.page_id]
    if pages:
        terminal.say(f"\n{count(len(pages))} not parsed", "bold")
    for page in pages[:_PAGES_LISTED]:
        where = record_path(page) if page.record_id else page.target
        what = page.skipped or f"{page.content} ({page.status})"
        line = f"   {what}: {page.url}"
        if where:
            line += f" → {where}"
        terminal.say(line)
