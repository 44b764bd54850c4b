"""One interface to every release of recipe-scrapers."""

import importlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from harness.probe.bytecode import import_from
from harness.probe.offline import NoNetwork
from harness.records.parsing import LIBRARY

_NOT_FIELDS = ("links", "to_json", "url")
# Not every key of SCRAPERS is a host that the library can be given.
_HOST = re.compile(r"(?!www\.)(?:[a-z0-9_-]+\.)+[a-z0-9-]+")
# How releases up to 12.2.2 are told not to swallow exceptions.
_RAISE_SETTINGS = {"testing_mode": True, "exception_handling": False, "default_exception_handling": False}


class ImportedLibrary:
    """The installed release, or a checkout, imported with the network closed."""

    def __init__(self, checkout: str | None = None) -> None:
        self.network = NoNetwork()
        self.network.close_sockets()
        if checkout:
            import_from(Path(checkout))
        self._module = importlib.import_module(LIBRARY)
        self.network.replace_transport()
        self.folder = Path(inspect.getfile(self._module)).parent
        self.scrapers: dict[str, type] = {
            host: scraper for host, scraper in self._module.SCRAPERS.items() if _HOST.fullmatch(str(host))
        }
        self.base_class: type = importlib.import_module(f"{LIBRARY}._abstract").AbstractScraper
        self.fields = tuple(
            name
            for name in vars(self.base_class)
            if not name.startswith("_")
            and name not in _NOT_FIELDS
            and inspect.isroutine(getattr(self.base_class, name))
        )

    def builder(self, url: str, text: str) -> Callable[[], Any]:
        """Give a call that builds the page's scraper. tardir's own work is done first, so that it is not measured."""
        # The library looks the host up as it is spelt, so that is put in lower case and loses any final dot.
        url = re.sub(r"^\w+://[^/?#]*", lambda start: start[0].lower().rstrip("."), url)
        if hasattr(self._module, "scrape_html"):
            return partial(self._module.scrape_html, text, org_url=url)
        self.network.offer(url, text)
        return partial(self._fetching_scraper, url)

    def _fetching_scraper(self, url: str) -> Any:
        """Build a scraper in a release that has no `scrape_html`. Its request gets the page that was offered."""
        scraper = self._module.scrape_me(url)
        settings = vars(scraper)
        settings.update({name: value for name, value in _RAISE_SETTINGS.items() if name in settings})
        return scraper

    def try_own_fetch(self, url: str, text: str) -> None:
        """Let the scraper fetch the page itself, to learn whether it wants the network.

        In 14.x, a scraper that calls a site's API takes a page that it is handed for the API's answer, and just fails.
        """
        html_parameter = inspect.signature(self.base_class).parameters.get("html")
        can_fetch = html_parameter is not None and html_parameter.default is None
        if can_fetch:
            self.network.offer(url, text)
            with suppress(Exception):
                self._module.scrape_me(url)

    def register(self, host: str, scraper: type) -> None:
        """Add a scraper to the library's registry."""
        self._module.SCRAPERS[host] = scraper
