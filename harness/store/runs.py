"""The tables of what runs did: the releases that they installed, the samples that they took, and their trials."""

import json
import time
import uuid
from collections.abc import Iterable, Sequence
from datetime import date

from harness.records.content import Sample, SampledPage, Tally, fingerprint
from harness.records.observations import HostRecord, Result, Run, Sampling, StoredRelease, Trial
from harness.records.parsing import Environment, Release, release_in
from harness.store.database import key
from harness.store.scores import UNTIL_ANOTHER_RELEASE, Scores


def code_of(environment: Environment, host: str) -> int:
    """Give the id under which this environment's parses of that host are stored."""
    return key(environment.id_for(host))


def sample_id(sample: Sample) -> int:
    """Give the id under which a sample is stored."""
    return key(fingerprint(sample.host, sample.pages))


class Runs(Scores):
    """Adds and reads what runs did."""

    def add_install(self, release: Release, found: Environment | str, day: date, *, is_check: bool) -> None:
        """Record a release's environment, or why it has none."""
        with self.transaction():
            failure, about = (found, 0) if isinstance(found, str) else ("", self._about(found))
            self.insert("installs", [(release.version, str(release.uploaded), str(day), is_check, failure, about)])

    def withdraw_impostors(self, environment: Environment) -> None:
        """Take back what was stored under a release's name while its environment held another release.

        That shows in parses that were measured with other packages than they name, or in another list of hosts.
        """
        version = environment.name
        installs = self.execute("SELECT DISTINCT about FROM installs WHERE version = ? AND about", (version,))
        untrue = [blob for (blob,) in installs.fetchall() if {*self.blob(blob)["hosts"]} != environment.scrapers.keys()]
        others = [
            str(measured_in)
            for measured_in, named, packages in self.execute(
                "SELECT * FROM environments WHERE version != ''"
            ).fetchall()
            if (held := release_in(self.blob(packages))) not in ("", version) and (untrue or held != named)
        ]
        if not others:
            return
        suspects = self.execute(
            "SELECT DISTINCT host, code FROM trials WHERE version = ? AND EXISTS"
            f" (SELECT 1 FROM parses WHERE parses.code = trials.code AND environment IN ({','.join(others)}))",
            (version,),
        ).fetchall()
        with self.transaction():
            for host, code in suspects:
                if code != code_of(environment, host):
                    self.execute(
                        "DELETE FROM trials WHERE host = ? AND code = ? AND version = ?", (host, code, version)
                    )
            for blob in untrue:
                self.execute("DELETE FROM installs WHERE version = ? AND about = ?", (version, blob))

    def _about(self, environment: Environment) -> int:
        return self.put_blob({"hosts": sorted(environment.scrapers), "fields": environment.fields})

    def releases(self) -> dict[str, StoredRelease]:
        """Give every release that was tried. Its failure is that of the last check, unless it has worked since."""
        found: dict[str, tuple[str, str, int]] = {}
        query = "SELECT version, uploaded, iif(is_check, failure, NULL), about FROM installs ORDER BY day, about != 0"
        for version, uploaded, failure, about in self.execute(query).fetchall():
            _, old_failure, old_about = found.get(version, ("", "", 0))
            found[version] = uploaded, old_failure if failure is None else failure, about or old_about
        releases = {}
        for version, (uploaded, failure, blob) in found.items():
            about = self.blob(blob) if blob else {"hosts": (), "fields": ()}
            release = Release(version, date.fromisoformat(uploaded))
            releases[version] = StoredRelease(release, failure or None, frozenset(about["hosts"]), (*about["fields"],))
        return releases

    def add_run(self, run: Run, hosts: Iterable[str]) -> None:
        """Record that a check set out to sample these hosts."""
        with self.transaction():
            self.insert("runs", [(str(run.day), *run[1:])])
            self.insert("wanted", ((host, str(run.day)) for host in hosts))
            self.feed_id()  # Made here, so that a report has nothing to write.

    def runs(self) -> list[Run]:
        """Give every check, oldest date first."""
        return [Run(date.fromisoformat(day), *rest) for day, *rest in self.execute("SELECT * FROM runs")]

    def hosts(self, *, looks_too: bool = False) -> list[str]:
        """Name the hosts that some check was about."""
        query = "SELECT DISTINCT host FROM wanted" + " UNION SELECT host FROM samplings" * looks_too
        return [host for (host,) in self.execute(f"{query} ORDER BY 1")]

    def add_sample(self, sample: Sample) -> int:
        """Keep a sample's list of pages, and give its id."""
        with self.transaction():
            row = sample_id(sample), sample.host, sample.name, json.dumps(sample.tally()), self.put_blob(sample.pages)
            self.insert("samples", [row])
        return row[0]

    def sample(self, sample: int) -> Sample:
        """Give the sample of that id."""
        host, pages = self.execute("SELECT host, pages FROM samples WHERE id = ?", (sample,)).fetchone()
        return Sample(host, tuple(SampledPage(*page) for page in self.blob(pages)))

    def add_sampling(self, sample: Sample, sampling: Sampling) -> None:
        """Record that a run took a sample."""
        with self.transaction():
            self.insert("samplings", [(sample.host, str(sampling.day), self.add_sample(sample), *sampling[2:-2])])

    def add_trials(
        self, environment: Environment, samplings: Iterable[tuple[str, Sampling]], *, is_check: bool
    ) -> None:
        """Record that a release is being run on each host's sample, for that sampling's date."""
        with self.transaction():
            for host, sampling in samplings:
                trial = host, sampling.sample, code_of(environment, host), is_check
                self.insert("trials", [(*trial, str(sampling.day), environment.name)])
                self.execute(
                    "UPDATE scores SET is_final = 0 WHERE host = ? AND sample = ? AND code != ? AND is_check <= ?"
                    f" AND is_final = {UNTIL_ANOTHER_RELEASE}",
                    trial,
                )

    def record_of(self, host: str, rules: int | None = None) -> HostRecord:
        """Give a host's samplings, oldest first, and its trials that have been judged, by those rules or others."""
        wanted = self.execute("SELECT day FROM wanted WHERE host = ?", (host,))
        days = frozenset(date.fromisoformat(day) for (day,) in wanted)
        taken = self.execute(
            "SELECT samplings.*, name, tally FROM samplings JOIN samples ON id = sample WHERE samplings.host = ?",
            (host,),
        )
        samplings = [
            Sampling._make((date.fromisoformat(row[1]), *row[2:-1], Tally(*json.loads(row[-1])))) for row in taken
        ]
        names = {sampling.sample: sampling.name for sampling in samplings}
        scores = self.scores(host, rules)
        made = self.execute("SELECT day, version, sample, code, is_check FROM trials WHERE host = ?", (host,))
        results = [
            Result(date.fromisoformat(row[0]), row[1], trial, names[trial.sample], scores[trial])
            for row in made
            if (trial := Trial(*row[2:])) in scores and trial.sample in names  # Another run may have just added it.
        ]
        return HostRecord(host, days, samplings, results)

    def add_acknowledgement(self, entry: str, failures: list[str]) -> None:
        """Record the failures that a known issue covers."""
        self.insert("acknowledgements", [(entry, time.time(), json.dumps(failures))])

    def acknowledgements(self) -> dict[str, list[str]]:
        """Give the failures that each known issue covered when it was first seen."""
        rows = self.execute(
            "SELECT entry, failures FROM acknowledgements WHERE entry NOT LIKE 'notice %' ORDER BY made DESC"
        )
        return {entry: json.loads(failures) for entry, failures in rows}

    def add_notices(self, channel: str, notices: Iterable[Sequence[str]]) -> None:
        """Record that some changes have been told now, in the feed or by an exit status."""
        self.insert("acknowledgements", [(f"notice {channel}", time.time(), json.dumps(each)) for each in notices])

    def notices(self, channel: str) -> dict[tuple[str, ...], float]:
        """Give the changes that have been told in that way, each with the time when it first was, or 0."""
        query = "SELECT failures, min(made) FROM acknowledgements WHERE entry = ? GROUP BY 1 ORDER BY 2, 1"
        return {tuple(json.loads(notice)): made for notice, made in self.execute(query, (f"notice {channel}",))}

    def feed_id(self) -> str:
        """Give the name of this store's feed, which is made when first asked for. After a merge, the oldest holds."""
        if not self.notices("feed id"):
            self.add_notices("feed id", [[str(uuid.uuid4())]])
        return next(iter(self.notices("feed id")))[0]
