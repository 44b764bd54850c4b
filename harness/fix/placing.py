"""Putting new code into a scraper's method, so that the old code and its comments stay."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from harness.fix.selectors import Selector
from harness.fix.source import BODY_INDENT, LIBRARY_EXCEPTIONS, ScraperSource, method_of, own_attributes, span_of
from harness.records.outcomes import TIMES
from harness.records.parsing import LIBRARY, Parse, Raised

# What a repair can do to a page that nobody has seen, from the least to the most.
Reach = Literal["corrects", "fills", "tidies", "replaces", "deletes"]
# Each is true where the library finds the field in the markup.
MARKUP_GIVES = {
    "title": 'self.schema.data.get("name")',
    "yields": 'self.schema.data.get("recipeYield")',
    **{field: f"self.schema.{field}()" for field in ("author", "ingredients", "instructions")},
}
_NOTHING: tuple[object, ...] = (None, 0, "", "None", ["None"], [], {})
_LOOKUPS = ("self.soup.find", "self.soup.find_all", "self.soup.findAll", "self.soup.select", "self.soup.select_one")


class Reader(NamedTuple):
    """Code that reads a field: a lookup, and a value that is returned if the condition holds."""

    summary: str  # for the pull request; "{}" stands for the selector
    value: str
    condition: str = ""  # blank for always
    lookup: str = ""  # statements before the condition, which cannot raise
    steps: tuple[str, ...] = ()  # statements between the condition and the value
    selectors: tuple[Selector, ...] = ()
    proviso: str = ""  # a last condition, that there is a value: an element may be empty on another page
    is_constant: bool = False
    verb: Literal["return", "raise"] = "return"
    doubt: str = ""  # why it may be wrong, whatever it gives on the sample

    @property
    def selector(self) -> str:
        """Its selectors as one."""
        return ", ".join(map(str, self.selectors))

    def lines(self, guard: str = "") -> list[str]:
        """Write it, to run only where the guard holds too."""
        inside = [*self.steps, f"{self.verb} {self.value}"]
        conditions = [self.condition, guard] if self.selectors else [guard, self.condition]
        condition = " and ".join(filter(None, [*conditions, self.proviso]))
        return [*self.lookup.splitlines(), *([f"if {condition}:", *_indented(inside)] if condition else inside)]


class Repair(NamedTuple):
    """One way to mend a field."""

    field: str
    reach: Reach
    reader: Reader
    methods: Mapping[str, str]  # by name, and indented. A blank one is deleted.


def patched(scraper: ScraperSource, repairs: Iterable[Repair]) -> ScraperSource:
    """Give the scraper with all of these repairs."""
    return scraper.edited({name: text for each in repairs for name, text in each.methods.items()})


class Method:
    """A field's method as it is today. Where the scraper has none, it is one that does the same."""

    def __init__(self, scraper: ScraperSource, field: str, *, has_markup: bool = True) -> None:
        """`has_markup` says whether all of the host's pages have Recipe markup."""
        self._field, self._is_default = field, scraper.only_reads_markup(field)
        self.is_written = field in scraper.methods or field in scraper.inherited
        if field not in scraper.methods:
            # Without markup the library raises, where `self.schema` gives a blank. Its plugins do more for some fields.
            is_same = field in (*TIMES, "yields", "ratings", "nutrients") or (field in MARKUP_GIVES and has_markup)
            old = "self.schema" if is_same and self._is_default else "super()"
            scraper = scraper.with_method(field, method_of(field, [f"return {old}.{field}()"]))
        self._scraper, self._node, lines = scraper, scraper.methods[field], scraper.text.split("\n")
        statements = self._node.body[bool(ast.get_docstring(self._node)) :]
        start, end = span_of(self._node, lines)
        first = span_of(statements[0], lines)[0] if statements else end
        self._head, self._last = lines[start:first], statements[-1] if statements else None
        self._body = [line.removeprefix(BODY_INDENT) for line in lines[first:end]]
        self._last_at = span_of(self._last, lines)[0] - first if self._last else 0
        self._last_code_at = self._last.lineno - 1 - first if self._last else 0
        # Such a body cannot be moved line by line.
        self.is_editable = bool(statements) and all(
            not line.strip() or line.startswith(BODY_INDENT) for line in lines[first:end]
        )

    def replacing(self, reader: Reader) -> Iterator[Repair]:
        """Yield the repair that asks the reader first, and the old code where the reader finds nothing."""
        if reader.condition:
            yield self._repair("replaces", reader, [*reader.lines(), *self._spaced_body()])
        elif not self.is_written:
            yield self._repair("replaces", reader, reader.lines())

    def filling(self, reader: Reader, gaps: Sequence[Parse]) -> Iterator[Repair]:
        """Yield repairs that ask the reader only where the old code gives nothing, as it does in these parses."""
        if self._is_default and self._field in ("image", "site_name"):
            return  # Plugins fill these in after the method has run, so the method cannot know of a gap.
        # The one group that the library falls back on is no gap that code could test for.
        raised = [self._raised(parse) for parse in gaps if parse.values.get(self._field) in _NOTHING]
        bodies = [self._after_last(reader)] * ("" in raised and not self._is_anchored_in_markup)
        if raised and (anchor := self._anchor()):
            bodies.append([*reader.lines(f"not {anchor}"), *self._spaced_body()])
        if caught := sorted({name for name in raised if hasattr(builtins, name) or name in LIBRARY_EXCEPTIONS}):
            handler = [*reader.lines(), *["raise"] * bool(reader.condition)]
            names = caught[0] if len(caught) == 1 else f"({', '.join(caught)})"
            bodies.append(["try:", *_indented(self._body), f"except {names}:", *_indented(handler)])
        yield from (self._repair("fills", reader, body) for body in bodies if body)

    def tidying(self, reader: Reader) -> Iterator[Repair]:
        """Yield the repair that passes the old value through a reader, which finds it under the field's name."""
        uses = re.compile(rf"\b{self._field}\b")
        if self._is_default and len(uses.findall("".join(reader.lines()))) == 1:
            old, name = [], f"self.schema.{self._field}()"
        elif self._is_default:
            old, name = [f"{self._field} = self.schema.{self._field}()"], self._field
        elif isinstance(self._last, ast.Return) and isinstance(self._last.value, ast.Call | ast.ListComp | ast.Name):
            old, name = self._assigning_last(reader)
        else:
            return
        yield self._repair("tidies", reader, [*old, *(uses.sub(name, line) for line in reader.lines())])

    def rewriting(self, summary: str, old: re.Pattern[str], new: str) -> Iterator[Repair]:
        """Yield the repair that writes some calls of the old code in another way, if it has any."""
        if (body := [old.sub(new, line) for line in self._body]) != self._body:
            yield self._repair("tidies", Reader(summary, ""), body)

    def _repair(self, reach: Reach, reader: Reader, body: Iterable[str]) -> Repair:
        method = "\n".join([*self._head, *(line and BODY_INDENT + line for line in body)])
        return Repair(self._field, reach, reader, {self._field: method})

    def _spaced_body(self) -> list[str]:
        return [*[""] * (len(self._body) > 1), *self._body]

    def _assigning_last(self, reader: Reader) -> tuple[list[str], str]:
        """Give the body without its last `return`, and the variable that then holds the value for a reader."""
        at = self._last_code_at
        name = self._body[at].removeprefix("return ")
        if name.isidentifier() and not re.search(rf"\b{name} (?::?=|in) ", " ".join(reader.lines())):
            return self._body[:at], name
        assignment = self._body[at].replace("return", f"{self._field} =", 1)
        return [*self._body[:at], assignment, *self._body[at + 1 :]], self._field

    def _after_last(self, reader: Reader) -> list[str]:
        """Write a body that reads on where the old code has come to its end with nothing."""
        match self._last:
            case ast.Raise() | ast.Return() if "StaticValueException" in ast.unparse(self._last):
                return []
            case ast.Raise() | ast.Return(None | ast.Constant(None | 0 | "") | ast.List([])):
                before, last = self._body[: self._last_at], self._body[self._last_at :]
                return [*before, *reader.lines(), *last] if reader.condition else []
            case ast.Return():
                old, name = self._assigning_last(reader)
                return [*old, *reader.lines(f"not {name}"), f"return {name}"]
        return [*self._body, "", *reader.lines()]

    @property
    def _is_anchored_in_markup(self) -> bool:
        return self._is_default and self._field in MARKUP_GIVES and self._field != "yields"

    def _anchor(self) -> str:
        """Give the one lookup that all of the old value is made from, if there is one: without it, there is none."""
        if self._is_default:
            return MARKUP_GIVES.get(self._field, "")
        reached, read, nodes = [self._field], set[str](), list[ast.AST]()
        for method in map(self._scraper.methods.__getitem__, reached):
            nodes += ast.walk(method)
            read |= own_attributes(method)
            reached += sorted(read.intersection(self._scraper.methods).difference(reached))
        lookups = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) in _LOOKUPS]
        uses = sum(isinstance(node, ast.Attribute) and ast.unparse(node) == "self.soup" for node in nodes)
        has_other_source = read - {"soup", *reached} or any(map(_is_other_source, nodes))
        if has_other_source or uses != len(lookups) or len(set(map(ast.unparse, lookups))) != 1:
            return ""
        names = {node.id for node in ast.walk(lookups[0]) if isinstance(node, ast.Name)}
        return ast.unparse(lookups[0]) if names == {"self"} else ""

    def _raised(self, parse: Parse) -> str:
        """Name the exception that left the method itself, before any plugin caught it. Blank if it gave nothing."""
        raised: Raised | None = parse.errors["raised"].get(self._field)
        if raised is None or self._field in parse.errors["not_provided"] or isinstance(self._last, ast.Raise):
            return ""
        if self._is_default and raised["own"]:
            return "ElementNotFoundInHtml" if self._field == "language" else "SchemaOrgException"
        while (
            not self._is_default
            and "during" in raised
            and not any(_is_in_a_scraper(file) for file, _, _ in raised["frames"])
        ):
            raised = raised["during"]
        return raised["type"]


def _indented(lines: Iterable[str]) -> list[str]:
    return [line and f"    {line}" for line in lines]


def _is_other_source(node: ast.AST) -> bool:
    """Tell whether code gives a value that is not from the page's tree: a constant, or that of a base class."""
    match node:
        case ast.Name("super" | "StaticValueException"):
            return True
        case ast.Return(value) | ast.IfExp(orelse=value) | ast.BoolOp(values=[*_, value]):
            return isinstance(value, ast.Constant) and bool(value.value)
    return False


def _is_in_a_scraper(file: str) -> bool:
    return file.startswith(f"{LIBRARY}/") and not file.startswith((f"{LIBRARY}/_", f"{LIBRARY}/plugins/"))
