"""A scraper's source file, and edits to its methods that leave the rest as it is."""

import ast
import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

BODY_INDENT = " " * 8
LIBRARY_EXCEPTIONS = ("ElementNotFoundInHtml", "RecipeSchemaNotFound", "SchemaOrgException", "StaticValueException")
# The library's mixin for sites that use WP Recipe Maker, and how that plugin's HTML classes begin.
MIXIN = "WPRMMixin"
MIXIN_CLASSES = "wprm-recipe-"
# What new code may use. The imports are added for it.
_STANDARD_MODULES = ("json", "re")
_MODULE_OF_HELPER = {
    **dict.fromkeys(("get_minutes", "get_yields", "normalize_string"), "_utils"),
    "group_ingredients": "_grouping_utils",
    MIXIN: "_wprm",
    **dict.fromkeys(LIBRARY_EXCEPTIONS, "_exceptions"),
}


def indented(lines: Iterable[str], indent: str = "    ") -> list[str]:
    """Indent lines of code. Blank lines stay blank."""
    return [indent + line if line else "" for line in lines]


def method_of(name: str, body: Iterable[str]) -> str:
    """Write a method, given the lines of its body."""
    return "\n".join([f"    def {name}(self):", *indented(body, BODY_INDENT)])


@dataclass(frozen=True)
class ScraperSource:
    """The text of a module, and the scraper class in it."""

    text: str
    name: str
    fields: Sequence[str]  # in the order of `AbstractScraper`
    used_elsewhere: Collection[str] = ()  # names that other modules may need
    inherited: Collection[str] = ()  # methods that it has from another scraper or a mixin
    mixin_fields: Collection[str] = ()  # what the release's WPRMMixin gives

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

    def text_of(self, method: str) -> str:
        """Give a method's lines, with its decorators and comments."""
        lines = self.text.split("\n")
        start, end = span_of(self.methods[method], lines)
        return "\n".join(lines[start:end])

    def only_reads_markup(self, field: str) -> bool:
        """Tell whether a field is left to the library's reading of the markup."""
        if method := self.methods.get(field):
            return list(map(ast.unparse, method.body)) == [f"return self.schema.{field}()"]
        return field not in self.inherited

    def edited(self, methods: Mapping[str, str]) -> "ScraperSource":
        """Put `methods` in, import what they need, and format them. A blank one is deleted, with its helpers."""
        edited = self
        for name, method in methods.items():
            edited = edited.with_method(name, method)
        used_before = names_in(self.tree)
        while unused := edited._unused_helper(used_before):
            edited = edited._with_text(_without(edited.text, unused))
        no_longer_used = used_before - names_in(edited.tree) - {*self.used_elsewhere}
        text = _with_imports(edited.text, no_longer_used)
        return self._with_text(formatted(self.text, text))

    def with_mixin(self) -> "ScraperSource":
        """Make WPRMMixin the class's first base."""
        text = self.text.replace(f"class {self.name}(", f"class {self.name}({MIXIN}, ", 1)
        return self._with_text(formatted(self.text, _with_imports(text, ())))

    def _with_text(self, text: str) -> "ScraperSource":
        return replace(self, text=text)

    def with_method(self, name: str, method: str) -> "ScraperSource":
        """Put one method in, in the library's order of fields, and change nothing else."""
        if old := self.methods.get(name):
            return self._with_text(
                _with_statement_replaced(self.text, old, method) if method else _without(self.text, old)
            )
        if not method or not self.definition:
            return self
        earlier = ("host", *self.fields[: self.fields.index(name)]) if name in self.fields else ("host",)
        after = [node for node in self.methods.values() if node.name in earlier] or self.definition.body
        lines = self.text.split("\n")
        _, end = span_of(after[-1], lines)
        return self._with_text("\n".join([*lines[:end], "", method, *lines[end:]]))

    def _unused_helper(self, used_before: Collection[str]) -> ast.stmt | None:
        """Find a helper or a constant that was used, and no longer is."""
        needed = {*names_in(self.tree), *self.used_elsewhere, *self.fields, "host", "__init__"}
        for node in (*self.tree.body, *(self.definition.body if self.definition else ())):
            match node:
                case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]) if name in used_before and name not in needed:
                    return node
        return None


def formatted(old: str, new: str) -> str:
    """Run black on the lines that were edited, and no others: the release may have used another version of black."""
    import black  # slow to import, and `diff` loads this module too

    lines = new.split("\n")
    changes = difflib.SequenceMatcher(None, old.split("\n"), lines, autojunk=False).get_opcodes()
    edited = [(max(1, start), min(len(lines), end + 1)) for kind, _, _, start, end in changes if kind != "equal"]
    return black.format_str(new, mode=black.Mode(), lines=edited) if edited else new


def unified_diff(path: str, old: str, new: str, context: int = 3) -> str:
    """Write a change to one file as `git apply` takes it."""

    def lines_of(text: str) -> list[str]:
        *whole, last = text.split("\n")
        lines = [f"{line}\n" for line in whole]
        if last:
            lines.append(f"{last}\n\\ No newline at end of file\n")
        return lines

    old_name = f"a/{path}" if old else "/dev/null"
    hunks = "".join(difflib.unified_diff(lines_of(old), lines_of(new), old_name, f"b/{path}", n=context))
    if not hunks:
        return ""
    header = f"diff --git a/{path} b/{path}\n"
    if not old:
        header += "new file mode 100644\n"
    return header + hunks


