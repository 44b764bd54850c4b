"""The test's side of the zygote."""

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
        """The library first parses the `rehearsed` pages, which should be known to keep within the limits.

        If some of its files are to be `traced`, each answer has their lines that ran, and its costs mean nothing.
        """
        program = "harness.probe.tracing" if traced else "harness.probe.zygote"
        command = [python, "-m", program, json.dumps([*limits, checkout, traced or rehearsed])]
        self._zygote = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)
        self._library_seconds = 0.0
        self._paces: dict[str, dict[str, float]] = {}  # by host: the slowest that a second measurement has confirmed
        self.answer: Mapping[str, Any] = {}  # all that the zygote said of the last page

    def library_clock(self) -> float:
        """Give the CPU seconds that the library has had so far. This is pytest-benchmark's timer."""
        return self._library_seconds

    def read(self, page: PageToParse, profile: Path | None = None) -> Parse:
        """Parse a page, under cProfile if a file is named for the profile. Any stop in the result is confirmed."""
        parse = self._ask(page, profile)
        if (stop := parse.errors["stop"]) and not stop["confirmed"]:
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
        request = [page.url, page.page_id, page.path, profile and str(profile), pace]
        self._zygote.stdin.write(json.dumps(request).encode() + b"\n")
        self._zygote.stdin.flush()
        if not (line := self._zygote.stdout.readline()):
            raise ChildProcessError("the process that holds the library has ended")
        self.answer = answer = json.loads(line)
        if "unreadable" in answer:
            raise UnreadablePageError(answer["unreadable"])
        if "trouble" in answer:
            raise MachineLimitError(answer["trouble"])
        pace |= {step: max(seconds, pace.get(step, 0)) for step, seconds in answer.get("pace", {}).items()}
        return Parse(page.page_id, *answer["parse"][1:])

    def close(self) -> None:
        """End the zygote, and wait for it."""
        self._zygote.communicate()
