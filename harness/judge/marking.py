"""Mark the words in which two lines differ, and cut long lines around those words."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from harness.text.words import is_unspaced, letters_in

# A text in parts. The second, the fourth and so on are marked.
Marked = list[str]
CharacterRange = tuple[int, int]

_WORD = re.compile(r"\S+")
# An address, or a script without spaces, is compared in smaller pieces.
_PIECE = re.compile(r"[a-zA-Z0-9]+|\S")
_LONGEST_MEAN_WORD = 20  # A text with longer "words" is taken to be one of those.
_MOST_WORDS = 1000  # The comparison takes quadratic time.


def differences(one: str, other: str, *, spacing_only: bool = False) -> list[tuple[CharacterRange, CharacterRange]]:
    """Find the runs of words that differ, as a span of each line. Letter case does not count.

    With `spacing_only`, give just the runs that have the same letters on both sides, if there are any.
    """
    pattern = _PIECE if len(one) > _LONGEST_MEAN_WORD * len(one.split()) or is_unspaced(one) else _WORD
    ones, others = (list(pattern.finditer(text))[:_MOST_WORDS] for text in (one, other))
    matcher = SequenceMatcher(None, [w[0].lower() for w in ones], [w[0].lower() for w in others], autojunk=False)
    found = [
        (_span(ones, first, last), _span(others, other_first, other_last))
        for change, first, last, other_first, other_last in matcher.get_opcodes()
        if change != "equal"
    ]
    if spacing_only:
        return [(a, b) for a, b in found if _differ_in_spaces(one[slice(*a)], other[slice(*b)])] or found
    return found


def _differ_in_spaces(one: str, other: str) -> bool:
    letters = letters_in(one)
    return bool(letters) and letters == letters_in(other) and one.count(" ") != other.count(" ")


def _span(words: list[re.Match[str]], first: int, last: int) -> CharacterRange:
    """Give the characters that `words[first:last]` cover. For no words, give the empty range where they would be."""
    if first < last:
        return words[first].start(), words[last - 1].end()
    gap = words[first - 1].end() if first else 0
    return gap, gap


def marked(text: str, spans: list[CharacterRange], longest: int) -> Marked:
    """Split a text at its spans. If it is too long, keep the spans and a few words around each.

    >>> marked("Boil it for an hour, then add theoil", [(30, 36)], 24)
    ['…then add ', 'theoil', '']
    """
    if not spans:
        return [_start_of(text, longest)]
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    parts = [text[start:end] for start, end in pairwise(edges)]
    if len(text) <= longest:
        return parts
    context = longest // 2 if len(spans) == 1 else longest // 3
    kept = [_end_of(parts[0], context)]
    for at in range(1, len(parts), 2):
        kept.append(_both_ends(parts[at], longest // 2))
        after = parts[at + 1]
        if at + 2 == len(parts):
            return [*kept, _start_of(after, context)]
        if len("".join(kept)) > 2 * longest:
            return [*kept, after[:context].rstrip() + "…"]
        kept.append(_both_ends(after, context))
    return kept


def _start_of(text: str, longest: int) -> str:
    """Shorten a text to its beginning, at the end of a word if one is near."""
    if len(text) <= longest:
        return text
    return re.sub(r" \S{0,12}$", "", text[: longest + 1])[:longest] + "…"


def _end_of(text: str, longest: int) -> str:
    return _start_of(text[::-1], longest)[::-1]


def _both_ends(text: str, each: int) -> str:
    """Shorten a text by leaving out its middle."""
    return text if len(text) <= 2 * each else f"{_start_of(text, each)} {_end_of(text, each)[1:]}"
