import gzip
import json
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date

import pytest

from harness.records.observations import KnownIssue
from harness.records.parsing import SOUP, Limits
from harness.store.database import FORMAT, Database, key
from harness.store.merging import merge_into
from harness.store.parses import pack_seconds
from harness.store.store import Store
from tests.support.facts import Lab, environment
from tests.support.pages import INGREDIENTS
from tests.support.shared import ROOT

HOST = "closetcooking.com"


def frozen(folder, number):
    folder.mkdir()
    path = folder / "results.sqlite"
    path.write_bytes(gzip.decompress((ROOT / f"tests/formats/{number}/results.sqlite.gz").read_bytes()))
    return path


@pytest.fixture(params=range(1, FORMAT))
def old(tmp_path, request):
    return frozen(tmp_path / "old", request.param)


@pytest.fixture
def first(tmp_path):
    return frozen(tmp_path / "old", 1)


@pytest.fixture
def second(tmp_path):
    return frozen(tmp_path / "old", 2)


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"DELETE FROM flags; {script}")


def open_in_a_process(path, prelude="", **options):
    code = f"from harness.store import migration, store; import os, pathlib; {prelude}\n"
    code += f"store.Store(pathlib.Path({str(path)!r}), made_up=True)"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=False, **options).returncode


def test_a_kill_or_a_full_disk_leaves_the_old_file_as_it_was(old):
    before = old.read_bytes()

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, len(before) // 2))

    assert open_in_a_process(old, preexec_fn=small_disk) == 1
    assert (old.read_bytes(), list(old.parent.glob("*.part"))) == (before, [])
    assert open_in_a_process(old, "migration.upgrade_values = lambda *_: os.kill(os.getpid(), 9)") == -9
    assert old.read_bytes() == before
    with closing(Store(old, made_up=True)) as store:
        assert (store.format(), HOST in store.hosts(), list(old.parent.glob("*.part"))) == (FORMAT, True, [])


def test_merge_takes_the_old_format_and_leaves_it_alone(old, lab):
    change(old, "")
    before = old.read_bytes()
    merge_into(lab.store, old)
    assert old.read_bytes() == before
    with Lab(old.parent) as migrated:
        assert migrated.everything() == lab.everything()
    assert lab.row(HOST).latest.pages > 0


def test_a_store_that_cannot_be_written_is_migrated_in_memory(old):
    before = old.read_bytes()
    code = f"assert {HOST!r} in store.Store(pathlib.Path({str(old)!r}), made_up=True, may_lack_room=True).hosts()"
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert open_in_a_process(old, f"{no_room}; {code}; os._exit(0)") == 0
    assert old.read_bytes() == before


def test_looks_and_notices_get_their_own_tables(second):
    tables = "installs", "samplings", "trials", "parses", "scores"
    with closing(sqlite3.connect(second)) as connection, connection:
        connection.execute("UPDATE samplings SET is_check = 0 WHERE host = ?", (HOST,))
        count = "SELECT sum(is_check), sum(NOT is_check) FROM {}"
        before = [connection.execute(count.format(table)).fetchone() for table in tables]
        assert all(checks and looks for checks, looks in before)
        connection.execute("""INSERT INTO acknowledgements VALUES ('notice feed id', 7, '["ours"]')""")
    with closing(Store(second, made_up=False)) as store:
        count = "SELECT (SELECT count(*) FROM {0}), (SELECT count(*) FROM look_{0})"
        assert [store.execute(count.format(table)).fetchone() for table in tables] == before
        assert (store.feed_id(), store.notices("feed id"), store.made_up) == ("ours", {("ours",): 7}, True)
        assert len(store.acknowledgements()) == 1


