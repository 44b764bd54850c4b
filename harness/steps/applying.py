"""Writing a patch's files: among the reports, beside the cache, and into a checkout."""

import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from harness.errors import TardirError
from harness.files import write_atomically
from harness.fix.proposal import Proposal
from harness.records.parsing import Environment
from harness.report import upstream


class OwnFiles:
    """A folder in which tardir replaces only what it wrote itself, and what nobody has edited since."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._list = folder, folder / ".written.json"

    def renew(self, files: Mapping[Path, str | None]) -> Iterator[str]:
        """Write these files, or remove those without a text. Yield a word on each that was not tardir's own."""
        written: dict[str, str] = json.loads(self._list.read_bytes()) if self._list.exists() else {}
        for path, text in files.items():
            name, content = path.relative_to(self._folder).as_posix(), (text or "").encode(errors="replace")
            if path.is_file() and _digest(path.read_bytes()) not in (written.get(name), _digest(content)):
                if name in written:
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


def case_files(proposal: Proposal, environment: Environment, root: Path) -> dict[Path, str]:
    """Give the files of a patch's test case, under a root."""
    if not proposal.case:
        return {}
    page = upstream.case_path(root, environment, proposal.host, proposal.case.text)
    return {page: proposal.case.text, page.with_suffix(".json"): upstream.case_json(proposal.case.expected)}


def apply(proposal: Proposal, checkout: Environment, release: Environment) -> list[str]:
    """Write the patch, its test case and the refreshed cases into a checkout: all of them, or none.

    If any of those files has edits that are not committed, write nothing, and name them.
    """
    root = checkout.library.parent
    files = {root / proposal.file: proposal.new_text}
    # Where the page is a case already, a person's expected values stand.
    files |= {path: text for path, text in case_files(proposal, checkout, root).items() if not path.exists()}
    files |= {root / case.file: upstream.case_json(case.expected) for case in proposal.refreshed}
    existing = [path.relative_to(root).as_posix() for path in files if path.exists()]
    committed = _committed(root, existing)
    edited = [file for file in existing if file not in committed and not _is_as_released(file, root, release)]
    if (root / proposal.file).read_bytes() != proposal.old_text.encode():  # during this run
        edited = list(dict.fromkeys([proposal.file, *edited]))
    if not edited:
        write_all(files)
    return edited


def write_all(files: Mapping[Path, str]) -> None:
    """Write all of these files, through any links and with the modes that they have, or leave all as they were."""
    try:
        with ExitStack() as undo, ExitStack() as scratch:
            staged = {}
            for path, text in ((path.resolve(), text) for path, text in files.items()):
                for folder in reversed([each for each in path.parents if not each.exists()]):
                    folder.mkdir()
                    undo.callback(folder.rmdir)
                staged[path] = Path(scratch.enter_context(tempfile.TemporaryDirectory(dir=path.parent)))
                (staged[path] / "new").write_bytes(text.encode(errors="replace"))
            with ExitStack() as restore:
                for path, folder in staged.items():
                    if is_old := path.exists():
                        shutil.copy2(path, folder / "old")
                        shutil.copymode(path, folder / "new")
                    (folder / "new").replace(path)
                    restore.callback((folder / "old").replace, path) if is_old else restore.callback(path.unlink)
                restore.pop_all()
            undo.pop_all()
    except OSError as error:
        raise TardirError(f"cannot write {path}: {error.strerror}. Nothing of that patch was applied.") from None


def _committed(root: Path, files: Collection[str]) -> set[str]:
    """Name the files that git has just as they are. Outside a repository there are none."""

    def listed(*arguments: str) -> set[str]:
        command = ["git", "--no-optional-locks", "--literal-pathspecs", *arguments, "-z", "--", *files]
        return set(subprocess.run(command, cwd=root, capture_output=True, check=True).stdout.decode().split("\0"))

    try:
        changed = listed("diff", "--name-only", "--relative") | listed("diff", "--cached", "--name-only", "--relative")
        return listed("ls-files") - changed
    except (FileNotFoundError, subprocess.CalledProcessError):
        return set()


def _is_as_released(file: str, root: Path, release: Environment) -> bool:
    original = release.library.parent / file
    return original.is_file() and original.read_bytes() == (root / file).read_bytes()
