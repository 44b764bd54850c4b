"""Writing a patch's files: among the reports, beside the cache, and into a checkout.

A `Proposal` is one host's patch, with its test cases. It is a *draft* if there are doubts about it. A checkout's
*snapshot* is the frozen copy that the run worked on, so a file that differs from it was edited during the run.
"""

import subprocess
from collections.abc import Collection, Iterator, Sequence
from itertools import count as counting
from pathlib import Path

from harness.errors import TardirError
from harness.files import CASES_FOLDER
from harness.fix import reporting
from harness.fix.proposal import FixResult, Proposal
from harness.fix.registry import INDEX, RegistryEntry, with_entries
from harness.phrases import count, some_of
from harness.records.parsing import Environment
from harness.report import demo, terminal
from harness.steps.workspace import Workspace
from harness.upstream import formats
from harness.upstream.own_files import OwnFiles
from harness.upstream.transactions import content_of, whole_checkout, write_all


def write_result(work: Workspace, environment: Environment, result: FixResult, out: Path, *, in_full: bool) -> None:
    """Write a host's patches in the place of earlier ones, which may no longer apply, and show them.

    The text of an earlier patch is never deleted: that patch may be applied, and its pull request not yet sent.
    """
    host = result.host
    fixes = out / "fixes"
    drafts = fixes / "drafts"
    # None deletes an earlier patch, unless a new one takes its place below.
    files: dict[Path, str | None] = {folder / f"{host}.patch": None for folder in (fixes, drafts)}
    remarks: list[str] = []
    cases = work.folder.path / CASES_FOLDER
    # These remember what tardir wrote, so that a file which the user has edited since is kept.
    own_cases = OwnFiles(cases)
    own_patches = OwnFiles(fixes)
    for proposal in result.proposals:
        folder = drafts if proposal.doubts else fixes
        patch, description = folder / f"{host}.patch", folder / f"{host}.md"
        text = reporting.pull_request(proposal, f"recipe-scrapers {environment.origin}")
        text = demo.mark_markdown(work.store, text)
        has_other_text = content_of(description) not in (None, text.encode())
        if has_other_text and not own_patches.has_written(patch, proposal.diff):
            remarks.append(f"The text of the earlier patch is now {_set_aside(description)}.")
        files |= {patch: proposal.diff, description: text}
        reporting.show_proposal(proposal, in_full=in_full)
        if result.reason and proposal is result.proposals[-1]:
            terminal.say(f"  Not mended: {result.reason}.")
        terminal.say(f"  Patch: {patch}")
        case_files = _case_files(proposal, environment, cases)
        remarks += own_cases.renew(case_files)
        for page in (path for path in case_files if path.suffix != ".json"):
            terminal.say(f"  Test case: {page}")
    for description in (folder / f"{host}.md" for folder in (fixes, drafts)):
        if description.exists() and description not in files:
            remarks.append(f"The text of an earlier patch is kept: {description}. Delete it when it is sent.")
    for remark in (*remarks, *own_patches.renew(files)):
        terminal.say(remark, "yellow")
    for proposal in result.proposals:
        proposal.edited = [str(path) for path in own_cases.kept + own_patches.kept if path.suffix != ".md"]


def _set_aside(description: Path) -> Path:
    """Rename `HOST.md` to the first free `HOST.N.md`."""
    names = (description.with_suffix(f".{n}.md") for n in counting(1))
    return description.rename(next(name for name in names if not name.exists()))


def _case_files(proposal: Proposal, environment: Environment, root: Path) -> dict[Path, str]:
    """Give the page and the expected values of each new test case, by their paths under `root`."""
    environment = with_entries(environment, [proposal.addition.entry] if proposal.addition else [])
    pages = formats.case_paths(root, environment, proposal.host, [case.text for case in proposal.cases])
    files: dict[Path, str] = {}
    for page, case in zip(pages, proposal.cases, strict=True):
        files |= {page: case.text, page.with_suffix(".json"): formats.case_json(case.expected)}
    return files


def apply_all(proposals: Sequence[Proposal], checkout: Environment, release: Environment) -> None:
    """Write each patch with its test cases into the checkout of which `checkout` is the frozen copy.

    A host is left out if that would overwrite someone's edits. The others are still applied, and then this raises.
    """
    assert checkout.snapshot
    root = checkout.snapshot.of.parent
    snapshot = checkout.snapshot.root
    blocked: dict[str, list[str]] = {}
    with whole_checkout(root):
        for proposal in proposals:
            texts = _files_of(proposal, checkout)
            if content_of(root / proposal.file) == proposal.new_text.encode():
                del texts[proposal.file]  # A new host's entry may need no change of its scraper.
            edited = [*_unsafe_to_overwrite(texts, root, snapshot, release), *proposal.edited]
            if proposal.addition and not edited:
                if index := _index_with(proposal.addition.entry, root):
                    texts[INDEX] = index  # It comes last, so that it never names a scraper that is not there.
                else:
                    edited.append(INDEX)
            if edited:
                blocked[proposal.host] = edited
                continue
            write_all({root / file: text for file, text in texts.items()})
            terminal.say(f"Applied to {checkout.name}: {proposal.file}{_cases_in_words(proposal)}.")
    if blocked:
        raise TardirError(
            f"nothing was applied for {some_of(list(blocked))}: there are uncommitted edits in "
            f"{some_of(sorted(set().union(*blocked.values())))}, or changes since this run began. Commit a checkout's "
            "files, with `git init` if need be, and run this again. "
            "Apply a patch or a case that you have edited by hand."
        )


def _files_of(proposal: Proposal, checkout: Environment) -> dict[str, str]:
    """Give the new text of the scraper and of each test case, by its path from the checkout's root."""
    snapshot = checkout.library.parent
    cases = {
        path.relative_to(snapshot).as_posix(): text for path, text in _case_files(proposal, checkout, snapshot).items()
    }
    return {proposal.file: proposal.new_text} | cases | {case.file: case.new_text for case in proposal.refreshed}


def _unsafe_to_overwrite(files: Collection[str], root: Path, snapshot: Path, release: Environment) -> Iterator[str]:
    """Yield the files that have changed during this run, and those that neither git nor the release could restore."""
    committed = _committed(root, files)
    for file in files:
        content = content_of(root / file)
        is_restorable = content is None or file in committed or content == content_of(release.library.parent / file)
        has_changed = content != content_of(snapshot / file)
        if has_changed or not is_restorable:
            yield file


def _index_with(entry: RegistryEntry, root: Path) -> str | None:
    """Put an entry into `__init__.py` as it is now, so that no edit there is lost. Give None if an edit forbids it."""
    index = (content_of(root / INDEX) or b"").decode()
    if f" {entry.key}:" in index:
        return None
    try:
        return entry.added_to(index)
    except (SyntaxError, StopIteration):  # It is half edited, or has lost its table.
        return None


def _cases_in_words(proposal: Proposal) -> str:
    words = f" with {count(len(proposal.cases), 'test case')}" if proposal.cases else ""
    if proposal.refreshed:
        words += f", and refreshed {count(len(proposal.refreshed), 'case')}"
    return words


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
