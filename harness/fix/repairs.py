"""The repairs to try for one field, the simplest first."""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence

from harness.addresses import host_of
from harness.fix.examples import Example, Reader
from harness.fix.exceptions import exception_repairs
from harness.fix.lists import list_readers
from harness.fix.markup import PROPERTIES, markup_repairs
from harness.fix.selectors import squeezed
from harness.fix.source import Repair, ScraperSource, method_of
from harness.fix.values import value_readers
from harness.records.outcomes import DECIDING
from harness.records.stated import PROPERTY_OF

_MOST_READERS = 3
_OR_AS_BEFORE = ", or else do as before"
# The library's own reading of these raises or gives None where the markup lacks them, and does not crash.
_MARKUP_IS_SAFE = ("author", "total_time", "yields", "image")


def repairs_for(
    scraper: ScraperSource,
    field: str,
    load: Callable[[], Sequence[Example]],
    *,
    works_somewhere: bool,
    constants: Collection[str] | None,
) -> Iterator[Repair]:
    """Yield repairs for a field. The pages are loaded only once the simple ones have failed.

    `constants` has the fields for which the release takes a StaticValueException. It is None if several hosts share
    the scraper, and so no constant can be right.
    """
    # The scraper's author may know better than the markup, so what they meant is tried first.
    yield from exception_repairs(scraper, field)
    # An override of the list would go on reading the old way.
    drops = ("instructions_list",) if field == "instructions" else ()
    if field in scraper.methods and (not scraper.only_reads_markup(field) or field == "image"):
        yield Repair(field, "delete the override, so that the library's default is used", drops=drops)
    if scraper.extends_a_scraper and field in PROPERTIES:
        yield Repair(field, "read the markup", method_of(field, [f"return self.schema.{field}()"]), drops)
    # All that follows is worked out at once, so that the pages need not stay in memory.
    learnt = list(_learnt(scraper, load(), works_somewhere, constants))
    yield from (repair if repair.summary.endswith(_OR_AS_BEFORE) else repair._replace(drops=drops) for repair in learnt)


def _learnt(
    scraper: ScraperSource, examples: Sequence[Example], works_somewhere: bool, constants: Collection[str] | None
) -> Iterator[Repair]:
    if not examples or examples[0].field not in DECIDING:
        return
    field = examples[0].field
    yield from markup_repairs(examples)
    if constants is not None and (value := _constant(examples)):
        body = f"raise StaticValueException(return_value={value!r})" if field in constants else f"return {value!r}"
        yield Repair(field, "give a constant", method_of(field, [body]))
    has_old_code = works_somewhere and not scraper.only_reads_markup(field)
    if has_old_code and field in PROPERTIES:
        yield Repair(field, f"read the markup{_OR_AS_BEFORE}", scraper.before_old_body(field, _markup_first(field)))
    learn = list_readers if field in PROPERTY_OF else value_readers
    readers = learn(examples)[:_MOST_READERS]
    yield from (
        _guarded(scraper, field, each) if each.needs_old_code else _plain(scraper, field, each) for each in readers
    )
    if has_old_code:
        yield from (_guarded(scraper, field, reader) for reader in readers[:1] if not reader.needs_old_code)
    elif works_somewhere and field in PROPERTIES:
        for reader in learn([example for example in examples if not example.works])[:1]:
            yield _plain(
                scraper,
                field,
                reader._replace(summary=f"{reader.summary} where the markup lacks it"),
                _markup_first(field),
            )


def _markup_first(field: str) -> list[str]:
    return [f'if self.schema.data.get("{PROPERTIES[field]}"):', f"    return self.schema.{field}()"]


def _constant(examples: Sequence[Example]) -> str | None:
    """Give what all pages state, if it is the kind of value that holds for a whole site."""
    values = {str(example.evidence.stated) for example in examples if example.evidence.stated}
    if len(values) != 1:
        return None
    [value], field, reading = values, examples[0].field, examples[0].reading
    names = [host_of(reading.url).partition(".")[0], *(str(s.value) for s in reading.statements.get("site_name", ()))]
    is_the_site = field == "author" and squeezed(value) in map(squeezed, names)
    return value if field in ("site_name", "language") or is_the_site else None


def _plain(scraper: ScraperSource, field: str, reader: Reader, first: Sequence[str] = ()) -> Repair:
    """Write a method that replaces the old code. Where it can, it leaves to the markup what it does not find."""
    if field in _MARKUP_IS_SAFE or (field in PROPERTIES and scraper.only_reads_markup(field)):
        body = [*_if_found(reader), f"return self.schema.{field}()"]
    else:
        body = [f"{reader.variable} = {reader.lookup}", *reader.steps, f"return {reader.value}"]
    return Repair(field, reader.summary, method_of(field, [*first, *body]), (), reader.selector, reader.is_brittle)


def _guarded(scraper: ScraperSource, field: str, reader: Reader) -> Repair:
    """Write a method that keeps the old code, for the pages on which the new way finds nothing."""
    method = scraper.before_old_body(field, _if_found(reader))
    return Repair(field, reader.summary + _OR_AS_BEFORE, method, (), reader.selector, reader.is_brittle)


def _if_found(reader: Reader) -> list[str]:
    inside = [*reader.steps, f"return {reader.value}"]
    return [f"{reader.variable} = {reader.lookup}", f"if {reader.variable}:", *(f"    {line}" for line in inside)]


def without_setup(scraper: ScraperSource) -> Repair | None:
    """Give the repair that deletes `__init__`, and the methods that need what it sets."""
    if not (setup := scraper.methods.get("__init__")):
        return None
    gone = _own_attributes(setup, ast.Store) - {"schema", "soup", "url"}
    drops: list[str] = []
    while needy := [
        name
        for name, method in scraper.methods.items()
        if name not in drops and _own_attributes(method, ast.Load) & gone
    ]:
        drops += needy
        gone |= {name for name in needy if name not in scraper.fields}
    return Repair("__init__", "delete it, and the methods that need it", drops=tuple(drops))


def _own_attributes(method: ast.FunctionDef, use: type[ast.expr_context]) -> set[str]:
    attributes = (node for node in ast.walk(method) if isinstance(node, ast.Attribute) and isinstance(node.ctx, use))
    return {node.attr for node in attributes if ast.unparse(node.value) == "self"}
