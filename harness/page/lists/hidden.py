"""Excuse the ingredients, steps or parts of them that a page's HTML hides. A scraper may give them or leave them out.

Such an item becomes *optional*: its `is_sure` is false (see `items.py`). `given` are the scraper's lines.
"""

from collections.abc import Sequence

from harness.records.stated import Item, PageReading
from harness.text.words import numbers_in, words_in

_MOST_GIVEN = 500  # of the scraper's lines, that an item is compared with


def with_hidden_optional(found_items: list[Item], reading: PageReading, given: Sequence[str]) -> list[Item]:
    """Make hidden items optional, and take the hidden words out of the others unless the scraper gives them.

    A list that is hidden as a whole is in a closed tab, and counts as shown.
    """
    has_shown = any(item.is_sure and not reading.elements[item.element].is_hidden for item in found_items)
    given_tokens: list[set[str]] = []
    items = []
    for item in found_items:
        shown = _shown_text(item, reading)
        if not shown or (has_shown and reading.elements[item.element].is_hidden):
            items.append(item._replace(is_sure=False, section="hidden"))
        elif shown == item.text:
            items.append(item)
        else:
            if not given_tokens:
                given_tokens = [_tokens(line) for line in given[:_MOST_GIVEN]]
            is_given_whole = _best_similarity(item.text, given_tokens) > _best_similarity(shown, given_tokens)
            items.append(item if is_given_whole else item._replace(text=shown))
    return items


def _shown_text(item: Item, reading: PageReading) -> str:
    """Give an item's text without its hidden parts. An item in a closed tab is left whole."""
    if reading.elements[item.element].is_hidden:
        return item.text
    indexes = range(item.line, item.line + 1)
    if item.text != reading.lines[item.line].text:  # It is a row of several lines.
        indexes = range(reading.elements[item.element].start, reading.elements[item.element].end)
    text = item.text
    for line in map(reading.lines.__getitem__, indexes):
        if reading.elements[line.element].is_hidden:
            before, _, after = text.rpartition(line.text)
            text = f"{before.strip()} {after.strip()}".strip()
    return text


def _tokens(text: str) -> set[str]:
    return {*words_in(text), *numbers_in(text)}


def _best_similarity(text: str, given_tokens: list[set[str]]) -> float:
    """Give the share of words and numbers that a text has in common with the line that is most like it."""
    tokens = _tokens(text)
    return max((len(tokens & line) / max(len(tokens | line), 1) for line in given_tokens), default=0)
