"""A scraper's source file, and edits to its methods that leave the rest as it is."""

import ast
import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from harness.fix.imports import with_imports
from harness.fix.statements import names_in, span_of, spliced, without

BODY_INDENT = " " * 8


def method_of(name: str, body: Iterable[str]) -> str:
    """Write a method, given the lines of its body."""
    return "\n".join([f"    def {name}(self):", *(line and BODY_INDENT + line for line in body)])


@dataclass(frozen=True)
class ScraperSource:
    """The text of a module, and the scraper class in it."""

    text: str
    name: str
    fields: Sequence[str]  # in the order of `AbstractScraper`
    used_elsewhere: Collection[str] = ()  # names that other modules may need
    inherited: Collection[str] = ()  # methods that it has from another scraper or a mixin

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

    def only_reads_markup(self, field: str) -> bool:
        """Tell whether a field is left to the library's reading of the markup."""
        if method := self.methods.get(field):
            return list(map(ast.unparse, method.body)) == [f"return self.schema.{field}()"]
        return field not in self.inherited

    def edited(self, methods: Mapping[str, str]) -> "ScraperSource":
        """Put these methods in, import what they need, and format them. A blank one is deleted, with its helpers."""
        edited = self
        for name, method in methods.items():
            edited = edited.with_method(name, method)
        used_before = names_in(self.tree)
        while orphan := edited._orphan(used_before):
            edited = edited._with_text(without(edited.text, orphan))
        text = with_imports(edited.text, used_before - names_in(edited.tree) - {*self.used_elsewhere})
        return self._with_text(formatted(self.text, text))

    def _with_text(self, text: str) -> "ScraperSource":
        return replace(self, text=text)

    def with_method(self, name: str, method: str) -> "ScraperSource":
        """Put one method in, in the library's order of fields, and change nothing else."""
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
        needed = {*names_in(self.tree), *self.used_elsewhere, *self.fields, "host", "__init__"}
        for node in (*self.tree.body, *(self.definition.body if self.definition else ())):
            match node:
                case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) if name in used_before and name not in needed:
                    return node
        return None


def formatted(old: str, new: str) -> str:
    """Format only around the edits: a release's black may have been another than today's."""
    import black  # slow to import, and `diff` loads this module too

    lines = new.split("\n")
    changes = difflib.SequenceMatcher(None, old.split("\n"), lines, autojunk=False).get_opcodes()
    edited = [(max(1, start), min(len(lines), end + 1)) for kind, _, _, start, end in changes if kind != "equal"]
    return black.format_str(new, mode=black.Mode(), lines=edited) if edited else new


def unified_diff(path: str, old: str, new: str, context: int = 3) -> str:
    """Write a change to one file as `git apply` takes it."""

    def lines_of(text: str) -> list[str]:
        *whole, last = text.split("\n")
        return [f"{line}\n" for line in whole] + [f"{last}\n\\ No newline at end of file\n"] * bool(last)

    names = f"a/{path}" if old else "/dev/null", f"b/{path}"
    hunks = "".join(difflib.unified_diff(lines_of(old), lines_of(new), *names, n=context))
    return hunks and f"diff --git a/{path} b/{path}\n" + "new file mode 100644\n" * (not old) + hunks
