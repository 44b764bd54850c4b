"""The parse stage: run pytest in one environment on the pages that it has not seen, and store what comes back."""

import logging
import time
from collections.abc import Iterable
from contextlib import closing
from itertools import zip_longest

from harness.records.content import Sample
from harness.records.parsing import Environment, PageToParse, Parse
from harness.report import terminal
from harness.steps.probing import parse_pages
from harness.steps.workspace import Workspace

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_COMMITS = 2


def parse_samples(work: Workspace, environment: Environment, samples: Iterable[Sample]) -> None:
    pages = _pages_to_parse(work, environment, samples)
    waiting: list[tuple[str, Parse]] = []
    unreadable, last_commit = 0, time.monotonic()
    with (
        terminal.progress(f"Parsing with {environment.name}", len(pages)) as advance,
        closing(parse_pages(environment, pages, jobs=work.jobs, limits=work.limits, budget=work.budget)) as parses,
    ):
        try:
            for page, parse in parses:
                advance(1)
                if parse:
                    waiting.append((page.host, parse))
                else:
                    unreadable += 1
                if time.monotonic() - last_commit > _SECONDS_BETWEEN_COMMITS:
                    work.store.add_parses(environment, waiting, work.limits)
                    waiting, last_commit = [], time.monotonic()
        finally:
            work.store.add_parses(environment, waiting, work.limits)
    if unreadable:
        log.warning("%d cached pages are damaged or gone; `tardir cache verify` names them", unreadable)


def _pages_to_parse(work: Workspace, environment: Environment, samples: Iterable[Sample]) -> list[PageToParse]:
    """A page of every host in turn, so that a run that is cut short says something of each."""
    by_sample = [
        [
            PageToParse(sample.host, page.url, page.page_id, str(work.cache.path(sample.host, page.record_id)))
            for page in work.store.unparsed(environment, sample, work.limits)
            if page.page_id and page.record_id
        ]
        for sample in samples
        if sample.host in environment.scrapers
    ]
    in_turn = (page for turn in zip_longest(*by_sample) for page in turn if page)
    return list({page.page_id: page for page in in_turn}.values())
