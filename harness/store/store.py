"""What runs found: releases, samples and the raw facts of each parse."""

import json
import time
from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import Any, NamedTuple, TypedDict

from harness.addresses import host_of
from harness.records.content import MAX_PAGES, Check, Sample, SampledPage
from harness.records.parsing import Environment, Limits, Parse, Release
from harness.store.database import Database, key


class Tally(TypedDict):
    """What the chart needs to know of a sample."""

    counts: dict[str, int]
    recipes: int
    not_recipes: int
    newest: str | None
    statuses: dict[str, int]  # of the failures
    targets: dict[str, int]  # the hosts that most migrations went to


class StoredCheck(NamedTuple):
    host: str
    day: date
    sample: int
    source: str
    crawl: str | None
    complete: bool
    tally: Tally


class StoredRelease(NamedTuple):
    release: Release
    broken: str | None
    hosts: frozenset[str]
    fields: tuple[str, ...]


def tally_of(sample: Sample) -> Tally:
    targets = Counter(host_of(page.target or "") for page in sample.pages if page.content == "migrated")
    return {
        "counts": sample.counts(),
        "recipes": sum(page.page_id is not None for page in sample.pages),
        "not_recipes": sum(page.skipped == "not-recipe" for page in sample.pages),
        "newest": sample.newest_capture.isoformat() if sample.newest_capture else None,
        "statuses": dict(Counter(str(page.status) for page in sample.pages if page.content == "failed").most_common()),
        "targets": dict(targets.most_common(3)),
    }


def as_stored(check: Check) -> StoredCheck:
    sample = check.sample
    return StoredCheck(
        sample.host, check.day, key(sample.id), check.source, check.crawl, check.complete, tally_of(sample)
    )


