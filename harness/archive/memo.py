"""A *memo* is a listing that cost requests or time to make, kept on disk as gzipped JSON. Any can be deleted."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.archive.compression import compress, decompress_file
from harness.files import write_atomically


def listings_dir(data_dir: Path) -> Path:
    """Return the folder in which listings are kept."""
    return data_dir / "listings"


def recall(path: Path) -> Any:
    """Read a stored JSON value. Return None if it is not there, or is damaged."""
    try:
        return json.loads(b"".join(decompress_file(io.BytesIO(path.read_bytes()))))
    except (FileNotFoundError, ValueError):
        return None


def remember(path: Path, value: Any) -> None:
    """Store a JSON value."""
    write_atomically(path, compress(json.dumps(value).encode()))


def remembered(path: Path, make: Callable[[], Any]) -> Any:
    """Return the stored value, which is first made and stored if there is none."""
    value = recall(path)
    if value is None:
        value = make()
        remember(path, value)
    return value
