"""What a site would have to change in its markup, so that it says what the page shows."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from harness.judge.lists import compare_list
from harness.judge.owners import SITE_FAULTS
from harness.judge.suspects import find_suspects
from harness.records.checks import MARKUP, EvidenceRow, FieldCheck
from harness.records.stated import LIST_FIELDS, PROPERTY_OF, Stated

# A letter is published, so it has only a few lines of a page.
_MOST_LINES = 3
_LONGEST = 300  # characters of a line
_WORDS_AROUND = 6  # that are kept on each side of a difference
_BULLET = re.compile(r"^[▢☐□•·]\s*")
_SUM_OF_TIMES = re.compile(r"P\w+(?:, P\w+)+")  # as the evidence quotes it
_STEP_NUMBER = re.compile(r"^\d{1,2}[.)] ")


class Correction(NamedTuple):
    """One value or line of the markup. A blank means that there is none."""

    has: str
    should_have: str
    shown: str = ""  # the page's own words, where the markup must spell them otherwise


def corrections_of(field: str, check: FieldCheck) -> list[Correction]:
    """Give the first few changes that would mend a fault of the site's on one page."""
    rows = [EvidenceRow(*row) for row in check.rows]
    if field in LIST_FIELDS:
        lines = (
            (row.markup or row.scraper, _without_bullet(field, row.page)) for row in rows if _shows_kind(row, check)
        )
        return [Correction(*_abridged(*pair)) for pair in dict.fromkeys(lines)][:_MOST_LINES]
    if not rows or check.stated is None:
        return []
    has = rows[0].markup or rows[0].scraper
    if isinstance(check.stated, int | float):
        right = _duration(check.stated)
        if _SUM_OF_TIMES.fullmatch(has):
            has, right = f"no totalTime, only its parts: {has}", f"totalTime {right}"
        return [Correction(has[:_LONGEST], right, check.quote[:_LONGEST])]
    return [Correction(*_abridged(has, str(check.stated)), check.quote[:_LONGEST])]


def _shows_kind(row: EvidenceRow, check: FieldCheck) -> bool:
    """Tell whether a line has the fault that names the check. The others may be doubtful, or only untidy."""
    if check.kind == "lacks lines":
        return not row.scraper
    if check.kind == "adds lines":
        return not row.page and row.remark.endswith("where on the page")
    if check.kind == "steps out of order":
        return row.remark == "in its place"
    if check.kind == "placeholder":
        return bool(row.scraper) and any(each.kind == check.kind for each in find_suspects({"title": row.scraper}))
    return bool(row.scraper) and row.page in check.lacking


def _without_bullet(field: str, line: str) -> str:
    """Take away the checkbox or the step's number that a page sets before a line."""
    return (_STEP_NUMBER if field == "instructions" else _BULLET).sub("", line)


def _duration(minutes: float) -> str:
    """Write a time as schema.org wants it.

    >>> _duration(64), _duration(40), _duration(120)
    ('PT1H4M', 'PT40M', 'PT2H')
    """
    hours, rest = divmod(round(minutes), 60)
    if not hours:
        return f"PT{rest}M"
    return f"PT{hours}H{rest}M" if rest else f"PT{hours}H"


def _abridged(one: str, other: str) -> tuple[str, str]:
    """Shorten two long texts by leaving out words that they have in common, so that their differences stay."""
    if max(len(one), len(other)) > _LONGEST:
        ours, theirs = one.split(), other.split()
        left: list[str] = []
        right: list[str] = []
        for tag, start, end, other_start, other_end in SequenceMatcher(None, ours, theirs).get_opcodes():
            if tag == "equal" and end - start > 2 * _WORDS_AROUND:
                common = [*ours[start : start + _WORDS_AROUND], "…", *ours[end - _WORDS_AROUND : end]]
                left, right = left + common, right + common
            else:
                left, right = left + ours[start:end], right + theirs[other_start:other_end]
        one, other = " ".join(left), " ".join(right)
    same = next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), 0)
    return _cut(one, same), _cut(other, same)


def _cut(text: str, first_difference: int) -> str:
    """Cut a text that is still too long, as one without spaces is, down to the part around its first difference."""
    start = first_difference - _LONGEST // 2 if first_difference > _LONGEST // 2 and len(text) > _LONGEST else 0
    end = start + _LONGEST
    return ("…" if start else "") + text[start:end] + ("…" if len(text) > end else "")


def is_marked_rightly(field: str, page: Stated) -> bool | None:
    """Tell whether a page's markup is free of the site's faults in a field, whatever a scraper makes of it.

    Give None if the markup does not have the field.
    """
    if field in LIST_FIELDS:
        if not (lines := page.reading.markup.get(PROPERTY_OF[field])):
            return None
        check = compare_list(field, lines, page)
        return not any(kind in SITE_FAULTS and kind not in check.doubtful_kinds for kind in check.kinds)
    statements = page.values.get(field, ())
    if any(each.weight == "overruled" for each in statements):
        return statements[0].is_guess  # A mere guess at the text does not prove the markup wrong.
    return True if any(each.where == MARKUP for each in statements) else None
