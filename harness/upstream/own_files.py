"""Writing patches and test cases without overwriting what the user has edited."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from harness.files import write_atomically
from harness.upstream.transactions import locked


class OwnFiles:
    """A folder in which tardir replaces only the files that it wrote itself, and that nobody has edited since.

    `.written.json` has a hash of each file as it was written. An edited file is kept, and listed in `kept`.
    A file that is in the way and not on the list is renamed to `*.old`.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._list = folder / ".written.json"
        self.kept: list[Path] = []

    def _written(self) -> dict[str, str]:
        """Read the hash of each file that tardir wrote, by its path within the folder."""
        try:
            return {**json.loads(self._list.read_bytes())}
        except (FileNotFoundError, ValueError, TypeError):  # Without the list, files are set aside and none is lost.
            return {}

    def has_written(self, path: Path, text: str) -> bool:
        """Tell whether this text is the last that tardir wrote to a file."""
        name = path.relative_to(self._folder).as_posix()
        return self._written().get(name) == _digest(text.encode(errors="replace"))

    def renew(self, files: Mapping[Path, str | None]) -> list[str]:
        """Write `files`, and remove those whose text is None. Give a message for each one kept or set aside."""
        if not self._folder.exists() and all(text is None for text in files.values()):
            return []
        self._folder.mkdir(parents=True, exist_ok=True)
        with locked(self._folder):  # Or two runs would drop each other's files from the list.
            return list(self._renew(files))

    def _renew(self, files: Mapping[Path, str | None]) -> Iterator[str]:
        written = self._written()
        for path, text in files.items():
            name = path.relative_to(self._folder).as_posix()
            content = (text or "").encode(errors="replace")
            if path.is_file() and _digest(path.read_bytes()) not in (written.get(name), _digest(content)):
                if name in written:
                    self.kept.append(path)
                    yield f"{path} has your edits, so it is kept. Delete it to have it renewed."
                    continue
                aside = path.rename(path.with_name(f"{path.name}.{_digest(path.read_bytes())[:6]}.old"))
                yield f"{path} was not written by this version, and is now {aside.name}."
            if text is None:
                path.unlink(missing_ok=True)
                written.pop(name, None)
            else:
                write_atomically(path, content)
                written[name] = _digest(content)
        if written or self._list.exists():
            write_atomically(self._list, json.dumps(written, indent=0))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
