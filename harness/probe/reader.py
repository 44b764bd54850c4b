"""The test's side of the zygote."""

import json
import subprocess
from collections.abc import Mapping

from harness.records.parsing import Limits, PageToParse, Parse


class UnreadablePageError(Exception):
    """The cached file is gone or damaged. That is no result for the scraper."""


class Reader:
    def __init__(
        self, python: str, limits: Limits, checkout: str | None, variables: Mapping[str, str] | None = None
    ) -> None:
        command = [python, "-m", "harness.probe.zygote", json.dumps([*limits, checkout])]
        self._zygote = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)
        self._library_seconds = 0.0

    def library_clock(self) -> float:
        """A timer for pytest-benchmark that runs only while the library has the CPU."""
        return self._library_seconds

    def read(self, page: PageToParse) -> Parse:
        parse = self._ask(page)
        if (stop := parse.errors["stop"]) and stop["cause"] == "died":
            parse = self._ask(page)  # A crash repeats itself, and a kill from outside does not.
        self._library_seconds += parse.duration
        return parse

    def _ask(self, page: PageToParse) -> Parse:
        assert self._zygote.stdin
        assert self._zygote.stdout
        self._zygote.stdin.write(json.dumps([page.url, page.page_id, page.path]).encode() + b"\n")
        self._zygote.stdin.flush()
        if not (line := self._zygote.stdout.readline()):
            raise RuntimeError("the process that holds the library has ended")
        answer = json.loads(line)
        if "unreadable" in answer:
            raise UnreadablePageError(answer["unreadable"])
        return Parse(**answer)._replace(page_id=page.page_id)

    def close(self) -> None:
        self._zygote.communicate()
