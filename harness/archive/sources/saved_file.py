"""Reading one saved page: its bytes, and the addresses that it states."""

import email
import email.policy
import re
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from harness.archive import warc
from harness.archive.candidates import HTML_TYPES
from harness.archive.ranking import names_asset
from harness.errors import ArchiveError

_MHTML = "multipart/related"
CONTENT_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".testhtml": "text/html; charset=utf-8",
    ".mhtml": _MHTML,
    ".mht": _MHTML,
}
_COPIES = (".orig", ".bak", "~")
_STARTS_AS_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<(?:!doctype\s+html|html|head)\b", re.I)
# Only these tags are parsed: building each page's tree on every run would cost more than all the rest of it.
_TAG = re.compile(r"<(?:link|LINK|Link|meta|META|Meta)\s[^<>]{0,4000}>")
# The comments of a browser's "Save page as" and of SingleFile.
_SAVED_FROM = re.compile(r"(?:<!-- saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)")


class SavedPage(NamedTuple):
    """A page as a server would have sent it."""

    body: bytes
    content_type: str
    location: str = ""  # in an MHTML file's headers
    lost_scripts: bool = False  # Chromium leaves them out of MHTML.


class Addresses(NamedTuple):
    """What a page says of its own address. Each may be empty, or relative."""

    saved_from: str
    canonical: str
    open_graph: str


def is_page(path: Path) -> bool:
    """Whether a file is a page by its name, or else by its start: wget names files `soup` or `view.php?id=3`."""
    if path.suffix.lower() in CONTENT_TYPES:
        return True
    if path.name.endswith(_COPIES) or names_asset(f"//host/{path.name}"):
        return False
    try:
        return bool(_STARTS_AS_HTML.match(_read(path, 1024)))
    except ArchiveError:
        return False


def _read(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, limit))
    except OSError as error:
        raise ArchiveError(f"cannot read {path}: {error.strerror}") from None


def read_page(path: Path) -> SavedPage:
    """Read a saved page. Of an MHTML file, take the first HTML part. Raise ArchiveError if there is no page."""
    content = _read(path, warc.MAX_BODY + 1)
    content_type = CONTENT_TYPES.get(path.suffix.lower(), HTML_TYPES[0])
    if content_type != _MHTML:
        return SavedPage(content, content_type)
    message = email.message_from_bytes(content, policy=email.policy.default)
    for part in message.walk():
        body = part.get_payload(decode=True) if part.get_content_type() in HTML_TYPES else None
        if isinstance(body, bytes):
            location = "".join(part.get("Content-Location", "").split())
            lost_scripts = b"Saved by Blink" in content[:100] and b"<script" not in body
            return SavedPage(body, str(part["Content-Type"]), location, lost_scripts)
    raise ArchiveError(f"cannot read {path}: it is not MHTML with a page in it")


def stated_addresses(page: SavedPage) -> Addresses:
    """Find where a page was saved from, its canonical link and its `og:url`."""
    _, text = html_to_unicode(page.content_type, page.body)
    tags = LexborHTMLParser("".join(tag for tag in _TAG.findall(text) if re.search("canonical|og:url", tag, re.I)))
    link = tags.css_first("link[rel~=canonical i][href]")
    meta = tags.css_first("meta[property='og:url' i][content]")
    comment = _SAVED_FROM.search(text, 0, 4000)
    saved_from = comment[1] if comment else ""
    canonical = link.attributes["href"] if link else None
    og_url = meta.attributes["content"] if meta else None
    return Addresses(page.location or saved_from, canonical or "", og_url or "")
