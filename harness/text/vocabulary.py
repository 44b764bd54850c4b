"""The words of all languages together, as listed in `languages/*.toml`.

A *key*, such as "cooking.foods", names one list of *terms*. A term is a word ("oven"), a stem that any ending may
follow ("grill*"), or a phrase ("hands_on"). `Terms` finds them among a text's words, whatever their case and accents.
`pattern` makes a regular expression of them.
"""

import re
import tomllib
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from harness.text.words import Words, words_in

LANGUAGES = Path(__file__).with_name("languages")
# From Hebrew and Arabic to Thai, and Japanese, Chinese and Korean.
_JOINED_SCRIPT = re.compile("[\u0590-\u0e7f\u3040-\u9fff\uac00-\ud7af]")


@cache
def _languages() -> list[dict[str, dict[str, str]]]:
    return [tomllib.loads(path.read_text("utf-8")) for path in sorted(LANGUAGES.glob("*.toml"))]


def by_language(key: str) -> list[list[str]]:
    """Give each language's terms for a key."""
    table, name = key.split(".")
    return [language[table][name].split() for language in _languages() if name in language.get(table, ())]


def listed(*keys: str) -> list[str]:
    """Give the terms of `keys`, as they are written."""
    return list(dict.fromkeys(term for key in keys for found in by_language(key) for term in found))


def pattern(*keys: str) -> str:
    """Give a regular expression for any of the terms of `keys`, the longest first. Accents count in it."""
    choices = "|".join(map(re.escape, sorted(listed(*keys), key=len, reverse=True)))
    return "(?:" + choices.replace("_", " ").replace(r"\*", r"[^\W\d]{0,8}") + ")"


def quick_filter(*keys: str) -> re.Pattern[str]:
    """Give a pattern that finds any of these keys' terms within a text, and does not say which.

    Terms are grouped by their first letter, so that each place in the text is tried against few of them.
    """
    terms = sorted({term.rstrip("*").replace("_", " ") for term in listed(*keys)})
    groups = ((first, (term[1:] for term in alike)) for first, alike in groupby(terms, key=lambda term: term[0]))
    return re.compile("|".join(f"{re.escape(first)}(?:{'|'.join(map(re.escape, rests))})" for first, rests in groups))


def beginnings(*keys: str) -> frozenset[str]:
    """Give the first four letters of each term. A search for these quickly rules out most texts."""
    return frozenset(term.rstrip("*").replace("_", " ")[:4] for term in listed(*keys))


def has_joined_script(text: str) -> bool:
    """Whether a text has letters of a script that does not separate, or heavily joins, its words."""
    return not text.isascii() and _JOINED_SCRIPT.search(text) is not None


class Terms:
    """The terms of some keys, ready to be looked for. `term_of(word)` gives the term that a word matches, or ""."""

    def __init__(self, *keys: str) -> None:
        self._words: set[str] = set()
        stems: set[str] = set()
        phrases = []
        joined = []  # These are looked for anywhere in a text, since its words cannot be told apart.
        for term in listed(*keys):
            words = words_in(term)
            if has_joined_script(term):
                joined.append(term.replace("_", " "))
            elif len(words) > 1:
                ending = "" if term.endswith("*") else " "  # The space makes its last word match only in full.
                phrases.append(" ".join(words) + ending)
            elif term.endswith("*"):
                stems.add(words[0])
            else:
                self._words.add(words[0])
        # By their first two letters, so that a word is tried against few of them.
        self._stems = {start: tuple(alike) for start, alike in groupby(sorted(stems), key=lambda stem: stem[:2])}
        self._phrases = tuple(phrases)
        self._joined = tuple(joined)
        self._phrase_starts = {phrase.split()[0] for phrase in phrases}
        self.term_of = lru_cache(maxsize=20_000)(self._term_of)

    def _term_of(self, word: str) -> str:
        if word in self._words:
            return word
        stems = self._stems.get(word[:2], ())
        return next(filter(word.startswith, stems)) if word.startswith(stems) else ""

    def find(self, text: str, words: Words | None = None) -> set[str]:
        """Give the distinct terms in a text. `words` are those of its words that count, by default all."""
        words = words_in(text) if words is None else words
        found = set(filter(None, map(self.term_of, words)))
        if not self._phrase_starts.isdisjoint(words):
            spaced = f" {' '.join(words)} "
            found.update(phrase for phrase in self._phrases if f" {phrase}" in spaced)
        if has_joined_script(text):
            found.update(filter(text.__contains__, self._joined))
        return found

    def opening(self, text: str) -> str:
        """Give the term that a text starts with, or ""."""
        if has_joined_script(text[:1]):
            return next(filter(text.startswith, self._joined), "")
        words = words_in(text)
        phrase = next(filter(f"{' '.join(words)} ".startswith, self._phrases), "")
        return phrase or (self.term_of(words[0]) if words else "")
