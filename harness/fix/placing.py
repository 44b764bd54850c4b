"""Putting new code into a scraper's method, so that the old code and its comments stay.

`fields/` says how a field could be read, as a `FieldCode`. `Method` knows the scraper's present method, and where such
code can go in it: before the old code, where the old code gives nothing, or around its result. Each placement is a
`Repair`.
"""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from harness.fix.guards import Lookup, failed_lookups, raised_in_a_scraper, same_lookups_elsewhere
from harness.fix.selectors import ScraperSelector
from harness.fix.source import (
    BODY_INDENT,
    LIBRARY_EXCEPTIONS,
    ScraperSource,
    indented,
    method_of,
    names_in,
    replaced,
    span_of,
)
from harness.records.outcomes import TIMES
from harness.records.parsing import Parse, Raised

# What a repair does, ordered by how much it could change on a page that nobody has seen. It corrects a misused
# exception, guards a lookup, fills a gap, tidies the old value, replaces the old value, or deletes code.
RepairKind = Literal["corrects", "guards", "fills", "tidies", "replaces", "deletes"]
# For these, `self.schema` gives a blank where the markup has nothing.
NEVER_RAISE = ("author", "ingredients", "instructions")
# For each field, a condition that is true where the library finds the field in the markup.
MARKUP_GIVES = {
    "title": 'self.schema.data.get("name")',
    "yields": 'self.schema.data.get("recipeYield")',
    "total_time": 'self.schema.data.keys() & {"totalTime", "prepTime", "cookTime"}',
    "prep_time": 'self.schema.data.get("prepTime")',
    "cook_time": 'self.schema.data.get("cookTime")',
    **{field: f"self.schema.{field}()" for field in NEVER_RAISE},
}
# For these, a call of `self.schema` does all that the library does by default.
_SAME_AS_SCHEMA = (*TIMES, *NEVER_RAISE, "yields", "ratings", "nutrients")
_NOTHING: tuple[object, ...] = (None, 0, "", "None", ["None"], [], {})
# What a method gives for nothing, where that is not None. A plugin of the library makes the text "None" of None.
_BLANKS = {"ingredients": "[]", "instructions": '""', "ingredient_groups": "super().ingredient_groups()"}
_LONGEST_CONDITION = 76  # that black leaves on one line


class FieldCode(NamedTuple):
    """Python source that reads a field, in parts that can be placed in a method. `lines()` joins them like this:

    lookup:     tag = self.soup.select_one("p.serves")
    condition:  if tag:
    steps:          text = tag.get_text()
    value:          return get_yields(text)
    """

    summary: str  # for the pull request; "{}" stands for the selector
    value: str
    condition: str = ""  # blank for always
    lookup: str = ""  # statements before the condition, which cannot raise
    steps: tuple[str, ...] = ()  # statements between the condition and the value
    selectors: tuple[ScraperSelector, ...] = ()
    or_blank: str = ""  # condition and value as one expression, which is blank where the page has nothing
    name: str = ""  # a variable for the value, if that may be blank although the condition holds and so is tested too
    is_constant: bool = False
    verb: Literal["return", "raise"] = "return"
    doubt: str = ""  # why it may be wrong, whatever it gives on the sample

    @property
    def selector(self) -> str:
        """Its selectors as one CSS selector, joined by commas."""
        return ", ".join(map(str, self.selectors))

    def lines(self, guard: str = "") -> list[str]:
        """Write the lines that return the value if the condition holds. `guard` is a further condition."""
        lookup = self.lookup.splitlines()
        inside = [*self.steps, f"{self.verb} {self.value}"]
        conditions = [self.condition, guard] if lookup else [guard, self.condition]
        both = " and ".join(filter(None, conditions))
        if not both:
            return [*lookup, *inside]
        if guard and self.condition and lookup and (len(both) > _LONGEST_CONDITION or len(lookup) > 1):
            return [f"if {guard}:", *indented(self.lines())]
        return [*lookup, f"if {both}:", *indented(inside)]

    def last_lines(self, field: str) -> list[str]:
        """Write lines that always leave the method: with the value, or else with the field's blank."""
        if self.or_blank:
            return [*self.lookup.splitlines(), f"return {self.or_blank}"]
        if not (self.lookup or self.steps) or not self.condition:
            return self._replace(condition="").lines()
        return [*self.lines(), f"return {_BLANKS.get(field)}"]