class Store(Database):
    def add_release(self, environment: Environment) -> None:
        assert environment.release
        with self.transaction():
            about = self.put_blob({"hosts": sorted(environment.scrapers), "fields": environment.fields})
            self.execute(
                "INSERT OR REPLACE INTO releases VALUES (?, ?, NULL, ?, ?)",
                (environment.name, environment.release.uploaded.isoformat(), about, time.time()),
            )
            self._add_environment(environment, environment.id)

    def _add_environment(self, environment: Environment, environment_id: str) -> None:
        version = environment.release and environment.release.version
        row = key(environment_id), version, self.put_blob(environment.packages)
        self.execute("INSERT OR IGNORE INTO environments VALUES (?, ?, ?)", row)

    def add_broken_release(self, release: Release, reason: str) -> None:
        self.execute(
            "INSERT INTO releases VALUES (?, ?, ?, NULL, ?)"
            " ON CONFLICT DO UPDATE SET broken = excluded.broken, made = excluded.made",
            (release.version, release.uploaded.isoformat(), reason, time.time()),
        )

    def releases(self) -> dict[str, StoredRelease]:
        found = {}
        for version, uploaded, broken, blob, _ in self.execute("SELECT * FROM releases").fetchall():
            about = {"hosts": [], "fields": []} if blob is None else self.blob(blob)
            release = Release(version, date.fromisoformat(uploaded))
            found[version] = StoredRelease(release, broken, frozenset(about["hosts"]), tuple(about["fields"]))
        return found

    def add_run(self, day: date, version: str, hosts: Iterable[str]) -> None:
        with self.transaction():
            self.execute("INSERT OR IGNORE INTO runs VALUES (?, ?)", (day.isoformat(), version))
            self.connection.executemany("INSERT OR IGNORE INTO wanted VALUES (?, ?)", ((h, str(day)) for h in hosts))

    def runs(self) -> list[tuple[date, str]]:
        """Each content date, with the newest release of each run for it."""
        return [(date.fromisoformat(day), version) for day, version in self.execute("SELECT * FROM runs")]

    def hosts(self) -> list[str]:
        return [host for (host,) in self.execute("SELECT host FROM wanted UNION SELECT host FROM checks ORDER BY 1")]

    def last_broad_day(self) -> date | None:
        """The newest date that was meant for at least half as many hosts as the broadest."""
        counts = self.execute("SELECT day, count(*) FROM wanted GROUP BY day").fetchall()
        most = max((hosts for _, hosts in counts), default=0)
        return max((date.fromisoformat(day) for day, hosts in counts if 2 * hosts >= most), default=None)

    def wanted_days(self, host: str) -> list[date]:
        return [date.fromisoformat(day) for (day,) in self.execute("SELECT day FROM wanted WHERE host = ?", (host,))]

    def add_sample(self, sample: Sample) -> int:
        with self.transaction():
            row = key(sample.id), sample.host, json.dumps(tally_of(sample)), self.put_blob(sample.pages)
            self.execute("INSERT OR IGNORE INTO samples VALUES (?, ?, ?, ?)", row)
        return row[0]

    def add_check(self, check: Check, most_pages: int = MAX_PAGES) -> None:
        """A sample that is empty, or only the start of the stored one, does not take its place."""
        pages = check.sample.pages
        may_be_start = not pages or len(pages) >= most_pages or not check.complete
        new = as_stored(check)
        with self.transaction():
            self.add_sample(check.sample)
            for old in self.checks(new.host, check.day):
                is_part = may_be_start and set(pages) < set(self.sample(old.sample).pages)
                is_same = (old.sample, old.complete) == (new.sample, new.complete)
                if is_part or is_same or (old.complete and not check.complete and old.source == check.source):
                    return
            self.execute(
                "INSERT OR REPLACE INTO checks VALUES (?, ?, ?, ?, ?, ?, ?)",
                (new.host, new.day.isoformat(), new.sample, new.source, new.crawl, new.complete, time.time()),
            )

    def checks(self, host: str, day: date | None = None) -> list[StoredCheck]:
        """Oldest first."""
        rows = self.execute(
            "SELECT day, sample, source, crawl, complete, tally FROM checks JOIN samples ON samples.id = sample"
            " WHERE checks.host = ? AND day BETWEEN ? AND ? ORDER BY day",
            (host, *_days(day)),
        )
        return [
            StoredCheck(host, date.fromisoformat(when), sample, source, crawl, bool(complete), json.loads(tally))
            for when, sample, source, crawl, complete, tally in rows
        ]

    def sample(self, sample: int) -> Sample:
        host, pages = self.execute("SELECT host, pages FROM samples WHERE id = ?", (sample,)).fetchone()
        return Sample(host, tuple(SampledPage(*page) for page in self.blob(pages)))

    def add_cells(self, day: date, environment: Environment, hosts: Iterable[str]) -> None:
        rows = [(host, day.isoformat(), environment.name, key(environment.id_for(host)), time.time()) for host in hosts]
        with self.transaction():
            self.connection.executemany("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?, ?)", rows)

    def cells(self, host: str, day: date | None = None) -> dict[date, dict[str, int]]:
        """For each date, the releases that were run and their environments."""
        cells: dict[date, dict[str, int]] = {}
        query = "SELECT day, version, environment FROM cells WHERE host = ? AND day BETWEEN ? AND ?"
        for when, version, environment in self.execute(query, (host, *_days(day))):
            cells.setdefault(date.fromisoformat(when), {})[version] = environment
        return cells

    def cells_of_sample(self, host: str, sample: int) -> list[tuple[date, str, int]]:
        query = (
            "SELECT day, version, environment FROM checks JOIN cells USING (host, day) WHERE host = ? AND sample = ?"
        )
        return [(date.fromisoformat(day), v, e) for day, v, e in self.execute(query, (host, sample))]

    def add_parses(self, environment: Environment, parses: Iterable[tuple[str, Parse]], limits: Limits) -> None:
        with self.transaction():
            hosts = set()
            for host, parse in parses:
                hosts.add(host)
                stop = parse.errors["stop"]
                self.execute(
                    "INSERT INTO parses VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
                    " SET (field_values, trouble, duration, memory, stopped_by) = (excluded.field_values,"
                    " excluded.trouble, excluded.duration, excluded.memory, excluded.stopped_by)"
                    " WHERE stopped_by != ''",
                    (
                        key(environment.id_for(host)),
                        key(parse.page_id),
                        self.put_blob(parse.values),
                        self.put_blob([parse.fields, parse.errors]),
                        parse.duration,
                        parse.memory,
                        _limits_name(limits) if stop and stop["cause"] != "died" else "",
                    ),
                )
            for host in hosts:
                self._add_environment(environment, environment.id_for(host))
                self.execute(
                    "UPDATE summaries SET rules = 0 WHERE environment = ? AND host = ? AND NOT is_final",
                    (key(environment.id_for(host)), host),
                )

    def _parse_rows(self, environment: int, sample: Sample) -> dict[str, Any]:
        names = {key(page_id): page_id for page_id in sample.recipes}
        rows = self.execute(
            "SELECT page, field_values, trouble, duration, memory, stopped_by FROM parses"
            f" WHERE environment = ? AND page IN ({','.join('?' * len(names))})",
            (environment, *names),
        )
        return {names[page]: rest for page, *rest in rows}

    def unparsed(self, environment: Environment, sample: Sample, limits: Limits) -> list[SampledPage]:
        """A page that ran into a limit is tried again only under other limits."""
        rows = self._parse_rows(key(environment.id_for(sample.host)), sample)
        done = {page_id for page_id, row in rows.items() if row[-1] in ("", _limits_name(limits))}
        return [page for page_id, page in sample.recipes.items() if page_id not in done]

    def parses(self, environment: int, sample: Sample) -> dict[str, Parse]:
        found = {}
        troubles: dict[int, Any] = {}
        for page_id, (values, trouble, duration, memory, _) in self._parse_rows(environment, sample).items():
            fields, facts = troubles.get(trouble) or troubles.setdefault(trouble, self.blob(trouble))
            found[page_id] = Parse(page_id, tuple(fields), self.blob(values), facts, duration, memory)
        return found

    def acknowledged(self, entry: str, failures_now: list[str]) -> list[str]:
        """The failures that a known issue covered when it was first seen."""
        if failures_now:
            row = entry, json.dumps(failures_now), time.time()
            self.execute("INSERT OR IGNORE INTO acknowledgements VALUES (?, ?, ?)", row)
        found = self.execute("SELECT failures FROM acknowledgements WHERE entry = ?", (entry,)).fetchone()
        return list(json.loads(found[0])) if found else []


def _days(day: date | None) -> tuple[str, str]:
    return str(day or date.min), str(day or date.max)


def _limits_name(limits: Limits) -> str:
    return f"{limits.seconds:g} s, {limits.memory} B"
