"""Turning other kinds of web archive into a plain WARC file: ARC, HAR, WACZ, and WARC compressed as a whole."""

import base64
import json
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import IO, Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from harness.addresses import host_of
from harness.archive import warc
from harness.archive.candidates import HTML_TYPES
from harness.archive.compression import decompress_file
from harness.archive.sources.cdx_rows import media_type
from harness.files import replacing

WARC_SUFFIXES = (".warc", ".warc.gz")
# Each yields the bytes of a WARC file, and tells the function that it is given of whatever it has to leave out.
Converter = Callable[[IO[bytes], Callable[[str], None]], Iterator[bytes]]
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile)


def convert(path: Path, target: Path) -> list[str]:
    """Write as much of an archive as can be read to `target`, as a plain WARC file. Return what was wrong with it."""
    problems: list[str] = []
    converter = converter_for(path.name) or _from_compressed_warc
    with path.open("rb") as file, replacing(target) as plain:
        try:
            plain.writelines(converter(file, problems.append))
        except (*_DAMAGE, ArchiveLoadFailed) as error:
            problems.append(f"is damaged ({' '.join(str(error).split())[:100]})")
    return problems


def converter_for(name: str) -> Converter | None:
    """Choose the converter for a file by its name. A plain or gzipped WARC file needs none."""
    return next((found for suffix, found in _CONVERTERS.items() if name.lower().endswith(suffix)), None)


def _from_compressed_warc(file: IO[bytes], _report: Callable[[str], None]) -> Iterator[bytes]:
    return decompress_file(file, may_be_plain=True)


def _from_wacz(file: IO[bytes], report: Callable[[str], None]) -> Iterator[bytes]:
    with zipfile.ZipFile(file) as package:
        for name in sorted(package.namelist()):
            is_nested = name.lower().endswith(".wacz")  # as in a download of several crawls
            if is_nested or name.lower().endswith((*WARC_SUFFIXES, ".warc.zst")):
                converter = _from_wacz if is_nested else _from_compressed_warc
                try:
                    with package.open(name) as member:
                        yield from converter(member, report)
                except _DAMAGE:
                    report(f"is damaged in {name}")


def _from_arc(file: IO[bytes], report: Callable[[str], None]) -> Iterator[bytes]:
    for record in ArchiveIterator(file, arc2warc=True):
        if record.http_headers:
            field = record.rec_headers.get_header
            payload = record.raw_stream.read(warc.MAX_RECORD + 1)
            if record.raw_stream.limit and len(payload) <= warc.MAX_RECORD:
                report("is damaged (it is cut short)")
            else:
                status = int(record.http_headers.get_statuscode())
                moment = field("WARC-Date")
                yield _response(field("WARC-Target-URI"), moment, status, record.http_headers.headers, payload)


def _from_har(file: IO[bytes], report: Callable[[str], None]) -> Iterator[bytes]:
    without_body = damaged = 0
    for entry in json.load(file)["log"]["entries"]:
        try:
            if _is_page_request(entry):
                record = _har_response(entry)
                if record:
                    yield record
                else:
                    without_body += 1
        except _DAMAGE:
            damaged += 1
    if without_body:
        report(f"has no content for {without_body} of its pages (export it with content)")
    if damaged:
        report(f"is damaged in {damaged} of its entries")


def _headers(message: Any) -> dict[str, str]:
    return {header["name"].lower(): " ".join(header["value"].split()) for header in message.get("headers") or ()}


def _is_page_request(entry: Any) -> bool:
    """Tell whether a HAR entry is the browser's request for a page. A failed request of a script is no failed page."""
    request, response = entry["request"], entry["response"]
    kind = entry.get("_resourceType") or _headers(request).get("sec-fetch-dest") or "document"
    is_page = response["status"] >= 300 or media_type(_content_type(response)) in HTML_TYPES
    is_answered = response["status"] >= 200 and bool(host_of(request["url"]))
    return request.get("method", "GET") == "GET" and kind.lower() == "document" and is_answered and is_page


def _content_type(response: Any) -> str:
    return _headers(response).get("content-type") or " ".join(response["content"].get("mimeType", "").split())


def _har_response(entry: Any) -> bytes:
    """Make an entry's record, or nothing for a page that was exported without its body."""
    response = entry["response"]
    status = response["status"]
    text = response["content"].get("text") or ""
    content_type = _content_type(response)
    if status == 200 and not text:
        return b""
    if response["content"].get("encoding") == "base64":
        body = base64.b64decode(text)
    else:  # The browser has decoded it, so the charset that the site named no longer applies.
        body = text.encode(errors="replace")
        content_type = f"{media_type(content_type) or HTML_TYPES[0]}; charset=utf-8"
    headers = [("Content-Type", content_type)]
    location = _headers(response).get("location") or " ".join((response.get("redirectURL") or "").split())
    if location:
        headers.append(("Location", location))
    url = "%20".join(entry["request"]["url"].split())
    moment = datetime.fromisoformat(entry["startedDateTime"])
    # With a 304, a browser exports the page from its cache.
    return _response(url, moment.isoformat(), 200 if status == 304 and body else status, headers, body)


def _response(url: str, moment: str, status: int, headers: list[tuple[str, str]], payload: bytes) -> bytes:
    # A random id would give the page another name in the cache each time that the file is converted.
    record_id = uuid.uuid5(uuid.NAMESPACE_URL, f"{url} {moment} {sha256(payload).hexdigest()}").urn
    return warc.make_record("response", url, moment, payload, headers, status, {"WARC-Record-ID": f"<{record_id}>"})


_CONVERTERS: dict[str, Converter] = {
    ".warc.zst": _from_compressed_warc,
    ".wacz": _from_wacz,
    ".arc": _from_arc,
    ".arc.gz": _from_arc,
    ".har": _from_har,
}
