"""`tardir.toml`: a team's defaults for the options, and which of them each command takes.

A value is read by the same function as on the command line, so both allow the same. argparse calls its description of
an option an *action*. A setting's *place* is its file and line, for messages.
"""

import argparse
import logging
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from harness.commands import options
from harness.errors import UsageError
from harness.files import typed_path
from harness.phrases import did_you_mean
from harness.steps.toml_file import TomlFile

log = logging.getLogger(__name__)
FILE = Path("tardir.toml")
Actions = Mapping[str, argparse.Action]

_OTHER_SPELLINGS = {"hosts": "host", "release": "releases", "stop_words": "stop_word"}
# As a default, each of these would delete, crawl, edit, change the output or stop in a debugger unasked.
_ONLY_TYPED = ("all", "stale", "pdb", "apply", "renew", "url", "json", "no_config")
# What the file says for the health check means something else to these commands.
_PASSED_OVER = {
    "bisect": ("releases", "since"),
    "cache": ("host",),
    "diff": ("parser_date",),
    "publish": ("since",),
}
# To these commands, a source only says whether the demo's results are meant.
_WITHOUT_SOURCE = ("cache", "merge", "parse", "publish", "report", "todo")
# These are about one host or page.
_OF_ONE_HOST = ("bisect", "debug", "export")
_FOR_THE_DEMO = ("data_dir", "out", "jobs")


class Setting(NamedTuple):
    """One key of the file."""

    value: Any  # as the option would have read it
    place: str
    items: Mapping[str, str]  # the place of each text that the value was read from


def actions_of(parser: argparse.ArgumentParser) -> dict[str, argparse.Action]:
    """Give a command's options by name, such as `data_dir`."""
    named = ((_name(action.option_strings[-1]), action) for action in parser._actions if action.option_strings)
    return {name: action for name, action in named if action.default is not argparse.SUPPRESS}


def read_settings(all_actions: Callable[[], Actions], path: Path = FILE) -> dict[str, Setting]:
    """Read the file, if it is there. A mistake is raised with its line.

    `all_actions` gives the options of every command. That is slow, so it is called only for a key that none shares.
    """
    if not path.exists():
        return {}
    file = TomlFile(path)
    settings: dict[str, Setting] = {}
    shared = actions_of(options.parser_with_all())
    for key, value in file.content.items():
        line = next(iter(file.lines_naming(key)), 1)
        name = _name(key)
        name = _OTHER_SPELLINGS.get(name, name)
        actions = shared if name in shared else all_actions()
        if problem := _problem_with(key, name, value, actions, settings):
            raise UsageError(f"{file.place(line)}: {problem}")
        if value not in ("", []):
            settings[name] = _setting(file, line, key, value, actions[name])
    return settings


def _name(key: str) -> str:
    """Turn `--data-dir` or `Data dir` into `data_dir`."""
    return re.sub(r"[\s-]+", "_", key.strip(" -").lower())


def _problem_with(key: str, name: str, value: object, actions: Actions, seen: Collection[str]) -> str:
    """Say why a key cannot stand in the file, or give nothing if it can."""
    if isinstance(value, dict):
        return f"[{key}] is not understood; the options stand at the top of the file, under no heading"
    if name not in actions:
        names = [name.replace("_", "-") for name in actions if name not in _ONLY_TYPED]
        return f"{key!r} is no option.{did_you_mean(name.replace('_', '-'), names)}"
    if name in _ONLY_TYPED:
        return f"{key!r} is for the command line only"
    return f"{key!r} is given twice" if name in seen else ""


