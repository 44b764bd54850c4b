"""Find the terms of a vocabulary in a line."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

_WORD = re.compile(r"[^\W\d_]++")
_ACCENTS = re.compile("[\u0300-\u036f]")
_JOINED_SCRIPT = re.compile("[\u0590-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_LONGEST_WORD = 40


@lru_cache(maxsize=20_000)
def _without_accents(word: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word)).replace("ı", "i")


def words_of(text: str) -> list[str]:
    """Split a text into its words, in lower case and without accents or digits."""
    if text.isascii():
        return _WORD.findall(text.lower())
    words = _WORD.findall(text.replace("İ", "i").casefold())
    return [word if word.isascii() else _without_accents(word[:_LONGEST_WORD]) for word in words]


def has_joined_script(text: str) -> bool:
    """Whether a text has letters of a script that does not separate, or heavily joins, its words."""
    return not text.isascii() and _JOINED_SCRIPT.search(text) is not None


def beginnings(vocabulary: str) -> frozenset[str]:
    """Give the first letters of each term. A search for these quickly rules out most texts."""
    return frozenset(term.rstrip("*").replace("_", " ")[:4] for term in vocabulary.split())


class Terms:
    """One list of a vocabulary, ready to be looked for. `term_of(word)` gives the term that a word matches, or ""."""

    def __init__(self, vocabulary: str) -> None:
        self._words: set[str] = set()
        stems: set[str] = set()
        phrases, joined = [], []
        for term in vocabulary.split():
            words = words_of(term)
            if has_joined_script(term):
                joined.append(term.replace("_", " "))
            elif len(words) > 1:
                phrases.append(" ".join(words) + ("" if term.endswith("*") else " "))
            else:
                (stems if term.endswith("*") else self._words).add(words[0])
        by_start = groupby(sorted(stems), key=lambda stem: stem[:2])
        self._stems = {start: tuple(alike) for start, alike in by_start}
        self._phrases = tuple(phrases)
        self._phrase_starts = {phrase.split()[0] for phrase in phrases}
        self._joined = re.compile("|".join(joined) or "(?!)")
        self.term_of = lru_cache(maxsize=20_000)(self._term_of)

    def _term_of(self, word: str) -> str:
        if word in self._words:
            return word
        stems = self._stems.get(word[:2], ())
        return next(filter(word.startswith, stems)) if word.startswith(stems) else ""

    def find(self, text: str, words: list[str]) -> set[str]:
        """The distinct terms in a text, whose `words_of` are given."""
        found = set(filter(None, map(self.term_of, words)))
        if not self._phrase_starts.isdisjoint(words):
            spaced = f" {' '.join(words)} "
            found.update(phrase for phrase in self._phrases if f" {phrase}" in spaced)
        if has_joined_script(text):
            found.update(self._joined.findall(text))
        return found

    def occur_in(self, text: str) -> bool:
        """Whether a text has any of the terms."""
        return bool(self.find(text, words_of(text)))
