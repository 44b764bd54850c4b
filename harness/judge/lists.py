"""Hold a scraper's ingredients or steps against those that the page states."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from harness.judge.pairing import compare_ingredients, compare_steps, glued_lines, misplaced_steps, split_sentences
from harness.judge.suspects import lines_of
from harness.judge.wording import ingredient_fault, is_scaled, name_of, step_fault
from harness.records.checks import AGREES, MARKUP, UNCHECKED, FieldCheck, Row, Severity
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
from harness.text.words import has_number, letters_in, shared_words, words_in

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
_MANY, _MOST_LINES, _MOST_LOOKED_FOR = 3, 500, 30


class Fault(NamedTuple):
    """One line that differs from the page."""

    kind: str
    shown: str = ""
    given: str = ""
    remark: str = ""

    @property
    def is_grave(self) -> bool:
        """Whether a cook would be misled."""
        return KINDS[self.kind] == "major"

    @property
    def identity(self) -> tuple[str, ...]:
        """What stays the same if a scraper tidies the spaces and signs of a line."""
        return self.kind, self.shown, *words_in(self.given)


def given_lines(value: Any) -> list[str]:
    """Give those of a list's lines that are checked."""
    return lines_of(value)[:_MOST_LINES]


def compare_list(field: str, value: Any, stated: Stated) -> FieldCheck:
    """Check the ingredients or the instructions that a scraper gave."""
    lines = given_lines(value)
    if not stated.lists[field].items:
        return UNCHECKED
    found = _List(field, lines, stated)
    if not (faults := found.faults):
        return AGREES
    of_markup = {fault.identity for fault in found.markup.faults} if found.markup else set()
    grave = {fault[1:3]: fault.identity in of_markup for fault in faults if fault.is_grave}
    # A page can contradict itself, and its text can be misread. So a slip of the markup is no grave fault.
    is_slight = (
        len(grave) <= max(1, sum(item.is_sure for item in found.items) / 4) and faults[0].kind != "one ingredient"
    )
    is_minor = is_slight and all(grave.values())
    is_total_loss = found.comparison.share_given < 0.5 and faults[0].kind == "lacks lines"
    is_total_loss |= 2 * sum(fault.kind == "names lost" for fault in faults) > len(lines)
    return FieldCheck(
        "differs",
        faults[0].kind,
        lacking=tuple(fault.shown for fault in faults if not fault.given or fault.kind.endswith(("lost", "changed"))),
        extra=tuple(dict.fromkeys(fault.given for fault in faults if fault.given)),
        is_total_loss=is_total_loss and not is_minor,
        is_minor=is_minor or not grave,
        as_markup=all(fault.identity in of_markup for fault in faults),
        rows=found.rows(faults),
        also=list({fault.kind: is_minor or not fault.is_grave for fault in faults}.items())[1:],
    )


def rows_holding(texts: Sequence[str], field: str, value: Any, stated: Stated) -> list[Row]:
    """Set each given line that holds one of these texts beside the page's line that is most like it."""
    found = _List(field, given_lines(value), stated)
    lines = [line for line in given_lines(value) if any(text in line for text in texts)][:_MOST_LOOKED_FOR]
    return found.rows([Fault("stray words", found.nearest(line), line) for line in lines])


def list_evidence(field: str, stated: Stated) -> tuple[list[str] | None, str]:
    """Give the right lines and their place. That is the markup, the easier to read, if it says what the text does."""
    found, marked = stated.lists[field], stated.reading.markup.get(PROPERTY_OF[field], [])
    if marked and not (found.is_visible and _List(field, marked, stated).faults):
        return marked, MARKUP
    return found.evidence() if found.items else (None, "")


