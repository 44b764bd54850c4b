"""Judging beside other runs, and after the rules have changed."""

import errno
import json
import sqlite3
from dataclasses import replace

import pytest

from harness.budget import Budget
from harness.judge import scoring
from harness.judge.fields import FIELDS
from harness.steps import housekeeping, judging
from harness.steps.reporting import Reports, stored_metrics
from harness.store.merging import merge_into
from tests.support.facts import CRASH, MISSING, Lab, MadeUpPages, environment

ONE = environment("1")
DAYS = THEN, NOW = "2025-01-01", "2026-01-01"


def upgrade(monkeypatch, pruned=()):
    """Raise the rules, and take away the pages of those dates."""
    monkeypatch.setattr(scoring, "RULES", scoring.RULES + 1)
    reading = MadeUpPages.reading
    monkeypatch.setattr(
        MadeUpPages, "reading", lambda *args, **_: None if args[2].captured[:10] in pruned else reading(*args)
    )


def sent_scores(lab):
    metrics = stored_metrics(lab.work, ["a.example"], lab.work.timeline().days, ())
    return [metric.value for metric in metrics if metric.name == "health.a_example.score"]


@pytest.mark.parametrize("other_judges", [False, True])
def test_parses_that_come_in_while_a_run_judges_are_not_lost(lab, monkeypatch, other_judges):
    lab.add(NOW, ONE, title=CRASH, failing=5, parsed=6)
    judged = judging._judged

    def overtaken(*args):
        found = judged(*args)
        monkeypatch.setattr(judging, "_judged", judged)
        with Lab(lab.work.folder.path) as other:
            other.add(NOW, ONE, title=CRASH, failing=5)
            if other_judges:
                other.reports()
        return found

    monkeypatch.setattr(judging, "_judged", overtaken)
    lab.reports()
    assert lab.work.history("a.example").latest.pages == (10 if other_judges else 6)
    assert (lab.row().latest.score, lab.row().latest.pages) == (50, 10)


def test_a_partial_score_that_an_earlier_release_stored_for_good_is_healed(lab):
    lab.add(NOW, ONE, title=CRASH, failing=5, parsed=6)
    lab.reports()
    partial = lab.store.execute("SELECT * FROM scores").fetchall()
    lab.add(NOW, ONE, title=CRASH, failing=5)
    lab.store.execute("DELETE FROM scores")
    lab.store.insert("scores", partial)
    assert lab.row().latest.score == 50


def test_a_reader_judges_without_writing(lab):
    lab.add(NOW, ONE, title=CRASH, failing=5)
    lab.store.execute("PRAGMA query_only = ON")
    reports = Reports(lab.work, lab.out, (), ())
    reports.judge(newest_only=True, store_scores=False)
    assert [task.gain for task in reports.gather(lab.work.content.day).data.tasks] == [50]
    with pytest.raises(sqlite3.OperationalError):
        reports.judge()


@pytest.mark.parametrize("was_judged", [False, True])
def test_scores_by_other_rules_are_not_compared_drawn_or_sent(lab, monkeypatch, was_judged):
    for day in DAYS:
        lab.add(day, ONE, yields="9 servings")
    if was_judged:  # by rules that did not see this fault
        with monkeypatch.context() as patch:
            patch.setattr(judging, "check_fields", lambda *_: {})
            assert lab.row().latest.score == 100
    upgrade(monkeypatch, pruned=[THEN])
    data = lab.reports().write_stored().data
    score = data.rows[0].latest.score
    assert score < 100
    assert (lab.changes(), lab.changes(worse=False), data.movement) == ([], [], None)
    assert [level.score for _, level in data.levels] == [score]
    assert sent_scores(lab) == [score]
    assert data.rows[0].blame.party == "scraper"
    assert '<path class="other-rules" d="m0 ' in (lab.out / "index.html").read_text()
    panel = json.loads((lab.out / "hosts/a.example.js").read_text().removeprefix("tardirHost(")[:-2])
    assert [line[4] for line in panel["dates"]] == [results["1"][0] for _, results in panel["matrix"]] == [None, score]


