"""Finding the lookup on which a scraper crashed, so that a guard can stand right after it.

In `self.soup.find("h1").text`, the *lookup* is `self.soup.find("h1")`, which may find nothing. Its *use* is the whole
expression, which then crashes. A *guard* is an `if not ...:` between the two, which leaves the method.
"""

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
        """Write the method with a guard before the statement. Its body is `instead`, which must leave the method."""
        lines = scraper.text.split("\n")
        method = scraper.methods[self.method]
        start, end = span_of(method, lines)
        at = self.statement.lineno - 1
        tested = ast.unparse(self.node)
        assignment = []
        rest = lines[at:end]
        if isinstance(self.node, ast.Constant):  # a selector that a helper is given
            tested = f"self.soup.select({tested})"
        elif not isinstance(self.node, ast.Name):
            tested = _variable_for(self.node, method)
            code = ast.get_source_segment(scraper.text, self.node) or ""
            # A chain of calls over several lines is one statement only inside the brackets that it leaves behind.
            assignment = [f"{tested} = ({code})" if "\n" in code else f"{tested} = {code}"]
            rest = replaced(scraper.text, self.node, tested).split("\n")[at : end - code.count("\n")]
        guard = [*assignment, f"if not {tested}:", *(f"    {line}" for line in instead)]
        indent = " " * self.statement.col_offset
        return "\n".join([*lines[start:at], *(indent + line for line in guard), *rest])


def _variable_for(lookup: ast.expr, method: ast.FunctionDef) -> str:
    """Choose a name for a lookup's result that the method does not use yet."""
    if isinstance(lookup, ast.Call) and ast.unparse(lookup.func).endswith(("all", "All", "select")):
        name = "matches"
    elif ast.unparse(lookup).startswith("re."):
        name = "match"
    else:
        name = "element"
    while name in names_in(method):
        name = f"outer_{name}"
    return name


def raised_in_a_scraper(raised: Raised) -> Raised:
    """Give the exception that left a scraper's own code. A plugin may have caught it, and raised another."""
    while "during" in raised and not _frames_in_a_scraper(raised):
        raised = raised["during"]
    return raised


def _frames_in_a_scraper(raised: Raised) -> list[tuple[str, int, str]]:
    """Give the frames of a traceback that lie in a scraper, and not in the library's shared code or plugins."""
    shared = (f"{LIBRARY}/_", f"{LIBRARY}/plugins/")
    return [each for each in raised["frames"] if each[0].startswith(f"{LIBRARY}/") and not each[0].startswith(shared)]


def failed_lookups(scraper: ScraperSource, raised: Raised) -> Iterator[Lookup]:
    """Yield the lookups on the line of a crash that may have caused it."""
    for _, line, name in _frames_in_a_scraper(raised)[-1:]:
        for each, use in _lookups(scraper, name):
            if use.lineno <= line <= (use.end_lineno or 0) and _could_raise(use, raised):
                yield each


def same_lookups_elsewhere(lookup: Lookup, scraper: ScraperSource, field: str) -> Iterator[Lookup]:
    """Yield the same lookup in the other methods that a field calls. They would crash next."""
    for name in sorted(own_attributes(scraper.methods[field]) - {lookup.method, field}):
        for other, _ in _lookups(scraper, name):
            if (_shape(other.statement), _shape(other.node)) == (_shape(lookup.statement), _shape(lookup.node)):
                yield other


def _shape(node: ast.AST) -> list[object]:
    """Describe code by its structure and its attributes' names, whatever its variables and strings are."""
    return [getattr(part, "attr", type(part)) for part in ast.walk(node)]


def _could_raise(use: ast.expr, raised: Raised) -> bool:
    """Tell whether this use of a lookup would raise this exception if the lookup found nothing."""
    match use:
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
            continue  # It shares its line with other code, so no guard can stand before it.
        for use in _always_run(getattr(statement, "value", None) or getattr(statement, "iter", None)):
            match use:
                case ast.Call(
                    ast.Name("group_ingredients"), [_, ast.Attribute(attr="soup"), _, ast.Constant() as node]
                ):
                    yield Lookup(name, statement, node), use
                case (
                    ast.Call(ast.Attribute(ast.Name("re")), [_, node])
                    | ast.Attribute(node)
                    | ast.Subscript(node)
                    | ast.Call(ast.Name("get_minutes" | "get_yields"), [node])
                ):
                    if ast.unparse(node) not in ("self", "self.soup") and not isinstance(node, ast.Constant):
                        yield Lookup(name, statement, node), use


def _always_run(node: ast.AST | None) -> Iterator[ast.expr]:
    """Yield the parts of an expression that no condition or loop governs, in the order in which they are run."""
    match node:
        case ast.ListComp(generators=[first, *_]) | ast.GeneratorExp(generators=[first, *_]):
            yield from _always_run(first.iter)
        case ast.Call() | ast.Attribute() | ast.Subscript() | ast.BinOp() | ast.List():
            for part in ast.iter_child_nodes(node):
                yield from _always_run(part)
            yield node
