"""Writing a patch's files: among the reports, beside the cache, and into a checkout."""

import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.errors import TardirError
from harness.files import CASES_FOLDER, write_atomically
from harness.fix.proposal import Outcome, Proposal
from harness.fix.registry import INDEX, with_entries
from harness.phrases import count, some_of
from harness.records.parsing import Environment
from harness.report import fixes, terminal, upstream
from harness.steps.workspace import Workspace


class OwnFiles:
    """A folder in which tardir replaces only what it wrote itself, and what nobody has edited since."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._list = folder, folder / ".written.json"
        self.kept: list[Path] = []

    def _written(self) -> dict[str, str]:
        try:
            return {**json.loads(self._list.read_bytes())}
        except (FileNotFoundError, ValueError, TypeError):  # Without the list, files are set aside and none is lost.
            return {}

    def renew(self, files: Mapping[Path, str | None]) -> Iterator[str]:
        """Write these files, or remove those without a text. Yield a word on each that was not tardir's own."""
        written = self._written()
        for path, text in files.items():
            name, content = path.relative_to(self._folder).as_posix(), (text or "").encode(errors="replace")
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


def write_outcome(work: Workspace, environment: Environment, outcome: Outcome, out: Path, *, in_full: bool) -> None:
    """Write a host's patches in the place of earlier ones, which may no longer apply, and show them."""
    safe, drafts, host = out / "fixes", out / "fixes" / "drafts", outcome.host
    files = dict.fromkeys(folder / f"{host}{suffix}" for folder in (safe, drafts) for suffix in (".patch", ".md"))
    cases, remarks = work.data_dir / CASES_FOLDER, list[str]()
    own_cases, own_patches = OwnFiles(cases), OwnFiles(safe)
    for proposal in outcome.proposals:
        folder, remaining = drafts if proposal.doubts else safe, outcome.reason * (proposal is outcome.proposals[-1])
        parser = f"recipe-scrapers {environment.origin}"
        files[folder / f"{host}.md"] = fixes.pull_request(proposal, parser, remaining, made_up=work.store.made_up)
        files[folder / f"{host}.patch"] = proposal.diff
        fixes.show_proposal(proposal, in_full=in_full)
        if remaining:
            terminal.say(f"  Not mended: {remaining}.")
        terminal.say(f"  Patch: {folder / host}.patch")
        if case := _case_files(proposal, environment, cases):
            remarks += own_cases.renew(case)
            terminal.say(f"  Test case: {next(iter(case))}")
    for remark in (*remarks, *own_patches.renew(files)):
        terminal.say(remark, "yellow")
    for proposal in outcome.proposals:
        proposal.edited = [str(path) for path in own_cases.kept + own_patches.kept if path.suffix != ".md"]


def _case_files(proposal: Proposal, environment: Environment, root: Path) -> dict[Path, str]:
    if not proposal.case:
        return {}
    environment = with_entries(environment, [proposal.addition.entry] if proposal.addition else [])
    page = upstream.case_path(root, environment, proposal.host, proposal.case.text)
    return {page: proposal.case.text, page.with_suffix(".json"): upstream.case_json(proposal.case.expected)}


def apply_all(proposals: Sequence[Proposal], checkout: Environment, release: Environment) -> None:
    """Write each patch with its test cases into a checkout. Raise at the end if uncommitted edits kept some out."""
    root, blocked = checkout.library.parent, {}
    for proposal in proposals:
        files = _files_of(proposal, checkout)
        existing = [path.relative_to(root).as_posix() for path in files if path.exists()]
        committed = _committed(root, existing)
        edited = {file for file in existing if file not in committed and not _is_as_released(file, root, release)}
        if proposal.file in existing and (root / proposal.file).read_bytes() != proposal.old_text.encode():
            edited.add(proposal.file)  # during this run
        if edited or proposal.edited:
            blocked[proposal.host] = {*edited, *proposal.edited}
            continue
        if proposal.addition:  # Its lines are put into the file as it is now, so no edit there is lost.
            files[root / INDEX] = proposal.addition.entry.added_to((root / INDEX).read_bytes().decode())
        write_all(files)
        case = " with a test case" * bool(proposal.case)
        refreshed = f", and refreshed {count(len(proposal.refreshed), 'case')}" * bool(proposal.refreshed)
        terminal.say(f"Applied to {checkout.name}: {proposal.file}{case}{refreshed}.")
    if blocked:
        raise TardirError(
            f"nothing was applied for {some_of(list(blocked))}: there are uncommitted edits in "
            f"{some_of(sorted(set().union(*blocked.values())))}. Commit a checkout's files, "
            "with `git init` if need be, and run this again. Apply a patch or a case that you have edited by hand."
        )


def _files_of(proposal: Proposal, checkout: Environment) -> dict[Path, str]:
    root = checkout.library.parent
    path = root / proposal.file
    files = {} if path.exists() and path.read_bytes() == proposal.new_text.encode() else {path: proposal.new_text}
    # Where the page is a case already, a person's expected values stand.
    files |= {path: text for path, text in _case_files(proposal, checkout, root).items() if not path.exists()}
    return files | {root / case.file: case.new_text for case in proposal.refreshed}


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
