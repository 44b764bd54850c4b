"""Texts as the words that they are compared by, whatever their case, accents, punctuation and amounts."""

import re
import unicodedata
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from itertools import pairwise

Words = Sequence[str]  # Not a list, since callers share what `words_in` has cached.
DIGIT = r"[\d¼-¾⅐-⅞]"
_NUMBER = re.compile(rf"{DIGIT}(?:[.,/]?{DIGIT})*")
_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
# Thai, Japanese, Chinese and Korean, in which each character is taken for a word.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_APOSTROPHES = re.compile("['’‘`´]")
_LONGEST_NAME = 500


class _FoldingTable(dict[int, str]):
    """What each character becomes: a letter in lower case without its accent, or else a space."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        # The vowel signs of Indian scripts are marks, and parts of their words.
        if unicodedata.category(character)[0] not in "LM" or character in "ªº":
            folded = "" if character in "\xad\u200b" else " "
        elif _UNSPACED.match(character):
            folded = f" {character} "
        else:
            folded = _ACCENTS.sub("", unicodedata.normalize("NFD", character.casefold())).replace("ı", "i")
        self[code] = folded
        return folded


_FOLDED = _FoldingTable()
_FOLDED_BYTES = bytes(code if code > 127 else ord(_FOLDED[code]) for code in range(256))


@lru_cache(maxsize=1024)
def words_in(text: str) -> Words:
    """Split a text into words in lower case, without accents, numbers or punctuation.

    >>> words_in("2 Œufs, râpés"), words_in("हरी मिर्च")
    (['œufs', 'rapes'], ['हरी', 'मिर्च'])
    """
    # Bytes are translated several times faster, and leave only the words with other letters to do.
    words = text.encode(errors="replace").translate(_FOLDED_BYTES).decode().split()
    return words if text.isascii() else " ".join(map(_folded, words)).split()


@lru_cache(maxsize=20_000)
def _folded(word: str) -> str:
    return word.translate(_FOLDED)


def letters_in(text: str) -> str:
    """Give a text's words with nothing between them, which is the same however they are spaced."""
    return "".join(words_in(text))


def numbers_in(text: str) -> list[str]:
    """Give the numbers of a text as they are written."""
    return _NUMBER.findall(text)


def has_number(text: str) -> bool:
    """Whether a text has a digit or a fraction."""
    return _NUMBER.search(text) is not None


def is_unspaced(text: str) -> bool:
    """Whether a text is in a script whose words cannot be told by the spaces."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def phrases_in(words: Words) -> set[str]:
    """Give each pair of neighbouring words, or the one word if there is no other.

    Steps share most of their words with each other, but few of these pairs.
    """
    return set(map(" ".join, pairwise(words))) or set(words)


def weight(pieces: Iterable[str]) -> int:
    """Measure words or phrases by their length in UTF-8, so that the short and common ones count least."""
    return len("".join(pieces).encode())


def share_in(pieces: Set[str], others: Set[str]) -> float:
    """Give the part of `pieces`, by weight, that `others` has too."""
    return weight(pieces & others) / (weight(pieces) or 1)


@lru_cache(maxsize=1024)
def name_words(name: str) -> tuple[str, ...]:
    """Give the words of a name, and then its numbers. An apostrophe does not split a word: "Ana's" is "anas"."""
    name = name[:_LONGEST_NAME]
    return *words_in(_APOSTROPHES.sub("", name)), *numbers_in(name)


def shared_words(name: str, other: str) -> float:
    """Give the share of a name's words that another has too, from 0 to 1."""
    words = set(name_words(name))
    return len(words.intersection(name_words(other))) / len(words) if words else 0
