"""A scraper's source file, and edits to its methods that leave the rest as it is."""

import ast
import difflib
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from harness.fix.imports import with_imports
from harness.fix.statements import names_in, span_of, spliced, without

_METHOD_INDENT, _BODY_INDENT = " " * 4, " " * 8


class Repair(NamedTuple):
    """One way to mend a field."""

    field: str
    summary: str  # what it does, for the pull request; "{}" stands for the selector
    method: str = ""  # the new method, indented. Blank deletes the old one.
    drops: tuple[str, ...] = ()  # other methods that go with the old one
    selector: str = ""
    is_brittle: bool = False  # it finds an element by its position


def method_of(name: str, body: Iterable[str]) -> str:
    """Write a method, given the lines of its body."""
    return "\n".join([f"{_METHOD_INDENT}def {name}(self):", *(line and _BODY_INDENT + line for line in body)])


class ScraperSource:
    """The text of a module, and the scraper class in it."""

    def __init__(self, text: str, name: str, fields: Sequence[str], used_elsewhere: Collection[str] = ()) -> None:
        """`fields` is in the order of `AbstractScraper`. Other modules may need the names in `used_elsewhere`."""
        self.text, self.name, self.fields, self._used_elsewhere = text, name, fields, used_elsewhere

    @cached_property
    def tree(self) -> ast.Module:
        """The parsed module."""
        return ast.parse(self.text)

    @cached_property
    def definition(self) -> ast.ClassDef | None:
        """The scraper class, if a class statement at the top of the module makes it."""
        return next((n for n in self.tree.body if isinstance(n, ast.ClassDef) and n.name == self.name), None)

    @cached_property
    def methods(self) -> dict[str, ast.FunctionDef]:
        """The methods that the class itself defines."""
        body = self.definition.body if self.definition else []
        return {node.name: node for node in body if isinstance(node, ast.FunctionDef)}

    @property
    def extends_a_scraper(self) -> bool:
        """Whether it may inherit overrides."""
        return any(
            ast.unparse(base) != "AbstractScraper" for base in (self.definition.bases if self.definition else ())
        )

    def only_reads_markup(self, field: str) -> bool:
        """Tell whether a field is left to the library's reading of the markup."""
        if method := self.methods.get(field):
            return list(map(ast.unparse, method.body)) == [f"return self.schema.{field}()"]
        return not self.extends_a_scraper

    def before_old_body(self, field: str, lines: Iterable[str]) -> str:
        """Write a method that runs these lines, and then does what the field did before."""
        if not (method := self.methods.get(field)):
            old = "self.schema" if self.only_reads_markup(field) else "super()"
            return method_of(field, [*lines, f"return {old}.{field}()"])
        source = self.text.split("\n")
        start, end = span_of(method, source)
        first = method.body[0]
        body = (first.end_lineno or 0) if ast.get_docstring(method) else span_of(first, source)[0]
        return "\n".join([*source[start:body], *(_BODY_INDENT + line for line in lines), "", *source[body:end]])

    def repaired(self, repairs: Iterable[Repair]) -> "ScraperSource":
        """Make the repairs, remove what only the old code used, import what the new code needs, and format it."""
        edited = self
        for repair in repairs:
            for name, method in [(repair.field, repair.method), *((name, "") for name in repair.drops)]:
                edited = edited._with_method(name, method)
        used_before = names_in(self.tree)
        while orphan := edited._orphan(used_before):
            edited = edited._with_text(without(edited.text, orphan))
        text = with_imports(edited.text, used_before - names_in(edited.tree) - {*self._used_elsewhere})
        return self._with_text(_formatted(self.text, text))

    def _with_text(self, text: str) -> "ScraperSource":
        return ScraperSource(text, self.name, self.fields, self._used_elsewhere)

    def _with_method(self, name: str, method: str) -> "ScraperSource":
        if old := self.methods.get(name):
            return self._with_text(spliced(self.text, old, method) if method else without(self.text, old))
        if not method or not self.definition:
            return self
        earlier = ("host", *self.fields[: self.fields.index(name)]) if name in self.fields else ("host",)
        after = [node for node in self.methods.values() if node.name in earlier] or self.definition.body
        lines = self.text.split("\n")
        _, end = span_of(after[-1], lines)
        return self._with_text("\n".join([*lines[:end], "", method, *lines[end:]]))

    def _orphan(self, used_before: Collection[str]) -> ast.stmt | None:
        """Find a helper or a constant that was used, and no longer is."""
        needed = {*names_in(self.tree), *self._used_elsewhere, *self.fields, "host", "__init__"}
        for node in (*self.tree.body, *(self.definition.body if self.definition else ())):
            match node:
                case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) if name in used_before and name not in needed:
                    return node
        return None


def _formatted(old: str, new: str) -> str:
    """Format only around the edits: a release's black may have been another than today's."""
    import black  # slow to import, and `diff` loads this module too

    lines = new.split("\n")
    changes = difflib.SequenceMatcher(None, old.split("\n"), lines, autojunk=False).get_opcodes()
    edited = [(max(1, start), min(len(lines), end + 1)) for kind, _, _, start, end in changes if kind != "equal"]
    return black.format_str(new, mode=black.Mode(), lines=edited) if edited else new


def unified_diff(path: str, old: str, new: str) -> str:
    """Write a change to one file as `git apply` takes it."""

    def lines_of(text: str) -> list[str]:
        *whole, last = text.split("\n")
        return [f"{line}\n" for line in whole] + [f"{last}\n\\ No newline at end of file\n"] * bool(last)

    hunks = difflib.unified_diff(lines_of(old), lines_of(new), f"a/{path}", f"b/{path}")
    return f"diff --git a/{path} b/{path}\n{''.join(hunks)}"
