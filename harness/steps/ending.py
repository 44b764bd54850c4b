"""Running steps so that a run which is cut short still reports what it has."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec

from harness.budget import OutOfTimeError
from harness.errors import TardirError
from harness.report import terminal

P = ParamSpec("P")


class Ending:
    """What has gone wrong so far. After a failure the next steps do what they can, and after Ctrl-C nothing."""

    def __init__(self) -> None:
        self.is_out_of_time = False
        self.is_interrupted = False
        self.failure: TardirError | None = None

    @property
    def is_early(self) -> bool:
        """Whether some step did not get to its end."""
        return self.is_out_of_time or self.is_interrupted or self.failure is not None

    @contextmanager
    def holding_back(self) -> Iterator[None]:
        """Note what stops the block, and go on after it: a spent budget, Ctrl-C, or one of tardir's own errors."""
        try:
            yield
        except OutOfTimeError:
            self.is_out_of_time = True
        except KeyboardInterrupt:
            self.is_interrupted = True
        except TardirError as error:
            self.failure = self.failure or error

    def step(self, step: Callable[P, object], *args: P.args, **options: P.kwargs) -> None:
        """Run a step, unless the user has pressed Ctrl-C, and hold back what stops it."""
        if not self.is_interrupted:
            with self.holding_back():
                step(*args, **options)

    def step_if_well(self, step: Callable[P, object], *args: P.args, **options: P.kwargs) -> None:
        """Run a step that needs all earlier ones to have got to their end."""
        if not self.is_early:
            self.step(step, *args, **options)

    def raise_any(self) -> None:
        """Raise what was held back."""
        if self.is_interrupted:
            raise KeyboardInterrupt
        if self.failure:
            raise self.failure
        if self.is_out_of_time:
            raise OutOfTimeError

    def exit_status(self) -> int:
        """Raise what was held back, or give 0: a spent budget is no failure."""
        try:
            self.raise_any()
        except OutOfTimeError:
            terminal.say("The budget is spent. Run the same command again to go on.")
        return 0
