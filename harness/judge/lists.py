"""Compare a scraper's ingredients or steps with those that the page states. `compare_list` is the way in.

The two lists are aligned once (see `alignment.py`). A page's line without a partner is lacking, a scraper's line
without one is added, and the two lines of a pair may differ in their wording (see `wording.py`).

A line of the page's list is an *item*. It is *sure* unless it may as well be a heading or a remark.
tardir can misread a page, so a fault is certain only if it is *obvious*, or if the markup confirms it by agreeing
with the text. Any other fault is doubtful.
"""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from harness.judge.alignment import Pieces, align, ingredient_pieces, likeness, share_of, step_pieces
from harness.judge.suspects import lines_of
from harness.judge.wording import glued_lines, has_same_total, ingredient_fault, is_scaled, name_of, step_fault
from harness.records.checks import AGREES, MARKUP, UNCHECKED, EvidenceRow, FieldCheck, Severity
from harness.records.stated import PROPERTY_OF, Item, Place, Stated
from harness.text.roles import (
    INGREDIENT_ROLES,
    LONGEST_HEADING,
    LONGEST_INGREDIENT,
    STEP_ROLES,
    is_advert,
    is_promotion,
    names_tool,
    role_of,
)
from harness.text.words import has_number, letters_in, numbers_in, share_in, words_in

# The kinds of fault, the gravest first, and how grave each is unless under half of the list is left.
KINDS: dict[str, Severity] = {
    "lacks lines": "major",
    "names lost": "major",
    "amounts lost": "major",
    "amounts changed": "major",
    "units lost": "major",
    "units changed": "major",
    "foods changed": "major",
    "steps out of order": "major",
    "doubled": "major",
    "one ingredient": "major",
    "adds lines": "major",
    "one lump": "minor",
    "headings as ingredients": "minor",
    "adverts as steps": "minor",
    "stray lines": "minor",
    "glued words": "minor",
    "stray words": "minor",
    "split sentences": "minor",
    "words lost": "minor",
}
_REMARKS: dict[Place, str] = {
    "beside": "beside the list on the page",
    "heading": "a heading on the page",
    "equipment": "equipment on the page",
    "control": "a button, link or label on the page",
    "advert": "an advert",
    "elsewhere": "elsewhere on the page",
    "absent": "nowhere on the page",
}
_SENTENCE_END = re.compile(r"(?<=\w\w\w[.!?]) ")
_MOST_LINES = 500  # of a scraper's, that are checked
_MOST_LOOKED_FOR = 30  # added or suspect lines that are looked for on the page
_LEAST_ITEMS_IN_A_LUMP = 3
_MOST_STRAY_WORDS = 3  # at the end of a step
_LETTERS_AT_A_SPLIT = 20  # on each side of it, by which a split sentence is found on the page
# The share of a line's pieces that the other side must have: for it to be there, and to be plainly the same line.
_SHARE_IF_PRESENT, _SHARE_IF_SAME = 0.5, 0.75
_SHORTEST_STEP = 9  # letters. A shorter line may be a word such as "Enjoy".


class LineFault(NamedTuple):
    """One line that differs from the page."""

    kind: str
    shown: str = ""
    given: str = ""
    remark: str = ""
    is_obvious: bool = True  # It is certain even without the markup as a second witness.

    @property
    def identity(self) -> tuple[str, ...]:
        """A key by which to find the same fault in the markup's list, even if the scraper tidied spaces and signs."""
        return self.kind, self.shown, *words_in(self.given)


def given_lines(value: Any) -> list[str]:
    """Give those of a list's lines that are checked."""
    return lines_of(value)[:_MOST_LINES]


