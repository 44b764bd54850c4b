"""Upstream's test cases: parsing a page as its suite does, and finding the cases that a change breaks."""

import json
import logging
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.archive.cache import PageCache
from harness.fix.proposal import ChangedCase
from harness.records.content import SampledPage
from harness.records.parsing import Environment, PageToParse, Parse
from harness.report import upstream
from harness.steps.probing import parse_pages
from harness.steps.workspace import Workspace

log = logging.getLogger(__name__)
_BLANK_PAGE = SampledPage("https://example.com/", "2000-01-01T00:00:00Z", "retrieved", 200)


def as_case_text(text: str) -> str:
    """Give a page as upstream's suite reads it from a file: with one kind of line ending."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_as_cases(work: Workspace, environment: Environment, texts: Sequence[tuple[str, str]]) -> list[Parse]:
    """Parse pages, each given after its host, with the bare host for an address. Nothing is stored."""
    with tempfile.TemporaryDirectory(prefix="tardir-") as folder:
        cache, pages = PageCache(Path(folder)), []
        for host, text in texts:
            name = cache.add_text(host, _BLANK_PAGE, host, text).page_id or ""
            pages.append(PageToParse(host, host, name, str(cache.path(host, name))))
        found = parse_pages(environment, pages, jobs=work.jobs, limits=work.limits, budget=work.budget)
        parses = {page: parse for page, parse in found if parse}
    return [parses[page] for page in pages]


def changed_cases(
    work: Workspace, old: Environment, new: Environment, hosts: Iterable[str], root: Path | None = None
) -> list[ChangedCase]:
    """Name the cases of these hosts whose expected values hold under `old`, and no longer under `new`.

    They are looked for in the checkout at `root`, which is by default the one that `new` runs. A release has none.
    """
    if root is None and new.release:
        return []
    root = root or new.library.parent
    pages = (
        page
        for host in hosts
        if host in old.scrapers and host in new.scrapers
        for page in sorted((root / upstream.CASES / host).glob("*.testhtml"))
    )
    cases = [case for page in pages if (case := _read_case(page))]
    after = parse_as_cases(work, new, [(case.host, case.text) for case in cases])
    failing = [(case, now) for case, now in zip(cases, after, strict=True) if upstream.failing_keys(case.expected, now)]
    before = parse_as_cases(work, old, [(case.host, case.text) for case, _ in failing])
    changed = []
    for (case, now), was in zip(failing, before, strict=True):
        failed_before = upstream.failing_keys(case.expected, was)
        if fields := [field for field in upstream.failing_keys(case.expected, now) if field not in failed_before]:
            values = _refreshed(case.expected, fields, now, new)
            lost = [
                field
                for field in fields
                if field in upstream.MANDATORY and case.expected.get(field) and not values.get(field)
            ]
            changed.append(ChangedCase(case.host, case.file.relative_to(root).as_posix(), fields, values, lost))
    return changed


class _Case(NamedTuple):
    host: str
    file: Path
    text: str
    expected: dict[str, Any]


def _read_case(page: Path) -> _Case | None:
    file = page.with_suffix(".json")
    try:
        return _Case(page.parent.name, file, page.read_text(encoding="utf-8"), dict(json.loads(file.read_bytes())))
    except FileNotFoundError:  # The suite passes over it too.
        return None
    except (ValueError, TypeError) as error:
        log.warning("The test case %s cannot be read: %s", file, error)
        return None


def _refreshed(expected: dict[str, Any], fields: list[str], parse: Parse, environment: Environment) -> dict[str, Any]:
    """Replace only the values of these fields. The others stay as a person left them."""
    fresh = upstream.expected_values(parse, environment)
    values = {key: value for key, value in expected.items() if key not in fields or key in fresh}
    values |= {field: fresh[field] for field in fields if field in fresh}
    order = list(expected) if values.keys() <= expected.keys() else [*parse.fields, *expected]
    return {key: values[key] for key in order if key in values}
