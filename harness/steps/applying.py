"""Writing a patch's files: among the reports, and into a checkout."""

import shutil
import subprocess
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from harness.files import write_atomically
from harness.fix.proposal import Proposal
from harness.records.parsing import Environment
from harness.report import upstream


def discard_fixes(folder: Path, hosts: Iterable[str]) -> None:
    """Remove what an earlier run wrote for these hosts: it may no longer apply."""
    for host in hosts:
        for suffix in (".patch", ".md"):
            (folder / f"{host}{suffix}").unlink(missing_ok=True)
        shutil.rmtree(folder / host / "tests", ignore_errors=True)
        with suppress(OSError):
            (folder / host).rmdir()


def case_files(proposal: Proposal, environment: Environment, root: Path) -> dict[Path, str]:
    """Give the files of a patch's test case, under a root."""
    if not proposal.case:
        return {}
    page = upstream.case_path(root, environment, proposal.host, proposal.case.text)
    return {page: proposal.case.text, page.with_suffix(".json"): upstream.case_json(proposal.case.expected)}


def apply(proposal: Proposal, checkout: Environment, release: Environment) -> list[str]:
    """Write the patch, its test case and the refreshed cases into a checkout.

    If any of those files has edits that are not committed, write nothing, and name them.
    """
    root = checkout.library.parent
    files = {root / proposal.file: proposal.new_text}
    # Where the page is a case already, a person's expected values stand.
    files |= {path: text for path, text in case_files(proposal, checkout, root).items() if not path.exists()}
    files |= {root / case.file: upstream.case_json(case.refreshed) for case in proposal.changed_cases}
    existing = [path.relative_to(root).as_posix() for path in files if path.exists()]
    committed = _committed(root, existing)
    edited = [file for file in existing if file not in committed and not _is_as_released(file, root, release)]
    if (root / proposal.file).read_bytes() != proposal.old_text.encode():  # during this run
        edited = list(dict.fromkeys([proposal.file, *edited]))
    for path, text in () if edited else files.items():
        mode = path.stat().st_mode if path.exists() else None
        write_atomically(path, text)
        if mode:
            path.chmod(mode)
    return edited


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
