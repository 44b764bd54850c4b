"""Putting new code into a scraper's method, so that the old code and its comments stay."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from harness.fix.guards import Lookup, failed_lookups, raised_in_a_scraper, twins_of
from harness.fix.selectors import ScraperSelector
from harness.fix.source import BODY_INDENT, LIBRARY_EXCEPTIONS, ScraperSource, method_of, names_in, replaced, span_of
from harness.records.outcomes import TIMES
from harness.records.parsing import Parse, Raised

# What a repair can do to a page that nobody has seen, from the least to the most.
Reach = Literal["corrects", "guards", "fills", "tidies", "replaces", "deletes"]
# For these, `self.schema` gives a blank where the markup has nothing.
NEVER_RAISE = ("author", "ingredients", "instructions")
# Each is true where the library finds the field in the markup.
MARKUP_GIVES = {
    "title": 'self.schema.data.get("name")',
    "yields": 'self.schema.data.get("recipeYield")',
    "total_time": 'self.schema.data.keys() & {"totalTime", "prepTime", "cookTime"}',
    "prep_time": 'self.schema.data.get("prepTime")',
    "cook_time": 'self.schema.data.get("cookTime")',
    **{field: f"self.schema.{field}()" for field in NEVER_RAISE},
}
_NOTHING: tuple[object, ...] = (None, 0, "", "None", ["None"], [], {})
# What a method gives for nothing, where that is not None. A plugin of the library makes the text "None" of None.
_BLANKS = {"ingredients": "[]", "instructions": '""', "ingredient_groups": "super().ingredient_groups()"}
_LONGEST_CONDITION = 76  # that black leaves on one line


class FieldCode(NamedTuple):
    """Code that reads a field: a lookup, and a value that is returned if the condition holds."""

    summary: str  # for the pull request; "{}" stands for the selector
    value: str
    condition: str = ""  # blank for always
    lookup: str = ""  # statements before the condition, which cannot raise
    steps: tuple[str, ...] = ()  # statements between the condition and the value
    selectors: tuple[ScraperSelector, ...] = ()
    or_blank: str = ""  # condition and value as one expression, which is blank where the page has nothing
    name: str = ""  # for a value that may be blank although the condition holds: an element may be empty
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
        conditions = [self.condition, guard] if self.lookup else [guard, self.condition]
        lookup, both = self.lookup.splitlines(), " and ".join(filter(None, conditions))
        if guard and self.condition and lookup and (len(both) > _LONGEST_CONDITION or len(lookup) > 1):
            return [f"if {guard}:", *_indented(self.lines())]
        return [*lookup, *([f"if {both}:", *_indented(inside)] if both else inside)]

    def last_lines(self, field: str) -> list[str]:
        """Write it to leave the method, whether or not it finds a value."""
        if self.or_blank:
            return [*self.lookup.splitlines(), f"return {self.or_blank}"]
        if not (self.lookup or self.steps) or not self.condition:
            return self._replace(condition="").lines()
        return [*self.lines(), f"return {_BLANKS.get(field)}"]


class Repair(NamedTuple):
    """One way to mend a field."""

    field: str
    reach: Reach
    reader: FieldCode
    methods: Mapping[str, str]  # by name, and indented. A blank one is deleted.
    adds_mixin: bool = False  # the library's, for WP Recipe Maker


def patched(scraper: ScraperSource, repairs: Iterable[Repair]) -> ScraperSource:
    """Give the scraper with all of these repairs."""
    repairs = list(repairs)
    scraper = scraper.edited({name: text for each in repairs for name, text in each.methods.items()})
    return scraper.with_mixin() if any(each.adds_mixin for each in repairs) else scraper


class Method:
    """A field's method as it is today. Where the scraper has none, it is one that does the same."""

    def __init__(self, scraper: ScraperSource, field: str, *, has_markup: bool = True) -> None:
        """`has_markup` says whether all of the host's pages have Recipe markup."""
        self._field, self._is_default = field, scraper.only_reads_markup(field)
        self.is_written = field in scraper.methods or field in scraper.inherited
        if field not in scraper.methods:
            # Without markup, `self.schema.title()` crashes. The library's plugins do more for some other fields.
            is_same = field in (*TIMES, *NEVER_RAISE, "yields", "ratings", "nutrients") or (
                field == "title" and has_markup
            )
            old = "self.schema" if is_same and self._is_default else "super()"
            scraper = scraper.with_method(field, method_of(field, [f"return {old}.{field}()"]))
        self._scraper, self._node, lines = scraper, scraper.methods[field], scraper.text.split("\n")
        statements = self._node.body[bool(ast.get_docstring(self._node)) :]
        start, end = span_of(self._node, lines)
        first = span_of(statements[0], lines)[0] if statements else end
        self._head, self._last = lines[start:first], statements[-1] if statements else None
        self._body = [line.removeprefix(BODY_INDENT) for line in lines[first:end]]
        self._first = first
        self._last_at = span_of(self._last, lines)[0] - first if self._last else 0
        self._last_code_at = self._last.lineno - 1 - first if self._last else 0
        # Such a body cannot be moved line by line.
        self.is_editable = bool(statements) and all(
            not line.strip() or line.startswith(BODY_INDENT) for line in lines[first:end]
        )

    def replacing(self, reader: FieldCode) -> Iterator[Repair]:
        """Yield the repair that asks the reader first, and the old code where the reader finds nothing."""
        if reader.name:
            condition = f"{reader.condition} and ({reader.name} := {reader.value})"
            reader = reader._replace(condition=condition, value=reader.name)
        if reader.condition:
            yield self._repair("replaces", reader, [*reader.lines(), *self._spaced_body()])
        elif not self.is_written:
            yield self._repair("replaces", reader, reader.lines())

    def filling(self, reader: FieldCode, gaps: Sequence[Parse]) -> Iterator[Repair]:
        """Yield repairs that ask the reader only where the old code gives nothing, as it does in these parses."""
        if self._is_default and self._field in ("image", "site_name"):
            return  # Plugins fill these in after the method has run, so the method cannot know of a gap.
        # The one group that the library falls back on is no gap that code could test for.
        crashes = [self._raised(parse) for parse in gaps if parse.values.get(self._field) in _NOTHING]
        marked = MARKUP_GIVES.get(self._field) if self._is_default else None
        if marked and crashes and self._field not in NEVER_RAISE:
            yield self._repair("fills", reader, [*reader.lines(f"not {marked}"), *self._body])
        if crashes:
            yield from (self._repair("fills", reader, body) for body in self._at_early_exits(reader))
        if None in crashes and not (marked and self._field == "title"):
            yield from (self._repair("fills", reader, body) for body in [self._after_last(reader)] if body)
        for lookup in self._failed_lookups(gaps):
            if lookup.method == self._field:
                method = lookup.guarded(self._scraper, reader.last_lines(self._field))
                yield Repair(self._field, "fills", reader, {self._field: method})
            elif body := self._after_last(reader):
                yield self._with_guards(lookup, self._repair("fills", reader, body))
        yield from self._catching(reader, {self._name_of(raised) for raised in crashes if raised})

    def guarding(self, gaps: Sequence[Parse], *, is_stated: bool) -> Iterator[Repair]:
        """Yield repairs that only guard the lookup of a crash. `is_stated` says whether those pages have a value."""
        reader = FieldCode("guard the lookup that finds nothing", "")
        for lookup in self._failed_lookups(gaps):
            if lookup.method != self._field or not is_stated:
                yield self._with_guards(lookup, self._repair("guards", reader, self._body))

    def instead(self, reader: FieldCode) -> Repair:
        """Give the repair that puts a reader in the place of a body that cannot work."""
        if reader.value == f"self.schema.{self._field}()" and self._field not in self._scraper.inherited:
            return Repair(self._field, "fills", reader, {self._field: ""})  # The library does that by itself.
        return self._repair("fills", reader, reader.last_lines(self._field))

    def tidying(self, reader: FieldCode) -> Iterator[Repair]:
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

    def tidying_rows(self, summary: str, row: str, condition: str) -> Iterator[Repair]:
        """Yield the repair that edits the comprehension which the old code returns. "line" stands for its row."""
        match self._last:
            case ast.Return(
                ast.ListComp(old, [loop])
                | ast.Call(
                    ast.Attribute(ast.Constant("\n"), "join"),
                    [ast.ListComp(old, [loop]) | ast.GeneratorExp(old, [loop])],
                )
            ):
                if isinstance(old, ast.Name) or (isinstance(old, ast.Call) and not condition):
                    code = ast.get_source_segment(self._scraper.text, old) or ""
                    text, end = self._scraper.text, (loop.ifs or [loop.iter])[-1]
                    if condition:
                        last = ast.get_source_segment(text, end) or ""
                        last = f"({last})" if isinstance(end, ast.BoolOp) else last
                        text = replaced(text, end, f"{last} {'and' if loop.ifs else 'if'} {_of(code, condition)}")
                    yield self._tidied(summary, replaced(text, old, _of(code, row)))

    def unjoining(self) -> Iterator[Repair]:
        """Yield the repair that returns the list which the old code joins into one text."""
        match self._last:
            case ast.Return(ast.Call(ast.Attribute(ast.Constant("\n"), "join"), [ast.ListComp() as rows]) as joined):
                code = ast.get_source_segment(self._scraper.text, rows) or ""
                yield self._tidied("give a list, and not one text", replaced(self._scraper.text, joined, code))

    def _tidied(self, summary: str, text: str) -> Repair:
        method = ScraperSource(text, self._scraper.name, ()).text_of(self._field)
        return Repair(self._field, "tidies", FieldCode(summary, ""), {self._field: method})

    def rewriting(self, summary: str, old: re.Pattern[str], new: str) -> Iterator[Repair]:
        """Yield the repair that writes some calls of the old code in another way, if it has any."""
        if (body := old.sub(new, "\n".join(self._body)).split("\n")) != self._body:
            yield self._repair("tidies", FieldCode(summary, ""), body)

    def _repair(self, reach: Reach, reader: FieldCode, body: Iterable[str]) -> Repair:
        method = "\n".join([*self._head, *(line and BODY_INDENT + line for line in body)])
        return Repair(self._field, reach, reader, {self._field: method})

    def _failed_lookups(self, gaps: Sequence[Parse]) -> list[Lookup]:
        crashes = () if self._is_default else filter(None, map(self._raised, gaps))
        return list(dict.fromkeys(each for raised in crashes for each in failed_lookups(self._scraper, raised)))

    def _with_guards(self, lookup: Lookup, repair: Repair) -> Repair:
        """Make a lookup's method, and its twins, give what each already gives for nothing."""
        methods = dict(repair.methods)
        for each in (*twins_of(lookup, self._scraper, self._field), lookup):
            last = self._scraper.methods[each.method].body[-1]
            is_blank = isinstance(last, ast.Return) and _gives_nothing(last)
            leaving = ast.unparse(last) if is_blank else f"return {_BLANKS.get(each.method)}"
            methods[each.method] = each.guarded(self._scraper, [leaving])
        return repair._replace(methods=methods)

    def _catching(self, reader: FieldCode, names: set[str]) -> Iterator[Repair]:
        """Yield the last resort, which wraps the old code in `try`."""
        if not (caught := sorted(name for name in names if hasattr(builtins, name) or name in LIBRARY_EXCEPTIONS)):
            return
        if hidden := [name for name in caught if name not in LIBRARY_EXCEPTIONS]:
            reader = reader._replace(doubt=reader.doubt or f"it catches {hidden[0]}, which would hide other bugs too")
        handler = [*reader.lines(), "raise"] if reader.condition else reader.lines()
        listed = caught[0] if len(caught) == 1 else f"({', '.join(caught)})"
        yield self._repair("fills", reader, ["try:", *_indented(self._body), f"except {listed}:", *_indented(handler)])

    def _spaced_body(self) -> list[str]:
        return [*[""] * (len(self._body) > 1), *self._body]

    def _assigning_last(self, reader: FieldCode) -> tuple[list[str], str]:
        """Give the body without its last `return`, and the variable that then holds the value for a reader."""
        at = self._last_code_at
        name = self._body[at].removeprefix("return ")
        if name.isidentifier() and not re.search(rf"\b{name} (?::?=|in) ", " ".join(reader.lines())):
            return self._body[:at], name
        assignment = self._body[at].replace("return", f"{self._field} =", 1)
        return [*self._body[:at], assignment, *self._body[at + 1 :]], self._field

    def _at_early_exits(self, reader: FieldCode) -> Iterator[list[str]]:
        """Yield bodies that read on where a guard of the old code gives up."""
        for guard in self._node.body:
            match guard:
                case ast.If(body=[leaving]) if _gives_nothing(leaving) and leaving.lineno > guard.lineno:
                    at, end = leaving.lineno - 1 - self._first, (leaving.end_lineno or 0) - self._first
                    is_needless = not reader.condition or (reader.or_blank and isinstance(leaving, ast.Return))
                    if is_needless and "#" not in self._body[end - 1]:
                        yield [*self._body[:at], *_indented(reader.last_lines(self._field)), *self._body[end:]]
                    else:
                        yield [*self._body[:at], *_indented(reader.lines()), *self._body[at:]]

    def _after_last(self, reader: FieldCode) -> list[str]:
        """Write a body that reads on where the old code has come to its end with nothing."""
        match self._last:
            case ast.Raise() | ast.Return() if "StaticValueException" in ast.unparse(self._last):
                return []
            case ast.stmt() if _gives_nothing(self._last):
                before, last = self._body[: self._last_at], self._body[self._last_at :]
                return [*before, *reader.lines(), *last] if reader.condition else []
            case ast.Return(ast.Call() | ast.Name() | ast.ListComp() | ast.BoolOp(ast.Or()) as old_value) if (
                reader.or_blank and self._is_plain(reader)
            ):
                # `or` binds less than `and`, but few readers know that by heart.
                new_value = f"({reader.or_blank})" if " and " in reader.or_blank else reader.or_blank
                code = ast.get_source_segment(self._scraper.text, old_value)
                return [*self._body[: self._last_code_at], *reader.lookup.splitlines(), f"return {code} or {new_value}"]
            case ast.Return():
                old, name = self._assigning_last(reader)
                return [*old, *reader.lines(f"not {name}"), f"return {name}"]
        return [*self._body, "", *(reader.last_lines(self._field) if reader.or_blank else reader.lines())]

    def _is_plain(self, reader: FieldCode) -> bool:
        """Tell whether the last statement has no comment, and needs no variable that a reader sets."""
        last, taken = self._body[self._last_code_at :], re.findall(r"^\w+", reader.lookup, re.M)
        return "#" not in "".join(last) and names_in(self._node).isdisjoint(taken)

    def _raised(self, parse: Parse) -> Raised | None:
        """Give the exception that left the method itself. None if it gave nothing."""
        raised: Raised | None = parse.errors["raised"].get(self._field)
        if raised is None or self._field in parse.errors["not_provided"]:
            return None
        if self._is_default:
            return None if raised["own"] and self._field in NEVER_RAISE else raised
        raised = raised_in_a_scraper(raised)
        is_meant = isinstance(self._last, ast.Raise) and not any(failed_lookups(self._scraper, raised))
        return None if is_meant else raised

    def _name_of(self, raised: Raised) -> str:
        if self._is_default and raised["own"]:
            return "ElementNotFoundInHtml" if self._field == "language" else "SchemaOrgException"
        return raised["type"]


def _gives_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise() | ast.Return(None | ast.Constant(None | 0 | "") | ast.List([]) | ast.Dict([])):
            return "StaticValueException" not in ast.unparse(statement)
    return False


def _of(row: str, code: str) -> str:
    return re.sub(r"\bline\b", lambda _: row, code)


def _indented(lines: Iterable[str]) -> list[str]:
    return [line and f"    {line}" for line in lines]
