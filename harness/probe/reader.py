"""The test's side of the zygote."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path

from harness.records.parsing import Limits, PageToParse, Parse


class UnreadablePageError(Exception):
    """The cached file is gone or damaged. That is no result for the scraper."""


class MachineLimitError(UnreadablePageError):
    """The machine granted a page less than its limits. That is no result for the scraper either."""


class Reader:
    """Parses pages, one at a time, with the library that an interpreter has, or with a checkout."""

    def __init__(
        self, python: str, limits: Limits, checkout: str | None, variables: Mapping[str, str] | None = None
    ) -> None:
        command = [python, "-m", "harness.probe.zygote", json.dumps([*limits, checkout])]
        self._zygote = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)
        self._library_seconds = 0.0
        self.memory_by_step: Mapping[str, int] = {}  # of the last page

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
        request = [page.url, page.page_id, page.path, profile and str(profile)]
        self._zygote.stdin.write(json.dumps(request).encode() + b"\n")
        self._zygote.stdin.flush()
        if not (line := self._zygote.stdout.readline()):
            raise ChildProcessError("the process that holds the library has ended")
        answer = json.loads(line)
        if "unreadable" in answer:
            raise UnreadablePageError(answer["unreadable"])
        if "trouble" in answer:
            raise MachineLimitError(answer["trouble"])
        self.memory_by_step = answer.get("memory_by_step", {})
        return Parse(page.page_id, *answer["parse"][1:])

    def close(self) -> None:
        """End the zygote, and wait for it."""
        self._zygote.communicate()
