"""Small pieces of English."""

import difflib
from collections.abc import Iterable, Sequence


def count(number: int, noun: str = "page") -> str:
    """Give a number with its noun.

    >>> count(1200), count(1, "host")
    ('1,200 pages', '1 host')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], limit: int = 5) -> str:
    """List the first few names, and count the rest.

    >>> some_of("abcd", 2)
    'a, b and 2 more'
    """
    listed = ", ".join(names[:limit])
    return f"{listed} and {len(names) - limit} more" if len(names) > limit else listed


def did_you_mean(word: str, names: Iterable[str]) -> str:
    """Ask about the name that is nearest to a mistyped one, if any is near. The question begins with a space.

    >>> did_you_mean("reprot", ["report", "todo"]), did_you_mean("x", ["report"])
    (' Did you mean report?', '')
    """
    nearest = difflib.get_close_matches(word.lower(), list(names), 1)
    return f" Did you mean {nearest[0]}?" if nearest else ""
