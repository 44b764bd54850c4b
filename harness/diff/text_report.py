"""The result of `diff` in words: `diff.md`, which is fit for a pull request, and a shorter form for the terminal."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from os.path import commonprefix

from harness.diff.comparison import DIRECTIONS, FieldChange, HostComparison
from harness.diff.renewal_report import renewal_lines
from harness.diff.result import ChangedAlike, Diff, Extra
from harness.judge.faults import faults_of
from harness.judge.verdicts import Verdict
from harness.phrases import count, some_of
from harness.records.parsing import BUILDING
from harness.report import terminal, wording
from harness.report.wording import code
from harness.trends.costs import Ratio

# So much fits on two screens. The JSON file has the rest.
_MOST_GROUPS = {"worse": 16, "better": 6, "changed": 3}
_MOST_NAMES = 3
_MOST_LOST_HOSTS = 10
_MOST_HOSTS_SHOWN = 15
_MOST_FIELDS = 6
_MOST_REMARKS = 6
_MOST_FILES = 8
_EXCERPT = 50  # characters of a value
_CONTEXT = 15  # characters before the first that differs
_EXTRAS: dict[Extra, str] = {
    "cases": "the checkout's test cases",
    "costs": "measuring time and memory",
    "lines": "seeing which of the changed lines ran",
}
Quote = Callable[[str], str]  # sets off a name: `code` in Markdown, and `str` in the terminal


def verdict(diff: Diff) -> str:
    """Say whether the change is safe, what it gains, and what was not looked at."""
    sentences = [_safety(diff)]
    if len(diff.cheaper) == 1:
        sentences.append(
            f"{diff.cheaper[0].host or 'The library as a whole'} takes {_ratios(diff.cheaper[0].savings)}."
        )
    elif diff.cheaper:
        sentences.append(f"{count(len(diff.cheaper), 'host')} are faster or smaller.")
    if diff.left_out:
        sentences.append(f"The run ended early, and left out: {'; '.join(_EXTRAS[name] for name in diff.left_out)}.")
    return " ".join(sentences)


def _safety(diff: Diff) -> str:
    """Write the verdict's first sentences: whether there is a regression, or why that cannot be said."""
    places = [f"on {count(len(diff.regressions), 'host')}"] if diff.regressions else []
    if diff.library_costs and diff.library_costs.growth:
        places.append(f"in the library as a whole, which takes {_ratios(diff.library_costs.growth)}")
    if places:
        regression = f"Regression {', and '.join(places)}"
        if any(host.must_be_same and host.changes for host in diff.hosts):
            regression += ": with --same, no value may change"
        return f"{regression}."
    if diff.without_pages and not any(host.pairs for host in diff.hosts):
        return "Only test cases could be compared." if diff.renewal else "Nothing could be compared."
    changes = f" Changes on {count(len(diff.changed), 'host')}." if diff.changed else ""
    if diff.lines and diff.lines.not_run:
        untested = f"no page ran {len(diff.lines.not_run)} of {count(diff.lines.total, 'changed line')}"
        return f"Not fully tested: {untested}. What ran is no regression.{changes}"
    if "costs" in diff.left_out:
        return f"No regression in the values.{changes}" if changes else "No differences in the values."
    if changes:
        return f"No regression.{changes}"
    return "No differences in the values." if diff.cheaper else "No differences."


def _ratios(ratios: Sequence[Ratio]) -> str:
    return " and ".join(map(str, ratios))


def markdown(diff: Diff) -> str:
    """Give the text of `diff.md`: the verdict, the totals, and each way in which hosts changed, with an example."""
    lines = [f"## tardir: {code(diff.old)} → {code(diff.new)}", ""]
    lines += [f"**{verdict(diff)}** {_scope(diff, code)}", "", *(f"- {line}" for line in _totals(diff, code))]
    for direction in DIRECTIONS:
        lines += _section_lines(diff, direction)
    if diff.renewal:
        lines += ["", "### Test cases", "", *(f"- {line}" for line in renewal_lines(diff.renewal, code))]
    if diff.groups:
        is_whole = all(change.pages == 1 for host in diff.hosts for change in host.changes)
        held = "every host, page and value" if is_whole else "every host, and the first pages of each kind of change"
        lines += ["", f"`diff.json` has {held}."]
    return "\n".join(lines) + "\n"