def _setting(file: TomlFile, line: int, key: str, value: object, action: argparse.Action) -> Setting:
    """Read a key's value as its option would. Raise UsageError with the line of a value that it refuses."""
    place = file.place(line)
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise UsageError(f"{place}: {key} is true or false, without quotes")
        return Setting(value, place, {})
    may_repeat = isinstance(action, argparse._AppendAction)
    given = value if isinstance(value, list) else [value]
    if (len(given) > 1 and not may_repeat) or any(isinstance(item, bool | list | dict) for item in given):
        raise UsageError(f"{place}: {key} takes {'a list of texts' if may_repeat else 'one text, number or date'}")
    read = action.type if callable(action.type) else str
    values = []
    items = {}
    for text in (text for item in given for text in _texts(item, action)):
        items[text] = file.place(file.line_of_text(text, line))
        try:
            found = read(text)
        except (argparse.ArgumentTypeError, ValueError) as error:
            raise UsageError(f"{items[text]}: {key}: {error}") from None
        values.append(typed_path(found) if isinstance(found, Path) else found)
    if not values:
        return Setting(action.default, place, items)
    return Setting(values if may_repeat else values[0], place, items)


def _texts(item: object, action: argparse.Action) -> Iterator[str]:
    """Turn one TOML value into the texts that would be typed for it: "a.com, b.com" is two hosts."""
    text = str(item.date() if isinstance(item, datetime) else item).strip()
    if action.type is options.host and not isinstance(item, date):  # Several may stand in one text.
        return filter(None, re.split(r"[,;]?\s+" if "/" in text else r"[,;\s]+", text))
    if action.type is options.counted_field:
        return filter(None, map(str.strip, text.split(",")))
    return filter(None, [text])


def apply_file(
    command: str,
    args: argparse.Namespace,
    typed: Collection[str],
    command_actions: Actions,
    all_actions: Callable[[], Actions],
) -> None:
    """Give the file's value to each of a command's options that was not `typed`.

    It also sets `args.from_file`, the settings that were taken, and `args.team_hosts`, the place of each of the file's
    hosts, which stays even where `--host` replaces them.
    """
    is_demo = command == "demo" or ("source" in typed and _is_demo(args.source))
    try:
        settings = {} if args.no_config else read_settings(all_actions)
    except UsageError as error:
        if not is_demo:
            raise
        log.warning("The demo goes on without %s", error)
        settings = {}
    passed_over = _passed_over(command, args, typed, settings)
    if is_demo:
        passed_over |= settings.keys() - _FOR_THE_DEMO
    usable = {name: setting for name, setting in settings.items() if name not in passed_over}
    args.from_file = {
        name: setting
        for name, setting in usable.items()
        if name in command_actions and command_actions[name].dest not in typed
    }
    for name, setting in args.from_file.items():
        setattr(args, command_actions[name].dest, setting.value)
    hosts = usable["host"].items if "host" in usable else {}
    args.team_hosts = {options.host(text): place for text, place in hosts.items()}


def _passed_over(
    command: str, args: argparse.Namespace, typed: Collection[str], settings: Mapping[str, Setting]
) -> set[str]:
    """Name the settings that do not apply to this command, or that another option which was typed replaces."""
    names = set(_PASSED_OVER.get(command, ()))
    if command in _WITHOUT_SOURCE and "source" in settings and not _is_demo(settings["source"].value):
        names.add("source")
    if "releases" in typed:
        names.add("checkout")
    if "index" in typed:
        names.add("host")
    if not _has_use_for_index(command, args, settings):
        names.add("index")
    return names


def _has_use_for_index(command: str, args: argparse.Namespace, settings: Mapping[str, Setting]) -> bool:
    """Tell whether the file's index is worth reading. For hosts that are named, only a squid needs it."""
    if command not in _OF_ONE_HOST and not getattr(args, "hosts", None):
        return True
    source: str = args.source or (settings["source"].value if "source" in settings else "")
    return source.strip().lower().startswith("squid+")


def _is_demo(source: str | None) -> bool:
    return (source or "").strip().lower() == "demo"


def place_of_error(error: UsageError, from_file: Mapping[str, Setting]) -> str:
    """Give the line of the setting that an error is about, if any. Some values are only tried once they are needed."""
    for name, setting in from_file.items():
        for text, place in setting.items.items():
            quoted = (repr(text), repr(text.lower()), repr(text.partition("+")[2] or text), f"{options.flag(name)} ")
            if any(part in str(error) for part in quoted) or (name == "known_issues" and f"read {text}" in str(error)):
                return place
    return ""
