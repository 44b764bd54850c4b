"""The baseline: one process reads every field of pages that are already decoded. Nothing is checked or stored.

Its arguments are the list of pages, how often to go through it, and the fields. It prints the last turn's CPU seconds.
"""

import importlib
import json
import socket
import sys
import time
import warnings
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn


def scraper_for(library: Any, url: str, page: bytes) -> Any:
    """Build the page's scraper. Releases before 14.0.0 can only fetch a page, so `requests.get` hands it to them."""
    if hasattr(library, "scrape_html"):
        return library.scrape_html(page.decode(), org_url=url)
    vars(sys.modules["requests"])["get"] = lambda *_, **__: SimpleNamespace(content=page, url=url)
    return library.scrape_me(url)


def refuse(*_: object, **__: object) -> NoReturn:
    """Take the place of the socket calls, since some scrapers call a site's API."""
    raise ConnectionRefusedError


def read_all(library: Any, pages: list[list[str]], fields: list[str]) -> None:
    """Read these fields of every page, whatever they raise."""
    for url, file in pages:
        try:
            scraper = scraper_for(library, url, Path(file).read_bytes())
        except Exception:
            continue
        for field in fields:
            try:
                getattr(scraper, field)()
            except Exception:
                continue


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    vars(socket).update(getaddrinfo=refuse, create_connection=refuse)
    library = importlib.import_module("recipe_scrapers")
    for _ in range(int(sys.argv[2])):
        started = time.process_time()
        read_all(library, json.loads(Path(sys.argv[1]).read_bytes()), sys.argv[3:])
    print(time.process_time() - started)
