"""Finding the lookup on which a scraper crashed, so that a guard can stand right after it."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.fix.source import ScraperSource, names_in, own_attributes, replaced, span_of
from harness.records.parsing import LIBRARY, Raised

_NO_ATTRIBUTE = re.compile(r"'NoneType' object has no attribute '(\w+)'")


class Lookup(NamedTuple):
    """An expression that may find nothing, in a statement that takes its result for granted."""

    method: str
    statement: ast.stmt
    node: ast.expr

    def guarded(self, scraper: ScraperSource, instead: Sequence[str]) -> str:
        """Write the method with other lines, which must leave it, for when the lookup finds nothing."""
        lines, method, node = scraper.text.split("\n"), scraper.methods[self.method], self.node
        start, end = span_of(method, lines)
        indent, at = " " * self.statement.col_offset, self.statement.lineno - 1
        name, assignment, rest = ast.unparse(node), [], lines[at:end]
        if isinstance(node, ast.Constant):  # a selector that a helper is given
            name = f"self.soup.select({name})"
        elif not isinstance(node, ast.Name):
            is_many = isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("all", "All", "select"))
            name = "matches" if is_many else "match" if name.startswith("re.") else "element"
            while name in names_in(method):
                name = f"outer_{name}"
            code = ast.get_source_segment(scraper.text, node) or ""
            # A chain of calls over several lines is one statement only inside the brackets that it leaves behind.
            assignment = [f"{name} = ({code})" if "\n" in code else f"{name} = {code}"]
            rest = replaced(scraper.text, node, name).split("\n")[at : end - code.count("\n")]
        guard = [*assignment, f"if not {name}:", *(f"    {line}" for line in instead)]
        return "\n".join([*lines[start:at], *(indent + line for line in guard), *rest])


def raised_in_a_scraper(raised: Raised) -> Raised:
    """Give the exception that left a scraper's own code. A plugin may have caught it, and raised another."""
    while "during" in raised and not _frames_in_a_scraper(raised):
        raised = raised["during"]
    return raised


def _frames_in_a_scraper(raised: Raised) -> list[tuple[str, int, str]]:
    shared = (f"{LIBRARY}/_", f"{LIBRARY}/plugins/")
    return [each for each in raised["frames"] if each[0].startswith(f"{LIBRARY}/") and not each[0].startswith(shared)]


def failed_lookups(scraper: ScraperSource, raised: Raised) -> Iterator[Lookup]:
    """Yield the lookups on the line of a crash that may have caused it."""
    for _, line, name in _frames_in_a_scraper(raised)[-1:]:
        for each, user in _lookups(scraper, name):
            if user.lineno <= line <= (user.end_lineno or 0) and _explains(user, raised):
                yield each


def twins_of(lookup: Lookup, scraper: ScraperSource, field: str) -> Iterator[Lookup]:
    """Yield the same lookup in the other methods that a field calls. The first crash hides theirs."""
    for name in sorted(own_attributes(scraper.methods[field]) - {lookup.method, field}):
        for other, _ in _lookups(scraper, name):
            if (_shape(other.statement), _shape(other.node)) == (_shape(lookup.statement), _shape(lookup.node)):
                yield other


def _shape(node: ast.AST) -> list[object]:
    return [getattr(part, "attr", type(part)) for part in ast.walk(node)]


def _explains(user: ast.expr, raised: Raised) -> bool:
    match user:
        case ast.Attribute(attr=name):
            return name in _NO_ATTRIBUTE.findall(raised["message"])
        case ast.Subscript(slice=index):
            is_empty = raised["type"] == "IndexError" and ast.unparse(index) in ("0", "-1")
            return is_empty or "'NoneType' object is not subscriptable" in raised["message"]
        case ast.Call(ast.Name("group_ingredients")):
            return raised["type"] == "ValueError"
    return raised["type"] == "ElementNotFoundInHtml" or "expected string" in raised["message"]


def _lookups(scraper: ScraperSource, name: str) -> Iterator[tuple[Lookup, ast.expr]]:
    """Yield each lookup of a method that can be guarded, with the expression that uses its result."""
    lines = scraper.text.split("\n")
    waiting = list(scraper.methods[name].body) if name in scraper.methods else []
    for statement in waiting:
        # A guard inside a loop would throw away the rows that have been read.
        if isinstance(statement, ast.If):
            waiting += [*statement.body, *statement.orelse]
        if lines[statement.lineno - 1][: statement.col_offset].strip():
            continue
        for user in _always_run(getattr(statement, "value", None) or getattr(statement, "iter", None)):
            match user:
                case ast.Call(
                    ast.Name("group_ingredients"), [_, ast.Attribute(attr="soup"), _, ast.Constant() as node]
                ):
                    yield Lookup(name, statement, node), user
                case (
                    ast.Call(ast.Attribute(ast.Name("re")), [_, node])
                    | ast.Attribute(node)
                    | ast.Subscript(node)
                    | ast.Call(ast.Name("get_minutes" | "get_yields"), [node])
                ):
                    if ast.unparse(node) not in ("self", "self.soup") and not isinstance(node, ast.Constant):
                        yield Lookup(name, statement, node), user


def _always_run(node: ast.AST | None) -> Iterator[ast.expr]:
    """Yield the parts of an expression that no condition or loop governs, in the order in which they are run."""
    match node:
        case ast.ListComp(generators=[first, *_]) | ast.GeneratorExp(generators=[first, *_]):
            yield from _always_run(first.iter)
        case ast.Call() | ast.Attribute() | ast.Subscript() | ast.BinOp() | ast.List():
            for part in ast.iter_child_nodes(node):
                yield from _always_run(part)
            yield node
