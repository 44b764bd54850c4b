"""Repairs that clean the scraper's own value, and read nothing new from the page."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any

from harness.fix.examples import Example
from harness.fix.placing import Method, Reader, Repair
from harness.fix.rows import heading_pattern
from harness.judge.suspects import lines_of
from harness.records.outcomes import TIMES
from harness.text.credits import byline_label
from harness.text.roles import is_label
from harness.text.titles import without_site

ESCAPE = re.compile(r"\\?u(00[2-9a-f][0-9a-f]|20[12][0-9a-f])")
_STEP_NUMBER = r"(?:^|(?<=[.!)]))\s*\d+\.\s+"
_STEP_LABEL = re.compile(r"([^\W\d_]{3,12} )?\d{1,2}[.:]?")
# By its summary: a pattern, what takes its place, and the fields that it is for.
_SUBSTITUTIONS = {
    "drop the comma that opens a remark": (r"\(\s*[,-]\s+", "(", ("ingredients",)),
    "drop an amount of zero": (r"^0 (?=\D+$)", "", ("ingredients",)),
    "drop the marks of bold text": (r"\*\*(\w[^*]*)\*\*", r"\1", ("instructions",)),
    "part the sentences": (r"(?<=[a-z][.!:])(?=[A-Z][a-z])", " ", ("instructions",)),
}
_TAG = re.compile(r"</?\w[^<>]*>")
_GLUING_CALL = re.compile(r"(?<![\w.])(?<![)\]]\.)(\w+(?:\.\w+)*)\.get_text\(strip=True\)")


def tidy_repairs(method: Method, examples: Sequence[Example]) -> Iterator[Repair]:
    """Yield the repairs that suit what the scraper gives on the faulty pages."""
    faulty = [example for example in examples if example.is_faulty and example.value]
    for reader in dict.fromkeys(reader for each in faulty for reader in _readers(each.field, each.value)):
        yield from method.tidying(reader)
    for ending in sorted({_site_at_end(each) for each in faulty if each.field == "title"} - {""}):
        yield from method.tidying(Reader("drop the site's name", f"title and title.removesuffix({ending!r})"))
    # `strip=True` takes the spaces off each piece of an element's text, and so glues words together.
    for call in (r"normalize_string(\1.get_text())", r'normalize_string(\1.get_text(" "))') if faulty else ():
        yield from method.rewriting("keep the spaces between the words", _GLUING_CALL, call)


def is_step_label(line: str) -> bool:
    """Tell whether a line is only a step's number, with or without a word for "step"."""
    return bool((found := _STEP_LABEL.fullmatch(line)) and (not found[1] or is_label(line)))


def _site_at_end(example: Example) -> str:
    sites = example.reading.statements.get("site_name", ())
    title = str(example.value)
    return title.removeprefix(without_site(title, [str(site.value) for site in sites if site.weight != "hint"]))


def _each_line(field: str, summary: str, line: str = "line", unless: str = "") -> Reader:
    # The patterns have letters and tardir's own signs only, so they are safe in raw strings.
    condition = f' if not re.fullmatch(r"{unless}", line)' if unless else ""
    if field == "instructions":
        return Reader(summary, f'"\\n".join({line} for line in instructions.split("\\n"){condition})')
    if field == "ingredients":
        return Reader(summary, f"[{line} for line in ingredients{condition}]")
    return Reader(summary, f"{field} and {line.replace('line', field)}")


def _readers(field: str, value: Any) -> Iterator[Reader]:
    """Yield readers, which find the old value in a variable with the field's name."""
    lines = lines_of(value)
    if field in TIMES and isinstance(value, str):
        yield Reader("give the time in minutes", f"get_minutes({field}) if isinstance({field}, str) else {field}")
    if field not in ("ingredients", "instructions", "title", "author", "site_name", "description"):
        return
    if any(html.unescape(line) != line or _TAG.search(line) for line in lines):
        yield _each_line(field, "remove entities and tags", "normalize_string(line)")
    if escapes := {found[0]: chr(int(found[1], 16)) for line in lines for found in ESCAPE.finditer(line)}:
        yield _each_line(
            field, "decode the escapes", "line" + "".join(f".replace{pair!r}" for pair in sorted(escapes.items()))
        )
    for summary, (old, new, fields) in _SUBSTITUTIONS.items():
        if field in fields and any(re.search(old, line) for line in lines):
            yield _each_line(field, summary, f're.sub(r"{old}", {new!r}, line)')
    yield from _readers_without_labels(field, lines)


def _readers_without_labels(field: str, lines: list[str]) -> Iterator[Reader]:
    """Yield the readers that drop a byline's label, the headings among ingredients, or the numbers of steps."""
    if field == "author" and (words := byline_label(" ".join(lines)).rstrip(": ").lower()):
        yield _each_line(field, "drop the label", f're.sub(r"(?i)^{words}[: ]+", "", line)')
    if field == "ingredients" and (pattern := heading_pattern(lines)):
        yield _each_line(field, "leave out the headings", unless=pattern)
    if field == "instructions" and (label := next(filter(is_step_label, lines), "")):
        yield _each_line(field, "leave out the steps' labels", unless=label.rstrip("0123456789.:") + r"\d+[.:]?")
    if field == "instructions" and any(len(re.findall(_STEP_NUMBER, line)) > 1 for line in lines):
        split = f'steps = re.split(r"{_STEP_NUMBER}", instructions)'
        joined, doubt = '"\\n".join(step for step in steps if step)', "a sentence may end in a number, such as 350."
        yield Reader("split the text at its step numbers", joined, steps=(split,), doubt=doubt)
