"""The repairs to try for one field, the most cautious first.

The order is: correct a misused exception, take the library's mixin, tidy the old value, guard a lookup, fill a gap, and
replace the old value. A *gap* is a faulty page on which the scraper gives no value at all.
"""

import ast
import textwrap
from collections.abc import Collection, Iterator, Sequence

from harness.addresses import host_of
from harness.fix.examples import Example
from harness.fix.fields.lists import code_for_list
from harness.fix.fields.markup import code_for_markup, default_code
from harness.fix.fields.optional import code_for_optional
from harness.fix.fields.tidying import tidy_repairs
from harness.fix.fields.values import code_for_value
from harness.fix.placing import FieldCode, Method, Repair
from harness.fix.selectors import squeezed
from harness.fix.source import MIXIN, MIXIN_CLASSES, ScraperSource, own_attributes, span_of
from harness.records.outcomes import DECIDING, TIMES
from harness.records.parsing import Parse
from harness.records.stated import LIST_FIELDS, PageReading

_MOST_FROM_TEXT = 3  # ways of reading the page's text that are tried for one field
_NOT_PROVIDED = "FieldNotProvidedByWebsiteException"
_STATIC_VALUE = "StaticValueException"


def repairs_for(
    scraper: ScraperSource, examples: Sequence[Example], constants: Collection[str] | None
) -> Iterator[Repair]:
    """Yield repairs for the examples' field.

    `constants` has the fields for which the release takes a StaticValueException. It is None if several hosts share
    the scraper, and so no constant can be right.
    """
    field = examples[0].field
    if corrected := _with_exceptions_corrected(scraper, field):
        yield Repair(field, "corrects", FieldCode("raise the library's exception with `return_value`", ""), corrected)
        scraper = scraper.with_method(field, corrected[field])
    method = Method(scraper, field, has_markup=all(example.reading.markup for example in examples))
    if not method.is_editable:
        return
    has_plugin = any(example.tree.css_first(f"[class^='{MIXIN_CLASSES}']") for example in examples)
    if has_plugin and field in scraper.mixin_fields and not method.is_written:
        yield Repair(field, "fills", FieldCode(f"take {MIXIN}", ""), {field: ""}, adds_mixin=True)
    default = [] if scraper.only_reads_markup(field) else [default_code(field)]
    from_text = _code_for_text(examples)[:_MOST_FROM_TEXT]
    from_markup = code_for_markup(examples)
    constant = [] if constants is None else _constant(examples, is_static=field in constants)

    yield from tidy_repairs(method, examples)
    empty = [example for example in examples if example.is_faulty and example.value is None]
    if empty:
        gaps = [example.verdict.parse for example in empty]
        fillers = [*default, *from_text, *(from_markup if method.is_written else ()), *constant]
        if corrected and _only_says_not_provided(corrected[field]):
            yield from map(method.instead, fillers)
        yield from method.guarding(gaps, is_stated=any(example.evidence.stated for example in empty))
        for code in fillers:
            yield from method.filling(code, gaps)
    for code in (*default, *from_markup, *from_text, *constant):
        yield from method.replacing(code)


def _code_for_text(examples: Sequence[Example]) -> list[FieldCode]:
    """Propose code that reads the examples' field from the text of their pages, the best first."""
    field = examples[0].field
    if field in LIST_FIELDS:
        return code_for_list(examples)
    if field in DECIDING or field in TIMES:
        return code_for_value(examples)
    return code_for_optional(examples)


def _only_says_not_provided(method: str) -> bool:
    """Tell whether a method says that the site lacks its field, and has no other line or comment."""
    return [line.strip() for line in method.split("\n")[1:]] == [f"raise {_NOT_PROVIDED}(return_value=None)"]


def with_plain_groups(scraper: ScraperSource, repair: Repair, failures: Sequence[Parse]) -> Iterator[Repair]:
    """Yield a repair of the ingredients again, with a repair of their groups added.

    On the pages of `failures`, the scraper's own groups fail with the new ingredients. There they are left to the
    library.
    """
    field = "ingredient_groups"
    if field not in scraper.methods or field in repair.methods:
        return
    method = Method(scraper, field)
    if method.is_editable:
        for other in method.filling(default_code(field), failures):
            code = repair.code._replace(doubt=repair.code.doubt or other.code.doubt)
            yield repair._replace(code=code, methods={**repair.methods, **other.methods})


