"""Where tardir keeps things, and writing files so that a killed process or a full disk leaves the old ones whole."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

# In the data folder. Test cases are whole pages, so they are kept out of the reports, which get published.
CASES_FOLDER = "test-cases"


def environments_dir() -> Path:
    """Give the folder for virtualenvs: under the working folder, never in the installation."""
    return Path(os.environ.get("TARDIR_ENV_DIR") or ".nox").absolute()


def collected_dir(data_dir: Path) -> Path:
    """Return the folder of the collector's WARC files, which has one folder for each host."""
    return data_dir / "collected"


def typed_path(text: str | Path) -> Path:
    """Give a path with `~` expanded where it can be. Path.expanduser raises where it cannot."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` once the block has ended without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    """Write a whole file, or leave the old one."""
    with replacing(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)