class Repair(NamedTuple):
    """One way to mend a field."""

    field: str
    kind: RepairKind
    code: FieldCode
    methods: Mapping[str, str]  # by name, and indented. A blank one is deleted.
    adds_mixin: bool = False  # the scraper gets the library's WPRMMixin as a base


def patched(scraper: ScraperSource, repairs: Iterable[Repair]) -> ScraperSource:
    """Give the scraper with all of `repairs`."""
    repairs = list(repairs)
    scraper = scraper.edited({name: text for each in repairs for name, text in each.methods.items()})
    return scraper.with_mixin() if any(each.adds_mixin for each in repairs) else scraper


class Method:
    """A field's method as it is today, and the repairs that can be made of it.

    Where the scraper has no such method, this stands for one that does what the library does by default.
    """

    def __init__(self, scraper: ScraperSource, field: str, *, has_markup: bool = True) -> None:
        """`has_markup` says whether all of the host's pages have Recipe markup."""
        self._field = field
        self._is_default = scraper.only_reads_markup(field)
        self.is_written = field in scraper.methods or field in scraper.inherited
        if field not in scraper.methods:
            # Without markup, `self.schema.title()` crashes. The library's plugins do more for some other fields.
            schema_is_enough = field in _SAME_AS_SCHEMA or (field == "title" and has_markup)
            old = "self.schema" if schema_is_enough and self._is_default else "super()"
            scraper = scraper.with_method(field, method_of(field, [f"return {old}.{field}()"]))
        self._scraper = scraper
        self._node = scraper.methods[field]
        statements = self._node.body[1:] if ast.get_docstring(self._node) else self._node.body
        lines = scraper.text.split("\n")
        start, end = span_of(self._node, lines)
        first = span_of(statements[0], lines)[0] if statements else end
        self._first = first  # the index of the body's first line in the module
        self._head = lines[start:first]  # the decorators, `def` and the docstring
        self._body = [line.removeprefix(BODY_INDENT) for line in lines[first:end]]
        self._last = statements[-1] if statements else None
        # Where the last statement begins in `_body`: with the comments above it, and without them.
        self._last_at = span_of(self._last, lines)[0] - first if self._last else 0
        self._last_code_at = self._last.lineno - 1 - first if self._last else 0
        # A body on the line of its `def`, or with a string of several lines, cannot be moved line by line.
        is_indented = all(not line.strip() or line.startswith(BODY_INDENT) for line in lines[first:end])
        self.is_editable = bool(statements) and is_indented

    def replacing(self, code: FieldCode) -> Iterator[Repair]:
        """Yield the repair that runs the new code first, and the old code only where the new finds nothing."""
        if code.name:
            condition = f"{code.condition} and ({code.name} := {code.value})"
            code = code._replace(condition=condition, value=code.name)
        if code.condition:
            yield self._repair("replaces", code, [*code.lines(), *self._body_after_blank_line()])
        elif not self.is_written:
            yield self._repair("replaces", code, code.lines())

    def filling(self, code: FieldCode, gaps: Sequence[Parse]) -> Iterator[Repair]:
        """Yield repairs that run the new code only where the old gives nothing, as it does in the parses of `gaps`.

        The new code may go behind a test of the markup, at an early exit of the old code, after its end, after a lookup
        that found nothing, or in an `except`. The repairs come in that order.
        """
        if self._is_default and self._field in ("image", "site_name"):
            return  # Plugins fill these in after the method has run, so the method cannot know of a gap.
        # The one group that the library falls back on is no gap that code could test for.
        empty = [parse for parse in gaps if parse.values.get(self._field) in _NOTHING]
        exceptions = [self._raised(parse) for parse in empty]  # None where it did not crash
        markup_gives = MARKUP_GIVES.get(self._field) if self._is_default else None
        if markup_gives and empty and self._field not in NEVER_RAISE:
            yield self._repair("fills", code, [*code.lines(f"not {markup_gives}"), *self._body])
        if empty:
            yield from (self._repair("fills", code, body) for body in self._at_early_exits(code))
        after_last = self._after_last(code)
        if after_last and None in exceptions and not (markup_gives and self._field == "title"):
            yield self._repair("fills", code, after_last)
        for lookup in self._failed_lookups(gaps):
            if lookup.method == self._field:
                method = lookup.guarded(self._scraper, code.last_lines(self._field))
                yield Repair(self._field, "fills", code, {self._field: method})
            elif after_last:
                yield self._with_guards(lookup, self._repair("fills", code, after_last))
        yield from self._catching(code, {self._exception_name(raised) for raised in exceptions if raised})

    def guarding(self, gaps: Sequence[Parse], *, is_stated: bool) -> Iterator[Repair]:
        """Yield repairs that only guard the lookup of a crash. `is_stated` says whether the pages have a value."""
        code = FieldCode("guard the lookup that finds nothing", "")
        for lookup in self._failed_lookups(gaps):
            if lookup.method != self._field or not is_stated:
                yield self._with_guards(lookup, self._repair("guards", code, self._body))

    def instead(self, code: FieldCode) -> Repair:
        """Give the repair that puts new code in the place of a body that cannot work."""
        if code.value == f"self.schema.{self._field}()" and self._field not in self._scraper.inherited:
            return Repair(self._field, "fills", code, {self._field: ""})  # The library does that by itself.
        return self._repair("fills", code, code.last_lines(self._field))

    def tidying(self, code: FieldCode) -> Iterator[Repair]:
        """Yield the repair that cleans the old value. The new code expects it in a variable with the field's name."""
        uses = re.compile(rf"\b{self._field}\b")
        if self._is_default and len(uses.findall("".join(code.lines()))) == 1:
            old = []
            name = f"self.schema.{self._field}()"
        elif self._is_default:
            old = [f"{self._field} = self.schema.{self._field}()"]
            name = self._field
        elif isinstance(self._last, ast.Return) and isinstance(self._last.value, ast.Call | ast.ListComp | ast.Name):
            old, name = self._assigning_last(code)
        else:
            return
        yield self._repair("tidies", code, [*old, *(uses.sub(name, line) for line in code.lines())])

    def tidying_rows(self, summary: str, row: str, condition: str) -> Iterator[Repair]:
        """Yield the repair that edits the comprehension which the old code returns, if it returns one.

        `row` is the new code for each row, and `condition` keeps a row. In both, `line` stands for the old row.
        """
        match self._last:
            case ast.Return(
                ast.ListComp(old, [loop])
                | ast.Call(
                    ast.Attribute(ast.Constant("\n"), "join"),
                    [ast.ListComp(old, [loop]) | ast.GeneratorExp(old, [loop])],
                )
            ) if isinstance(old, ast.Name) or (isinstance(old, ast.Call) and not condition):
                text = self._scraper.text
                old_row = ast.get_source_segment(text, old) or ""
                if condition:
                    text = _with_filter(text, loop, _for_row(old_row, condition))
                yield self._tidied(summary, replaced(text, old, _for_row(old_row, row)))

    def unjoining(self) -> Iterator[Repair]:
        """Yield the repair that returns the list which the old code joins into one text."""
        match self._last:
            case ast.Return(ast.Call(ast.Attribute(ast.Constant("\n"), "join"), [ast.ListComp() as rows]) as joined):
                old_code = ast.get_source_segment(self._scraper.text, rows) or ""
                yield self._tidied("give a list, and not one text", replaced(self._scraper.text, joined, old_code))

    def _tidied(self, summary: str, text: str) -> Repair:
        """Make a tidying repair from the edited text of the whole module."""
        method = ScraperSource(text, self._scraper.name, ()).text_of(self._field)
        return Repair(self._field, "tidies", FieldCode(summary, ""), {self._field: method})

    def rewriting(self, summary: str, old: re.Pattern[str], new: str) -> Iterator[Repair]:
        """Yield the repair that writes some calls of the old code in another way, if it has any."""
        body = old.sub(new, "\n".join(self._body)).split("\n")
        if body != self._body:
            yield self._repair("tidies", FieldCode(summary, ""), body)

    def _repair(self, kind: RepairKind, code: FieldCode, body: Iterable[str]) -> Repair:
        method = "\n".join([*self._head, *indented(body, BODY_INDENT)])
        return Repair(self._field, kind, code, {self._field: method})

    def _failed_lookups(self, gaps: Sequence[Parse]) -> list[Lookup]:
        """List the lookups of the scraper's own code that may have caused the crashes among `gaps`."""
        crashes = () if self._is_default else filter(None, map(self._raised, gaps))
        return list(dict.fromkeys(each for raised in crashes for each in failed_lookups(self._scraper, raised)))

    def _with_guards(self, lookup: Lookup, repair: Repair) -> Repair:
        """Add to a repair a guard after a lookup, and after the same lookup in the field's other helpers."""
        methods = dict(repair.methods)
        for each in (*same_lookups_elsewhere(lookup, self._scraper, self._field), lookup):
            last = self._scraper.methods[each.method].body[-1]
            is_blank = isinstance(last, ast.Return) and _gives_nothing(last)
            leaving = ast.unparse(last) if is_blank else f"return {_BLANKS.get(each.method)}"
            methods[each.method] = each.guarded(self._scraper, [leaving])
        return repair._replace(methods=methods)

    def _catching(self, code: FieldCode, names: set[str]) -> Iterator[Repair]:
        """Yield the last resort, which wraps the old code in `try`."""
        caught = sorted(name for name in names if hasattr(builtins, name) or name in LIBRARY_EXCEPTIONS)
        if not caught:
            return
        if hidden := [name for name in caught if name not in LIBRARY_EXCEPTIONS]:
            code = code._replace(doubt=code.doubt or f"it catches {hidden[0]}, which would hide other bugs too")
        handler = [*code.lines(), "raise"] if code.condition else code.lines()
        listed = caught[0] if len(caught) == 1 else f"({', '.join(caught)})"
        yield self._repair("fills", code, ["try:", *indented(self._body), f"except {listed}:", *indented(handler)])

    def _body_after_blank_line(self) -> list[str]:
        """Give the old body, set apart by a blank line if it has several lines."""
        return ["", *self._body] if len(self._body) > 1 else self._body

    def _assigning_last(self, code: FieldCode) -> tuple[list[str], str]:
        """Give the body without its last `return`, and the name of the variable that then holds the value."""
        at = self._last_code_at
        name = self._body[at].removeprefix("return ")
        if name.isidentifier() and not re.search(rf"\b{name} (?::?=|in) ", " ".join(code.lines())):
            return self._body[:at], name
        assignment = self._body[at].replace("return", f"{self._field} =", 1)
        return [*self._body[:at], assignment, *self._body[at + 1 :]], self._field

    def _at_early_exits(self, code: FieldCode) -> Iterator[list[str]]:
        """Yield a body for each `if` in which the old code gives up, with the new code at that place."""
        for guard in self._node.body:
            match guard:
                case ast.If(body=[leaving]) if _gives_nothing(leaving) and leaving.lineno > guard.lineno:
                    at = leaving.lineno - 1 - self._first
                    end = (leaving.end_lineno or 0) - self._first
                    # The old exit is needless if the new code always leaves the method itself.
                    is_needless = not code.condition or (code.or_blank and isinstance(leaving, ast.Return))
                    if is_needless and "#" not in self._body[end - 1]:
                        yield [*self._body[:at], *indented(code.last_lines(self._field)), *self._body[end:]]
                    else:
                        yield [*self._body[:at], *indented(code.lines()), *self._body[at:]]

    def _after_last(self, code: FieldCode) -> list[str]:
        """Write a body that runs the new code where the old ends with nothing. It is empty if none can be written."""
        match self._last:
            case ast.Raise() | ast.Return() if "StaticValueException" in ast.unparse(self._last):
                return []
            case ast.stmt() if _gives_nothing(self._last):
                before, last = self._body[: self._last_at], self._body[self._last_at :]
                return [*before, *code.lines(), *last] if code.condition else []
            case ast.Return(ast.Call() | ast.Name() | ast.ListComp() | ast.BoolOp(ast.Or()) as old_value) if (
                code.or_blank and self._can_append_or(code)
            ):
                # `or` binds less than `and`, but few people know that by heart.
                new_value = f"({code.or_blank})" if " and " in code.or_blank else code.or_blank
                old_code = ast.get_source_segment(self._scraper.text, old_value)
                return [
                    *self._body[: self._last_code_at],
                    *code.lookup.splitlines(),
                    f"return {old_code} or {new_value}",
                ]
            case ast.Return():
                old, name = self._assigning_last(code)
                return [*old, *code.lines(f"not {name}"), f"return {name}"]
        return [*self._body, "", *(code.last_lines(self._field) if code.or_blank else code.lines())]

    def _can_append_or(self, code: FieldCode) -> bool:
        """Tell whether the last `return` can go on with `or`.

        It must have no comment, and the method must not use a variable that the new code's lookup sets.
        """
        last = self._body[self._last_code_at :]
        taken = re.findall(r"^\w+", code.lookup, re.M)
        return "#" not in "".join(last) and names_in(self._node).isdisjoint(taken)

    def _raised(self, parse: Parse) -> Raised | None:
        """Give the exception with which the method crashed. None if it gave nothing, or raised on purpose."""
        raised: Raised | None = parse.errors["raised"].get(self._field)
        if raised is None or self._field in parse.errors["not_provided"]:
            return None
        if self._is_default:
            return None if raised["own"] and self._field in NEVER_RAISE else raised
        raised = raised_in_a_scraper(raised)
        is_meant = isinstance(self._last, ast.Raise) and not any(failed_lookups(self._scraper, raised))
        return None if is_meant else raised

    def _exception_name(self, raised: Raised) -> str:
        """Give the name under which the patched method must catch an exception."""
        if self._is_default and raised["own"]:
            return "ElementNotFoundInHtml" if self._field == "language" else "SchemaOrgException"
        return raised["type"]


def _gives_nothing(statement: ast.stmt) -> bool:
    """Tell whether a statement leaves a method without a value. A StaticValueException carries one."""
    match statement:
        case ast.Raise() | ast.Return(None | ast.Constant(None | 0 | "") | ast.List([]) | ast.Dict([])):
            return "StaticValueException" not in ast.unparse(statement)
    return False


def _with_filter(text: str, loop: ast.comprehension, condition: str) -> str:
    """Give a module's text with a further condition on one of its comprehensions."""
    end = loop.ifs[-1] if loop.ifs else loop.iter
    old = ast.get_source_segment(text, end) or ""
    if isinstance(end, ast.BoolOp):
        old = f"({old})"
    keyword = "and" if loop.ifs else "if"
    return replaced(text, end, f"{old} {keyword} {condition}")


def _for_row(row: str, code: str) -> str:
    """Put a row's own expression in the place of the name `line`."""
    return re.sub(r"\bline\b", lambda _: row, code)
