"""Compressing and decompressing: HTTP bodies, single records, and whole files."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from typing import IO

import urllib3
from zlib_ng import zlib_ng

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GZIP_START = b"\x1f\x8b\x08"
_ZSTD_START = b"\x28\xb5\x2f\xfd"
_ZSTD_DICTIONARY_START = b"\x5d\x2a\x4d\x18"
_LARGEST_DICTIONARY = 2**23  # that the format of .warc.zst asks a reader to take


class DecompressionError(ValueError):
    """The compressed bytes are damaged or cut short."""


def pack(data: bytes) -> bytes:
    """Compress bytes for tardir's own use: quickly, and with a checksum."""
    parameter = zstd.CompressionParameter
    return zstd.compress(data, options={parameter.compression_level: 1, parameter.checksum_flag: 1})


def unpack(packed: bytes) -> bytes:
    """Undo `pack`."""
    try:
        return zstd.decompress(packed)
    except zstd.ZstdError as error:
        raise DecompressionError(str(error)) from error


def compress(content: bytes) -> bytes:
    """Make one gzip member, the same for the same content."""
    # Higher levels would cost a tenth of the time that parsing a page takes.
    return gzip.compress(content, compresslevel=1, mtime=0)


def decompress(packed: bytes, encoding: str, limit: int) -> bytes | None:
    """Undo an HTTP Content-Encoding, as far as the bytes go. Return None if `packed` is not in `encoding`.

    It stops at `limit` bytes, so a compression bomb costs no more than a large page.
    """
    try:
        response = urllib3.HTTPResponse(io.BytesIO(packed), {"Content-Encoding": encoding}, preload_content=False)
        return response.read(limit)
    except urllib3.exceptions.HTTPError:
        return None


def decompress_member(packed: bytes, limit: int) -> tuple[bytes, int]:
    """Return the checked content of the first gzip member, or its first `limit` bytes, and its packed length."""
    member = zlib_ng.decompressobj(16 + zlib.MAX_WBITS)  # The 16 asks for gzip's header and checksum.
    try:
        content = member.decompress(packed, limit)
    except zlib_ng.error as error:  # type: ignore[misc]  # Its stub declares the class as an instance.
        raise DecompressionError(f"damaged ({error})") from None
    if not member.eof and len(content) < limit:
        raise DecompressionError("cut short")
    return content, len(packed) - len(member.unused_data)


def decompress_file(file: IO[bytes], *, may_be_plain: bool = False) -> Iterator[bytes]:
    """Yield the content of a gzip or Zstandard file in pieces. Raise DecompressionError on reaching any damage."""
    start = file.read(4)
    file.seek(0)
    try:
        stream: IO[bytes] | io.BufferedIOBase = file
        if start in (_ZSTD_START, _ZSTD_DICTIONARY_START):
            stream = zstd.ZstdFile(file, zstd_dict=_dictionary(file) if start == _ZSTD_DICTIONARY_START else None)
        elif start.startswith(GZIP_START) or not may_be_plain:
            stream = gzip.GzipFile(fileobj=file)
        # Unlike `read`, `read1` gives up nothing that came before the damage.
        while piece := getattr(stream, "read1", stream.read)(2**16):
            yield piece
    except (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError, ValueError) as error:
        raise DecompressionError(str(error)) from None


def _dictionary(file: IO[bytes]) -> zstd.ZstdDict:
    """Read the frame in which a .warc.zst carries its dictionary, which may itself be compressed."""
    header = file.read(8)  # four bytes that mark the frame, and four of its size
    size = int.from_bytes(header[4:], "little")
    content = file.read(min(size, _LARGEST_DICTIONARY))
    if content.startswith(_ZSTD_START):
        content = zstd.ZstdDecompressor().decompress(content, _LARGEST_DICTIONARY)
    return zstd.ZstdDict(content)
