"""Checking, reading and writing single WARC records."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from http.client import responses
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from harness.archive.compression import DecompressionError, compress, decompress, decompress_member
from harness.archive.sampling import address
from harness.errors import ArchiveError
from harness.records.content import Capture

MAX_BODY = 20 * 2**20
MAX_RECORD = MAX_BODY + 2**20  # with room for headers and chunk sizes
# Common Crawl cuts bodies at these sizes, and its index said nothing of it before 2019-47.
_CRAWLER_LIMITS = (2**20, 5 * 2**20)
_EMPTY_GZIP_SIZE = 20
_EDGE = 2000  # the bytes at each end of a page in which <html> and </html> are looked for


class DamagedRecordError(ArchiveError):
    """The bytes are not the whole record that was asked for."""


@dataclass(frozen=True)
class Response:
    """What a record says that the site answered, with the body decompressed."""

    unpacked: bytes  # the whole record
    content_type: str | None
    location: str | None
    body: bytes
    truncated: bool
    too_large: bool


def _unpack(packed: bytes) -> tuple[bytes, int]:
    try:
        return decompress_member(packed, MAX_RECORD + 1)
    except DecompressionError as error:
        raise DamagedRecordError(f"the record is {error}") from None


def length_to_fetch(capture: Capture) -> int:
    """Give the bytes to ask for. Of a huge record, the start is enough to tell that it is too large."""
    return min(capture.length, 2 * MAX_RECORD)


def first_member(packed: bytes) -> bytes:
    """Return a cached file's record as it came, without the conversion record that may follow it."""
    return packed[: _unpack(packed)[1]]


def read_response(packed: bytes, capture: Capture) -> Response:
    """Read a gzipped record. Raise DamagedRecordError unless it is whole, and is of the capture's address."""
    unpacked, _ = _unpack(packed)
    try:
        record = next(ArchiveIterator(io.BytesIO(unpacked)))
    except (ArchiveLoadFailed, StopIteration):
        raise DamagedRecordError("the answer is no WARC record") from None
    uri = record.rec_headers.get_header("WARC-Target-URI") or ""
    if record.rec_type == "resource":  # a page that was stored without its HTTP headers
        record.http_headers = StatusAndHeaders("200 OK", [("Content-Type", record.content_type)])
    if not record.http_headers or address(uri) != address(capture.url):
        raise DamagedRecordError(f"the archive gave a record of {uri or 'no page'} for {capture.url}")
    header = record.http_headers.get_header
    payload = record.raw_stream.read()
    body = _decoded(payload, record.http_headers)
    too_large = len(unpacked) > MAX_RECORD or len(body) > MAX_BODY
    if record.raw_stream.limit and not too_large:
        raise DamagedRecordError("the record is shorter than it says")
    truncated = capture.truncated or len(body) in _CRAWLER_LIMITS or _ends_early(record, payload, body)
    return Response(unpacked, header("Content-Type"), header("Location"), body, truncated, too_large)


def _ends_early(record: Any, payload: bytes, body: bytes) -> bool:
    """Tell whether a page was cut off, by its headers or by how it ends."""
    # Crawlers have flagged whole pages, and servers miscount, so a page that has its end is believed.
    if b"</html>" in body[-_EDGE:].lower():
        return False
    if record.rec_headers.get_header("WARC-Truncated"):
        return True
    promised = record.http_headers.get_header("Content-Length", "")
    if promised.isdecimal() and len(promised) < 20 and int(promised) > len(payload):
        return True
    if not body:  # The compressed bytes may have been cut before they gave anything.
        return len(payload) > _EMPTY_GZIP_SIZE
    # pywb and saved files carry no flag, but a page that opens and then stops in mid-sentence was cut all the same.
    return b"<html" in body[:_EDGE] and not body.rstrip().endswith(b">") and b"</body" not in body.lower()


def _decoded(payload: bytes, headers: Any) -> bytes:
    """Undo a body's chunking and compression."""
    if "chunked" in headers.get_header("Transfer-Encoding", "").lower():
        payload = ChunkedDataReader(io.BytesIO(payload)).read()
    encoding = headers.get_header("Content-Encoding")
    body = decompress(payload, encoding, MAX_BODY + 1) if encoding else None
    # Browsers and early crawls store the decoded body under the original header.
    return payload if body is None else body


def make_record(
    kind: str,
    uri: str,
    moment: str,
    payload: bytes,
    headers: Iterable[tuple[str, str]],
    status: int | None = None,
    fields: Mapping[str, str] | None = None,
) -> bytes:
    """Make a WARC record of that WARC-Type, uncompressed, with any further `fields` in its WARC header.

    With a `status` it holds an HTTP response with those `headers`. Without, only their Content-Type is used.
    """
    http = StatusAndHeaders(f"{status} {responses.get(status or 0, 'Unknown')}", list(headers), protocol="HTTP/1.1")
    described = {"http_headers": http} if status else {"warc_content_type": http.get_header("Content-Type")}
    plain = io.BytesIO()
    writer = WARCWriter(plain, gzip=False)
    warc_headers = {"WARC-Date": moment, **(fields or {})}
    writer.write_record(
        writer.create_warc_record(
            uri, kind, io.BytesIO(payload), len(payload), warc_headers_dict=warc_headers, **described
        )
    )
    return plain.getvalue()


def response_record(capture: Capture, headers: Iterable[tuple[str, str]], payload: bytes) -> bytes:
    """Make the gzipped record of a capture, for a source that does not hold one."""
    return compress(make_record("response", capture.url, capture.moment, payload, headers, capture.status))


def conversion_record(url: str, moment: str, text: bytes) -> bytes:
    """Make the gzipped record of a page's text in UTF-8."""
    return compress(make_record("conversion", url, moment, text, [("Content-Type", "text/html; charset=utf-8")]))
