"""Texts as the words that they are compared by, whatever their case, punctuation and amounts."""

import re
import string
import unicodedata
from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import pairwise

# Words are UTF-8, since `bytes.translate` strips a whole page many times faster than a pattern does.
Words = list[bytes]
_NOT_LETTERS = (string.punctuation + string.digits).encode()
_TO_LETTERS = bytes(range(256)).lower().translate(bytes.maketrans(_NOT_LETTERS, b" " * len(_NOT_LETTERS)))
_NUMBER = re.compile(r"[\d¼-¾⅐-⅞][\d¼-¾⅐-⅞.,/]*")
_NOT_ASCII = re.compile("[^\0-\x7f][^\0-\x7f]{0,200}")
_SIGNS = re.compile("[\x80-\xbf×÷˚\u2000-\u2bff\u3000-\u303f・\ufe00-\uff20\uff5b-\uff65\U0001f000-\U0001faff]")
# Thai, Japanese, Chinese and Korean, in which each character is taken for a word.
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af])")


def _without_signs(text: str) -> str:
    return _NOT_ASCII.sub(lambda found: _spaced(found[0]), unicodedata.normalize("NFC", text))


@lru_cache(maxsize=4096)
def _spaced(characters: str) -> str:
    text = _SIGNS.sub(" ", characters.lower().replace("\xad", "").replace("\u200b", ""))
    return " ".join(_UNSPACED.split(text))


def _letters(text: str) -> bytes:
    return text.encode(errors="replace").translate(_TO_LETTERS)


@lru_cache(maxsize=512)
def words_in(text: str) -> Words:
    """Split a text into lower-case words, without numbers and punctuation. The list is shared: do not change it."""
    return _letters(text if text.isascii() else _without_signs(text)).split()


def numbers_in(text: str) -> Words:
    """Give the numbers of a text as they are written."""
    return [number.encode() for number in _NUMBER.findall(text)]


def letters_in(text: str) -> bytes:
    """Give a text's words with nothing between them, which is the same however they are spaced."""
    return b"".join(words_in(text))


def words_of_lines(texts: Iterable[str]) -> list[Words]:
    """Give `words_in` each of these texts, which have no line breaks. One pass over all is quicker."""
    joined = "\n".join([*(text if text.isascii() else _without_signs(text) for text in texts), ""])
    return list(map(bytes.split, _letters(joined).splitlines()))


def is_unspaced(text: str) -> bool:
    """Whether a text is in a script whose words cannot be told by the spaces."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def phrases_in(words: Words) -> set[bytes]:
    """Give each two words in a row. Steps share most of their words with each other, but few of these."""
    return set(map(b" ".join, pairwise(words))) or set(words)


def weight(pieces: Iterable[bytes]) -> int:
    """Measure words or phrases by their length, so that the short and common ones count least."""
    return sum(map(len, pieces))


def share_in(pieces: Set[bytes], others: Set[bytes]) -> float:
    """Give the part of `pieces`, by weight, that `others` has too."""
    return weight(pieces & others) / (weight(pieces) or 1)
