"""Replacing and removing one statement in Python source, by its lines."""

import ast
from itertools import takewhile


def names_in(tree: ast.AST) -> set[str]:
    """Give the variables and attributes that some code reads."""
    nodes = [n for n in ast.walk(tree) if isinstance(n, ast.Name | ast.Attribute) and isinstance(n.ctx, ast.Load)]
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}


def own_attributes(tree: ast.AST, use: type[ast.expr_context] = ast.Load) -> set[str]:
    """Give the attributes of `self` that some code reads, or uses in another way."""
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute) and isinstance(node.ctx, use))
    return {node.attr for node in attributes if ast.unparse(node.value) == "self"}


def span_of(node: ast.stmt, lines: list[str]) -> tuple[int, int]:
    """Give a statement's lines as a slice, with its decorators and the comments that belong to it."""
    start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
    end, indent = node.end_lineno or node.lineno, " " * node.col_offset
    # A comment above an import is about the whole file.
    while start and lines[start - 1].startswith(f"{indent}#") and not isinstance(node, ast.Import | ast.ImportFrom):
        start -= 1
    while end < len(lines) and lines[end].startswith(f"{indent} ") and lines[end].lstrip().startswith("#"):
        end += 1
    return start, end


def spliced(text: str, node: ast.stmt, replacement: str) -> str:
    """Put other code in a statement's place."""
    lines = text.split("\n")
    start, end = span_of(node, lines)
    return "\n".join([*lines[:start], replacement, *lines[end:]])


def without(text: str, node: ast.stmt) -> str:
    """Remove a statement, and the blank lines that only set it apart."""
    lines = text.split("\n")
    start, end = span_of(node, lines)
    above, below = (len(list(takewhile("".__eq__, side))) for side in (reversed(lines[:start]), lines[end:]))
    is_first = not start or lines[start - 1].startswith(("#", "class "))
    end += below if is_first else min(above, below)
    return "\n".join([*lines[:start], *lines[end:]]).rstrip("\n") + "\n"
