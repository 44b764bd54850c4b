"""Talking to the person at the terminal. Results go to standard output, and everything on the way to standard error."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

from harness.budget import in_words


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Go on in silence, as after `| head`. The exit status stays that of the job."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


out = _Console(markup=False, highlight=False, emoji=False)
_err = _Console(markup=False, highlight=False, emoji=False, stderr=True)
_SECONDS_BETWEEN_LINES = 15
_hides_progress = threading.Event()
# Text from pages must not move the cursor, or reverse the direction of writing. Lone surrogates cannot be printed.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str, style: str = "") -> Text:
    """Make text safe to print: control characters, and what the terminal cannot encode, are shown as escapes."""
    shown = _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)
    return Text(shown.encode(out.encoding, "backslashreplace").decode(out.encoding), style)


def say(text: str = "", style: str = "") -> None:
    """Print a result."""
    out.print(inert(text, style), soft_wrap=True)


def note(text: str, style: str = "dim") -> None:
    """Print a word on progress, or a warning."""
    _err.print(inert(text, style), soft_wrap=True)


class WarningHandler(logging.Handler):
    """Prints the log's warnings as notes."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print one warning."""
        note(record.getMessage(), "yellow")


@contextmanager
def sole_progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show the progress of a whole job, and hide that of the steps which it repeats."""
    with progress(title, total) as advance:
        _hides_progress.set()
        try:
            yield advance
        finally:
            _hides_progress.clear()


@contextmanager
def progress(title: str, total: int, *, is_brief: bool = False) -> Iterator[Callable[[int], None]]:
    """Show a step's progress, and give a function that advances it by a number of items.

    A terminal gets a bar, and a log gets a line now and then. A brief step leaves no trace unless it is slow.
    """
    if _hides_progress.is_set():
        yield lambda _: None
        return
    if total and _err.is_terminal:
        columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
        with Progress(*columns, TimeRemainingColumn(), console=_err, refresh_per_second=2, transient=is_brief) as bar:
            task = bar.add_task(title, total=total)
            yield lambda steps: bar.advance(task, steps)
        return
    began = time.monotonic()
    last_line = began
    done = 0

    def advance(steps: int) -> None:
        nonlocal done, last_line
        done += steps
        if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            line = f"{title}: {done}/{total}"
            if 0 < done < total:
                seconds_per_item = (last_line - began) / done
                line += f", about {in_words(seconds_per_item * (total - done))} left"
            note(line)

    if total and not is_brief:
        note(f"{title}: 0/{total}")
    yield advance
