"""Rows of a CDX index, as Common Crawl and pywb write them.

An index is sorted by *urlkey*: a normal form of the address, with the host reversed, such as `com,example)/soup`.
"""

import re
from collections.abc import Mapping
from string import punctuation
from urllib.parse import quote, unquote_to_bytes, urlsplit

from harness.archive.candidates import HTML_TYPES
from harness.records.content import Capture

# What a content sniffer calls a page that it does not recognise.
_VAGUE_TYPES = ("", "text/plain", "application/xml", "application/octet-stream", "text/x-php", "text/aspdotnet")
_UNESCAPED = punctuation.replace("#", "").replace("%", "")
_SESSION = re.compile(r"(?:(?:jsessionid|phpsessid|sid)=[0-9a-z]{32}|aspsessionid[a-z]{8}=[a-z]{24})(?:&|$)")


def media_type(content_type: str | None) -> str:
    """Return a Content-Type without its parameters, in lower case."""
    return (content_type or "").partition(";")[0].strip().lower()


def key_prefix(host: str) -> str:
    """Return what the urlkeys of a host start with.

    >>> key_prefix("www1.wdr.de")
    'de,wdr)/'
    """
    return ",".join(reversed(re.sub(r"^www\d*\.", "", host).split("."))) + ")/"


def key_of(url: str, host: str) -> str:
    """Return the urlkey of an address on a host: in lower case, with as few escapes as can be, and the query sorted.

    >>> key_of("https://a.com/R//Mom%27s-cr%C3%A8me/?z=%41&a-b=1&a=2#top", "a.com")
    "com,a)/r/mom's-cr%c3%a8me?a=2&a-b=1&z=a"
    """
    parts = urlsplit(url)
    steps: list[str] = []
    for step in _least_escaped(parts.path).split("/"):
        if step == ".." and steps:
            steps.pop()
        elif step not in ("", "."):
            steps.append(step)
    parameters = _SESSION.sub("", _least_escaped(parts.query)).split("&")
    query = "&".join(sorted(parameters, key=lambda parameter: parameter.split("=", 1)))
    key = key_prefix(host) + "/".join(steps)
    return f"{key}?{query}" if query else key


def _least_escaped(text: str) -> str:
    """Undo percent-escapes, nested ones too, and then escape only what a urlkey must."""
    plain = text.encode(errors="replace")
    while plain != unquote_to_bytes(plain):
        plain = unquote_to_bytes(plain)
    return quote(plain, _UNESCAPED).lower()


def capture_from(timestamp: str, row: Mapping[str, str]) -> Capture:
    """Read one row of an index. Raise KeyError or ValueError for what is no row."""
    declared = media_type(row.get("mime"))
    detected = media_type(row.get("mime-detected"))
    # Early crawls give neither status nor type, and hold only pages.
    mime = (declared or HTML_TYPES[0]) if detected in _VAGUE_TYPES else detected
    status = int(row["status"]) if row.get("status", "").isdecimal() else 200
    file = row.get("filename", "")
    return Capture(
        url=row["url"],
        timestamp=timestamp,
        status=304 if declared == "warc/revisit" and status == 200 else status,
        mime=declared if declared == "warc/revisit" else mime,
        location=row.get("redirect"),
        truncated=bool(row.get("truncated")),
        for_robots="/robotstxt/" in file,
        file=file,
        offset=int(row.get("offset", 0)),
        length=int(row.get("length", 0)),
        revision=timestamp + row.get("digest", ""),
    )
