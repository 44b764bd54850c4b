"""Keeping a scraper's imports in step with its code."""

import ast
from collections.abc import Collection

from harness.fix.statements import spliced, without

LIBRARY_EXCEPTIONS = ("ElementNotFoundInHtml", "RecipeSchemaNotFound", "SchemaOrgException", "StaticValueException")
_STANDARD = ("json", "re")
_HELPERS = {
    **dict.fromkeys(("get_minutes", "get_yields", "normalize_string"), "_utils"),
    **dict.fromkeys(LIBRARY_EXCEPTIONS, "_exceptions"),
}


def with_imports(text: str, unused: Collection[str]) -> str:
    """Remove the imports of these names, and add those of the helpers that the code now uses."""
    for node in reversed(_imports(text)):
        names = [alias for alias in node.names if _bound_name(alias) not in unused]
        if len(names) < len(node.names):
            node.names = names
            text = spliced(text, node, ast.unparse(node)) if names else without(text, node)
    variables = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)]
    lacking = {node.id for node in variables} - {node.id for node in variables if isinstance(node.ctx, ast.Store)}
    lacking -= {_bound_name(alias) for node in _imports(text) for alias in node.names}
    for name in sorted(lacking):
        if name in _STANDARD:
            text = _with_module(text, name)
        elif name in _HELPERS:
            text = _with_helper(text, _HELPERS[name], name)
    return text


def _imports(text: str) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in ast.parse(text).body if isinstance(node, ast.Import | ast.ImportFrom)]


def _bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _with_module(text: str, name: str) -> str:
    nodes = _imports(text)
    if earlier := [node for node in nodes if isinstance(node, ast.Import) and node.names[0].name < name]:
        return _inserted(text, earlier[-1].end_lineno or 0, f"import {name}")
    opens_a_group = isinstance(nodes[0], ast.ImportFrom) and nodes[0].module not in ("typing", "urllib.parse")
    return _inserted(text, nodes[0].lineno - 1, f"import {name}" + "\n" * opens_a_group)


def _with_helper(text: str, module: str, name: str) -> str:
    nodes = _imports(text)
    own = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level]
    for node in own:
        if node.module == module:
            node.names = sorted([*node.names, ast.alias(name)], key=lambda alias: alias.name)
            return spliced(text, node, ast.unparse(node))
    later = [node.lineno - 1 for node in own if (node.module or "") > module]
    return _inserted(text, later[0] if later else nodes[-1].end_lineno or 0, f"from .{module} import {name}")


def _inserted(text: str, index: int, line: str) -> str:
    lines = text.split("\n")
    return "\n".join([*lines[:index], line, *lines[index:]])
