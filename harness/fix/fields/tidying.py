"""Repairs that clean the scraper's own value, and read nothing new from the page."""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from harness.fix.examples import Example
from harness.fix.fields.rows import heading_pattern
from harness.fix.placing import FieldCode, Method, Repair
from harness.judge.suspects import lines_of
from harness.records.outcomes import TIMES
from harness.text.credits import byline_label
from harness.text.roles import is_label
from harness.text.titles import without_site

# A character that was left as a JSON escape, with or without its backslash, such as "u0026" for "&".
ESCAPE = re.compile(r"\\?u(00[2-9a-f][0-9a-f]|20[12][0-9a-f])")
_STEP_NUMBER = r"(?:^|(?<=[.!)]))\s*\d+\.\s+"
_STEP_LABEL = re.compile(r"([^\W\d_]{3,12} )?\d{1,2}[.:]?")
# By its summary: a pattern, the code for what takes its place, and the fields that it is for.
_SUBSTITUTIONS = {
    "drop the comma that opens a remark": (r"\(\s*[,-]\s+", '"("', ("ingredients",)),
    "drop an amount of zero": (r"^0 (?=\D+$)", '""', ("ingredients",)),
    "drop the marks of bold text": (r"\*\*(\w.*?)\*\*", r'r"\1"', ("instructions",)),
    "put a space between sentences that run together": (r"(?<=[a-z][.!:])(?=[A-Z][a-z])", '" "', ("instructions",)),
}
_TAG = re.compile(r"</?\w[^<>]*>")
# `tag.get_text(strip=True)`, perhaps inside `normalize_string()`.
_GLUING_CALL = re.compile(
    r"(?<![\w.])(?P<cleaned>normalize_string\(\s*)?(?P<tag>\w+(?:\.\w+)*)\.get_text\(strip=True\)(?(cleaned)\s*\))"
)


class _Tidying(NamedTuple):
    """What to do to each line of a value. Its patterns have only letters and tardir's own signs, for raw strings."""

    summary: str
    line: str = "line"  # the code for a cleaned line, made from the variable `line`
    unless: str = ""  # a pattern for the lines to leave out

    @property
    def condition(self) -> str:
        """The code that is true of a line that stays."""
        return f'not re.fullmatch(r"{self.unless}", line)' if self.unless else ""

    def as_code(self, field: str) -> FieldCode:
        """Write the code for a value in a variable with the field's name."""
        # A regular expression does not say what it is for, so the patch gets a comment.
        comment = f"# {self.summary.capitalize()}." if "re." in self.line + self.condition else ""
        kept = f" if {self.condition}" if self.unless else ""
        whole = re.sub(r"\bline\b", field, self.line)
        if field == "ingredients":
            value = f"[{self.line} for line in ingredients{kept}]"
        elif field != "instructions":
            value = f"{field} and {whole}"
        elif self.unless or "normalize_string" in self.line:
            value = f'"\\n".join({self.line} for line in instructions.split("\\n"){kept})'
        else:
            value = whole
        return FieldCode(self.summary, value, lookup=comment)


def tidy_repairs(method: Method, examples: Sequence[Example]) -> Iterator[Repair]:
    """Yield the repairs that suit what the scraper gives on the faulty pages."""
    faulty = [example for example in examples if example.is_faulty and example.value]
    field = examples[0].field
    if field == "ingredients" and any(isinstance(each.value, str) for each in faulty):
        yield from method.unjoining()
    for tidying in dict.fromkeys(tidying for each in faulty for tidying in _tidyings(field, lines_of(each.value))):
        in_place = list(method.tidying_rows(tidying.summary, tidying.line, tidying.condition))
        yield from in_place or method.tidying(tidying.as_code(field))
    for code in dict.fromkeys(code for each in faulty for code in _code_for_form(field, each.value)):
        yield from method.tidying(code)
    for ending in sorted({_site_at_end(each) for each in faulty if each.field == "title"} - {""}):
        yield from method.tidying(FieldCode("drop the site's name", f"title and title.removesuffix({ending!r})"))
    # `strip=True` takes the spaces off each piece of an element's text, and so glues words together.
    if faulty:
        for call in (r"normalize_string(\g<tag>.get_text())", r'normalize_string(\g<tag>.get_text(" "))'):
            yield from method.rewriting("keep the spaces between the words", _GLUING_CALL, call)


def is_step_label(line: str) -> bool:
    """Tell whether a line is only a step's number, with or without a word for "step"."""
    found = _STEP_LABEL.fullmatch(line)
    if not found:
        return False
    word = found[1]
    return not word or is_label(line)


def _site_at_end(example: Example) -> str:
    """Give the ending of a title that is the site's name, such as " | Test kitchen". It is blank if there is none."""
    sites = example.reading.statements.get("site_name", ())
    title = str(example.value)
    return title.removeprefix(without_site(title, [str(site.value) for site in sites if site.weight != "hint"]))


def _code_for_form(field: str, value: Any) -> Iterator[FieldCode]:
    """Yield code that changes a value's form. It expects the value in a variable with the field's name."""
    if field in TIMES and isinstance(value, str):
        yield FieldCode("give the time in minutes", f"get_minutes({field}) if isinstance({field}, str) else {field}")
    if field == "instructions" and any(len(re.findall(_STEP_NUMBER, line)) > 1 for line in lines_of(value)):
        split = f'steps = re.split(r"{_STEP_NUMBER}", instructions)'
        joined = '"\\n".join(step for step in steps if step)'
        doubt = "a sentence may end in a number, such as 350."
        yield FieldCode("split the text at its step numbers", joined, steps=(split,), doubt=doubt)


def _tidyings(field: str, lines: list[str]) -> Iterator[_Tidying]:
    """Yield a tidying for each kind of untidiness that `lines` have."""
    if field not in ("ingredients", "instructions", "title", "author", "site_name", "description"):
        return
    if any(html.unescape(line) != line or _TAG.search(line) for line in lines):
        yield _Tidying("remove entities and tags", "normalize_string(line)")
    if escapes := {found[0]: chr(int(found[1], 16)) for line in lines for found in ESCAPE.finditer(line)}:
        yield _Tidying("decode the escapes", "line" + "".join(f".replace{pair!r}" for pair in sorted(escapes.items())))
    for summary, (old, new, fields) in _SUBSTITUTIONS.items():
        if field in fields and any(re.search(old, line) for line in lines):
            yield _Tidying(summary, f're.sub(r"{old}", {new}, line)')
    if field == "author" and (words := byline_label(" ".join(lines)).rstrip(": ").lower()):
        yield _Tidying("drop the label", f're.sub(r"(?i)^{words}[: ]+", "", line)')
    if field == "ingredients" and (pattern := heading_pattern(lines)):
        yield _Tidying("leave out the headings", unless=pattern)
    if field == "instructions" and (label := next(filter(is_step_label, lines), "")):
        yield _Tidying("leave out the steps' labels", unless=label.rstrip("0123456789.:") + r"\d+[.:]?")
