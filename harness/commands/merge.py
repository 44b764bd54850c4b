"""Join the data folders of several shards, in any order and any number of times."""

import argparse
from contextlib import closing
from pathlib import Path

from harness.commands import options, setup
from harness.errors import UsageError
from harness.phrases import count
from harness.report import terminal
from harness.steps.housekeeping import merge_folder
from harness.store.database import FILE_NAME, Database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("folders", type=options.folder, nargs="+", metavar="DIR", help="they are left as they are")
    options.add(parser, "data_dir", "source")


def run(args: argparse.Namespace) -> int:
    """Add each folder's results and pages to the data folder."""
    folders = [_with_results(folder, wants_demo=args.source == "demo") for folder in args.folders]
    if len(kinds := {_is_made_up(folder) for folder in folders}) > 1:
        raise UsageError("some of these folders hold the demo's made-up results and some real ones, which never mix")
    args.source = "demo" if kinds == {True} else None
    with setup.workspace(args, must_write=True) as work:
        for folder in folders:
            merge_folder(work, folder)
        hosts, days = len(work.store.hosts()), len({run.day for run in work.store.runs()})
    terminal.say(
        f"{work.folder.path} has {count(hosts, 'host')} and {count(days, 'date')}. `tardir report` draws them."
    )
    return 0


def _is_made_up(folder: Path) -> bool:
    with closing(Database(folder / FILE_NAME)) as database:
        return database.is_made_up()


def _with_results(folder: Path, *, wants_demo: bool) -> Path:
    places = [folder, folder / setup.DEMO_FOLDER]
    for place in reversed(places) if wants_demo else places:
        if (place / FILE_NAME).is_file():
            return place
    raise UsageError(f"{folder} is no data folder: it has no {FILE_NAME}")
