"""Where the addresses stand in an index file: which delimiter it has, and which column is the recipes'.

The file may be a plain list, a spreadsheet's CSV, or what Postgres or psql prints. The layout is worked out from its
*head*, the first lines. Where that leaves a doubt, the user is asked to add a heading, and nothing is guessed.
A *ruler* is the line `-----+-----` that psql prints under its header.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Final, NamedTuple

from rich.cells import cell_len

from harness.archive.ranking import names_asset

ADDRESS = re.compile(r"(?P<origin>(?i:https?)://[^\s/?#]+)(?:[/?#]\S*)?")
PADDING = ' \t\n"<>\xa0\u200b\ufeff'
_DELIMITERS = "\t|;,"
# The share of the rows with an address that a delimiter must split. A header that it splits too is further evidence.
_NEARLY_ALL = 0.9
_SHARE_WITH_HEADER = 0.5
_RULER = re.compile(r"\+?-+(?:\+-+)+\+?\s*")  # under the header of psql's aligned output
# Nothing, Postgres's NULL, a comment, psql's rules, and its footer in any language.
_FILLER = re.compile(r"|\\N|NULL|\\\.|#.*|[-+]+|\(\d+ \w+\)")
_PLAIN_HEADING = re.compile(r"(?:recipe|page)?[\W_]*(?:url|uri|link|(?:web )?address)(?:e?s)?", re.I)
_OTHER_HEADING = re.compile(r"image|img|photo|picture|thumb|video|icon|logo|author|licen[cs]e|home ?page|domain", re.I)
_REMEDY = "Head the recipes' column `url`, in the first row, or export that column alone."
TableRows = Sequence[Sequence[str]]


class LayoutError(Exception):
    """The file is no list or table of addresses, or it is not plain which ones are meant."""


class TableLayout(NamedTuple):
    """How to take the addresses from a file's lines. A list is a table of one column."""

    delimiter: str
    column: int
    heading: str  # of that column; empty if there is no header
    rows_above: int  # the header, and any titles before it
    is_quoted: bool = True
    ruler: str = ""

    def cells(self, lines: Iterable[str]) -> Iterator[tuple[int, str]]:
        """Yield each row's line number and its cell. Raise csv.Error if the file is not quoted after all."""
        may_be_unquoted = self.delimiter in "\t|"
        column = self.column
        if self.ruler:
            lines = (_without_bars_in_cells(line, self.ruler) for line in lines)
        rows = csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = 0
        try:
            for row in islice(rows, self.rows_above, None):
                line = rows.line_num
                # A short row is shown whole, so that it is not left out in silence.
                yield line, row[column] if column < len(row) else " ".join(row)
        except csv.Error as error:
            if may_be_unquoted and self.is_quoted:
                raise
            raise LayoutError(f"a quote is out of place in the row after line {line} ({error}).") from None


def is_filler(cell: str) -> bool:
    """Tell whether a cell or line is one that exports have besides their data."""
    return _FILLER.fullmatch(cell) is not None


def layout_of(head: Sequence[str]) -> TableLayout:
    """Find the layout from a file's first lines."""
    if not any(map(str.strip, head)):
        raise LayoutError("it is empty.")
    if any(line.startswith("-[ RECORD ") for line in head):
        raise LayoutError("it is psql's expanded output. Export it without \\x, or with --csv.")
    ruler = next(filter(_RULER.fullmatch, head), "")
    if ruler:
        head = [_without_bars_in_cells(line, ruler) for line in head]
    delimiter = "|" if ruler else _delimiter_of(head)
    is_quoted = not ruler and _may_be_quoted(head, delimiter)
    rows = _split(head, delimiter, is_quoted=is_quoted)
    first = _first_with_address(rows)
    if first == len(rows):
        if any("\0" in line for line in head):
            raise LayoutError("it is not text. Unpack it, or save the sheet as CSV.")
        raise LayoutError("no line or cell at its start is a whole address, such as https://example.com/soup.")
    columns = _address_columns(rows[first:])
    rows_above, header = _header(rows[:first], columns)
    column = _recipes_column(columns, header)
    return TableLayout(delimiter, column, header.get(column, ""), rows_above, is_quoted, ruler)


def _without_bars_in_cells(line: str, ruler: str) -> str:
    """Blank the bars that are text, as in "Soup | Site". A bar between psql's columns stands under a plus."""
    if line.count("|") <= ruler.count("+"):
        return line
    return re.sub(r"\|", lambda bar: "|" if ruler.startswith("+", cell_len(line[: bar.start()])) else " ", line)