class _List:
    """Some lines, beside the list that a page states."""

    def __init__(self, field: str, lines: list[str], stated: Stated) -> None:
        self._field, self._lines, self._reading, self._stated = field, lines, stated.reading, stated.lists[field]
        self._marked = stated.reading.markup.get(PROPERTY_OF[field], [])
        self._page, self._is_steps = stated, field == "instructions"
        self.items = self._stated.items
        self.comparison = (compare_steps if self._is_steps else compare_ingredients)(lines, self.items)

    @cached_property
    def markup(self) -> "_List | None":
        """The markup's lines beside the same list, if the page has both."""
        if not (self._marked and self._stated.is_visible):
            return None
        return self if self._lines == self._marked else _List(self._field, self._marked, self._page)

    def nearest(self, line: str) -> str:
        """Give the item that is most like a line, or a blank if none is much like it."""
        best = max((item.text for item in self.items), key=lambda text: shared_words(text, line), default="")
        return best if shared_words(best, line) >= 0.5 else ""

    def rows(self, faults: Sequence[Fault]) -> list[Row]:
        """Set the markup's line beside the page's and the scraper's."""
        if self.markup is None:
            return [Row(shown, given, None, remark) for _, shown, given, remark in faults]
        by_shown = {item.text: text for text, item in self.markup.comparison.pairs}
        by_shown |= {fault.shown: fault.given for fault in self.markup.faults}
        by_given = {letters_in(text): text for text in self._marked}

        def marked(shown: str, given: str) -> str:
            if given in self._marked:
                return given
            return by_shown.get(shown, shown) if shown else by_given.get(letters_in(given), "")

        return [Row(shown, given, marked(shown, given), remark) for _, shown, given, remark in faults]

    @cached_property
    def faults(self) -> list[Fault]:
        """Each line that differs, the gravest first."""
        return sorted(self._faults(), key=lambda fault: list(KINDS).index(fault.kind))

    def _faults(self) -> Iterator[Fault]:
        yield from (Fault("lacks lines", item.text) for item in self._lacking())
        if self._is_lump():
            kind = "one lump" if self._is_steps else "one ingredient"
            yield Fault(kind, next(item.text for item in self.items if item.is_sure), self._lines[0], "all in one line")
        else:
            yield from self._changes()
            yield from (Fault("doubled", "", text, "there more often than on the page") for text in self._repeats())
            yield from self._additions()
        for shown, text in glued_lines(self._lines, self.items):
            yield Fault("glued words", shown or self.nearest(text), text)
        if self._is_steps:
            yield from self._stray_words_in_steps()
            yield from (Fault("split sentences", *pair) for pair in split_sentences(self._lines, self.items))
            # A short line that is no step of the page is a heading, whose words may well come again in one.
            paired = {text for text, item in self.comparison.pairs if item.is_sure}
            steps = [text for text in self._lines if text in paired or len(text) > LONGEST_HEADING]
            yield from (
                Fault("steps out of order", *pair, "in its place") for pair in misplaced_steps(steps, self.items)
            )

    def _lacking(self) -> list[Item]:
        lacking = self.comparison.lacking
        if self._is_steps or not lacking:
            return lacking
        lacking = self._without_tools(lacking)
        # A few lines with no amount or known food may be headings. A group may be named for a food, such as "Sauce",
        # but seldom in an item of a `ul`.
        may_be_headings = 4 * len(lacking) <= len(self.items) and self.items[-1] not in lacking
        is_ingredient = (
            has_number(item.text)
            or (
                self._is_listed(item)
                and (role_of(item.text) in INGREDIENT_ROLES or self._reading.lines[item.line].is_link)
            )
            for item in lacking
        )
        return [] if may_be_headings and not any(is_ingredient) else lacking

    def _is_listed(self, item: Item) -> bool:
        around = self._reading.ancestry(item.element)
        return any(
            self._reading.elements[index].tag in ("li", "tr", "dd") for index, _ in zip(around, range(4), strict=False)
        )

    def _without_tools(self, lacking: list[Item]) -> list[Item]:
        """Leave out the lacking lines that name a tool, and each lacking group in which a third of the lines do."""
        tools = {item for item in lacking if names_tool(item.text)}
        if tools and self._stated.is_visible:
            for _, members in groupby(self.items, key=lambda item: self._reading.elements[item.element].parent):
                if (group := set(members)) <= set(lacking) and 3 * len(group & tools) >= len(group):
                    tools |= group
        return [item for item in lacking if item not in tools]

    def _is_lump(self) -> bool:
        if len(self._lines) != 1:
            return False
        held = {item for item in self.items if item.is_sure}.difference(self.comparison.lacking)
        # Line breaks within one paragraph do not make steps.
        return len({item.element for item in held} if self._is_steps and self._stated.is_visible else held) >= _MANY

    def _changes(self) -> Iterator[Fault]:
        pairs = [(text, item.text) for text, item in self.comparison.pairs if item.is_sure]
        # Where a script fills the amounts in, only the markup has them.
        if not self._is_steps and 5 * sum(has_number(shown) for _, shown in pairs) < len(pairs) and self.markup:
            marked = {item.text: text for text, item in self.markup.comparison.pairs if has_number(text)}
            pairs = [(text, marked.get(shown, shown)) for text, shown in pairs]
        if not (changed := [(text, shown) for text, shown in pairs if text != shown]):
            return
        faults = [
            Fault(kind, shown, text)
            for text, shown in changed
            if (kind := step_fault(text, shown) if self._is_steps else ingredient_fault(text, shown, self._is_shown))
        ]
        # A page may open on another number of servings than its markup is written for.
        if (
            any(fault.kind == "amounts changed" for fault in faults)
            and is_scaled(pairs)
            and self._keeps_marked_amounts()
        ):
            faults = [fault for fault in faults if fault.kind not in ("amounts changed", "units changed")]
        yield from (fault for fault in faults if fault.kind != "words lost")
        yield from self._lost_remarks([fault for fault in faults if fault.kind == "words lost"])

    def _lost_remarks(self, cut: list[Fault]) -> list[Fault]:
        """Keep the cut lines whose rest is neither a table's next cell nor given apart. One alone may be a shop's."""
        if not cut[1:]:
            return []
        given = set(words_in(" ".join(self._lines)))
        rows = {item.text for item in self.items if item.line >= 0 and self._reading.lines[item.line].cells}
        cut = [fault for fault in cut if fault.shown not in rows and not given.issuperset(name_of(fault.shown))]
        return cut if cut[1:] else []

    def _stray_words_in_steps(self) -> Iterator[Fault]:
        """Yield the steps that end in a few words that the page shows nowhere, or that mark an advert."""
        whole = {text for text, _ in self.comparison.pairs}.union(self.comparison.unmatched)
        for text in [text for text in self._lines if text not in whole and self._stated.is_visible][:_MOST_LOOKED_FOR]:
            *step, last = _SENTENCE_END.split(text)
            if (
                step
                and last[-1] not in ".!?)"
                and len(words := words_in(last)) <= _MANY
                and (is_promotion(last) or not self._is_shown("".join(words)))
            ):
                yield Fault("stray words", self.nearest(text), text)

    def _is_shown(self, word: str) -> bool:
        return word in self._page_letters

    @cached_property
    def _page_letters(self) -> str:
        return letters_in(self._reading.text_of(0, len(self._reading.lines)))

    def _keeps_marked_amounts(self) -> bool:
        pairs = compare_ingredients(self._lines, list(map(Item, self._marked))).pairs
        return bool(pairs) and not any(
            ingredient_fault(text, item.text, self._is_shown).startswith("amounts") for text, item in pairs
        )

    def _repeats(self) -> Iterator[str]:
        lines, counts = self._lines, Counter(self._lines)
        repeated = [text for text, count in counts.items() if count > 1]
        if len(lines) >= 1.5 * len(self.items) and 3 * (len(lines) - len(counts)) >= len(lines) > 2:
            yield from repeated
        elif self._is_steps and repeated and self._stated.is_visible:
            long = [text for text in repeated if len(text) > LONGEST_HEADING][:_MOST_LOOKED_FOR]
            yield from (text for text in long if 0 < self._page_letters.count(letters_in(text)) < counts[text])
        yield from self.comparison.summaries

    def _additions(self) -> Iterator[Fault]:
        optional = [text for text, item in self.comparison.pairs if not item.is_sure]
        for text in [*optional, *self.comparison.unmatched][:_MOST_LOOKED_FOR]:
            place = self._stated.place_of(text)
            if kind := self._kind_of_addition(text, "beside" if place == "absent" and text in optional else place):
                yield Fault(kind, "", text, _REMARKS[place])
        for text, following in pairwise(self._lines if self._is_steps and self._stated.is_visible else ()):
            letters = letters_in(text)
            if letters_in(following).startswith(letters) and self._page_letters.count(letters) == 1:
                yield Fault("stray lines", "", text, "how the next step begins")
        *step, last_sentence = _SENTENCE_END.split(self._lines[-1]) if self._lines else [""]
        if self._is_steps and step and is_advert(last_sentence) and not is_advert(self._lines[-1]):
            yield Fault("adverts as steps", "", last_sentence, _REMARKS["advert"])

    def _kind_of_addition(self, text: str, place: Place) -> str:
        is_prose = (
            not self._is_steps and len(text) > LONGEST_INGREDIENT and not has_number(text[:3]) and text[-1] == "."
        )
        if (place == "beside" and not is_prose) or (place == "heading" and self._is_steps):
            return ""
        if place == "heading":
            return "headings as ingredients"
        if place == "advert" and self._is_steps:
            return "adverts as steps"
        if self._is_steps:  # A short line may be the name of a step.
            misleads = role_of(text) in STEP_ROLES and len(text) > LONGEST_HEADING
        else:
            misleads = role_of(text) in (*INGREDIENT_ROLES, "counted")
        return "adds lines" if misleads and place in ("absent", "elsewhere") else "stray lines"
