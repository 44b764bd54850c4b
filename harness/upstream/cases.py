"""Upstream's test cases: reading them, parsing a page as the suite does, and finding those that a change breaks."""

import json
import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from harness.records.content import SampledPage
from harness.records.parsing import Environment, PageToParse, Parse
from harness.steps.page_cache import PageCache
from harness.steps.probing import parse_pages
from harness.steps.workspace import Workspace
from harness.upstream import formats

log = logging.getLogger(__name__)
_BLANK_PAGE = SampledPage("https://example.com/", "2000-01-01T00:00:00Z", "retrieved", 200)


class Case(NamedTuple):
    """One of a checkout's test cases."""

    host: str
    file: str  # of the expected values, from the checkout's root
    text: str
    expected: dict[str, Any]


def cases_of(environment: Environment, hosts: Iterable[str]) -> Iterator[Case]:
    """Yield a checkout's test cases for `hosts`. A release has none."""
    if environment.release:
        return
    root = environment.library.parent
    for host in hosts:
        for page in sorted((root / formats.CASES / host).glob("*.testhtml")):
            file = page.with_suffix(".json")
            try:
                text = page.read_text(encoding="utf-8")
                expected = dict(json.loads(file.read_bytes()))
            except FileNotFoundError:  # The suite passes over it too.
                continue
            except (ValueError, TypeError) as error:
                log.warning("The test case %s cannot be read: %s", file, error)
            else:
                yield Case(host, file.relative_to(root).as_posix(), text, expected)


def as_case_text(text: str) -> str:
    """Give a page as upstream's suite reads it from a file: with one kind of line ending."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def add_page(cache: PageCache, host: str, text: str) -> SampledPage:
    """Put a case's page into a scratch cache, with the bare host for an address, as the suite gives it."""
    return cache.add_text(host, _BLANK_PAGE, host, text)


def parse_as_cases(work: Workspace, environment: Environment, texts: Sequence[tuple[str, str]]) -> list[Parse]:
    """Parse pairs of a host and a page's text, as the suite does. Nothing is stored."""
    with tempfile.TemporaryDirectory(prefix="tardir-") as folder:
        cache = PageCache(Path(folder))
        pages = []
        for host, text in texts:
            name = add_page(cache, host, text).page_id or ""
            pages.append(PageToParse(host, host, name, str(cache.path(host, name))))
        found = parse_pages(environment, pages, jobs=work.jobs, limits=work.limits, budget=work.budget)
        parses = {page: parse for page, parse in found if parse}
    return [parses[page] for page in pages]


def newly_failing_cases(
    work: Workspace, old: Environment, new: Environment, hosts: Iterable[str]
) -> dict[str, list[str]]:
    """Give the files of the new checkout's cases that hold under `old` and fail under `new`, with their fields."""
    cases = list(cases_of(new, (host for host in hosts if host in old.scrapers and host in new.scrapers)))
    after = parse_as_cases(work, new, [(case.host, case.text) for case in cases])
    failing = [(case, now) for case, now in zip(cases, after, strict=True) if formats.failing_keys(case.expected, now)]
    before = parse_as_cases(work, old, [(case.host, case.text) for case, _ in failing])
    return {
        case.file: fields
        for (case, now), was in zip(failing, before, strict=True)
        if (fields := formats.newly_failing(case.expected, was, now))
    }
