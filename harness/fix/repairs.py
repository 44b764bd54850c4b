"""The repairs to try for one field, the most cautious first."""

import ast
import textwrap
from collections.abc import Collection, Iterator, Sequence

from harness.addresses import host_of
from harness.fix.examples import Example
from harness.fix.lists import list_readers
from harness.fix.markup import default_reader, markup_readers
from harness.fix.optional import optional_readers
from harness.fix.placing import FieldCode, Method, Repair
from harness.fix.selectors import squeezed
from harness.fix.source import MIXIN, MIXIN_CLASSES, ScraperSource, own_attributes, span_of
from harness.fix.tidying import tidy_repairs
from harness.fix.values import value_readers
from harness.records.outcomes import DECIDING, TIMES
from harness.records.parsing import Parse
from harness.records.stated import PROPERTY_OF

_MOST_READERS = 3
_ABSENT, _CONSTANT = "FieldNotProvidedByWebsiteException", "StaticValueException"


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
    default = [] if scraper.only_reads_markup(field) else [default_reader(field)]
    learn = (
        list_readers if field in PROPERTY_OF else value_readers if field in (*DECIDING, *TIMES) else optional_readers
    )
    readers = learn(examples)[:_MOST_READERS]
    shapes = markup_readers(examples)
    constant = [] if constants is None else _constant(examples, is_static=field in constants)
    yield from tidy_repairs(method, examples)
    empty = [example for example in examples if example.is_faulty and example.value is None]
    gaps = [example.verdict.parse for example in empty]
    fillers = [*default, *readers, *(shapes if method.is_written else ()), *constant] if gaps else []
    if corrected and _only_denies(corrected[field]):
        yield from map(method.instead, fillers)
    yield from method.guarding(gaps, is_stated=any(example.evidence.stated for example in empty))
    yield from (repair for reader in fillers for repair in method.filling(reader, gaps))
    yield from (repair for reader in (*default, *shapes, *readers, *constant) for repair in method.replacing(reader))


def _only_denies(method: str) -> bool:
    """Tell whether a method says that the site lacks its field, and has no other line or comment."""
    return [line.strip() for line in method.split("\n")[1:]] == [f"raise {_ABSENT}(return_value=None)"]


def with_plain_groups(scraper: ScraperSource, repair: Repair, failures: Sequence[Parse]) -> Iterator[Repair]:
    """Add to a repair of the ingredients that their groups are left to the library, where the old ones fail."""
    field = "ingredient_groups"
    if field in scraper.methods and field not in repair.methods and (method := Method(scraper, field)).is_editable:
        for other in method.filling(default_reader(field), failures):
            reader = repair.reader._replace(doubt=repair.reader.doubt or other.reader.doubt)
            yield repair._replace(reader=reader, methods={**repair.methods, **other.methods})


def _constant(examples: Sequence[Example], *, is_static: bool) -> list[FieldCode]:
    """Give a reader of what all pages state, if it is the kind of value that holds for a whole site."""
    values = {str(example.evidence.stated) for example in examples if example.evidence.stated}
    if len(values) != 1:
        return []
    [value], field, reading = values, examples[0].field, examples[0].reading
    names = [host_of(reading.url).partition(".")[0], *(str(s.value) for s in reading.statements.get("site_name", ()))]
    if field not in ("site_name", "language") and (field != "author" or squeezed(value) not in map(squeezed, names)):
        return []
    if is_static:
        return [FieldCode("give a constant", f"{_CONSTANT}(return_value={value!r})", verb="raise", is_constant=True)]
    return [FieldCode("give a constant", repr(value), or_blank=repr(value), is_constant=True)]


def _with_exceptions_corrected(scraper: ScraperSource, field: str) -> dict[str, str]:
    """Give the method with the library's exceptions raised, and built with `return_value`, if one was not."""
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
    is_raised = isinstance(node, ast.Raise)
    match node.exc if isinstance(node, ast.Raise) else node.value:
        case ast.Call(ast.Name(name), [], [ast.keyword("return_value", value)]) if name in (_ABSENT, _CONSTANT):
            return None if is_raised else f"raise {name}(return_value={ast.unparse(value)})"
        case ast.Call(ast.Name(name), [value]) | ast.Call(ast.Name(name), [], [ast.keyword(_, value)]) if (
            name == _CONSTANT
        ):
            return f"raise {name}(return_value={ast.unparse(value)})"
        case ast.Call(ast.Name(name)) | ast.Name(name) if name == _ABSENT:
            return f"raise {name}(return_value=None)"
    return None


def without_setup(scraper: ScraperSource) -> Repair | None:
    """Give the repair that deletes `__init__`, and the methods that need what it sets."""
    if not (setup := scraper.methods.get("__init__")):
        return None
    gone = own_attributes(setup, ast.Store) - {"schema", "soup", "url"}
    deleted = ["__init__"]
    while needy := [
        name for name, method in scraper.methods.items() if name not in deleted and own_attributes(method) & gone
    ]:
        deleted += needy
        gone |= {name for name in needy if name not in scraper.fields}
    reader = FieldCode(
        "delete it, and the methods that need it", "", doubt="it deletes code that may serve other layouts"
    )
    return Repair("__init__", "deletes", reader, dict.fromkeys(deleted, ""))
