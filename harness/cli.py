"""The `tardir` command: reads the command line, runs the command, and turns a failure into one line and a status."""

import argparse
import importlib
import logging
import shutil
import signal
import sqlite3
import sys
import textwrap
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from typing import NoReturn

from harness.budget import OutOfTimeError
from harness.commands import COMMANDS, GROUPS, completion, config, options
from harness.errors import TardirError, UsageError, is_disk_full
from harness.phrases import did_you_mean
from harness.report import terminal

# Exit statuses, as a shell gives them for SIGINT and SIGPIPE.
INTERRUPTED = 130
CLOSED_PIPE = 141


class _ArgumentParser(argparse.ArgumentParser):
    """Raises UsageError where argparse would print its usage and exit."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


class _HelpWithoutFlatList(argparse.RawDescriptionHelpFormatter):
    """Leaves out argparse's own list of the commands, which cannot have headings. Tab completion still uses it."""

    def add_argument(self, action: argparse.Action) -> None:
        if action.nargs != argparse.PARSER:
            super().add_argument(action)


def _description() -> str:
    """Write the text of `tardir --help`: the commands under their headings, wrapped to the terminal."""
    width = max(shutil.get_terminal_size().columns - 2, 40)
    name_width = max(map(len, COMMANDS))
    lines = ["A health check for recipe-scrapers.", "`tardir COMMAND --help` lists a command's options."]
    for heading, group in GROUPS.items():
        lines += ["", f"{heading}:"]
        for name, summary in group.items():
            label = f"  {name:{name_width}}  "
            lines += textwrap.wrap(
                summary, width, initial_indent=label, subsequent_indent=" " * len(label), break_on_hyphens=False
            )
    return "\n".join(lines)


class _PrintCompletion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, _: object, shell: object, option: object = None) -> NoReturn:
        print(completion.shell_code(str(shell)))
        parser.exit()


def _declare(name: str, command: argparse.ArgumentParser) -> argparse.ArgumentParser:
    """Import a command's module, and add its options and its `run` to the parser."""
    module = importlib.import_module(f"harness.commands.{name}")
    module.add_arguments(command)
    options.add_common(command)
    command.set_defaults(run=module.run)
    return command


@cache
def all_actions() -> config.Actions:
    """Give the options of every command, by name."""
    parsers = (_declare(name, _ArgumentParser()) for name in COMMANDS)
    return {name: action for parser in parsers for name, action in config.actions_of(parser).items()}


def _parsers_for(argv: Sequence[str]) -> tuple[argparse.ArgumentParser, argparse.ArgumentParser | None]:
    """Make tardir's parser, and that of the named command. Only that one is imported: some have slow imports."""
    parser = _ArgumentParser(prog="tardir", description=_description(), formatter_class=_HelpWithoutFlatList)
    release = f"tardir {version('tardir')}"
    parser.add_argument("--version", action="version", version=release)
    parser.add_argument(
        "--completion", action=_PrintCompletion, choices=completion.SHELLS, help="print the code for tab completion"
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    named = None
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:
            command.add_argument("--version", action="version", version=release)
            named = _declare(name, command)
    return parser, named


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """Read a command line, and fill in the defaults of `tardir.toml`. Raise UsageError for a mistake in either."""
    parser, command = _parsers_for(argv)
    if command is None:
        if argv and not argv[0].startswith("-"):
            raise UsageError(f"{argv[0]!r} is no command.{did_you_mean(argv[0], COMMANDS)} `tardir --help` lists them.")
        parser.parse_known_args(argv)
        parser.error("the command comes first")
    own = config.actions_of(command)
    args, unknown = command.parse_known_args(argv[1:])
    if unknown:
        hint = ""
        if unknown[0].startswith("-"):
            hint = did_you_mean(unknown[0].partition("=")[0], map(options.flag, own))
        command.error(f"unrecognized arguments: {' '.join(unknown)}.{hint}")
    # argparse gives no default to what is already set, so all that is not None here was typed.
    bare = command.parse_args(argv[1:], argparse.Namespace(**{action.dest: None for action in own.values()}))
    typed = {name for name, value in vars(bare).items() if value is not None}
    config.apply_file(argv[0], args, typed, own, all_actions)
    return args


def _run(args: argparse.Namespace) -> int:
    """Run the command. If a usage error is about a setting of `tardir.toml`, name its line."""
    try:
        return int(args.run(args))
    except UsageError as error:
        if place := config.place_of_error(error, args.from_file):
            raise UsageError(f"{place}: {error}") from None
        raise


def _fail(message: object, status: int) -> int:
    terminal.note(" ".join(["tardir:", *str(message).split()]), "red")
    return status


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, and give the exit status."""
    words = completion.typed_words()
    if words is not None:
        completion.complete(*_parsers_for(words), all_actions)
    argv = sys.argv[1:] if argv is None else argv
    # A scheduler's request to stop is treated like Ctrl-C: what is finished is kept.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log = logging.getLogger("harness")
    log.handlers = [terminal.WarningHandler(logging.WARNING)]
    log.propagate = False
    try:
        return _run(parse_arguments(argv))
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
        if is_disk_full(error):
            return _fail("the disk is full. What was stored is kept: free some space (`tardir cache prune`).", 3)
        return _fail(error, 3)
