"""Writing several files of a checkout as one change, which neither another run nor a kill can leave half done.

A journal in the checkout lists each file with its old and its new text. All new texts are then written beside their
files, the journal is marked as staged, and they are renamed one by one. The journal goes last, so a run that finds one
knows that another was killed.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import lock_descriptor

from harness.errors import TardirError
from harness.phrases import some_of
from harness.records.parsing import LIBRARY
from harness.report import terminal

_JOURNAL = ".tardir-apply"
_STAGED = b"\nstaged"  # is added to the journal once every new text is written beside its file
_held: set[Path] = set()  # the folders that this process has locked, so that `locked` can be nested


class _FileEdit(NamedTuple):
    """One file of a journal."""

    path: Path
    old: bytes | None  # None for a new file
    new: bytes

    @property
    def staged(self) -> Path:
        """Where its next text waits. That is beside the file, since a rename cannot cross file systems."""
        return self.path.with_name(f".{self.path.name}.tardir")

    def stage(self, content: bytes) -> None:
        self.staged.write_bytes(content)
        if self.path.exists():
            shutil.copymode(self.path, self.staged)


def content_of(path: Path) -> bytes | None:
    """Read a file, or give None if there is none."""
    return path.read_bytes() if path.is_file() else None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other run holds a folder, and hold it. The folder itself is locked, so no file is left behind."""
    folder = folder.resolve()
    if folder in _held:
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if not lock_descriptor(descriptor, blocking=False):
            terminal.note(f"Waiting for another run that uses {folder}")
            lock_descriptor(descriptor)
        _held.add(folder)
        yield
    finally:
        _held.discard(folder)
        os.close(descriptor)


@contextmanager
def whole_checkout(root: Path) -> Iterator[None]:
    """Lock a checkout, and first finish or undo the change that a killed run has left in it."""
    with locked(root):
        if (root / _JOURNAL).exists():
            try:
                _recover(root)
            except OSError as error:
                raise TardirError(f"cannot clear up after a killed --apply in {root}: {error}") from None
        yield


def write_all(files: Mapping[Path, str]) -> None:
    """Write all of `files`, through any links and with the modes that they have, or leave all as they were."""
    if not files:
        return
    root = _root_of(list(files))
    with whole_checkout(root):
        changes: list[_FileEdit] = []
        folders: list[Path] = []
        path = root  # always the one that is being worked on, for the error message
        try:
            for path, text in files.items():
                changes.append(_FileEdit(path.resolve(), content_of(path), text.encode(errors="replace")))
            changes = [change for change in changes if change.old != change.new]
            folders = sorted({folder for change in changes for folder in change.path.parents if not folder.exists()})
            path = root / _JOURNAL
            _write_journal(root, changes, folders)
            for change in changes:
                path = change.path
                path.parent.mkdir(parents=True, exist_ok=True)
                change.stage(change.new)
            with (root / _JOURNAL).open("ab") as journal:
                journal.write(_STAGED)
            for change in changes:
                path = change.path
                change.staged.replace(path)
        except BaseException as error:
            _undo(root, changes, folders)
            if isinstance(error, OSError):
                raise TardirError(
                    f"cannot write {path}: {error.strerror}. Nothing of that patch was applied."
                ) from None
            raise
        (root / _JOURNAL).unlink()


def _root_of(files: Sequence[Path]) -> Path:
    """Give the checkout that holds `files`, or else the nearest folder that does."""
    common = Path(os.path.commonpath([file.absolute().parent for file in files]))
    folders = [folder for folder in (common, *common.parents) if folder.is_dir()]
    return next((folder for folder in folders if (folder / LIBRARY / "__init__.py").is_file()), folders[0]).resolve()


def _write_journal(root: Path, changes: Sequence[_FileEdit], folders: Sequence[Path]) -> None:
    """Record each file's old and new text, and the folders that will be made."""
    # Relative paths hold in a checkout that is moved or copied. Latin-1 keeps any bytes as they are.
    files = [
        (os.path.relpath(path, root), None if old is None else old.decode("latin-1"), new.decode("latin-1"))
        for path, old, new in changes
    ]
    (root / _JOURNAL).write_text(json.dumps([files, [os.path.relpath(folder, root) for folder in folders]]))


def _read_journal(root: Path) -> tuple[list[_FileEdit], list[Path]]:
    try:
        files, folders = json.loads((root / _JOURNAL).read_bytes().partition(b"\n")[0])
    except ValueError:  # The kill came while it was written, and so before any other file was.
        return [], []
    changes = [
        _FileEdit(root / name, None if old is None else old.encode("latin-1"), new.encode("latin-1"))
        for name, old, new in files
    ]
    return changes, [root / name for name in folders]


def _recover(root: Path) -> None:
    """Finish a change if each file is either written, or untouched with its new text ready. Otherwise undo it."""
    changes, folders = _read_journal(root)
    waiting = [change for change in changes if change.staged.exists()]
    are_ready = all((content_of(each.path), content_of(each.staged)) == (each.old, each.new) for each in waiting)
    # A written file may have been edited since. One that has its old text has been reverted.
    are_written = all(content_of(each.path) not in (each.old, None) for each in changes if each not in waiting)
    if (root / _JOURNAL).read_bytes().endswith(_STAGED) and are_ready and are_written:
        for change in waiting:
            change.staged.replace(change.path)
        (root / _JOURNAL).unlink()
        terminal.note(f"Finished an interrupted --apply in {root}.", "yellow")
        return
    edited = [each.path.name for each in changes if content_of(each.path) not in (each.old, each.new, None)]
    _undo(root, changes, folders)
    terminal.note(f"Undid an interrupted --apply in {root}.", "yellow")
    if edited:
        terminal.note(f"Left as you have edited it since: {some_of(edited)}.", "yellow")


def _undo(root: Path, changes: Sequence[_FileEdit], folders: Sequence[Path]) -> None:
    """Restore each file that nobody has edited since, and remove the staged files, new folders and journal.

    It is safe to run again if it is killed itself.
    """
    for change in changes:
        if content_of(change.path) == change.new:
            if change.old is None:
                change.path.unlink()
            else:
                change.stage(change.old)
                change.staged.replace(change.path)
        if change.staged.exists():
            change.staged.unlink()
    for folder in reversed(folders):
        with suppress(OSError):  # It was never made, or holds somebody's file.
            folder.rmdir()
    if (root / _JOURNAL).exists():
        (root / _JOURNAL).unlink()