def _section_lines(diff: Diff, direction: str) -> list[str]:
    """Write the section of `diff.md` for one direction, such as "worse". It is empty if nothing changed that way."""
    groups = [group for group in diff.groups if group.direction == direction]
    if not groups:
        return []
    most = _MOST_GROUPS[direction]
    lines = ["", f"### {direction.capitalize()}", ""]
    for group in groups[:most]:
        lines += _group_lines(group)
    hosts_left_out = {host for group in groups[most:] for host in group.changes}
    if hosts_left_out:
        lines.append(f"- And {count(len(groups) - most, 'more kind')} on {count(len(hosts_left_out), 'host')}.")
    return lines


def show_diff(diff: Diff) -> None:
    """Print what stands under the verdict: the totals, and a line for each of the worst hosts."""
    terminal.say("\n".join([_scope(diff, str), *_totals(diff, str), ""]))
    hosts = [host for host in diff.changed if host.support != "added" or host.after is not None]
    for host in hosts[:_MOST_HOSTS_SHOWN]:
        scores = f"{wording.score(host.before)} → {wording.score(host.after)}"
        terminal.say(f"{host.host}  {scores}  {_what_changed(host)}", "red" if host.is_regression else "")
    if len(hosts) > _MOST_HOSTS_SHOWN:
        terminal.say(f"And {count(len(hosts) - _MOST_HOSTS_SHOWN, 'more host')}.")
    if diff.renewal:
        terminal.say("\n".join(renewal_lines(diff.renewal, str)))


def _names(names: Sequence[str], quote: Quote, limit: int = _MOST_NAMES) -> str:
    return some_of(list(map(quote, names)), limit)


def _scope(diff: Diff, quote: Quote) -> str:
    """Say how many pages and hosts were compared, and which were not."""
    compared = [host for host in diff.hosts if host.pairs]
    scope = f"Compared {count(sum(host.pages for host in compared))} of {count(len(compared), 'host')}."
    if diff.unaffected_hosts:
        scope += f" The change cannot reach the other {count(diff.unaffected_hosts, 'host')}."
    if diff.without_pages:
        scope += f" Not compared, for want of pages: {_names(diff.without_pages, quote)}."
    return scope


def _totals(diff: Diff, quote: Quote) -> Iterator[str]:
    """Yield the summary's lines: hosts and fields gained or lost, untested lines, costs and remarks."""
    if lost := diff.with_support("dropped"):
        yield f"Hosts lost: {len(lost)} ({_names(lost, quote, _MOST_LOST_HOSTS)})."
    if gained := diff.with_support("added"):
        yield f"Hosts gained: {len(gained)} ({_names(gained, quote)})."
    for label, counts in (
        ("lost or worse", diff.field_counts("worse")),
        ("gained or better", diff.field_counts("better")),
    ):
        if counts:
            fields = some_of([f"{quote(field)} ({hosts})" for field, hosts in counts.items()], _MOST_FIELDS)
            yield f"Fields {label}, with the number of hosts: {fields}."
    yield from _untested_lines(diff, quote)
    yield from _overall_cost_lines(diff, quote)
    yield from _host_cost_lines(diff, quote)
    yield from diff.remarks[:_MOST_REMARKS]
    if len(diff.remarks) > _MOST_REMARKS:
        yield f"And {count(len(diff.remarks) - _MOST_REMARKS, 'more remark')} in {quote('diff.json')}."


def _untested_lines(diff: Diff, quote: Quote) -> Iterator[str]:
    """Say which of the changed lines of code no page ran, or that all of them ran."""
    if diff.lines is None:
        return
    if diff.lines.not_run:
        numbers = defaultdict[tuple[str, bool], list[int]](list)
        for line in diff.lines.not_run:
            numbers[line.file, line.is_removed].append(line.number)
        places = []
        for (file, is_removed), some in numbers.items():
            place = quote(f"{file}:{_ranges(some)}")
            places.append(f"{place} (removed)" if is_removed else place)
        yield f"Changed lines that no page ran: {some_of(places, _MOST_FILES)}."
    elif diff.lines.total:
        yield f"Every changed line ran, {diff.lines.total:,} in all."


def _ranges(numbers: Sequence[int]) -> str:
    """Join line numbers that follow each other.

    >>> _ranges([3, 4, 5, 9])
    '3-5,9'
    """
    firsts = [n for n in numbers if n - 1 not in numbers]
    lasts = [n for n in numbers if n + 1 not in numbers]
    return ",".join(
        f"{first}-{last}" if last > first else str(first) for first, last in zip(firsts, lasts, strict=True)
    )


