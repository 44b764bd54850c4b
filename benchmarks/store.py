"""A year of full samples: 750 hosts, 100 pages and 12 dates, in three shards."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.made_up import HOSTS, write_store
from benchmarks.measuring import measure, show, tardir
from harness.commands.setup import DEMO_FOLDER
from harness.records.content import Shard
from harness.store.database import FILE_NAME


def run(scratch: Path) -> None:
    shards = [scratch / f"shard-{n}" for n in (1, 2, 3)]
    shares = [Shard(n, 3).share(HOSTS) for n in (1, 2, 3)]
    with ProcessPoolExecutor(3) as pool:
        list(pool.map(partial(write_store, dates=12, pages=100, words=250), shards, shares))
    show("copying the three shards", measure("cp", "-r", *shards, _new(scratch / "copy")))
    shutil.rmtree(scratch / "copy")
    merged = scratch / "merged" / DEMO_FOLDER
    usage = tardir("merge", *shards, "--data-dir", merged.parent)
    show("merge", usage, f"store {(merged / FILE_NAME).stat().st_size / 1e6:,.0f} MB")
    show("report", tardir("report", "--data-dir", merged, "--out", scratch / "out"))


def _new(folder: Path) -> Path:
    folder.mkdir()
    return folder
