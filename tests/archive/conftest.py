import time
from contextlib import ExitStack, closing

import pytest

from harness.archive.selection import select
from harness.archive.sources.commoncrawl import CommonCrawl
from harness.archive.sources.folder import Folder
from harness.budget import Budget
from harness.records.page_file import read_text
from harness.steps.page_cache import PageCache
from tests.support.mirror import HOST, WINDOW


@pytest.fixture
def waits(monkeypatch):
    """Each sleep is noted here, and moves the clock on at once."""
    slept, monotonic = [], time.monotonic
    monkeypatch.setattr(time, "sleep", slept.append)
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + sum(slept))
    return slept


@pytest.fixture
def cache(tmp_path):
    return PageCache(tmp_path / "data")


@pytest.fixture
def source(mirror, tmp_path, waits):
    """Opens the mirror, as often as a test likes."""
    with ExitStack() as stack:

        def opened(use_api=False, hosts=(HOST,), budget=None, url=mirror.url):
            memos = tmp_path / f"listings-{use_api}"
            return stack.enter_context(closing(CommonCrawl(url, memos, hosts, use_api, 1, budget or Budget())))

        yield opened


@pytest.fixture
def selection(source, cache):
    return lambda use_api=False, host=HOST, pages=100: select(host, source(use_api), None, WINDOW, pages, cache)


@pytest.fixture
def sample(selection):
    return lambda *arguments, **named: selection(*arguments, **named).ends


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "source").mkdir()
    return tmp_path / "source"


@pytest.fixture
def read(folder, cache, tmp_path):
    """Gives each sampled page's URL, with its text or else the reason that it has none."""

    def pages(place, host):
        source = Folder(place, WINDOW.last_day, [HOST, host], tmp_path / "data", tmp_path / "listings")
        for end in select(host, source, None, WINDOW, 100, cache).ends:
            note = end.body and cache.fetch(host, end.body, source)
            text = (
                note
                and note.page_id
                and not note.skipped
                and read_text(cache.path(host, end.body.record_id), note.page_id)
            )
            yield end.capture.url, text or (note and note.skipped) or end.content

    return lambda place=folder, host=HOST: sorted(pages(place, host))