def compare_list(field: str, value: Any, stated: Stated) -> FieldCheck:
    """Check the ingredients or the instructions that a scraper gave."""
    if not stated.lists[field].items:
        return UNCHECKED
    comparison = _comparison(field, given_lines(value), stated)
    if not comparison.faults:
        return AGREES
    certain = {fault.kind for fault in comparison.faults if fault.is_obvious or comparison.markup_confirms(fault)}
    # Certain faults go first, and then the order is that of KINDS. The first fault's kind names the check.
    faults = sorted(comparison.faults, key=lambda fault: (fault.kind not in certain, list(KINDS).index(fault.kind)))
    kinds = list(dict.fromkeys(fault.kind for fault in faults))
    of_markup = {fault.identity for fault in comparison.markup.faults} if comparison.markup else set()
    return FieldCheck(
        "differs",
        kinds[0],
        lacking=tuple(fault.shown for fault in faults if not fault.given or fault.kind.endswith(("lost", "changed"))),
        extra=tuple(dict.fromkeys(fault.given for fault in faults if fault.given)),
        is_total_loss=kinds[0] in ("lacks lines", "names lost") and comparison.is_mostly_lost,
        is_minor=KINDS[kinds[0]] == "minor",
        as_markup=all(fault.identity in of_markup for fault in faults),
        rows=comparison.rows(faults),
        row_kinds=[fault.kind for fault in faults],
        also=[(kind, KINDS[kind] == "minor") for kind in kinds[1:]],
        doubtful_kinds=[kind for kind in kinds if kind not in certain],
    )


def rows_holding(texts: Sequence[str], field: str, value: Any, stated: Stated) -> list[EvidenceRow]:
    """Set each given line that holds one of `texts` beside the page's line."""
    found = _comparison(field, given_lines(value), stated)
    lines = [line for line in given_lines(value) if any(text in line for text in texts)][:_MOST_LOOKED_FOR]
    return found.rows([LineFault("stray words", found.partner_of(line), line) for line in lines])


def list_evidence(field: str, stated: Stated) -> tuple[list[str] | None, str]:
    """Give the lines that a scraper should give, and where the page has them.

    The markup is easier for a scraper to read, so it is preferred if it says what the text does.
    """
    found = stated.lists[field]
    marked = stated.reading.markup.get(PROPERTY_OF[field], [])
    if marked and (not found.is_visible or _comparison(field, marked, stated).is_what_page_shows):
        return marked, MARKUP
    return found.evidence() if found.items else (None, "")


def _comparison(field: str, lines: list[str], stated: Stated) -> "_ListComparison":
    return (_Steps if field == "instructions" else _Ingredients)(field, lines, stated)


