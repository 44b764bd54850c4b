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
# How an element becomes rows. "whole": its text is one row. "spaced": the same, with a space between its parts.
# "lines": each line of its text is a row. "breaks": each <br> begins a row.
LineSplitting = Literal["whole", "spaced", "lines", "breaks"]
COST_OF_SPLITTING: dict[LineSplitting, float] = {"whole": 0, "spaced": 0.2, "lines": 1, "breaks": 1.3}
_COST_OF_BOX = 2
_TAG = re.compile("<[^<>]*>")
_BULLET = r"^[•·*–▢☐□-]\s*"
# The number of a first step, such as "1." or "Step 1".
_NUMBER = re.compile(r"([^\W\d_]{3,12} )?1(?:[.):]|(?(1)|(?= ?[A-ZÀ-Ý])))")
_OPENS_A_HEADING = re.compile(pattern("headings.group") + "(?= )", re.I)


def heading_pattern(rows: Iterable[str]) -> str:
    """Give a pattern for the `rows` whose wording shows them to be headings. It is blank without any.

    >>> print(heading_pattern(["For the sauce", "For the tin butter", "For the dip: 1 egg", "2 eggs:"]))
    For the [^\\W\\d]+
    """
    patterns: set[str] = set()
    for row in rows:
        possible = [r"[^\d.]{1,40}:"]
        if opening := _OPENS_A_HEADING.match(row):
            possible.append(rf"{opening[0]} [^\W\d]+")  # Only one word: without a colon, a second may be a food.
        patterns.update(each for each in possible if re.fullmatch(each, row))
    return "|".join(sorted(patterns))


class ListReading(NamedTuple):
    """A way to read a list. Its patterns have letters and tardir's own signs only, so they are safe in raw strings."""

    selector: ScraperSelector
    splitting: LineSplitting = "whole"
    box: str = ""  # look only in the first such element: the page has the list twice
    prefix: str = ""  # a pattern for the bullet or number at the start of a row
    heading: str = ""  # a pattern for the rows to leave out
    has_blanks: bool = False  # some of the elements are empty

    @property
    def cost(self) -> float:
        """How hard it is to read and to trust."""
        cost = self.selector.cost + COST_OF_SPLITTING[self.splitting]
        return cost + _COST_OF_BOX if self.box else cost

    def read(self, tree: LexborHTMLParser) -> list[str]:
        """Read a page as the written method will."""
        nodes = self.selector.select(tree)[:MOST_ROWS]
        if self.box and (first := tree.css_first(self.box)):
            nodes = [node for node in nodes if any(outer.mem_id == first.mem_id for outer in ancestors(node))]
        rows = (" ".join(text.split()) for node in nodes for text in self._texts(node))
        return [re.sub(self.prefix, "", row) for row in rows if not re.fullmatch(f"{self.heading}|", row)]

    def _texts(self, node: LexborNode) -> list[str]:
        """Split one element into the texts of its rows."""
        if self.splitting == "breaks":
            return [unescape(_TAG.sub("", part)) for part in (node.inner_html or "").split("<br>")]
        text = node.text(separator=" " if self.splitting == "spaced" else "")
        return text.splitlines() if self.splitting == "lines" else [text]

    def without_prefix(self, rows: Sequence[str], field: str) -> "ListReading":
        """Give this way so that it takes off a bullet or a step's number, if all of `rows` have one."""
        patterns = [_BULLET]
        number = _NUMBER.match(rows[0]) if rows else None
        if number and field == "instructions":
            word = number[1] or ""
            punctuation = "" if number[0].endswith("1") else "[.):]"
            patterns.append(rf"^{word}\d+{punctuation}\s*")
        fitting = (each for each in patterns if len(rows) > 1 and all(re.match(f"{each}.", row) for row in rows))
        return self._replace(prefix=next(fitting, self.prefix))

    def as_code(self, field: str) -> FieldCode:
        """Write the scraper's code that gives the same rows as `read`."""
        one = "step" if field == "instructions" else "item"
        text = "normalize_string(line)"
        loop = f"for {one} in {one}s"
        if self.splitting == "lines":
            loop += f" for line in {one}.get_text().splitlines()"
        elif self.splitting == "breaks":
            loop += f' for line in {one}.decode_contents().split("<br/>")'
        elif self.splitting == "spaced":
            text = f"normalize_string({one}.get_text(' '))"
        else:
            text = f"normalize_string({one}.get_text())"
        css = str(self.selector)
        lookup = f"{one}s = self.soup.select({css!r})"
        condition = f"{one}s"
        if self.box:
            lookup = f"box = self.soup.select_one({self.box!r})\n{one}s = box.select({css!r}) if box else []"
        rows = f"{text} {loop}"
        if self.has_blanks or self.prefix or self.heading or self.splitting in ("lines", "breaks"):
            lookup += f"\nlines = [{rows}]"
            condition = "any(lines)"
            line = f're.sub(r"{self.prefix}", "", line)' if self.prefix else "line"
            rows = f"{line} for line in lines if line"
        if self.heading:
            rows += f' and not re.fullmatch(r"{self.heading}", line)'
        value = f'"\\n".join({rows})' if field == "instructions" else f"[{rows}]"
        return FieldCode("read {}", value, condition, lookup, selectors=(self.selector,), or_blank=value)
