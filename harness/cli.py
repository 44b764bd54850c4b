"""The `tardir` command."""

import argparse
import errno
import importlib
import logging
import signal
import sqlite3
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from harness.budget import OutOfTimeError
from harness.commands import COMMANDS, options
from harness.errors import TardirError, UsageError
from harness.report import terminal

INTERRUPTED, CLOSED_PIPE = 130, 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def _parser_for(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(prog="tardir", description="A health check for recipe-scrapers.")
    release = f"tardir {version('tardir')}"
    parser.add_argument("--version", action="version", version=release)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the command that runs is imported: some have slow imports.
        if argv and argv[0] == name:
            module = importlib.import_module(f"harness.commands.{name}")
            command.add_argument("--version", action="version", version=release)
            module.add_arguments(command)
            options.accept_places(command)
            command.set_defaults(run=module.run)
    return parser


def _fail(message: object, status: int) -> int:
    terminal.note(" ".join(["tardir:", *str(message).split()]), "red")
    return status


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    # A scheduler's request to stop is treated like Ctrl-C: what is finished is kept.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log = logging.getLogger("harness")
    log.handlers, log.propagate = [terminal.WarningHandler(logging.WARNING)], False
    try:
        args = _parser_for(argv).parse_args(argv)
        return int(args.run(args))
    except TardirError as error:
        return _fail(error, error.exit_status)
    except OutOfTimeError:
        return _fail("the budget was spent before there was an answer. The next run goes on from there.", 3)
    except KeyboardInterrupt:
        return _fail("stopped. What was finished is kept, and the next run goes on from there.", INTERRUPTED)
    except sqlite3.DatabaseError as error:
        return _fail(f"cannot use the store: {error}. What was stored before is kept.", 3)
    except BrokenPipeError:
        terminal.out.on_broken_pipe()
        return CLOSED_PIPE
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _fail("the disk is full. What was stored is kept: free some space (`tardir cache prune`).", 3)
        return _fail(error, 3)
