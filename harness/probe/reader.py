"""Starts a zygote (`zygote.py`), sends it pages, and reads its answers."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness.records.parsing import Limits, PageToParse, Parse


class UnreadablePageError(Exception):
    """The cached file is gone or damaged. That is no result for the scraper."""


class MachineLimitError(UnreadablePageError):
    """The machine granted a page less than its limits. That is no result for the scraper either."""


class PageParser:
    """Parses pages, one at a time, with the library that an interpreter has, or with a checkout."""

    def __init__(
        self,
        python: str,
        limits: Limits,
        checkout: str | None,
        variables: Mapping[str, str] | None = None,
        rehearsed: Sequence[PageToParse] = (),
        traced: Sequence[str] = (),
    ) -> None:
        """Start the zygote with the interpreter `python` and the environment `variables`.

        The library first parses the `rehearsed` pages, which should be known to keep within the limits.
        If some of its files are to be `traced`, each answer has their lines that ran, and its costs mean nothing.
        """
        if traced:
            command = [python, "-m", "harness.probe.tracing", json.dumps([*limits, checkout, traced])]
        else:
            command = [python, "-m", "harness.probe.zygote", json.dumps([*limits, checkout, rehearsed])]
        self._zygote = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)
        self._library_seconds = 0.0
        self._paces: dict[str, dict[str, float]] = {}  # by host: the slowest that a second measurement has confirmed
        self.answer: Mapping[str, Any] = {}  # all that the zygote said of the last page

    def library_clock(self) -> float:
        """Give the CPU seconds that the library has had so far. This is pytest-benchmark's timer."""
        return self._library_seconds

    def read(self, page: PageToParse, profile: Path | None = None) -> Parse:
        """Parse a page, under cProfile if a file is named for the profile.

        A parse that stops for no sure reason is tried once more, so a stop in the result is the scraper's doing.
        """
        parse = self._ask(page, profile)
        stop = parse.errors["stop"]
        if stop and not stop["confirmed"]:
            # A scraper's crash or wait repeats itself. A kill or a stall from outside does not.
            parse = self._ask(page, profile)
            if stop := parse.errors["stop"]:
                stop["confirmed"] = True
        self._library_seconds += parse.duration
        return parse

    def _ask(self, page: PageToParse, profile: Path | None) -> Parse:
        assert self._zygote.stdin
        assert self._zygote.stdout
        pace = self._paces.setdefault(page.host, {})
        request = [page.url, page.page_id, page.path, str(profile) if profile else None, pace]
        self._zygote.stdin.write(json.dumps(request).encode() + b"\n")
        self._zygote.stdin.flush()
        line = self._zygote.stdout.readline()
        if not line:
            raise ChildProcessError("the process that holds the library has ended")
        self.answer = answer = json.loads(line)
        if "unreadable" in answer:
            raise UnreadablePageError(answer["unreadable"])
        if "trouble" in answer:
            raise MachineLimitError(answer["trouble"])
        # A page that was still slow when measured twice shows the host's true pace, so its next pages may take as long.
        for step, seconds in answer.get("pace", {}).items():
            pace[step] = max(seconds, pace.get(step, 0))
        return Parse(*answer["parse"])._replace(page_id=page.page_id)

    def close(self) -> None:
        """End the zygote, and wait for it."""
        self._zygote.communicate()
