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
    return unicodedata.normalize("NFC", unquote(text)).casefold()


def _pattern(word: str) -> str:
    name = _folded(word).strip("/")
    if not name.strip("*?") or "://" in name:
        raise UsageError(f"{word!r} is no stop word. Give a part of a path, such as shop, blog/news or *-giveaway.")
    return re.escape(name).replace(r"\*", "[^/]*")


class StopWords:
    """The built-in words and the user's. Each matches whole path segments, so `tag` spares `/tagliatelle/`."""

    def __init__(self, extra: Iterable[str] = ()) -> None:
        self._pattern = re.compile(f"/(?:{'|'.join(map(_pattern, [*_BUILT_IN.split(), *extra]))})/")

    def stop(self, url: str) -> bool:
        """Tell whether a URL has a stop word in its path, or as the name of a parameter."""
        parts = urlsplit(url)
        path = _folded(parts.path)
        names = [_folded(name) for name, _ in parse_qsl(parts.query, keep_blank_values=True)]
        places = [f"{path}/", f"{_EXTENSION.sub('', path)}/", *(f"/{name}/?{name}/" for name in names)]
        return any(map(self._pattern.search, places))


def split_words(text: str) -> list[str]:
    """Split a list into its words, however they are separated. `#` starts a comment."""
    return re.findall(r"""[^\s,;"']+""", re.sub(r"#.*", "", "\n".join(text.splitlines())))


def read_words(path: Path) -> list[str]:
    """Read the stop words in a file. Raise UsageError if it cannot be read."""
    try:
        _, text = html_to_unicode("text/plain; charset=utf-8", path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the stop words in {path}: {error.strerror}.") from None
    words = split_words(text)
    if garbled := next((word for word in words if "\ufffd" in word or "\0" in word), None):
        raise UsageError(f"cannot read the stop word {garbled!r} in {path}. Save the file as UTF-8.")
    return words
