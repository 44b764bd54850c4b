"""What is known of runs beyond one ledger: the checks that were begun, the samples' pages, and the releases."""

import json
from collections.abc import Iterable
from datetime import date

from harness.records.content import Sample, SampledPage, fingerprint
from harness.records.observations import Run, StoredRelease
from harness.records.parsing import Environment, Release, release_in
from harness.store.database import Database, key
from harness.store.notices import Notices
from harness.store.tables import in_both_ledgers, union_of


def code_of(environment: Environment, host: str) -> int:
    """Give the id under which an environment's parses of a host are stored: the column `code`."""
    return key(environment.id_for(host))


def sample_id(sample: Sample) -> int:
    """Give the id under which a sample is stored."""
    return key(fingerprint(sample.host, sample.pages))


def add_sample(database: Database, sample: Sample) -> None:
    """Keep a sample's list of pages."""
    with database.transaction():
        row = sample_id(sample), sample.host, sample.name, json.dumps(sample.tally()), database.put_blob(sample.pages)
        database.insert("samples", [row])


class Runs(Notices):
    """Adds and reads what runs did."""

    def add_run(self, run: Run, hosts: Iterable[str]) -> None:
        """Record that a check set out to sample `hosts`."""
        with self.transaction():
            self.insert("runs", [(str(run.day), run.version, run.newest_crawl)])
            self.insert("wanted", ((host, str(run.day)) for host in hosts))
            self.feed_id()  # Made here, so that a report has nothing to write.

    def runs(self) -> list[Run]:
        """Give every check, oldest date first."""
        return [Run(date.fromisoformat(day), *rest) for day, *rest in self.execute("SELECT * FROM runs")]

    def days_wanted(self, host: str) -> frozenset[date]:
        """Give the dates for which a check set out to sample a host."""
        rows = self.execute("SELECT day FROM wanted WHERE host = ?", (host,))
        return frozenset(date.fromisoformat(day) for (day,) in rows)

    def hosts(self, *, looks_too: bool = False) -> list[str]:
        """Name the hosts that some check was about, and on request those that any command has sampled."""
        tables = ["wanted"]
        if looks_too:
            tables += in_both_ledgers("samplings")
        return sorted({host for (host,) in self.execute(union_of("SELECT DISTINCT host FROM {table}", tables))})

    def sample(self, sample: int) -> Sample:
        """Give the sample that is stored under the id `sample`."""
        host, pages = self.execute("SELECT host, pages FROM samples WHERE id = ?", (sample,)).fetchone()
        return Sample(host, tuple(SampledPage(*page) for page in self.blob(pages)))

    def releases(self) -> dict[str, StoredRelease]:
        """Give every release that any command has tried. Whether it is broken is what the last check found."""
        installs = self.execute(
            """
            SELECT version, uploaded, failure, about FROM (
                SELECT * FROM installs
                -- NULL, because a look has no say in whether a release is broken.
                UNION ALL SELECT version, uploaded, day, NULL, about FROM look_installs
            )
            -- Later rows overrule earlier ones. `about` is 0 for a failure, so on one day a success has the last word.
            ORDER BY day, about != 0, version, uploaded, failure, about
            """
        )
        uploads: dict[str, str] = {}
        failures: dict[str, str] = {}
        blobs: dict[str, int] = {}
        for version, uploaded, failure, about in installs.fetchall():
            uploads[version] = uploaded
            if failure is not None:
                failures[version] = failure
            if about:
                blobs[version] = about
        releases = {}
        for version, uploaded in uploads.items():
            about = self.blob(blobs[version]) if version in blobs else {"hosts": (), "fields": ()}
            release = Release(version, date.fromisoformat(uploaded))
            failure = failures.get(version) or None
            releases[version] = StoredRelease(release, failure, frozenset(about["hosts"]), tuple(about["fields"]))
        return releases

    def withdraw_impostors(self, environment: Environment) -> None:
        """Take back what was stored under a release's name while its environment held another release.

        `environment` is the true one. An impostor shows by another list of hosts, or by parses that were measured with
        another version of the library than they name.
        """
        version = environment.name
        query = union_of("SELECT about FROM {table} WHERE version = ?1 AND about", in_both_ledgers("installs"))
        host_lists = {blob for (blob,) in self.execute(query, (version,))}
        untrue_lists = [blob for blob in host_lists if set(self.blob(blob)["hosts"]) != environment.scrapers.keys()]
        impostors = []
        for measured_in, named_version, packages in self.execute(
            "SELECT * FROM environments WHERE version != ''"
        ).fetchall():
            held_version = release_in(self.blob(packages))
            if held_version not in ("", version) and (untrue_lists or held_version != named_version):
                impostors.append(measured_in)
        if not impostors:
            return
        with self.transaction():
            for table in in_both_ledgers("trials"):
                for host, code in self._trials_measured_in(table, version, impostors):
                    if code != code_of(environment, host):
                        query = f"DELETE FROM {table} WHERE host = ? AND code = ? AND version = ?"
                        self.execute(query, (host, code, version))
            for table in in_both_ledgers("installs"):
                for blob in untrue_lists:
                    self.execute(f"DELETE FROM {table} WHERE version = ? AND about = ?", (version, blob))

    def _trials_measured_in(self, table: str, version: str, environments: list[int]) -> list[tuple[str, int]]:
        """Give the host and code of a release's trials that have a parse from one of `environments`."""
        parses = union_of(
            "SELECT 1 FROM {table} WHERE code = trial.code AND environment IN (SELECT value FROM json_each(?2))",
            in_both_ledgers("parses"),
        )
        query = f"SELECT DISTINCT host, code FROM {table} trial WHERE version = ?1 AND EXISTS ({parses})"
        return self.execute(query, (version, json.dumps(environments))).fetchall()