def _may_be_quoted(head: Sequence[str], delimiter: str) -> bool:
    """Tell whether quotes mark cells, as in a spreadsheet's export. In Postgres's they are only text."""
    rows = csv.reader(head, delimiter=delimiter, strict=True)
    try:
        list(rows)
    except csv.Error:
        # The last line may only have been cut off within a cell.
        return delimiter in ",;" or rows.line_num == len(head)
    return True


def _split(head: Sequence[str], delimiter: str, *, is_quoted: bool = True) -> TableRows:
    """Split lines into cells without padding, as far as they can be read."""
    quoting: Final = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
    rows = []
    with suppress(csv.Error):
        for row in csv.reader(head, delimiter=delimiter, quoting=quoting, skipinitialspace=True):
            rows.append([cell.strip(PADDING) for cell in row])
    return rows


def _has_address(row: Sequence[str]) -> bool:
    return any(map(ADDRESS.fullmatch, row))


def _first_with_address(rows: TableRows) -> int:
    return next((n for n, row in enumerate(rows) if _has_address(row)), len(rows))


def _delimiter_of(head: Sequence[str]) -> str:
    """Choose the delimiter that splits the most addresses from other cells. For a plain list, give a tab.

    An address may itself hold a comma or the like. Raise LayoutError if the file could be a list as well as a table.
    """
    fits = {}  # for each delimiter that may be right: how many rows it splits, and whether it splits a header too
    for delimiter in _DELIMITERS:
        rows = _split(head, delimiter)
        data = list(filter(_has_address, rows))
        parted = [row for row in data if len(row) > 1]
        above = rows[: _first_with_address(rows)]
        has_header = bool(parted) and any(len(row) == len(parted[0]) and not row[0].startswith("# ") for row in above)
        if parted and len(parted) >= (_SHARE_WITH_HEADER if has_header else _NEARLY_ALL) * len(data):
            fits[delimiter] = len(parted), has_header
    best = max(fits, key=fits.__getitem__, default="\t")
    if best == "\t":
        return best
    rows_split, has_header = fits[best]
    if has_header:
        return best

    lines = [line.strip(PADDING) for line in head]
    # A heading alone on its line, or psql's rule under one, shows that there is one column.
    if any(_PLAIN_HEADING.fullmatch(line) or set(line) == {"-"} for line in lines):
        return "\t"
    whole_addresses = [line for line in lines if ADDRESS.fullmatch(line)]
    may_be_a_list = len(whole_addresses) >= _NEARLY_ALL * rows_split
    if may_be_a_list and any(any(row[1:]) for row in _split(head, best) if _has_address(row)):
        raise LayoutError(
            f"its lines have a {best!r}, which may end an address or be part of it. "
            f"Add a first line: `url` for a list, or headings such as `url{best}title` for a table."
        )
    return best


def _address_columns(rows: TableRows) -> dict[int, list[str]]:
    """Give the addresses of each column that has any. One with a stray address among other text is left out."""
    addresses: dict[int, list[str]] = {}
    others: dict[int, int] = {}  # how many cells of each column hold something else
    for row in rows:
        for n, cell in enumerate(row):
            if ADDRESS.fullmatch(cell):
                addresses.setdefault(n, []).append(cell)
            elif not is_filler(cell):
                others[n] = others.get(n, 0) + 1
    return {n: urls for n, urls in sorted(addresses.items()) if len(urls) >= others.get(n, 0)} or addresses


def _header(above: TableRows, columns: Iterable[int]) -> tuple[int, dict[int, str]]:
    """Find the last row that heads all `columns`. Give the number of rows up to it, and the headings."""
    for count, row in reversed(list(enumerate(above, 1))):
        headings = {n: row[n] if n < len(row) else "" for n in columns}
        # A cell with a slash is an address that went wrong, which deserves a warning.
        if not any(is_filler(heading) or "/" in heading for heading in headings.values()):
            return count, headings
    return 0, {}


def _are_mostly_assets(urls: Sequence[str]) -> bool:
    return len(list(filter(names_asset, urls))) > len(urls) / 2


def _recipes_column(columns: dict[int, list[str]], header: dict[int, str]) -> int:
    """Choose the column with a plain heading, or else the only one that is not of pictures, authors and the like."""
    plain = [n for n in columns if _PLAIN_HEADING.fullmatch(header.get(n, ""))]
    possible = [
        n
        for n, urls in columns.items()
        if not _OTHER_HEADING.search(header.get(n, "")) and not _are_mostly_assets(urls)
    ]
    for chosen in (plain, possible):
        if len(chosen) == 1:
            return chosen[0]
    names = " and ".join(repr(header[n][:40]) if header else str(n + 1) for n in possible or columns)
    if possible:
        raise LayoutError(f"the columns {names} hold addresses, and it is not plain which are the recipes'. {_REMEDY}")
    raise LayoutError(f"its only whole addresses, in column {names}, do not seem to be those of recipes. {_REMEDY}")
