"""Which lines of code differ between two copies of the library. Their code is read, never run."""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from types import CodeType

from harness.records.parsing import LIBRARY

# For each changed line's number, the lines that a tracer may report when it runs. Any one of them shows that it ran.
Changed = dict[int, set[int]]


def changed_lines(old: Path, new: Path) -> tuple[dict[str, Changed], dict[str, Changed]]:
    """Give the removed lines and the written lines, each by file. `old` and `new` are folders that hold the library."""
    removed, written = {}, {}
    for path in sorted((new / LIBRARY).rglob("[!.#]*.py")):
        file = path.relative_to(new).as_posix()
        before = (old / file).read_bytes() if (old / file).is_file() else b""
        after = path.read_bytes()
        if before != after and "/tests/" not in file:  # Some releases ship their tests.
            removed_here, written_here = _compare(before, after)
            if removed_here:
                removed[file] = removed_here
            if written_here:
                written[file] = written_here
    return removed, written


def _compare(before: bytes, after: bytes) -> tuple[Changed, Changed]:
    """Give the lines of code that were removed from one file, and those that were written."""
    old_code, new_code = _code_lines(before), _code_lines(after)
    old_lines, new_lines = ([line.rstrip() for line in source.splitlines()] for source in (before, after))
    removed, written = Changed(), Changed()
    matcher = SequenceMatcher(None, old_lines, new_lines, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            gone = {n: old_code[n] for n in range(old_start + 1, old_end + 1) if n in old_code}
            added = {n: new_code[n] for n in range(new_start + 1, new_end + 1) if n in new_code}
            written |= added
            if len(gone) > len(added):  # Otherwise each has a successor, whose running tests the change.
                removed |= gone
    return removed, written


def _code_lines(source: bytes) -> Changed:
    """Map each line of code to the lines that a tracer may report for it.

    That is the line itself. A line without bytecode, such as a closing bracket, gets all lines of its statement.
    """
    try:
        tree = ast.parse(source)
        traced = set(_lines_with_bytecode(compile(tree, "", "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):  # Nothing imports it, or the library could not have been run.
        return {}
    texts = source.splitlines()
    code = Changed()
    for node in ast.walk(tree):
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, ast.stmt) and not is_docstring and not hasattr(node, "body"):
            span = set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
            code |= {n: span for n in span if span & traced and texts[n - 1].strip()[:1] not in (b"", b"#")}
    return code | {number: {number} for number in traced}


def _lines_with_bytecode(code: CodeType) -> Iterator[int]:
    yield from (number for *_, number in code.co_lines() if number)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _lines_with_bytecode(constant)
