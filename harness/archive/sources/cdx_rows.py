"""Rows of a CDX index, as Common Crawl and pywb write them."""

import re
from collections.abc import Mapping

from harness.archive.candidates import HTML_TYPES
from harness.records.content import Capture

# What a content sniffer calls a page that it does not recognise.
_VAGUE_TYPES = ("", "text/plain", "application/xml", "application/octet-stream", "text/x-php", "text/aspdotnet")


def media_type(content_type: str | None) -> str:
    """Return a Content-Type without its parameters, in lower case."""
    return (content_type or "").partition(";")[0].strip().lower()


def key_prefix(host: str) -> str:
    """Return what the urlkeys of a host start with.

    >>> key_prefix("www1.wdr.de")
    'de,wdr)/'
    """
    return ",".join(reversed(re.sub(r"^www\d*\.", "", host).split("."))) + ")/"


def capture_from(timestamp: str, row: Mapping[str, str]) -> Capture:
    """Read one row of an index. Raise KeyError or ValueError for what is no row."""
    declared, detected = media_type(row.get("mime")), media_type(row.get("mime-detected"))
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