class _ListComparison(ABC):
    """Some lines, compared with the list that a page states. The subclasses have the rules for each of the lists."""

    def __init__(self, field: str, lines: list[str], page: Stated) -> None:
        self.field = field
        self.lines = lines
        self.page = page
        self.stated = page.lists[field]
        self.items = self.stated.items
        self.marked = page.reading.markup.get(PROPERTY_OF[field], [])  # the markup's lines
        self.alignment = align(lines, [item.text for item in self.items], self.pieces_of)

    def pieces_of(self, text: str) -> Pieces:
        """Cut a line into the runs of letters by which lines are aligned."""
        return step_pieces(text) if self.field == "instructions" else ingredient_pieces(text)

    @cached_property
    def pairs(self) -> list[tuple[str, Item]]:
        """Each given line that is one of the items, with that item."""
        return [(self.lines[our], self.items[their]) for our, their in self.alignment.pairs.items()]

    def partner_of(self, line: str) -> str:
        """Give the text of the item that a given line is, or a blank."""
        return next((item.text for text, item in self.pairs if text == line), "")

    @cached_property
    def markup(self) -> "_ListComparison | None":
        """The same comparison for the markup's lines, if the page has both markup and a visible list."""
        if not (self.marked and self.stated.is_visible):
            return None
        return self if self.lines == self.marked else _comparison(self.field, self.marked, self.page)

    def markup_confirms(self, fault: LineFault) -> bool:
        """Tell whether the markup agrees with the text where the scraper does not."""
        if self.markup is None:
            return False
        if fault.shown:
            return all(other.shown != fault.shown for other in self.markup.faults)
        return not self.markup.lacking and letters_in(fault.given) not in letters_in(" ".join(self.marked))

    def rows(self, faults: Sequence[LineFault]) -> list[EvidenceRow]:
        """Make a row of evidence for each fault: the line as the page, the scraper and the markup have it."""
        if self.markup is None:
            return [EvidenceRow(fault.shown, fault.given, None, fault.remark) for fault in faults]
        by_shown = {item.text: text for text, item in self.markup.pairs}
        by_shown |= {fault.shown: fault.given for fault in self.markup.faults}
        by_given = {letters_in(text): text for text in self.marked}

        def marked(shown: str, given: str) -> str:
            if given in self.marked:
                return given
            return by_shown.get(shown, shown) if shown else by_given.get(letters_in(given), "")

        return [
            EvidenceRow(fault.shown, fault.given, marked(fault.shown, fault.given), fault.remark) for fault in faults
        ]

    @cached_property
    def faults(self) -> list[LineFault]:
        """Each line that differs."""
        faults = [
            LineFault("lacks lines", item.text, is_obvious=self._is_obviously_lost(item)) for item in self.lacking
        ]
        if self.is_lump:
            kind = "one lump" if self.field == "instructions" else "one ingredient"
            first_item = next(item for item in self.items if item.is_sure)
            faults.append(LineFault(kind, first_item.text, self.lines[0], "all in one line"))
        else:
            faults += [*self.changes(), *self._additions()]
        glued = glued_lines(self.lines, [item.text for item in self.items])
        return faults + [LineFault("glued words", shown, text) for shown, text in glued]

    @cached_property
    def lacking(self) -> list[Item]:
        """The sure items that were not given."""
        shares = zip(self.items, self.alignment.shown_shares, strict=True)
        return self.needed([item for item, share in shares if item.is_sure and share < _SHARE_IF_PRESENT])

    @cached_property
    def unmatched(self) -> list[str]:
        """The given lines that are none of the sure items."""
        pairs, shares = self.alignment.pairs, self.alignment.given_shares
        return [
            text
            for at, text in enumerate(self.lines)
            if (not self.items[pairs[at]].is_sure if at in pairs else shares[at] < _SHARE_IF_PRESENT)
        ]

    @property
    def is_lump(self) -> bool:
        """Whether one line holds many items. Line breaks within one paragraph do not make steps."""
        if len(self.lines) != 1:
            return False
        held = [item for item in self.items if item.is_sure and item not in self.lacking]
        is_paragraph = self.field == "instructions" and self.stated.is_visible
        return len({item.element for item in held} if is_paragraph else held) >= _LEAST_ITEMS_IN_A_LUMP

    @property
    def is_what_page_shows(self) -> bool:
        """Whether the lines have no fault, and none of them is hidden on the page."""
        return not self.faults and all(item.section != "hidden" for _, item in self.pairs)

    @property
    @abstractmethod
    def is_mostly_lost(self) -> bool:
        """Whether under half of the list is given."""

    @abstractmethod
    def needed(self, absent: list[Item]) -> list[Item]:
        """Keep those of the absent items that a scraper must give."""

    @abstractmethod
    def changes(self) -> Iterator[LineFault]:
        """Yield the faults of the lines that are on both sides."""

    @abstractmethod
    def kind_of_addition(self, text: str, place: Place) -> str:
        """Name the fault of a line that is not in the page's list, or give a blank if it may be given."""

    def repeats(self) -> list[str]:
        """Pick the given lines that are left over by the alignment, although the page's list has their text."""
        left_over = (
            text
            for text, share in zip(self.lines, self.alignment.given_shares, strict=True)
            if share < _SHARE_IF_PRESENT
        )
        whole = frozenset().union(*(self.pieces_of(item.text) for item in self.items if item.is_sure))
        return [text for text in left_over if share_of(self.pieces_of(text), whole) >= _SHARE_IF_SAME]

    @cached_property
    def given_items(self) -> list[Item]:
        """The sure items that were given."""
        shares = zip(self.items, self.alignment.shown_shares, strict=True)
        return [item for item, share in shares if item.is_sure and share >= _SHARE_IF_PRESENT]

    @cached_property
    def given_words(self) -> set[str]:
        """The words of all given lines."""
        return set(words_in(" ".join(self.lines)))

    def _is_obviously_lost(self, item: Item) -> bool:
        """Tell whether a lacking item clearly belongs to the list, and has a word that the scraper gave nowhere."""
        # A line with no word of its own may be from a second copy of the list, or only a part of a row.
        own = name_of(item.text) if self.field == "ingredients" else words_in(item.text)
        return not self.given_words.issuperset(own) and self.stated.belongs_with(item, self.given_items)

    def _additions(self) -> Iterator[LineFault]:
        """Yield the faults of the given lines that the page's list does not have, or has less often."""
        repeats = self.repeats() if min(self.alignment.given_shares, default=1) < _SHARE_IF_PRESENT else []
        yield from (LineFault("doubled", "", text, "there more often than on the page") for text in repeats)
        optional = {text for text, item in self.pairs if not item.is_sure}
        for text in [text for text in self.unmatched if text not in repeats][:_MOST_LOOKED_FOR]:
            place = self.stated.place_of(text)
            kind = self.kind_of_addition(text, "beside" if place == "absent" and text in optional else place)
            if kind:
                is_obvious = place not in ("beside", "elsewhere", "absent")
                yield LineFault(kind, "", text, _REMARKS[place], is_obvious)

    def is_shown(self, letters: str) -> bool:
        """Tell whether the page's text has `letters` anywhere."""
        return letters in self.page_letters

    @cached_property
    def page_letters(self) -> str:
        """All of the page's text, without spaces and signs."""
        return letters_in(self.page.reading.text_of(0, len(self.page.reading.lines)))


