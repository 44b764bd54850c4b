"""Words that mark an address as not worth a request."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from w3lib.encoding import html_to_unicode

from harness.errors import UsageError

_BUILT_IN = """
    login log-in logout log-out signin sign-in signup sign-up register account my-account password
    wp-login wp-admin wp-json xmlrpc admin cdn-cgi anmelden connexion inloggen iniciar-sesion
    cart basket checkout add-to-cart wishlist warenkorb panier carrito carrello winkelwagen
    tag tags tagged schlagwort etiquette etiqueta
    search suche recherche buscar busca cerca zoeken szukaj ?s ?q ?query
    feed rss print wprm_print ?share ?replytocom
"""
_EXTENSION = re.compile(r"\.\w{2,5}$")


def _folded(text: str) -> str:
    """Undo percent-encoding, letter case and Unicode's variants, so that spellings of one word are equal."""
    return unicodedata.normalize("NFC", unquote(text)).casefold()


def _pattern(word: str) -> str:
    """Turn a stop word into a regular expression, in which `*` stands for anything within a segment."""
    name = _folded(word).strip("/")
    if not name.strip("*?") or "://" in name:
        raise UsageError(f"{word!r} is no stop word. Give a part of a path, such as shop, blog/news or *-giveaway.")
    return re.escape(name).replace(r"\*", "[^/]*")


class StopWords:
    """The built-in words and the user's. Each matches whole path segments, so `tag` spares `/tagliatelle/`."""

    def __init__(self, extra: Iterable[str] = ()) -> None:
        any_word = "|".join(_pattern(word) for word in [*_BUILT_IN.split(), *extra])
        self._pattern = re.compile(f"/(?:{any_word})/")

    def match(self, url: str) -> bool:
        """Tell whether a URL has a stop word in its path, or as the name of a parameter."""
        parts = urlsplit(url)
        path = _folded(parts.path)
        # The pattern finds a word between two slashes, so each thing that may match is written in that form.
        candidates = [f"{path}/", f"{_EXTENSION.sub('', path)}/"]
        for parameter, _ in parse_qsl(parts.query, keep_blank_values=True):
            name = _folded(parameter)
            # A parameter matches both the word `sort` and the word `?sort`.
            candidates.append(f"/{name}/?{name}/")
        return any(map(self._pattern.search, candidates))


def split_words(text: str) -> list[str]:
    """Split a list into its words, however they are separated. `#` starts a comment."""
    without_comments = " ".join(line.partition("#")[0] for line in text.splitlines())
    return re.findall(r"""[^\s,;"']+""", without_comments)


def read_words(path: Path) -> list[str]:
    """Read the stop words in a file. Raise UsageError if it cannot be read."""
    try:
        _, text = html_to_unicode("text/plain; charset=utf-8", path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the stop words in {path}: {error.strerror}.") from None
    words = split_words(text)
    for word in words:
        if "\ufffd" in word or "\0" in word:
            raise UsageError(f"cannot read the stop word {word!r} in {path}. Save the file as UTF-8.")
    return words
