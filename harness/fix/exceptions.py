"""Correcting a misuse of the library's exceptions for constant and absent values."""

import ast
import textwrap
from collections.abc import Iterator

from harness.fix.source import Repair, ScraperSource
from harness.fix.statements import span_of, spliced

_ABSENT, _CONSTANT = "FieldNotProvidedByWebsiteException", "StaticValueException"


def exception_repairs(scraper: ScraperSource, field: str) -> Iterator[Repair]:
    """Yield the method with each such exception raised, and built with `return_value`, if one was not."""
    text, method = scraper.text, scraper.methods.get(field)
    exits = [node for node in ast.walk(method) if isinstance(node, ast.Raise | ast.Return)] if method else []
    for node in sorted(exits, key=lambda node: -node.lineno):
        if corrected := _corrected(node):
            text = spliced(text, node, textwrap.indent(corrected, " " * node.col_offset))
    if text != scraper.text:
        lines = text.split("\n")
        start, end = span_of(ScraperSource(text, scraper.name, scraper.fields).methods[field], lines)
        yield Repair(field, "raise the library's exception with `return_value`", "\n".join(lines[start:end]))


def _corrected(node: ast.Raise | ast.Return) -> str | None:
    is_raised = isinstance(node, ast.Raise)
    match node.exc if isinstance(node, ast.Raise) else node.value:
        case ast.Call(ast.Name(name), [], [ast.keyword("return_value", value)]) if name in (_ABSENT, _CONSTANT):
            return None if is_raised else f"raise {name}(return_value={ast.unparse(value)})"
        case ast.Call(ast.Name(name), [value]) | ast.Call(ast.Name(name), [], [ast.keyword(_, value)]) if (
            name == _CONSTANT
        ):
            return f"raise {name}(return_value={ast.unparse(value)})"
        case ast.Call(ast.Name(name)) | ast.Name(name) if name == _ABSENT:
            return f"raise {name}(return_value=None)"
    return None
