"""The schedule that lasts between runs, in SQLite: each known URL's entry, and each host's pace.

`entries.py` has the rules for an entry. Its row has three more columns: `site` and `page`, which are its key, and
`place`, which orders the URLs that are otherwise equal.
"""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from harness.addresses import page_key
from harness.archive.ranking import rank_of
from harness.collector import entries, limits
from harness.collector.entries import Priority, ScheduledUrl, UrlOrigin, UrlState
from harness.collector.sites import site_name
from harness.errors import StoreError

FORMAT_VERSION = 1

_TABLES = (
    """CREATE TABLE urls (
        site TEXT NOT NULL, page TEXT NOT NULL, place REAL NOT NULL,
        url TEXT NOT NULL, source INTEGER NOT NULL, depth INTEGER NOT NULL, state TEXT NOT NULL,
        priority INTEGER NOT NULL, due REAL NOT NULL, fetched REAL NOT NULL, errors INTEGER NOT NULL,
        unrendered INTEGER NOT NULL, PRIMARY KEY (site, page))""",
    "CREATE INDEX turns ON urls (site, priority DESC, due, source, place)",
    "CREATE INDEX states ON urls (site, state)",
    "CREATE TABLE paces (host TEXT PRIMARY KEY, last_request REAL NOT NULL, not_before REAL NOT NULL)",
)
_FIELDS = [field.name for field in fields(ScheduledUrl)]
_SELECT = f"SELECT {', '.join(_FIELDS)} FROM urls"
_COLUMNS = ["site", "page", "place", *_FIELDS]
_PLACEHOLDERS = [f":{column}" for column in _COLUMNS]
_INTO = f"INTO urls ({', '.join(_COLUMNS)}) VALUES ({', '.join(_PLACEHOLDERS)})"
_IS_DUE = "(due <= :now OR (unrendered AND :render))"


def _key(url: str) -> tuple[str, str]:
    """Return a URL's `site` and `page`, which are the same for each address of a page."""
    return site_name(url), page_key(url)


def _row(entry: ScheduledUrl) -> dict[str, Any]:
    site, page = _key(entry.url)
    # The whole part puts URLs that name a recipe first. The fraction shuffles those of one rank.
    place = rank_of(entry.url) + entries.stable_fraction(page)
    return {"site": site, "page": page, "place": place, **asdict(entry)}


def _entry(row: tuple[Any, ...]) -> ScheduledUrl:
    url, source, depth, state, priority, due, fetched, errors, unrendered = row
    return ScheduledUrl(
        url, UrlOrigin(source), depth, UrlState(state), Priority(priority), due, fetched, errors, bool(unrendered)
    )


class Schedule:
    """One entry for each page, under the address that it was last known by."""

    def __init__(self, data_dir: Path) -> None:
        data_dir.mkdir(parents=True, exist_ok=True)
        self._path = data_dir / "schedule.sqlite"
        self._db = sqlite3.connect(self._path, timeout=60, isolation_level=None)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        """Create the tables in a new file. Raise StoreError for a file that a newer tardir wrote."""
        with self._transaction():
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise StoreError(
                    f"{self._path} has format {version}, and this tardir reads up to {FORMAT_VERSION}. "
                    "Upgrade tardir, or give another --data-dir."
                )
            if version == 0:
                for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT_VERSION}"):
                    self._db.execute(statement)

    def close(self) -> None:
        """Close the database."""
        self._db.close()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def get(self, url: str) -> ScheduledUrl | None:
        """Return the entry of a page, under any of its addresses, or None."""
        row = self._db.execute(f"{_SELECT} WHERE site = ? AND page = ?", _key(url)).fetchone()
        return _entry(row) if row else None

    def put(self, entry: ScheduledUrl) -> None:
        """Store an entry in the place of the page's earlier one."""
        self._db.execute(f"REPLACE {_INTO}", _row(entry))

    def add(self, site: str, new_urls: Iterable[ScheduledUrl]) -> None:
        """Add new URLs, up to the limit for a site. A known one changes only to a better source or depth."""
        rows = [_row(entry) for entry in new_urls]
        with self._transaction():
            (known,) = self._db.execute("SELECT count(*) FROM urls WHERE site = ?", (site,)).fetchone()
            self._db.executemany(
                "UPDATE urls SET source = min(source, :source), depth = min(depth, :depth)"
                " WHERE site = :site AND page = :page AND (source > :source OR depth > :depth)",
                rows,
            )
            for row in rows:
                if known >= limits.URLS_PER_HOST:
                    break
                known += self._db.execute(f"INSERT OR IGNORE {_INTO}", row).rowcount

    def note_redirect(self, entry: ScheduledUrl, target_url: str, now: float) -> ScheduledUrl:
        """Move a redirected URL's priority to its target in one step, and return the target's entry."""
        with self._transaction():
            if _key(entry.url) == _key(target_url):
                # Another address of the same page, such as with a trailing slash.
                target = replace(entry, url=target_url)
            else:
                known = self.get(target_url) or ScheduledUrl(target_url, entry.source, entry.depth)
                target = entries.as_redirect_target(known, entry, now)
                self.put(entries.after_redirect(entry, now))
            self.put(target)
        return target

    def next_due(
        self, site: str, now: float, *, render: bool = False, wanted: Callable[[str], bool] = lambda _: True
    ) -> ScheduledUrl | None:
        """Return the due and wanted URL of highest priority. With `render`, a page that was not rendered is due too."""
        query = f"{_SELECT} WHERE site = :site AND {_IS_DUE} ORDER BY priority DESC, due, source, place"
        with closing(self._db.execute(query, {"site": site, "now": now, "render": render})) as rows:
            for row in rows:
                url = row[0]
                if wanted(url):
                    return _entry(row)
        return None

    def recipes_not_due(self, site: str, now: float, *, render: bool = False) -> set[str]:
        """Return the keys of a site's recipes that need not be fetched again yet."""
        query = f"SELECT page FROM urls WHERE site = :site AND state = :state AND NOT {_IS_DUE}"
        rows = self._db.execute(query, {"site": site, "state": UrlState.RECIPE, "now": now, "render": render})
        return {page for (page,) in rows}

    def pace_of(self, host: str) -> tuple[float, float]:
        """Return when the host was last asked for anything, and the earliest time for the next request."""
        row = self._db.execute("SELECT last_request, not_before FROM paces WHERE host = ?", (host,)).fetchone()
        return (row[0], row[1]) if row else (0, 0)

    def note_pace(self, host: str, last_request: float, not_before: float) -> None:
        """Store what `pace_of` returns."""
        self._db.execute("REPLACE INTO paces VALUES (?, ?, ?)", (host, last_request, not_before))