def _constant(examples: Sequence[Example], *, is_static: bool) -> list[FieldCode]:
    """Propose a constant if all pages state the same, and it can hold for a whole site.

    With `is_static`, the constant is raised as a StaticValueException. Otherwise it is returned.
    """
    values = {str(example.evidence.stated) for example in examples if example.evidence.stated}
    if len(values) != 1:
        return []
    [value] = values
    field = examples[0].field
    is_site_as_author = field == "author" and _is_name_of_site(value, examples[0].reading)
    if field not in ("site_name", "language") and not is_site_as_author:
        return []
    if is_static:
        return [
            FieldCode("give a constant", f"{_STATIC_VALUE}(return_value={value!r})", verb="raise", is_constant=True)
        ]
    return [FieldCode("give a constant", repr(value), or_blank=repr(value), is_constant=True)]


def _is_name_of_site(name: str, reading: PageReading) -> bool:
    """Tell whether a name is the first part of a page's host, or what the page calls its site."""
    stated = [str(statement.value) for statement in reading.statements.get("site_name", ())]
    names = [host_of(reading.url).partition(".")[0], *stated]
    return squeezed(name) in map(squeezed, names)


def _with_exceptions_corrected(scraper: ScraperSource, field: str) -> dict[str, str]:
    """Give a field's method, by its name, with each misuse of the library's two exceptions corrected.

    They must be raised and not returned, and must be given `return_value`. The result is empty if nothing was wrong.
    """
    if not (method := scraper.methods.get(field)):
        return {}
    lines = scraper.text.split("\n")
    start, end = span_of(method, lines)
    edited = lines[:end]
    exits = [node for node in ast.walk(method) if isinstance(node, ast.Raise | ast.Return)]
    for node in sorted(exits, key=lambda node: -node.lineno):
        if corrected := _corrected(node):
            comment = lines[(node.end_lineno or 0) - 1].encode()[node.end_col_offset :].decode()
            edited[node.lineno - 1 : node.end_lineno] = [textwrap.indent(corrected, " " * node.col_offset) + comment]
    return {field: "\n".join(edited[start:])} if edited != lines[:end] else {}


def _corrected(node: ast.Raise | ast.Return) -> str | None:
    """Write the right `raise` for a statement that misuses `_NOT_PROVIDED` or `_STATIC_VALUE`, or else give None."""
    is_raised = isinstance(node, ast.Raise)
    match node.exc if isinstance(node, ast.Raise) else node.value:
        case ast.Call(ast.Name(name), [], [ast.keyword("return_value", value)]) if name in (
            _NOT_PROVIDED,
            _STATIC_VALUE,
        ):
            return None if is_raised else f"raise {name}(return_value={ast.unparse(value)})"
        case ast.Call(ast.Name(name), [value]) | ast.Call(ast.Name(name), [], [ast.keyword(_, value)]) if (
            name == _STATIC_VALUE
        ):
            return f"raise {name}(return_value={ast.unparse(value)})"
        case ast.Call(ast.Name(name)) | ast.Name(name) if name == _NOT_PROVIDED:
            return f"raise {name}(return_value=None)"
    return None


def without_setup(scraper: ScraperSource) -> Repair | None:
    """Give the repair that deletes `__init__`, and the methods that need what it sets."""
    if not (setup := scraper.methods.get("__init__")):
        return None
    gone = own_attributes(setup, ast.Store) - {"schema", "soup", "url"}
    deleted = ["__init__"]
    while dependent := [
        name for name, method in scraper.methods.items() if name not in deleted and own_attributes(method) & gone
    ]:
        deleted += dependent
        gone |= {name for name in dependent if name not in scraper.fields}
    code = FieldCode(
        "delete it, and the methods that need it", "", doubt="it deletes code that may serve other layouts"
    )
    return Repair("__init__", "deletes", code, dict.fromkeys(deleted, ""))
