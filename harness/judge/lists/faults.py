"""The kinds of fault that a list can have, the gravest first."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from harness.judge.lists import extras
from harness.judge.lists.amounts import compare_amounts, compare_step_amounts, is_scaled, lacks_name, lacks_unit
from harness.judge.lists.comparing import Comparison, compare_ingredients, compare_steps, glued_lines
from harness.judge.lists.growing import STEP_NUMBER
from harness.judge.lists.items import Item
from harness.judge.lists.layout import Layout
from harness.judge.lists.stating import StatedList
from harness.judge.lists.tools import without_tools
from harness.records.stated import HEADING_OF, PROPERTY_OF

_MANY = 3


class Fault(NamedTuple):
    """One way in which given lines differ from the page's. The fields are those of `FieldCheck`."""

    kind: str
    lacking: Sequence[str] = ()
    extra: Sequence[str] = ()
    is_total_loss: bool = False


def find_faults(
    layout: Layout, field: str, lines: list[str], stated: StatedList, furniture: Set[str]
) -> Iterator[Fault]:
    """Yield each fault of the given lines. `furniture` is the text that stands on all of the host's pages."""
    comparison = (compare_ingredients if field == "ingredients" else compare_steps)(lines, stated.items)
    lacking = without_tools(layout, comparison.lacking, stated.items) if field == "ingredients" else comparison.lacking
    if lacking and not (_may_be_headings if field == "ingredients" else _may_be_farewell)(layout, lacking, stated):
        yield Fault("lacks lines", [item.text for item in lacking], (), comparison.share_given < 0.5)
    if len(lines) == 1 and _is_lump(layout, field, comparison, stated):
        yield Fault("one lump", (), lines)
    else:
        yield from _amount_faults(layout, field, lines, comparison.pairs)
        if field == "ingredients":
            yield from _part_faults(comparison.pairs)
        yield from _additions(layout, field, lines, comparison, stated, furniture)
    if glued := glued_lines(lines, stated.items):
        yield Fault("glued words", (), glued)


def _may_be_headings(layout: Layout, lacking: list[Item], stated: StatedList) -> bool:
    """Whether a few lines with no amount or known food, and not the list's last, are all that is lacking."""
    if 4 * len(lacking) > len(stated.items) or lacking[-1] == stated.items[-1]:
        return False
    # A group may be named for a food, such as "Sauce", but seldom in an item of a `ul`.
    foods = [item for item in lacking if item.line in layout.foods and layout.list_around(item.line) is not None]
    return not foods and not any(character.isnumeric() for item in lacking for character in item.text)


def _may_be_farewell(layout: Layout, lacking: list[Item], stated: StatedList) -> bool:
    """Whether all that is lacking is one last paragraph, which neither the markup nor a list makes a step."""
    last = lacking[0]
    is_last = lacking == [item for item in stated.items if item.is_sure][-1:]
    if not is_last or last.line < 0 or layout.list_around(last.line) is not None:
        return False
    is_step = (
        last.line in layout.orders
        or last.line in layout.reading.cues.get("instructions", ())
        or STEP_NUMBER.match(last.text)
        or layout.heading_above(last.line, 1) == HEADING_OF["instructions"]
    )
    marked = layout.reading.markup.get(PROPERTY_OF["instructions"], [])
    return not is_step and bool(compare_steps(marked, lacking).lacking)


def _is_lump(layout: Layout, field: str, comparison: Comparison, stated: StatedList) -> bool:
    held = {item for item in stated.items if item.is_sure}.difference(comparison.lacking)
    if field == "instructions" and stated.is_visible:
        # Line breaks within one paragraph do not make steps.
        return len({item.element for item in held}) >= _MANY
    return len(held) >= _MANY


def _amount_faults(layout: Layout, field: str, lines: list[str], pairs: list[tuple[str, Item]]) -> Iterator[Fault]:
    compare = compare_amounts if field == "ingredients" else compare_step_amounts
    texts = [(text, item.text) for text, item in pairs if item.is_sure]
    verdicts = [compare(*pair) for pair in texts]
    for verdict in ("lost", "changed"):
        wrong = [pair for pair, found in zip(texts, verdicts, strict=True) if found == verdict]
        # A number in a remark is no amount, and one line alone may have no other.
        if not wrong or (verdict == "lost" and len(wrong) == 1 and not _has_amount_at_edge(wrong[0][1])):
            continue
        # A page may open on another number of servings than its markup is written for.
        if verdict == "lost" or not (
            is_scaled(texts) and _keeps_amounts(lines, layout.reading.markup.get(PROPERTY_OF[field], []))
        ):
            yield Fault(f"amounts {verdict}", [shown for _, shown in wrong], [text for text, _ in wrong])


def _part_faults(pairs: list[tuple[str, Item]]) -> Iterator[Fault]:
    """Yield the loss of units or of names. One line alone may be a slip of the page's author."""
    texts = [(text, item.text) for text, item in pairs if item.is_sure and text != item.text]
    for kind, lacks in ("names lost", lacks_name), ("units lost", lacks_unit):
        if len(wrong := [pair for pair in texts if lacks(*pair)]) > 1:
            is_total_loss = kind == "names lost" and 2 * len(wrong) > len(pairs)
            yield Fault(kind, [shown for _, shown in wrong], [text for text, _ in wrong], is_total_loss)


def _has_amount_at_edge(text: str) -> bool:
    return any(map(str.isnumeric, text[:3] + text[-5:]))


def _keeps_amounts(lines: list[str], marked: list[str]) -> bool:
    pairs = compare_ingredients(lines, list(map(Item, marked))).pairs
    return bool(pairs) and all(compare_amounts(text, item.text) == "same" for text, item in pairs)


def _additions(
    layout: Layout, field: str, lines: list[str], comparison: Comparison, stated: StatedList, furniture: Set[str]
) -> Iterator[Fault]:
    counts = Counter(lines)
    if len(lines) >= 1.5 * len(stated.items) and 3 * (len(lines) - len(counts)) >= len(lines) > 2:
        yield Fault("doubled", (), [text for text, count in counts.items() if count > 1])
    elif field == "instructions" and (repeated := extras.repeated_steps(layout, counts, stated)):
        yield Fault("doubled", (), repeated)
    if field == "ingredients":
        if headings := extras.ingredient_headings(layout, lines, stated):
            yield Fault("headings as ingredients", (), headings)
        foreign = extras.foreign_ingredients(layout, lines, comparison.unmatched, stated)
    else:
        if adverts := extras.adverts(layout, lines, stated, furniture):
            yield Fault("adverts as steps", (), adverts)
        foreign = extras.foreign_steps(layout, comparison.unmatched, stated)
    if foreign:
        yield Fault("adds lines", (), foreign)
