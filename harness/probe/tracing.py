"""A zygote that also says which lines of some files each page ran. Its costs mean nothing, and are never kept.

It takes the limits, the checkout, and the files, which are named from the folder that holds the library.
"""

import json
import os
import sys

import coverage

from harness.probe.zygote import Answer, Zygote
from harness.records.parsing import Limits


class TracingZygote(Zygote):
    """Answers with `lines` too: for each file, those that ran for the page or when the library was imported."""

    def __init__(self, limits: Limits, checkout: str | None, files: list[str]) -> None:
        self._files = files
        self._coverage = coverage.Coverage(data_file=None, config_file=False, include=[f"*/{file}" for file in files])
        self._coverage.start()
        super().__init__(limits, checkout)

    def _warm_up(self) -> None:
        """A made-up page tests no line."""

    def _send(self, answer: Answer) -> None:
        data = self._coverage.get_data()
        paths = data.measured_files()
        lines = {file: data.lines(path) for file in self._files for path in paths if path.endswith(f"/{file}")}
        super()._send(answer | {"lines": lines})


if __name__ == "__main__":
    seconds, memory, checkout, files = json.loads(sys.argv[1])
    TracingZygote(Limits(seconds, memory), checkout, files).serve()
    os._exit(0)