def _overall_cost_lines(diff: Diff, quote: Quote) -> Iterator[str]:
    """Give the stored costs, and then the measured ones: of the whole library, or of the only measured host."""
    if stored := diff.stored_costs:
        times = " → ".join(wording.milliseconds(side.time) for side in stored)
        peaks = " → ".join(wording.megabytes(side.memory) for side in stored)
        yield f"CPU time a page: {times}. Peak memory: {peaks}. These are of one parse a page, maybe of other days."
    main = diff.measurements[0] if len(diff.measurements) == 1 else diff.library_costs
    if main:
        subject = quote(main.host) if main.host else "the library as a whole"
        yield f"Measured in turns on {count(main.pages)}, {subject} takes {_ratios([main.time, main.memory])}."
        if main.in_new_fields >= 0.01:
            yield f"New fields take {main.in_new_fields:.0%} of that time, which is no regression."
    elif diff.measurements and not any(found.growth or found.savings for found in diff.measurements):
        yield f"Measured in turns, the costs of {count(len(diff.measurements), 'host')} differ by no more than noise."


def _host_cost_lines(diff: Diff, quote: Quote) -> Iterator[str]:
    """Name the hosts that got cheaper, those that got costlier, and those that may have."""
    hosts = [(found.host, found.savings) for found in diff.cheaper if found.host]
    if hosts and len(diff.measurements) > 1:
        yield f"Faster or smaller: {'; '.join(f'{quote(host)}, {_ratios(gains)}' for host, gains in hosts)}."
    for is_too_costly, label in ((True, "Slower or larger"), (False, "Slower or larger, for giving more")):
        grown = [host for host in diff.changed if host.growth and host.is_too_costly == is_too_costly]
        if grown:
            yield f"{label}: {'; '.join(f'{quote(host.host)}, {_ratios(host.growth)}' for host in grown)}."
    # The hosts that look costliest are measured first. If none of them had really grown, the rest are not worth naming.
    were_false_alarms = bool(diff.measurements) and not any(host.growth for host in diff.hosts)
    if diff.unmeasured and not were_false_alarms:
        yield f"May be slower or larger, and not measured again: {_names(diff.unmeasured, quote)}."


def _what_changed(host: HostComparison) -> str:
    """Sum up a host's changes in one line: its support, its fields by direction, and its costs."""
    parts = {"added": ["newly supported"], "dropped": ["no longer supported"], "both": []}[host.support]
    for direction in DIRECTIONS:
        if fields := [field for field, way in host.fields.items() if way == direction]:
            parts.append(f"{direction}: {some_of(fields, _MOST_FIELDS)}")
    return "; ".join([*parts, *map(str, host.growth)]) or "the two sides have other fields"


def _group_lines(group: ChangedAlike) -> Iterator[str]:
    """Yield the list item for one kind of change, and an example under it."""
    hosts = list(group.changes)
    pages = sum(change.pages for some in group.changes.values() for change in some)
    subject = "The scraper" if group.field == BUILDING else code(group.field)
    yield f"- {subject}, {group.how}: {count(pages)} of {_names(hosts, code)}"
    example = group.changes[hosts[0]][0]
    yield f"  - {_example(example)} at {code(example.new.page.url.partition('://')[2], 90)}"


def _example(change: FieldChange) -> str:
    """Show a line that one side lacks or adds, or else both values from where they begin to differ."""
    old, new = change.old.fields.get(change.field), change.new.fields.get(change.field)
    if old and new and old.is_given and new.is_given and change.direction != "changed":
        worse, better, now = (new, old, "now") if change.direction == "worse" else (old, new, "no longer")
        for verb, lines, others in (
            ("lacks", worse.check.lacking, better.check.lacking),
            ("adds", worse.check.extra, better.check.extra),
        ):
            if line := next((line for line in lines if line not in others), None):
                return f"{now} {verb} {code(line, 2 * _EXCERPT)}"
    texts = [_text(side, change.field) for side in (change.old, change.new)]
    start = max(0, len(commonprefix(texts)) - _CONTEXT)  # noqa: RUF071
    if start:
        texts = ["…" + text[start:] for text in texts]
    return " → ".join(code(text, _EXCERPT) for text in texts)


def _text(side: Verdict, field: str) -> str:
    """Write what one side gave for a field: the value as JSON, or why there is none."""
    if field not in side.fields:
        return "no such field"
    result = side.fields[field]
    if result.state in ("value", "empty"):
        return json.dumps(result.value, ensure_ascii=False)
    return raised_by(side, field) or ("not provided" if result.state == "n/a" else result.state)


def raised_by(side: Verdict, field: str) -> str:
    """Name the exception or the limit that kept a field from giving a value, if any."""
    faults = (fault for fault in faults_of(side) if fault.field in (field, BUILDING))
    return next((f"{f.what}: {f.message}" for f in faults if f.kind not in ("empty", "declared", "differs")), "")
