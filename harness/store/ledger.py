"""A ledger: the installs, samplings, trials, parses and scores of one kind of command.

A store has two, and each command writes what it observes to one of them:

- The *history* is written by the health checks. It alone gives the chart, the metrics and the lists.
- The *looks* are written by `debug`, `bisect`, `diff` and the other commands that only investigate. They add to a
  host's matrix of releases and samples, and so help to place the blame.

The looks may read the history. The history never reads the looks, so that no look can change a score. To parse nothing
twice, a check copies those parses of a look that it would have made itself.

A *trial* is one sample, given to one release's scraper.
"""

import json
from collections.abc import Iterable, Mapping
from datetime import date

from harness.records.content import Sample, Tally
from harness.records.observations import Result, Sampling, Trial
from harness.records.parsing import Environment, Release
from harness.store.parses import Parses
from harness.store.runs import add_sample, code_of
from harness.store.scores import Scores
from harness.store.tables import Finality


class Ledger(Parses, Scores):
    """Adds and reads the rows of one ledger."""

    def add_install(self, release: Release, environment: Environment, day: date) -> None:
        """Record that a release worked on a day, and which hosts and fields it has."""
        with self._database.transaction():
            about = self._database.put_blob({"hosts": sorted(environment.scrapers), "fields": environment.fields})
            self._add_install(release, day, "", about)

    def add_failed_install(self, release: Release, failure: str, day: date) -> None:
        """Record why a release could not be used on a day."""
        self._add_install(release, day, failure, about=0)  # 0 stands for no blob.

    def _add_install(self, release: Release, day: date, failure: str, about: int) -> None:
        row = release.version, str(release.uploaded), str(day), failure, about
        self._database.insert(self._own_table("installs"), [row])

    def add_sampling(self, sample: Sample, sampling: Sampling) -> None:
        """Record that a run took a sample."""
        with self._database.transaction():
            add_sample(self._database, sample)
            day, *columns, _name, _tally = sampling  # The last two are kept with the sample.
            self._database.insert(self._own_table("samplings"), [(sample.host, str(day), *columns)])

    def samplings(self, host: str) -> list[Sampling]:
        """Give a host's samplings, oldest first."""
        rows = self._database.execute(
            f"SELECT taken.*, name, tally FROM {self._own_table('samplings')} taken JOIN samples ON id = sample"
            " WHERE taken.host = ?",
            (host,),
        )
        return [
            Sampling._make((date.fromisoformat(day), *columns, Tally(*json.loads(tally))))
            for _, day, *columns, tally in rows
        ]

    def add_trials(self, environment: Environment, samplings: Iterable[tuple[str, Sampling]]) -> None:
        """Record that a release is being run on each host's sample, for the sampling's date."""
        with self._database.transaction():
            for host, sampling in samplings:
                trial = host, sampling.sample, code_of(environment, host)
                self._database.insert(self._own_table("trials"), [(*trial, str(sampling.day), environment.name)])
                # This release may confirm the doubtful faults of the others.
                self._judge_again(
                    f"host = ? AND sample = ? AND code != ? AND is_final = {Finality.UNTIL_ANOTHER_RELEASE}", trial
                )

    def results(self, host: str, rules: int | None, sample_names: Mapping[int, str]) -> list[Result]:
        """Give a host's judged trials of the samples in `sample_names`.

        A score that was not made by `rules` is given too, with all of its pages as unchecked.
        """
        scores = self.scores(host, rules)
        query = f"SELECT day, version, sample, code FROM {self._own_table('trials')} WHERE host = ?"
        results = []
        for day, version, sample, code in self._database.execute(query, (host,)):
            trial = Trial(sample, code)
            if trial in scores and sample in sample_names:  # Another run may have only just added the sample.
                results.append(Result(date.fromisoformat(day), version, trial, sample_names[sample], scores[trial]))
        return results
