"""Running steps so that a run which is cut short still reports what it has.

Three things *cut a run short*: a spent budget, Ctrl-C, and a TardirError. An `Ending` catches these and *defers* them:
the command goes on to its report, and `exit_status` deals with them at the end. Any other exception passes through.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec

from harness.budget import OutOfTimeError
from harness.errors import TardirError
from harness.report import terminal

P = ParamSpec("P")


class Ending:
    """What has cut a run short so far, and the ways to run a step that depend on it."""

    def __init__(self) -> None:
        self.is_out_of_time = False
        self.is_interrupted = False
        self.failure: TardirError | None = None

    @property
    def is_cut_short(self) -> bool:
        """Whether a step was stopped by the budget, by Ctrl-C or by a TardirError."""
        return self.is_out_of_time or self.is_interrupted or self.failure is not None

    @contextmanager
    def deferring_errors(self) -> Iterator[None]:
        """Catch a spent budget, Ctrl-C or a TardirError in the block. Note it, and go on after the block."""
        try:
            yield
        except OutOfTimeError:
            self.is_out_of_time = True
        except KeyboardInterrupt:
            self.is_interrupted = True
        except TardirError as error:
            self.failure = self.failure or error

    def try_unless_interrupted(self, step: Callable[P, object], *args: P.args, **options: P.kwargs) -> None:
        """Run a step and defer its errors. Skip it after Ctrl-C, but not after a failure or a spent budget."""
        if not self.is_interrupted:
            with self.deferring_errors():
                step(*args, **options)

    def try_unless_cut_short(self, step: Callable[P, object], *args: P.args, **options: P.kwargs) -> None:
        """Run a step and defer its errors. Skip it if any earlier step did not get to its end."""
        if not self.is_cut_short:
            self.try_unless_interrupted(step, *args, **options)

    def raise_any(self) -> None:
        """Raise the deferred error, if there is one."""
        if self.is_interrupted:
            raise KeyboardInterrupt
        if self.failure:
            raise self.failure
        if self.is_out_of_time:
            raise OutOfTimeError

    def exit_status(self) -> int:
        """Raise a deferred Ctrl-C or TardirError. Otherwise give 0: a spent budget is no failure."""
        try:
            self.raise_any()
        except OutOfTimeError:
            terminal.say("The budget is spent. Run the same command again to go on.")
        return 0