def names_in(tree: ast.AST) -> set[str]:
    """Give the variables and attributes that some code reads."""
    nodes = [n for n in ast.walk(tree) if isinstance(n, ast.Name | ast.Attribute) and isinstance(n.ctx, ast.Load)]
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}


def own_attributes(tree: ast.AST, use: type[ast.expr_context] = ast.Load) -> set[str]:
    """Give the attributes of `self` that some code reads, or with `ast.Store` those that it sets."""
    attributes = (node for node in ast.walk(tree) if isinstance(node, ast.Attribute) and isinstance(node.ctx, use))
    return {node.attr for node in attributes if ast.unparse(node.value) == "self"}


def span_of(node: ast.stmt, lines: list[str]) -> tuple[int, int]:
    """Give a statement's lines as a slice, with its decorators and the comments that belong to it."""
    start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
    end = node.end_lineno or node.lineno
    indent = " " * node.col_offset
    # A comment above an import is about the whole file.
    while start and lines[start - 1].startswith(f"{indent}#") and not isinstance(node, ast.Import | ast.ImportFrom):
        start -= 1
    while end < len(lines) and lines[end].startswith(f"{indent} ") and lines[end].lstrip().startswith("#"):
        end += 1
    return start, end


def replaced(text: str, node: ast.expr, code: str) -> str:
    """Put other code in an expression's place."""
    lines = text.encode().split(b"\n")  # `ast` counts columns in bytes.
    before = lines[node.lineno - 1][: node.col_offset]
    after = lines[(node.end_lineno or 0) - 1][node.end_col_offset :]
    lines[node.lineno - 1 : node.end_lineno] = [before + code.encode() + after]
    return b"\n".join(lines).decode()


def _with_statement_replaced(text: str, node: ast.stmt, replacement: str) -> str:
    """Put other code in a statement's place."""
    lines = text.split("\n")
    start, end = span_of(node, lines)
    return "\n".join([*lines[:start], replacement, *lines[end:]])


def _without(text: str, node: ast.stmt) -> str:
    """Remove a statement, and the blank lines that only set it apart."""
    lines = text.split("\n")
    start, end = span_of(node, lines)
    above = _leading_blanks(reversed(lines[:start]))
    below = _leading_blanks(lines[end:])
    is_first = not start or lines[start - 1].startswith(("#", "class "))
    end += below if is_first else min(above, below)
    return "\n".join([*lines[:start], *lines[end:]]).rstrip("\n") + "\n"


def _leading_blanks(lines: Iterable[str]) -> int:
    return len(list(takewhile(lambda line: not line, lines)))


def _with_imports(text: str, unused: Collection[str]) -> str:
    """Remove the imports of the `unused` names, and import the helpers that the code now uses."""
    for node in reversed(_imports(text)):
        names = [alias for alias in node.names if _bound_name(alias) not in unused]
        if len(names) < len(node.names):
            node.names = names
            text = _with_statement_replaced(text, node, ast.unparse(node)) if names else _without(text, node)
    variables = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)]
    lacking = {node.id for node in variables} - {node.id for node in variables if isinstance(node.ctx, ast.Store)}
    lacking -= {_bound_name(alias) for node in _imports(text) for alias in node.names}
    for name in sorted(lacking):
        if name in _STANDARD_MODULES:
            text = _with_module(text, name)
        elif name in _MODULE_OF_HELPER:
            text = _with_helper(text, _MODULE_OF_HELPER[name], name)
    return text


def _imports(text: str) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in ast.parse(text).body if isinstance(node, ast.Import | ast.ImportFrom)]


def _bound_name(alias: ast.alias) -> str:
    """Give the variable that an import sets: `os` for `import os.path`."""
    return alias.asname or alias.name.partition(".")[0]


def _with_module(text: str, name: str) -> str:
    """Add `import NAME` for a standard module, in alphabetical order."""
    nodes = _imports(text)
    if earlier := [node for node in nodes if isinstance(node, ast.Import) and node.names[0].name < name]:
        return _inserted(text, earlier[-1].end_lineno or 0, f"import {name}")
    opens_a_group = isinstance(nodes[0], ast.ImportFrom) and nodes[0].module not in ("typing", "urllib.parse")
    line = f"import {name}"
    if opens_a_group:
        line += "\n"  # A blank line parts the standard library's imports from the others.
    return _inserted(text, nodes[0].lineno - 1, line)


def _with_helper(text: str, module: str, name: str) -> str:
    """Add `from .MODULE import NAME`, or add the name to such an import that is there."""
    nodes = _imports(text)
    own = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.level]
    for node in own:
        if node.module == module:
            node.names = sorted([*node.names, ast.alias(name)], key=lambda alias: alias.name)
            return _with_statement_replaced(text, node, ast.unparse(node))
    later = [node.lineno - 1 for node in own if (node.module or "") > module]
    return _inserted(text, later[0] if later else nodes[-1].end_lineno or 0, f"from .{module} import {name}")


def _inserted(text: str, index: int, line: str) -> str:
    lines = text.split("\n")
    return "\n".join([*lines[:index], line, *lines[index:]])
