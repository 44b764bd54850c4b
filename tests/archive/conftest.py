import time
from contextlib import ExitStack, closing

import pytest

from harness.archive.cache import PageCache
from harness.archive.selection import select
from harness.archive.sources.commoncrawl import CommonCrawl
from harness.budget import Budget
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
