"""A short history of made-up pages and one fix, through the same code as real ones."""

import argparse

from harness.archive.sources.demo import LAST_CHAPTER, TO_FIX
from harness.commands import fix, history, options
from harness.report import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options. The source and the dates are the demo's own, and have no option."""
    options.add(parser, "data_dir", "jobs", *options.REPORTING, "carbon")
    parser.set_defaults(source="demo", host=None, releases=None, content_date=LAST_CHAPTER)
    parser.set_defaults(since=LAST_CHAPTER.replace(year=LAST_CHAPTER.year - 2))


def run(args: argparse.Namespace) -> int:
    """Check two years of crawls, report, and propose a patch for one host."""
    status = history.run(args)
    terminal.say(f"\nThe pages of {TO_FIX} show a time that their markup lacks: tardir fix {TO_FIX} --source demo")
    own = {"hosts": [TO_FIX], "parser_date": LAST_CHAPTER, "checkout": None, "url": None, "apply": False}
    fix.run(argparse.Namespace(**vars(args) | own))
    terminal.say("Next, look into the top row: tardir debug copykat.com --source demo")
    return status