class _Ingredients(_ListComparison):
    """The rules for ingredients. Each has one line, so a paired line counts as given, and its wording is compared."""

    def __init__(self, field: str, lines: list[str], page: Stated) -> None:
        super().__init__(field, lines, page)
        pairs, given_shares, shown_shares = self.alignment
        # A line that has lost or changed its food has no letters to be aligned by. So it is paired with the item after
        # the partner of the line above it, if both are left over and have the same numbers.
        for our, text in enumerate(lines):
            their = pairs.get(our - 1, -1) + 1
            if our in pairs or their >= len(self.items) or their in pairs.values():
                continue
            are_left_over = max(given_shares[our], shown_shares[their]) < _SHARE_IF_PRESENT
            if are_left_over and has_number(text) and numbers_in(text) == numbers_in(self.items[their].text):
                pairs[our] = their
        for our, their in pairs.items():
            given_shares[our] = shown_shares[their] = 1

    @property
    def is_mostly_lost(self) -> bool:
        lost = {self.pieces_of(fault.shown) for fault in self.faults if fault.kind in ("lacks lines", "names lost")}
        return 2 * len(lost) > len({self.pieces_of(item.text) for item in self.items if item.is_sure})

    def needed(self, absent: list[Item]) -> list[Item]:
        """Leave out tools, lines of a second copy of the list, foods that were added up, and what may be headings."""
        if not absent:
            return []
        given = [self.pieces_of(text) for text in self.lines[:_MOST_LINES]]
        like_a_given_line = [
            item
            for item in absent
            if any(likeness(self.pieces_of(item.text), other) >= _SHARE_IF_PRESENT for other in given)
        ]
        # A page may repeat its list for other units or servings. A few lines may well stand in two groups.
        most_are_repeated = len(self.pairs) > 1 and 2 * len(like_a_given_line) > len(self.pairs)
        has_copy = most_are_repeated or any(item.section == "hidden" for _, item in self.pairs)
        repeated = [item for item in like_a_given_line if has_copy or self._is_summed(item.text)]
        absent = [item for item in absent if item not in repeated and not names_tool(item.text)]
        # A few lines with no amount or known food may be headings, but the last line heads nothing.
        may_be_headings = 4 * len(absent) <= len(self.items) and self.items[-1] not in absent
        if may_be_headings and not any(has_number(item.text) or self.stated.is_listed(item) for item in absent):
            return []
        return absent

    def _is_summed(self, line: str) -> bool:
        """Tell whether one side has a food in several lines and the other in fewer, which add up alike."""

        def food(text: str) -> Sequence[str]:
            return name_of(text.partition(", ")[0].partition(" (")[0])

        given = [text for text in self.lines if food(text) == food(line)]
        shown = [item.text for item in self.items if item.is_sure and food(item.text) == food(line)]
        if not given or not shown or len(given) == len(shown):
            return False
        return has_same_total(given, shown)

    def repeats(self) -> list[str]:
        """Report repeated lines only if they are at least half as long as the page's list, and are no summed foods."""
        found = [text for text in super().repeats() if not self._is_summed(text)]
        # The page may show one or two elsewhere, such as water or salt.
        return found if 2 * len("".join(found)) >= len("".join(item.text for item in self.items)) else []

    def changes(self) -> Iterator[LineFault]:
        pairs = [(text, item.text) for text, item in self.pairs if item.is_sure]
        # Where a script fills the amounts in, only the markup has them.
        shows_few_amounts = 5 * sum(has_number(shown) for _, shown in pairs) < len(pairs)
        if shows_few_amounts and self.markup:
            marked = {item.text: text for text, item in self.markup.pairs if has_number(text)}
            pairs = [(text, marked.get(shown, shown)) for text, shown in pairs]
        faults = []
        for text, shown in pairs:
            if text == shown:
                continue
            kind = ingredient_fault(text, shown, self.is_shown)
            if kind and not self._is_summed(text):
                faults.append(LineFault(kind, shown, text, is_obvious=self._is_obvious_change(kind, text, shown)))
        # A page may open on another number of servings than its markup is written for.
        if any(fault.kind == "amounts changed" for fault in faults) and is_scaled(pairs) and self._has_marked_amounts():
            faults = [fault for fault in faults if fault.kind not in ("amounts changed", "units changed")]
        cut = [fault for fault in faults if fault.kind == "words lost" and not self._is_remark_elsewhere(fault.shown)]
        yield from (fault for fault in faults if fault.kind != "words lost")
        # A single lost remark is often a shop's link that the scraper rightly left out.
        if len(cut) > 1:
            yield from cut

    def _is_obvious_change(self, kind: str, given: str, shown: str) -> bool:
        """Tell whether a fault in a pair of lines is certain, and cannot come from pairing the wrong two."""
        if kind == "foods changed":
            ours, theirs = words_in(given), words_in(shown)
            swaps_one_word = len({*ours} - {*theirs}) == len({*theirs} - {*ours}) == 1
            return swaps_one_word and numbers_in(given) == numbers_in(shown)
        is_same_line = likeness(self.pieces_of(given), self.pieces_of(shown)) >= _SHARE_IF_SAME
        return kind in ("names lost", "stray words") or (is_same_line and kind != "words lost")

    def _is_remark_elsewhere(self, shown: str) -> bool:
        """Tell whether what a line lacks is the next cell of a table, or was given as a line of its own."""
        item = next((item for item in self.items if item.text == shown), None)
        if item and item.line >= 0 and self.page.reading.lines[item.line].cells:
            return True
        return self.given_words.issuperset(name_of(shown))

    def _has_marked_amounts(self) -> bool:
        """Tell whether the given lines have the amounts that the markup has."""
        pairs = align(self.lines, self.marked, self.pieces_of).pairs.items()
        faults = [ingredient_fault(self.lines[our], self.marked[their], self.is_shown) for our, their in pairs]
        return bool(faults) and not any(fault.startswith("amounts") for fault in faults)

    def kind_of_addition(self, text: str, place: Place) -> str:
        if place == "heading":
            return "headings as ingredients"
        is_prose = len(text) > LONGEST_INGREDIENT and not has_number(text[:3]) and text.endswith(".")
        if place == "beside" and not is_prose:
            return ""
        is_ingredient = role_of(text) in (*INGREDIENT_ROLES, "counted")
        return "adds lines" if is_ingredient and place in ("absent", "elsewhere") else "stray lines"


