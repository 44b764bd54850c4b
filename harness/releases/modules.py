"""What one source file of recipe-scrapers does that matters for sharing parses. Its code is read, never run.

`reach.py` puts these facts together. The *registry* is the table `SCRAPERS` in the package's `__init__.py`, with the
imports that fill it. It changes with every new scraper, so it is left out of that file's digest.
"""

import ast
import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

from harness.records.parsing import LIBRARY

ROOT = "__init__.py"
# What the probe takes from the package.
_ENTRY_POINTS = {"SCRAPERS", "scrape_html", "scrape_me", "*"}
# With these, code can get at a module that it does not name.
_REFLECTION = {"__import__", "__init_subclass__", "__subclasses__", "eval", "exec", "globals", "sys.modules"}
_REFLECTIVE_MODULES = {"gc", "importlib", "pkgutil", "runpy"}
# It imports the defaults, by their full name, and a user's settings, which the probe never has.
_SETTINGS = "settings/__init__.py"
# Calls and decorators that change nothing outside of the module that uses them while it is imported.
_HARMLESS_CALLS = {
    *("classmethod", "staticmethod", "property", "cached_property", "cache", "lru_cache", "dataclass", "field"),
    *("compile", "escape", "format", "join", "dict", "frozenset", "list", "set", "tuple", "namedtuple", "TypeVar"),
}
# Texts in which the version reaches no parse: the probe takes it out of messages, and sends no request.
_VERSION_IS_UNSEEN = re.compile(r"""f['"](?:recipe-scrapers \(\{__version__\}\) exception: |Mozilla/)""")


class Module(NamedTuple):
    """The facts about one file. A module's name is its path in the package, without `.py` or `/__init__.py`."""

    digest: str  # of the code and its line numbers, without comments, layout within lines, registry or version
    imports: list[str]  # each is a module, or something taken from one
    registers: list[str]  # the modules that the package imports only for its registry
    is_reflective: bool  # it may use any code in the library
    has_side_effects: bool  # importing it may change what other modules do
    reads_version: bool


def read_module(file: str, source: bytes) -> Module:
    """Analyse a file, given its path in the package."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # It is unused, or written for a newer Python than this one.
        return Module(hashlib.sha256(source).hexdigest(), [], [], True, True, True)
    registers = _take_registry_out(tree) if file == ROOT else []
    if file == "__version__.py":
        tree.body = [node for node in tree.body if not re.fullmatch(r"__version__ = '[^']*'", ast.unparse(node))]
    nodes = list(ast.walk(tree))
    # The registry moves the lines of the package's own file, so the probe leaves that file out of tracebacks.
    lines = [] if file == ROOT else [(node.lineno, node.end_lineno) for node in nodes if _has_lines(node)]
    imports = {name for node in nodes for name in _imports(node, file)}
    inside = sorted(name.partition("/")[2] for name in imports if name.partition("/")[0] == LIBRARY)
    reflects = any(_name(node) in _REFLECTION for node in nodes) or any(
        name.partition("/")[0] in _REFLECTIVE_MODULES for name in imports
    )
    return Module(
        digest=hashlib.sha256(ascii((ast.dump(tree), lines)).encode()).hexdigest()[:32],
        imports=inside,
        registers=registers,
        is_reflective=reflects and file != _SETTINGS,
        has_side_effects=_has_side_effects(tree),
        reads_version=b"__version__" in source and _reads_version(tree),
    )


def _has_lines(node: ast.AST) -> TypeGuard[ast.stmt | ast.expr]:
    return isinstance(node, ast.stmt | ast.expr)


def _name(node: ast.AST) -> str | None:
    """Give the name that a node uses or defines: of `a.b` only "b", but of `sys.modules` all."""
    match node:
        case ast.Attribute(ast.Name("sys"), name):
            return f"sys.{name}"
        case ast.Name(name) | ast.Attribute(_, name) | ast.FunctionDef(name):
            return name
    return None


def _imports(node: ast.AST, file: str) -> Iterator[str]:
    """Yield what a node imports, as a full name with slashes: `recipe_scrapers/_utils/get_minutes`."""
    match node:
        case ast.Import(names):
            for alias in names:  # `import a.b` gives the name `a` too.
                yield from (alias.name.replace(".", "/"), alias.name.partition(".")[0])
        case ast.ImportFrom(module, names, level):
            package = [LIBRARY, *file.split("/")][:-level] if level else []
            for alias in names:
                yield "/".join([*package, *(module.split(".") if module else []), alias.name])
        case ast.Constant(str(text)) if re.fullmatch(rf"{LIBRARY}(\.\w+)+", text):
            yield text.replace(".", "/")


def _take_registry_out(tree: ast.Module) -> list[str]:
    """Remove `SCRAPERS = {...}` and the imports that serve nothing else, and give the modules of those imports."""

    def is_registry(node: ast.stmt) -> bool:
        match node:
            case ast.Assign([ast.Name("SCRAPERS")], ast.Dict()) | ast.AnnAssign(ast.Name("SCRAPERS"), _, ast.Dict()):
                return True
        return False

    rest = [node for node in tree.body if not is_registry(node)]
    used = _ENTRY_POINTS | {_name(node) for statement in rest for node in ast.walk(statement)}
    tree.body = []
    registered: list[str] = []
    for node in rest:
        names = node.names if isinstance(node, ast.ImportFrom) and node.level == 1 and node.module else []
        if names and used.isdisjoint(alias.asname or alias.name for alias in names):
            registered += (name.partition("/")[2] for name in _imports(node, ROOT))
        else:
            tree.body.append(node)
    return registered


def _has_side_effects(node: ast.AST) -> bool:
    """Tell whether importing this code may change anything outside it.

    It may if it assigns to an attribute or an item, or calls something that is not known to be harmless. The bodies of
    functions do not run on import, and are passed over.
    """
    children = list(ast.iter_child_nodes(node))
    called: list[ast.expr] = []
    match node:
        case ast.AugAssign() | ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            return True
        case ast.Call():
            called = [node.func]
        case ast.ClassDef():
            called = node.decorator_list
        case ast.FunctionDef():
            called = node.decorator_list
            children = [node.args, *node.decorator_list]
        case ast.Lambda():
            children = [node.args]
    is_harmless = all(isinstance(call, ast.Call) or _name(call) in _HARMLESS_CALLS for call in called)
    return not is_harmless or any(map(_has_side_effects, children))


def _reads_version(node: ast.AST) -> bool:
    """Tell whether the code uses `__version__` in a way that could change a parse."""
    if isinstance(node, ast.JoinedStr) and _VERSION_IS_UNSEEN.match(ast.unparse(node)):
        return False
    is_renamed = isinstance(node, ast.alias) and node.name.endswith("__version__") and node.asname is not None
    return is_renamed or _name(node) == "__version__" or any(map(_reads_version, ast.iter_child_nodes(node)))
