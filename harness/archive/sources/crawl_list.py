"""Two ways to get Common Crawl's list of crawls: from its index server, and from a page on its data host.

`commoncrawl.py` chooses between them, and keeps the last good list.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from harness.archive.http import ArchiveClient
from harness.archive.refusals import RefusedError, refusal
from harness.records.content import Crawl

# The data host gives only names, such as CC-MAIN-2025-33 for week 33. A crawl's dates are then guessed, generously, in
# days from the Monday of that week: it began up to 21 days before, and ended up to 7 after (until 2015, up to 61).
_DAYS_BEFORE = 21
_DAYS_AFTER = 7
_DAYS_AFTER_UNTIL_2015 = 61


def newest_first(crawls: Iterable[Crawl]) -> list[Crawl]:
    """Sort crawls by their last day."""
    return sorted(crawls, key=lambda crawl: (crawl.last_day, crawl.id), reverse=True)


def read_crawls(collinfo: Any) -> list[Crawl]:
    """Read `collinfo.json`, newest crawl first. Raise ValueError, KeyError or TypeError if it lists none."""
    crawls = [Crawl(c["id"], date.fromisoformat(c["from"][:10]), date.fromisoformat(c["to"][:10])) for c in collinfo]
    if not crawls or not all(re.fullmatch(r"\w[\w-]*", crawl.id) for crawl in crawls):
        raise ValueError("no crawls")
    return newest_first(crawls)


def crawls_named_in(text: str) -> list[Crawl]:
    """Find crawls by their names, which give a year and a week. The dates are wide enough to hold the true ones.

    >>> [f"{c.first_day} {c.last_day}" for c in crawls_named_in('<a href="CC-MAIN-2025-33/">CC-MAIN-2025-33</a>')]
    ['2025-07-21 2025-08-18']
    """
    crawls = []
    for name, year, week in set(re.findall(r"(CC-MAIN-(20\d\d)-(\d\d))\b", text)):
        with suppress(ValueError):
            monday = date.fromisocalendar(int(year), int(week), 1)
            after = _DAYS_AFTER if int(year) > 2015 else _DAYS_AFTER_UNTIL_2015
            crawls.append(Crawl(name, monday - timedelta(_DAYS_BEFORE), monday + timedelta(after)))
    return newest_first(crawls)


def ask_index_server(client: ArchiveClient, host_url: str) -> Any:
    """Fetch and check `collinfo.json`. Call it within `ArchiveClient.retrying`."""
    with client.send(f"{host_url}/collinfo.json") as response:
        if response.status_code != 200:
            raise refusal(response)
        try:
            collinfo = response.json()
            read_crawls(collinfo)
        except (ValueError, KeyError, TypeError):
            raise RefusedError(f"{response.url} lists no crawls") from None
    return collinfo


def ask_data_host(client: ArchiveClient, host_url: str) -> list[Crawl]:
    """List the crawls on the data host's page of index files, or none if it has no such page."""
    with client.send(f"{host_url}/cc-index/collections/index.html") as response:
        if response.status_code not in (200, 403, 404):  # S3 can answer 403 for a file that is not there.
            raise refusal(response)
        return crawls_named_in(response.text) if response.ok else []