def _longest_increasing_subsequence(numbers: Iterable[int]) -> int:
    """Count the most numbers that are in order if the others are left out.

    >>> _longest_increasing_subsequence([3, 0, 1, 2])
    3
    """
    least_ends: list[int] = []  # of the subsequences of each length
    for number in numbers:
        at = bisect_right(least_ends, number)
        least_ends[at : at + 1] = [number]
    return len(least_ends)


class _Steps(_ListComparison):
    """The rules for steps. They may be joined and split in any way, and may have their headings among them."""

    @property
    def is_mostly_lost(self) -> bool:
        shares = zip(self.items, self.alignment.shown_shares, strict=True)
        lengths = [(len(item.text), share if item in self.lacking else 1) for item, share in shares if item.is_sure]
        return 2 * sum(length * share for length, share in lengths) < sum(length for length, _ in lengths)

    def needed(self, absent: list[Item]) -> list[Item]:
        """Leave out very short steps, and those whose words were mostly given."""
        # A step may be worded otherwise in the markup, or have the amounts set into it, and then only shares its words.
        reworded = set(words_in(" ".join(self.unmatched)))
        partners = {item: set(words_in(text)) for text, item in self.pairs}
        long = (item for item in absent if len(letters_in(item.text).encode()) >= _SHORTEST_STEP)
        return [
            item
            for item in long
            if share_in(set(words_in(item.text)), reworded | partners.get(item, set())) < _SHARE_IF_PRESENT
        ]

    def markup_confirms(self, fault: LineFault) -> bool:
        # Some sites copy a whole article into the markup's steps. So the markup confirms a lacking step only if that
        # has the same tags and classes as a given one.
        if not super().markup_confirms(fault):
            return False
        usual = {self.stated.shape_of(item.line) for item in self.given_items}
        lost = {self.stated.shape_of(item.line) for item in self.lacking if item.text == fault.shown}
        return not usual or lost <= usual

    def repeats(self) -> list[str]:
        """Leave out lines that may be headings, and those that the page itself has twice."""
        long = (
            text for text in super().repeats() if len(text) > LONGEST_HEADING and not self._is_start_of_next_step(text)
        )
        return [text for text in long if self.page_letters.count(letters_in(text)) < 2]

    def _is_start_of_next_step(self, line: str) -> bool:
        """Tell whether a line is only how the next step begins, as the name of a step in the markup often is."""
        own = letters_in(line)
        following = (letters_in(other) for text, other in pairwise(self.lines) if text == line)
        return any(other != own and other.startswith(own) for other in following) and self.page_letters.count(own) == 1

    def changes(self) -> Iterator[LineFault]:
        pairs = [(text, item.text) for text, item in self.pairs if item.is_sure]
        for text, shown in (pair for pair in pairs if pair[0] != pair[1]):
            if letters_in(text) == letters_in(shown):
                if kind := step_fault(text, shown):
                    yield LineFault(kind, shown, text)
            elif self._has_stray_end(text):
                yield LineFault("stray words", shown, text)
        yield from self._misplaced()
        yield from self._split_sentences()
        for text in filter(self._is_start_of_next_step, self.unmatched):
            yield LineFault("stray lines", "", text, "how the next step begins")
        yield from self._closing_advert()

    def _closing_advert(self) -> Iterator[LineFault]:
        """Report an advert that is joined to the last step as its last sentence."""
        if not self.lines:
            return
        *step, last_sentence = _SENTENCE_END.split(self.lines[-1])
        if step and is_advert(last_sentence) and not is_advert(self.lines[-1]):
            yield LineFault("adverts as steps", "", last_sentence, _REMARKS["advert"])

    def _has_stray_end(self, text: str) -> bool:
        """Tell whether a step ends in a few words that the page shows nowhere, or that mark an advert."""
        *step, last = _SENTENCE_END.split(text)
        is_fragment = bool(step) and last[-1] not in ".!?)" and len(words_in(last)) <= _MOST_STRAY_WORDS
        return is_fragment and self.stated.is_visible and (is_promotion(last) or not self.is_shown(letters_in(last)))

    def _misplaced(self) -> list[LineFault]:
        """Report steps that are out of order: as many as would have to move to put the list right."""
        pairs, given_shares, shown_shares = self.alignment
        # A short line that is only like a step may be its heading.
        places = {
            our: their
            for our, their in pairs.items()
            if self.items[their].is_sure and min(given_shares[our], shown_shares[their]) >= _SHARE_IF_SAME
        }

        faults = [
            LineFault("steps out of order", self.items[due].text, self.lines[our], "in its place")
            for (our, their), due in zip(places.items(), sorted(places.values()), strict=True)
            if their != due
        ]
        # One step that has moved shifts many others, and is one fault.
        moved = len(places) - _longest_increasing_subsequence(places.values())
        return faults[:moved]

    def _split_sentences(self) -> list[LineFault]:
        """Report the steps that begin in the middle of one of the page's sentences, if there are two or more."""
        faults = []
        for one, other in pairwise(self.lines[:_MOST_LINES]):
            if other[0].islower() and one[-1] not in ".!?:;)":
                joint = letters_in(one)[-_LETTERS_AT_A_SPLIT:] + letters_in(other)[:_LETTERS_AT_A_SPLIT]
                faults += [
                    LineFault("split sentences", i.text, other) for i in self.items if joint in letters_in(i.text)
                ]
        return faults if len(faults) > 1 else []

    def kind_of_addition(self, text: str, place: Place) -> str:
        if place in ("beside", "heading") or self._is_start_of_next_step(text):
            return ""
        if place == "advert":
            return "adverts as steps"
        # A short line may be the name of a step.
        is_step = role_of(text) in STEP_ROLES and len(text) > LONGEST_HEADING
        return "adds lines" if is_step and place in ("absent", "elsewhere") else "stray lines"