def test_an_odd_unchecked_page_hides_no_change(lab, monkeypatch):
    lab.add(THEN, ONE, pages=30)
    lab.add(NOW, ONE, pages=30, yields=MISSING)
    reading = MadeUpPages.reading
    monkeypatch.setattr(
        MadeUpPages, "reading", lambda *args, **_: None if args[2].url.endswith("/29") else reading(*args)
    )
    assert [(before, sure) for _, before, _, sure in lab.changes()] == [(100, True)]


class Countdown(Budget):
    def __init__(self, trials):
        super().__init__()
        self.trials = trials

    def left(self):
        self.trials -= 1
        return self.trials + 1


def test_the_newest_dates_are_judged_first_and_the_budget_holds(lab, monkeypatch):
    hosts = ("a.example", "b.example")
    release = environment("1", hosts=hosts)
    for day in DAYS:
        for host in hosts:
            lab.add(day, release, host=host, yields=MISSING)
    lab.reports()
    upgrade(monkeypatch)
    monkeypatch.setitem(FIELDS, "yields", FIELDS["yields"]._replace(points=45))
    judging.judge_stored(replace(lab.work, budget=Countdown(2), jobs=1), hosts)
    data = Reports(lab.work, lab.out, (), ()).gather(lab.work.content.day).data
    assert [[span.summary.is_comparable for span in row.spans] for row in data.rows] == [[False, True]] * 2
    assert data.changes("broke") == []
    assert all(span.summary.is_comparable for row in lab.data().rows for span in row.spans)


def test_workers_find_what_one_process_does(tmp_path):
    found = []
    for jobs in (1, 2):
        with Lab(tmp_path / str(jobs)) as lab:
            lab.work = replace(lab.work, jobs=jobs)
            for day in DAYS:
                lab.add(day, ONE, pages=60, yields=MISSING, failing=int(day[3]))
            found.append(lab.everything())
    assert found[0] == found[1]


def test_a_merge_keeps_the_score_by_today_s_rules_where_the_pages_are_gone(tmp_path, monkeypatch):
    for n in range(6):  # Ties fall by a hash.
        with Lab(tmp_path / f"old{n}") as old, Lab(tmp_path / f"new{n}") as new, monkeypatch.context() as patch:
            for lab in (old, new):
                lab.add(NOW, ONE, pages=n + 1, yields=MISSING)
                lab.reports()
                if lab is old:
                    upgrade(patch)
            patch.setattr(MadeUpPages, "reading", lambda *_, **__: None)
            merge_into(new.store, old.store.path, new.work.team.rules("a.example"))
            assert not new.row().latest.is_unchecked


def test_on_a_full_disk_prune_deletes_first_and_then_stores_what_it_judged(lab, monkeypatch):
    for day in DAYS:
        lab.add(day, ONE, yields=MISSING)
    (record := lab.work.cache.path("a.example", "unneeded")).parent.mkdir(parents=True)
    record.touch()
    set_score, reading = lab.store.history.set_score, MadeUpPages.reading

    def needing_room(*args):
        if record.exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        set_score(*args)

    monkeypatch.setattr(lab.store.history, "set_score", needing_room)
    monkeypatch.setattr(MadeUpPages, "reading", lambda *args, **_: reading(*args) if record.exists() else None)
    assert housekeeping.prune(lab.work, (), None, dry_run=False) == ([0], [], [])
    with Lab(lab.work.folder.path) as later:
        assert [span.summary.is_comparable for span in later.row().spans] == [True, True]


@pytest.mark.parametrize(("then", "now", "broke", "mended"), [(1, 0, 0, 0), (0, 1, 0, 0), (0, 9, 1, 0), (9, 0, 0, 1)])
def test_between_different_rules_only_many_errors_are_a_change(lab, monkeypatch, then, now, broke, mended):
    lab.add(THEN, ONE, title=CRASH, failing=then)
    lab.add(NOW, ONE, title=CRASH, failing=now, always={"yields": MISSING})
    upgrade(monkeypatch, pruned=[THEN])
    assert (len(lab.changes()), len(lab.changes(worse=False))) == (broke, mended)
