"""Splits the time and memory of one parse by step of the library, at the cost of one system call a step.

A *step* is a field, or a part of building the scraper: the soup, the markup, or the rest (`records/parsing.py`).
"""

import functools
import resource
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from harness.records.parsing import LIBRARY, MARKUP, REST, SOUP, UNREAD_SOUP

# getrusage() gives the peak memory, `ru_maxrss`, in bytes on macOS and in kilobytes on Linux.
_BYTES_PER_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


def spent(usage: resource.struct_rusage | None = None) -> tuple[float, int]:
    """Give the CPU seconds and the peak memory so far, of this process unless `usage` is another's."""
    # The seconds come from getrusage() because the usual clock, time.process_time(), is too coarse here: while a limit
    # on CPU time is set, Linux advances it only every few milliseconds.
    usage = usage or resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _BYTES_PER_MAXRSS_UNIT


class Meter:
    """Charges each CPU second, and each rise of the peak memory, to the step that is running.

    Make it once the library is imported: it wraps the constructors of BeautifulSoup and of the library's SchemaOrg.
    """

    def __init__(self) -> None:
        self.start("")
        if markup_class := getattr(sys.modules.get(f"{LIBRARY}._schemaorg"), "SchemaOrg", None):
            markup_class.__init__ = self._as_step(markup_class.__init__, MARKUP)
        if soup_class := getattr(sys.modules.get("bs4"), "BeautifulSoup", None):
            self._watch_soups(soup_class)

    def start(self, text: str) -> None:
        """Begin to measure the parse of a page."""
        self.seconds: dict[str, float] = defaultdict(float)
        self.memory: dict[str, int] = defaultdict(int)
        self._page_size = len(text)
        self._step = REST
        self._is_soup_read = False
        self._clock, self._peak = spent()

    def enter(self, field: str) -> None:
        """Charge what follows to a field."""
        self._switch_to(field or REST)

    def stop(self) -> None:
        """Stop measuring. A soup that nothing has read becomes a step of its own."""
        self._switch_to(REST)
        if SOUP in self.seconds and not self._is_soup_read:
            self.seconds[UNREAD_SOUP] = self.seconds.pop(SOUP)
            self.memory[UNREAD_SOUP] = self.memory.pop(SOUP)

    def _switch_to(self, step: str) -> None:
        """Charge what was spent since the last switch to the step that was running, and begin another."""
        clock, peak = spent()
        self.seconds[self._step] += clock - self._clock
        self.memory[self._step] += peak - self._peak
        self._step = step
        self._clock, self._peak = clock, peak

    def _as_step(self, function: Callable[..., None], step: str) -> Callable[..., None]:
        """Wrap a function so that its costs go to `step`, and not to the step that calls it."""

        @functools.wraps(function)
        def measured(*args: Any, **options: Any) -> None:
            outer = self._step
            self._switch_to(step)
            try:
                function(*args, **options)
            finally:
                self._switch_to(outer)

        return measured

    def _watch_soups(self, soup_class: Any) -> None:
        """Measure the building of each soup of the whole page, and notice whether anything then reads it.

        A new soup is given a subclass that intercepts its attributes. The first access puts the real class back.
        """
        plain_init = soup_class.__init__
        measured_init = self._as_step(plain_init, SOUP)

        @functools.wraps(plain_init)
        def init(soup: Any, markup: Any = "", *args: Any, **options: Any) -> None:
            # A soup of a snippet belongs to the field that made it.
            is_of_page = isinstance(markup, str | bytes) and len(markup) > self._page_size / 2
            # A subclass is not watched, because swapping its class would lose its methods. A soup that is built while
            # the markup is read is a cost of that step, and is not the scraper's own soup.
            if is_of_page and type(soup) is soup_class and self._step != MARKUP:
                measured_init(soup, markup, *args, **options)
                soup.__class__ = self._watched
            else:
                plain_init(soup, markup, *args, **options)

        def first_read(soup: Any, name: str) -> Any:
            if name == "__class__":  # isinstance() asks for it.
                return soup_class
            soup.__class__ = soup_class  # So only the first read costs anything.
            self._is_soup_read = True
            return getattr(soup, name)

        members = {"__getattribute__": first_read, "__module__": soup_class.__module__}
        self._watched = type(soup_class.__name__, (soup_class,), members)
        soup_class.__init__ = init
