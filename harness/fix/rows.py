"""One way to read a list from a page: what it gives, and the code that does the same in a scraper."""

import re
from collections.abc import Iterable, Sequence
from html import unescape
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from harness.fix.placing import FieldCode
from harness.fix.selectors import ScraperSelector, ancestors
from harness.text.vocabulary import pattern

MOST_ROWS = 300
# An element is one row, with or without spaces between its parts, or else has a row on each line or after each <br>.
LineSplitting = Literal["whole", "spaced", "lines", "breaks"]
COST_OF_CUT: dict[LineSplitting, float] = {"whole": 0, "spaced": 0.2, "lines": 1, "breaks": 1.3}
_TAG = re.compile("<[^<>]*>")
_BULLET = r"^[•·*–▢☐□-]\s*"
_NUMBER = re.compile(r"([^\W\d_]{3,12} )?1(?:[.):]|(?(1)|(?= ?[A-ZÀ-Ý])))")
_OPENS_A_HEADING = re.compile(pattern("headings.group") + "(?= )", re.I)


def heading_pattern(rows: Iterable[str]) -> str:
    """Give a pattern for those of these rows whose wording shows them to be headings. It is blank without any.

    >>> print(heading_pattern(["For the sauce", "For the tin butter", "For the dip: 1 egg", "2 eggs:"]))
    For the [^\\W\\d]+
    """
    patterns: set[str] = set()
    for row in rows:
        # Without a colon, a second word may be a food.
        opened = [rf"{found[0]} [^\W\d]+"] if (found := _OPENS_A_HEADING.match(row)) else []
        patterns.update(each for each in (r"[^\d.]{1,40}:", *opened) if re.fullmatch(each, row))
    return "|".join(sorted(patterns))


class ListReading(NamedTuple):
    """A way to read a list. Its patterns have letters and tardir's own signs only, so they are safe in raw strings."""

    selector: ScraperSelector
    cut: LineSplitting = "whole"
    box: str = ""  # look only in the first such element: the page has the list twice
    prefix: str = ""  # a pattern for the bullet or number at the start of a row
    heading: str = ""  # a pattern for the rows to leave out
    has_blanks: bool = False  # some of the elements are empty

    @property
    def cost(self) -> float:
        """How hard it is to read and to trust."""
        return self.selector.cost + COST_OF_CUT[self.cut] + 2 * bool(self.box)

    def read(self, tree: LexborHTMLParser) -> list[str]:
        """Read a page as the written method will."""
        nodes = self.selector.select(tree)[:MOST_ROWS]
        if self.box and (first := tree.css_first(self.box)):
            nodes = [node for node in nodes if any(outer.mem_id == first.mem_id for outer in ancestors(node))]
        rows = (" ".join(text.split()) for node in nodes for text in self._texts(node))
        return [re.sub(self.prefix, "", row) for row in rows if not re.fullmatch(f"{self.heading}|", row)]

    def _texts(self, node: LexborNode) -> list[str]:
        if self.cut == "breaks":
            return [unescape(_TAG.sub("", part)) for part in (node.inner_html or "").split("<br>")]
        text = node.text(separator=" " * (self.cut == "spaced"))
        return text.splitlines() if self.cut == "lines" else [text]

    def without_prefix(self, rows: Sequence[str], field: str) -> "ListReading":
        """Take off the bullet or the number, if all of a page's rows have one."""
        patterns = [_BULLET]
        if rows and field == "instructions" and (number := _NUMBER.match(rows[0])):
            patterns.append(rf"^{number[1] or ''}\d+{'[.):]' if number[0][-1] != '1' else ''}\s*")
        fitting = (each for each in patterns if len(rows) > 1 and all(re.match(f"{each}.", row) for row in rows))
        return self._replace(prefix=next(fitting, self.prefix))

    def reader(self, field: str) -> FieldCode:
        """Write the code."""
        one = "step" if field == "instructions" else "item"
        text, loop = "normalize_string(line)", f"for {one} in {one}s"
        if self.cut == "lines":
            loop += f" for line in {one}.get_text().splitlines()"
        elif self.cut == "breaks":
            loop += f' for line in {one}.decode_contents().split("<br/>")'
        else:
            text = f"normalize_string({one}.get_text({repr(' ') if self.cut == 'spaced' else ''}))"
        css = str(self.selector)
        lookup, condition = f"{one}s = self.soup.select({css!r})", f"{one}s"
        if self.box:
            lookup = f"box = self.soup.select_one({self.box!r})\n{one}s = box.select({css!r}) if box else []"
        rows = f"{text} {loop}"
        if self.has_blanks or self.prefix or self.heading or self.cut in ("lines", "breaks"):
            lookup, condition = f"{lookup}\nlines = [{rows}]", "any(lines)"
            line = f're.sub(r"{self.prefix}", "", line)' if self.prefix else "line"
            rows = f"{line} for line in lines if line"
        if self.heading:
            rows += f' and not re.fullmatch(r"{self.heading}", line)'
        value = f'"\\n".join({rows})' if field == "instructions" else f"[{rows}]"
        return FieldCode("read {}", value, condition, lookup, selectors=(self.selector,), or_blank=value)
