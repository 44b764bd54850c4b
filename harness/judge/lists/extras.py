"""Lines that a scraper gave and that are no ingredient or step: headings, adverts and junk."""

from collections import Counter
from collections.abc import Sequence, Set

from harness.judge.lists.items import is_promotion
from harness.judge.lists.layout import Layout, names_group
from harness.judge.lists.rows import LEADING_AMOUNT
from harness.judge.lists.stating import StatedList
from harness.judge.lists.words import letters_in, phrases_in, share_in, words_in
from harness.records.stated import EQUIPMENT, PROPERTY_OF

_NEAR = 8
_LONGEST_HEADING, _LONGEST_ADVERT = 50, 300
_MOST_LOOKED_FOR = 30


def ingredient_headings(layout: Layout, given: Sequence[str], stated: StatedList) -> list[str]:
    """Give the ingredients that the page shows as headings or controls of its list."""
    plain = [text for text in given if not any(map(str.isnumeric, text))]
    if not plain or not stated.is_visible:
        return [text for text in plain if text.endswith((":", "："))]
    sure = [item for item in stated.items if item.is_sure]
    if not sure:
        return []
    taken = {item.line for item in sure}
    rows = {item.element for item in sure if item.text != layout.lines[item.line].text}
    headings = {
        layout.letters[index]
        for index in range(max(sure[0].line - 3, 0), sure[-1].line)
        if index not in taken and _is_heading(layout, index) and rows.isdisjoint(layout.around(index, 5))
    }
    named = {letters_in(text) for text in plain if names_group(text) and len(text) <= _LONGEST_HEADING}
    headings = (headings | named) - {layout.letters[index] for index in taken}
    return [text for text in plain if letters_in(text) in headings]


def _is_heading(layout: Layout, index: int) -> bool:
    text = layout.lines[index].text
    if text.startswith(("*", "(")) or not layout.words[index]:
        return False
    is_plain_name = len(text) <= _LONGEST_HEADING and index not in layout.foods and layout.list_around(index) is None
    return is_plain_name or layout.looks_like_heading(index)


def foreign_ingredients(layout: Layout, given: Sequence[str], unmatched: list[str], stated: StatedList) -> list[str]:
    """Give the ingredients that the page does not have in or beside its list, or has as equipment."""
    if not stated.is_visible:
        return unmatched
    tools = {layout.letters[item.line] for item in stated.items if item.section == EQUIPMENT}
    foreign = [text for text in given if tools and letters_in(text) in tools]
    first, last = stated.items[0].line, stated.items[-1].line
    beside = {word for words in layout.words[max(first - _NEAR, 0) : last + _NEAR] for word in words}
    marked = layout.reading.markup.get(PROPERTY_OF["ingredients"], ())
    for text in unmatched[:_MOST_LOOKED_FOR]:
        if _is_control(layout, text, first, last):
            foreign.append(text)
        elif share_in(set(words_in(text)), beside) < 0.6 or is_promotion(text):
            # The rest of a list, such as what is in any pantry, may stand elsewhere.
            index = _line_showing(layout, text, last)
            if index is None or not (text in marked or _is_among_foods(layout, index) or LEADING_AMOUNT.match(text)):
                foreign.append(text)
    return foreign


def _is_control(layout: Layout, text: str, first: int, last: int) -> bool:
    """Whether the page shows a text only as a link or a button outside these lines, as it does "Print recipe"."""
    letters = letters_in(text)
    shown = [index for index, own in enumerate(layout.letters) if own == letters]
    is_plain = not any(map(str.isnumeric, text))
    return is_plain and bool(shown) and all(layout.is_control(at) and not first - 1 <= at <= last + 1 for at in shown)


def _is_among_foods(layout: Layout, index: int) -> bool:
    neighbours = (index - 1, index, index + 1)
    return any(each in layout.foods and layout.shape(each) == layout.shape(index) for each in neighbours)


def foreign_steps(layout: Layout, unmatched: list[str], stated: StatedList) -> list[str]:
    """Give the steps that are neither part of the page's method nor a heading of it."""
    markup = layout.reading.markup
    headings = set(map(letters_in, markup.get("headings", ()))) - set(map(letters_in, markup.get("labels", ())))
    unmatched = [text for text in unmatched[:_MOST_LOOKED_FOR] if letters_in(text) not in headings]
    if not stated.is_visible:
        return [text for text in unmatched if len(text) > _LONGEST_HEADING or text in markup.get("labels", ())]
    first, last = stated.items[0].line, stated.items[-1].line
    marked = b"".join(map(letters_in, markup.get(PROPERTY_OF["instructions"], ())))
    foreign = []
    for text in unmatched:
        index = _line_showing(layout, text, (first + last) // 2)
        if index is None or _is_control(layout, text, first, last):
            foreign.append(text)
        elif not first - _NEAR <= index <= last + _NEAR and letters_in(text) not in marked:
            # Notes stand further down, and a scraper may well add them.
            is_part_of_recipe = (
                index > last and layout.heading_above(index, 2 * _NEAR) and not layout.lines[index].is_link
            )
            if not is_part_of_recipe and layout.named_box(index, "instructions") is None and len(text) > 25:
                foreign.append(text)
    return foreign


def repeated_steps(layout: Layout, counts: Counter[str], stated: StatedList) -> list[str]:
    """Give the long steps that are given more often than the page shows them."""
    repeated = [text for text, count in counts.items() if count > 1 and len(text) > _LONGEST_HEADING]
    if not repeated or not stated.is_visible:
        return []
    shown = b"".join(layout.letters)
    return [text for text in repeated[:_MOST_LOOKED_FOR] if 0 < shown.count(letters_in(text)) < counts[text]]


def adverts(layout: Layout, given: Sequence[str], stated: StatedList, furniture: Set[str]) -> list[str]:
    """Give the steps that promote something and stand on every page, or are not set as the other steps are."""
    if not stated.is_visible:
        return []
    sure = [item for item in stated.items if item.is_sure]
    shapes = Counter(layout.shape(item.line) for item in sure)
    usual = [item for item in sure if shapes[layout.shape(item.line)] > 1 or len(shapes) == len(sure)]
    steps = b"".join(layout.letters[item.line] for item in usual if not layout.lines[item.line].is_link)
    odd = [
        text for text in given if len(text) < _LONGEST_ADVERT and (text in furniture or letters_in(text) not in steps)
    ]
    promoting = [text for text in odd if is_promotion(text)]
    phrases = phrases_in([word for item in usual for word in layout.words[item.line]]) if promoting else set()
    return [text for text in promoting if text in furniture or share_in(phrases_in(words_in(text)), phrases) < 0.4]


def _line_showing(layout: Layout, text: str, near: int) -> int | None:
    """Find the line nearest to another that shows this text, or a good part of it."""
    words = words_in(text)
    phrases, vocabulary = phrases_in(words), set(words)
    found = [
        index
        for index, shown in enumerate(layout.words)
        if shown == words or (not vocabulary.isdisjoint(shown) and share_in(phrases, phrases_in(shown)) >= 0.4)
    ]
    return min(found, key=lambda index: abs(index - near), default=None)
