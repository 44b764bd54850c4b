"""How well the checks of title, time, yield and author do on real pages with known answers.

Run `python -m benchmarks.value_accuracy`. No release is needed: the files of answers hold what the scrapers gave.
"""

import re
from pathlib import Path
from typing import Any

from benchmarks.accuracy import Tally, archive_of_command, pages_in, records_in
from harness.judge.template import Template
from harness.judge.values import check_value
from harness.page.reading import read_page
from harness.records.checks import FieldCheck
from harness.records.names import shared_words
from harness.records.stated import PageReading

FIELDS = ("title", "total_time", "yields", "author")
_MARKUP = re.compile(r"ld\+json|ld&#x2B;json|item[tT]ype")
_NUMBER = re.compile(r"\d+")


def _check(reading: PageReading, field: str, value: Any) -> FieldCheck:
    return check_value(reading, field, {field: value} if value else {}, Template())


def _spoiled(field: str, value: Any) -> Any:
    """Double a number, or put another name in the place of a name."""
    if field in ("title", "author"):
        return "Quince marmalade" if field == "title" else "Zora Quill"
    return _NUMBER.sub(lambda number: str(2 * int(number[0])), value, 1) if isinstance(value, str) else 2 * value


def _holds(check: FieldCheck, field: str, right: Any) -> bool:
    """Whether the evidence has the right minutes, the right number, or all of the shorter of two names."""
    if field == "total_time" or check.stated is None:
        return bool(check.stated == right)
    stated = str(check.stated)
    if field == "yields":
        return _NUMBER.findall(str(right))[0] in _NUMBER.findall(stated)
    return 1 in (shared_words(stated, right), shared_words(right, stated))


def _measure_answers(folder: Path, tally: Tally) -> None:
    answers = {answer["sha256"]: answer["right"] for answer in records_in(folder / "answers.jsonl")}
    for url, sha256, html in pages_in(folder):
        if (answer := answers.pop(sha256, None)) is None:
            continue
        reading, text_only = read_page(html, url), read_page(_MARKUP.sub("x", html), url)
        checks = {field: _check(reading, field, answer.get(field)) for field in FIELDS}
        tally.add("a value is at fault", any(check.is_fault for check in checks.values()))
        for field, check in checks.items():
            if check.is_fault:
                print(f"{url} {field}: {answer.get(field)!r}, but the page says {check.quote!r}")
            if right := answer.get(field):
                tally.add(f"{field}: spoiled, it differs", _check(reading, field, _spoiled(field, right)).is_fault)
                tally.add(
                    f"{field}: agrees with the Recipe markup disabled",
                    _check(text_only, field, right).check == "agrees",
                )


def _measure_faults(folder: Path, tally: Tally) -> None:
    faults = [fault for fault in records_in(folder / "faults.jsonl") if fault["field"] in FIELDS]
    pages = {(path.name, url): html for path in folder.iterdir() for url, _, html in pages_in(path)}
    for fault in faults:
        field, is_silent = fault["field"], fault["kind"] == "silent"
        check = _check(read_page(pages[fault["release"], fault["url"]], fault["url"]), field, fault["got"])
        is_caught = check.is_fault and (is_silent or _holds(check, field, fault["right"]))
        tally.add("silent faults differ" if is_silent else "loud faults have the right evidence", is_caught)
        if not is_caught:
            print(f"{fault['url']} {field}: {fault['right']!r} is not found; the page states {check.stated!r}")


if __name__ == "__main__":
    archive, figures = archive_of_command(__doc__), Tally()
    _measure_answers(archive / "real", figures)
    _measure_faults(archive / "faults", figures)
    figures.show()