@pytest.mark.parametrize(
    ("script", "is_made_again"),
    [
        ("", False),
        ("UPDATE parses SET stopped_by = '(30 s, 2147483648 B)'", False),
        ("UPDATE parses SET stopped_by = '30 s, 2147483648 B'", True),  # limits that may not have been granted
        ("UPDATE environments SET version = NULL", True),  # a checkout that was run where it lay
    ],
)
def test_parses_that_may_be_wrong_still_count_but_are_made_again(second, script, is_made_again):
    release = environment("1")
    with closing(sqlite3.connect(second)) as connection, connection:
        connection.execute("UPDATE OR REPLACE parses SET code = ?, page = ?", (key(release.id), key("page")))
    change(second, script)
    with Lab(second.parent) as lab:
        assert list(lab.store.history.parses(key(release.id), ["page"])) == ["page"]
        assert bool(lab.store.history.adopt_parses(release, HOST, ["page"], Limits())) == is_made_again


def test_a_step_that_is_no_longer_told_apart_is_added_to_the_soup(second):
    with closing(Database(second)) as old:
        fields, errors, _ = old.blob(old.execute("SELECT errors FROM parses").fetchone()[0])
        blob = old.put_blob([fields, errors, [SOUP, "title", "soup unread by core fields"]])
        row = key("page"), blob, pack_seconds([1, 2, 4])
        old.execute("UPDATE OR REPLACE parses SET code = 1, page = ?, errors = ?, step_seconds = ?", row)
    with closing(Store(second, made_up=True)) as store:
        assert store.history.parses(1, ["page"])["page"].parse.steps == {SOUP: 5, "title": 2}


def test_what_earlier_rules_found_has_every_key_of_today(second, lab):
    lab.add("2026-01-01", environment("1"), ingredients=INGREDIENTS[:1])
    today = lab.store.detail("a.example", lab.row().latest.result.trial)
    with closing(Database(second)) as old:
        blob = old.execute("SELECT detail FROM scores WHERE score < 100").fetchone()[0]
        detail = old.blob(blob)
        detail["causes"][0]["sides"] = [{"field": "title", "title": "", "rows": [["a", "b", "", "c"]], "more": 0}]
        old.execute("UPDATE scores SET detail = ?", (old.put_blob(detail),))
    with closing(Store(second, made_up=True)) as store:
        detail = store.detail(HOST, store.record_of(HOST).results[0].trial)
    cause, cause_today = detail["causes"][0], today["causes"][0]
    assert (detail.keys(), cause.keys()) == (today.keys(), cause_today.keys())
    assert cause["sides"][0].keys() == cause_today["sides"][0].keys()
    assert cause["sides"][0]["rows"] == [[["a"], ["b"], [], "c"]]


def test_a_release_that_the_index_refused_is_no_longer_broken(first):
    reasons = {"8.2.0": "cannot be installed: KeyError: 'x'", "9.0.0": "cannot be installed: 403 Forbidden"}
    change(
        first,
        ";".join(f"INSERT INTO releases VALUES ('{v}', '2020-01-01', \"{r}\", NULL, 1)" for v, r in reasons.items()),
    )
    with Lab(first.parent) as lab:
        assert list(lab.data().broken_releases) == ["8.2.0"]


@pytest.mark.parametrize(
    ("noted", "lines", "is_known"),
    [
        ("ingredients suspect entity", ["For the soup", *INGREDIENTS], True),
        ("ingredients suspect entity", INGREDIENTS[:1], False),
        ("ingredients suspect entity", [], False),
        ("ingredients empty empty", [], True),
    ],
)
def test_known_issues_keep_what_they_covered_but_for_a_total_loss(first, noted, lines, is_known):
    known = KnownIssue("a.example", "harmless", date.max, "ingredients")
    change(first, f"INSERT INTO acknowledgements VALUES ('{known.id}', '{json.dumps([noted])}', 1)")
    with Lab(first.parent) as lab:
        lab.add("2027-01-01", environment("99"), ingredients=lines)
        assert [bool(task.known) for task in lab.data(known, focus=["a.example"]).tasks] == [is_known]
