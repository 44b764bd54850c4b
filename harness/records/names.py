"""What the names of recipes, people and pictures tell."""

import re
import unicodedata
from functools import lru_cache

# A character of Chinese, Japanese or Thai counts as a word.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+")
_IGNORED = re.compile("[\u0300-\u036f'’‘`´\xad®™]")
_STAND_IN = re.compile(r"(?<![a-z])(?:logo|placeholder|favicon|spacer|no-?image)(?![a-z])", re.I)
_LONGEST_NAME = 500


@lru_cache(maxsize=1024)
def name_words(name: str) -> tuple[str, ...]:
    """Split a name into words, without case, accents, apostrophes or punctuation."""
    plain = unicodedata.normalize("NFD", name[:_LONGEST_NAME].casefold())
    return tuple(_WORD.findall(_IGNORED.sub("", plain)))


def shared_words(name: str, other: str) -> float:
    """Give the share of a name's words that another has too, from 0 to 1."""
    words = set(name_words(name))
    return len(words.intersection(name_words(other))) / len(words) if words else 0


def is_stand_in(image: str) -> bool:
    """Whether an image's address is that of a logo or a placeholder, and so of no dish."""
    return image.startswith("data:") or _STAND_IN.search(image[:2000].partition("?")[0].rpartition("/")[2]) is not None
