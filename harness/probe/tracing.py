"""A zygote that also says which lines of some files each page ran. Its costs mean nothing, and are never kept.

It takes the limits, the checkout, and the files, which are named from the folder that holds the library.
"""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

import coverage

from harness.probe.zygote import ChildReport, Zygote
from harness.records.parsing import LIBRARY, Limits

# These methods of Beautiful Soup take most of a parse, are far slower under a tracer, and call nothing in the library.
_UNTRACED = (("BeautifulSoup", "__init__"), ("Tag", "select"), ("Tag", "select_one"))


class TracingZygote(Zygote):
    """Answers with `lines` too: for each file, those that ran for the page or when the library was imported."""

    def __init__(self, limits: Limits, checkout: str | None, files: list[str]) -> None:
        self._coverage = coverage.Coverage(data_file=None, config_file=False, include=[f"*/{file}" for file in files])
        self._coverage.start()
        super().__init__(limits, checkout)
        for owner, name in _UNTRACED:
            if found := getattr(sys.modules.get("bs4"), owner, None):
                setattr(found, name, _untraced(getattr(found, name)))

    def _warm_up(self) -> None:
        """Skip the warm-up: the lines that its made-up page runs would count as run by every real page."""

    def _send(self, answer: ChildReport) -> None:
        # `get_data()` would fill a database for each page, which takes longer than the page.
        assert self._coverage._collector
        traced = self._coverage._collector.data
        lines = {LIBRARY + path.rpartition(f"/{LIBRARY}")[2]: list(run) for path, run in traced.items()}
        super()._send(answer | {"lines": lines})


def _untraced(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function so that tracing is off while it runs."""

    def call(*args: Any, **options: Any) -> Any:
        tracer = sys.gettrace()
        sys.settrace(None)
        try:
            return function(*args, **options)
        finally:
            sys.settrace(tracer)

    return call


if __name__ == "__main__":
    seconds, memory, checkout, files = json.loads(sys.argv[1])
    TracingZygote(Limits(seconds, memory), checkout, files).serve()
    os._exit(0)
