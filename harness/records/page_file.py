"""The one thing that the page cache promises the probe: a page's file ends with its text, in UTF-8."""

import gzip
from collections.abc import Callable
from pathlib import Path

_END_OF_RECORD = b"\r\n\r\n"


def page_id(digest: str, text_size: int) -> str:
    """Name a page. The id carries the size of the text, so that finding the text takes no WARC parser."""
    return f"{digest}-{text_size}"


def ends_with_text(records: bytes, text: bytes) -> bool:
    """Tell whether uncompressed WARC records keep that promise for this text."""
    return records.endswith(text + _END_OF_RECORD)


def read_text(path: Path | str, page_id: str) -> str:
    """Give the text of a cached page. Raise OSError, EOFError, ValueError or zlib.error if it is gone or damaged."""
    return str(read_utf8(path, page_id), "utf-8")


def read_utf8(path: Path | str, page_id: str, decompress: Callable[[bytes], bytes] = gzip.decompress) -> memoryview:
    """Give the text of a cached page without decoding it. Raise as `read_text` does."""
    text_size = int(page_id.rpartition("-")[2])
    records = memoryview(decompress(Path(path).read_bytes()))
    if len(records) < text_size + len(_END_OF_RECORD) or records[-len(_END_OF_RECORD) :] != _END_OF_RECORD:
        raise ValueError("the file is cut short")
    return records[-len(_END_OF_RECORD) - text_size : -len(_END_OF_RECORD)]
