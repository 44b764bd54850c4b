"""Runs tardir, and kills it just before a certain write: `python doomed.py PATTERN N COMMAND...`.

A write is a statement for the store, or the renaming of a finished file. The Nth that matches the pattern never
happens. So the kill hits the same unfinished work on a fast machine and a slow one.
"""

import os
import re
import signal
import sqlite3
import sys
from itertools import count

from harness.cli import main

pattern, fatal, *arguments = sys.argv[1:]
matches, connect = count(1), sqlite3.connect


def before(write):
    if re.search(pattern, write) and next(matches) == int(fatal):
        os.kill(os.getpid(), signal.SIGKILL)


def connect_watched(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(before)
    return connection


def watch_files(event, details):
    if event == "os.rename":
        before(f"RENAME {details[1]}")


sqlite3.connect = connect_watched
sys.addaudithook(watch_files)
sys.exit(main(arguments))
