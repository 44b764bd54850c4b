import gzip
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from harness.records.parsing import Limits
from harness.store.database import key
from harness.store.merging import merge_into
from harness.store.migration import rename_old_parses
from harness.store.store import Store
from tests.support.facts import Lab, environment
from tests.support.shared import ROOT

OLD = gzip.decompress((ROOT / "tests/formats/1/results.sqlite.gz").read_bytes())
HOST = "closetcooking.com"


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").mkdir()
    (path := tmp_path / "old/results.sqlite").write_bytes(OLD)
    return path


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"DELETE FROM flags; {script}")


def open_in_a_process(path, prelude="", **options):
    code = f"from harness.store import migration, store; import os, pathlib; {prelude}\n"
    code += f"store.Store(pathlib.Path({str(path)!r}), made_up=True)"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, check=False, **options).returncode


def test_a_kill_or_a_full_disk_leaves_the_old_file_as_it_was(old):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(OLD) // 2, len(OLD) // 2))

    assert open_in_a_process(old, preexec_fn=small_disk) == 1
    assert (old.read_bytes(), list(old.parent.glob("*.part"))) == (OLD, [])
    assert open_in_a_process(old, "migration.Runs.add_sample = lambda *_: os.kill(os.getpid(), 9)") == -9
    assert old.read_bytes() == OLD
    with closing(Store(old, made_up=True)) as store:
        assert (store.format(), HOST in store.hosts(), list(old.parent.glob("*.part"))) == (2, True, [])


def test_merge_takes_the_old_format_and_leaves_it_alone(old, lab):
    change(old, "")
    before = old.read_bytes()
    merge_into(lab.store, old)
    assert old.read_bytes() == before
    with Lab(old.parent) as migrated:
        assert migrated.everything() == lab.everything()
    assert lab.row(HOST).latest.pages == 1


@pytest.mark.parametrize(("stopped_by", "left"), [("", 0), ("30 s, 2147483648 B", 1)])
def test_old_parses_are_not_made_again_but_old_timeouts_are(old, stopped_by, left):
    whole = replace(environment("15.13.0"), host_ids={HOST: "its own code"})
    renamed = (f"UPDATE OR IGNORE {table} SET environment = {key(whole.id)};" for table in ("parses", "cells"))
    first_id = f"UPDATE environments SET id = {key(whole.id)} WHERE id = (SELECT min(id) FROM environments);"
    change(old, f"{''.join(renamed)} {first_id} UPDATE parses SET stopped_by = '{stopped_by}'")
    with Lab(old.parent) as lab:
        sample = lab.store.sample(lab.row(HOST).latest.sampling.sample)
        rename_old_parses(lab.store, whole, [sample])
        assert len(lab.store.adopt_parses(whole, HOST, sample.recipes, Limits(), is_check=True)) == left


def test_a_release_that_the_index_refused_is_no_longer_broken(old):
    reasons = {"8.2.0": "cannot be installed: KeyError: 'x'", "9.0.0": "cannot be installed: 403 Forbidden"}
    change(
        old,
        ";".join(f"INSERT INTO releases VALUES ('{v}', '2020-01-01', \"{r}\", NULL, 1)" for v, r in reasons.items()),
    )
    with Lab(old.parent) as lab:
        assert list(lab.data().broken_releases) == ["8.2.0"]


def test_known_issues_keep_what_they_covered(old):
    change(old, """INSERT INTO acknowledgements VALUES ('id', '["title suspect entity", "yields empty empty"]', 1)""")
    with Lab(old.parent) as lab:
        assert lab.store.acknowledgements() == {"id": ["title differs", "yields empty empty"]}
