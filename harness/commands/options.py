"""The options that commands share, and the readers of their values."""

import argparse
import os
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from harness.addresses import typed_host
from harness.dates import today, typed_date
from harness.files import typed_path
from harness.phrases import did_you_mean
from harness.records.content import MAX_PAGES, Shard
from harness.records.outcomes import DECIDING, OPTIONAL, typed_field
from harness.records.parsing import Limits

LOOK_BACK = 730  # days
ANY_AGE = 36500
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_TIME_PART = r"(\d+(?:\.\d+)?)\s*(d|days?|h|hours?|m|mins?|minutes?|s|secs?|seconds?)\s*"


def past_date(text: str) -> date:
    """Read a date that is not in the future."""
    try:
        day = typed_date(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
    if day > today():
        raise ArgumentTypeError(f"{day} lies in the future; today is {today()} (UTC)")
    return day


def host(text: str) -> str:
    """Read a host, or take it from a pasted address."""
    if name := typed_host(text):
        return name
    if re.fullmatch(r"[\w-]+", text.strip(), re.ASCII):
        return text.strip().lower()  # Not a host, but near matches can be suggested for it.
    raise ArgumentTypeError(f"{text!r} is neither a host nor a web address")


def counted_field(text: str) -> str:
    """Read a field's name, or `none`."""
    field = typed_field(text)
    if field not in (*OPTIONAL, *DECIDING, "none"):
        hint = did_you_mean(field, OPTIONAL) or f" The optional ones are {', '.join(OPTIONAL)}."
        raise ArgumentTypeError(f"{text!r} is no field.{hint}")
    return field


def seconds(text: str) -> float:
    """Read a length of time, such as 1h30m."""
    if not re.fullmatch(f"(?:{_TIME_PART})+", text.strip(), re.I):
        raise ArgumentTypeError(f"cannot read {text!r} as a length of time; write it like 5h, 1h30m or 45s")
    total = sum(float(number) * _SECONDS[unit[0]] for number, unit in re.findall(_TIME_PART, text.lower()))
    if not total:
        raise ArgumentTypeError("the time must be more than zero")
    return total


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    """Make a reader of whole numbers in a range."""

    def read(text: str) -> int:
        if not re.fullmatch(r"\s*[0-9]{1,12}\s*", text) or not lowest <= int(text) <= highest:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {lowest} to {highest}")
        return int(text)

    return read


def shard(text: str) -> Shard:
    """Read I/N."""
    parts = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise ArgumentTypeError(f"cannot read {text!r} as a shard; write I/N with I from 1 to N, like 2/8")
    return Shard(int(parts[1]), int(parts[2]))


def folder(text: str) -> Path:
    """Read the path of a folder, which need not exist yet."""
    path = typed_path(text)
    if path.exists() and not path.is_dir():
        raise ArgumentTypeError(f"{text} is a file, not a folder")
    return path


def site_url(text: str) -> str:
    """Read the address of the folder in which the reports are served."""
    url = text.strip().removesuffix("index.html")
    if not re.fullmatch(r"https?://[^\s@?#/]+(?:/[^\s?#]*)?", url, re.I) or not url.isprintable():
        raise ArgumentTypeError(f"{text!r} is not the address of a folder; write it like https://example.com/tardir/")
    return url.rstrip("/") + "/"


def header(text: str) -> str:
    """Read the value of an HTTP header."""
    if not (text.strip() and text.isascii() and text.isprintable()):
        raise ArgumentTypeError(f"{text!r} cannot be a header: it must be one line of ASCII")
    return text.strip()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _option(metavar: str, read: Callable[[str], object], default: object, about: str, **more: str) -> dict[str, Any]:
    """Make the keyword arguments of `add_argument` for an option that takes a value."""
    return {"metavar": metavar, "type": read, "default": default, "help": about, **more}


_OPTIONS = {
    "content_date": _option("T", past_date, None, "count only captures made by this day (default: today)"),
    "parser_date": _option("C", past_date, None, "count only releases uploaded by this day (default: today)"),
    "releases": _option("WHICH", str, None, "all, latest, last:N, or a specifier like '>=15.9'", action="append"),
    "host": _option("HOST", host, None, "a host or a pasted URL; may repeat (default: all)", action="append"),
    "source": _option(
        "SOURCE", str, None, "commoncrawl (default), commoncrawl+URL, pywb+URL, squid+URL, a folder, or demo"
    ),
    "records_from": _option(
        "URL", str, None, "where to ask first for records, or none (default: Common Crawl's bucket)"
    ),
    "index": _option("FILE", typed_path, None, "the addresses of the recipes that you serve: a list, or a table"),
    "squid_user_agent": _option("TEXT", header, None, "your crawler's User-Agent (default: that of requests)"),
    "squid_accept_encoding": _option("TEXT", header, None, "your crawler's Accept-Encoding (default: as requests)"),
    "listing": _option("ROUTE", str, "auto", "how to list Common Crawl: auto, index or api (default: auto)"),
    "pages": _option("N", whole_number(1, MAX_PAGES), None, "a fixed number of pages a host (default: as needed)"),
    "look_back": _option(
        "DAYS",
        whole_number(0, ANY_AGE),
        None,
        f"how far before T to look for pages (default: {LOOK_BACK}; for squid, any age)",
    ),
    "budget": _option("TIME", seconds, None, "stop cleanly after this long, like 5h; the next run goes on"),
    "shard": _option("I/N", shard, Shard(), "this machine's part of the hosts (default: 1/1)"),
    "jobs": _option("N", whole_number(1, 1024), _cores(), "worker processes (default: the cores)"),
    "time_limit": _option("TIME", seconds, Limits().seconds, "the most that one page may take (default: 30s)"),
    "memory_limit": _option("MIB", whole_number(16, 2**20), Limits().memory // 2**20, "for one page (default: 2048)"),
    "data_dir": _option("DIR", folder, Path("fixtures_cache"), "pages and results (default: fixtures_cache)"),
    "out": _option("DIR", folder, Path("reports"), "where reports go (default: reports)"),
    "known_issues": _option("FILE", Path, None, "known issues, in TOML (default: known-issues.toml, if it is there)"),
    "counted": _option("FIELD", counted_field, None, "an optional field that counts; may repeat", action="append"),
    "required": _option("FIELD", counted_field, None, "a field that a usable page has; may repeat", action="append"),
    "fail_on_break": {"action": "store_true", "default": False, "help": "exit 1 on a sure break, once for each"},
    "site_url": _option("URL", site_url, None, "where the reports are served, for the links in feed.xml"),
    "checkout": _option("PATH", folder, None, "use a local copy of recipe-scrapers"),
    "carbon": _option("HOST:PORT", str, None, "send the metrics to this carbon"),
}
# The options of each stage, for the commands that have it.
SAMPLING = (
    *("content_date", "source", "records_from", "index", "squid_user_agent", "squid_accept_encoding"),
    *("listing", "pages", "look_back", "data_dir"),
)
PARSING = ("parser_date", "jobs", "time_limit", "memory_limit")
REPORTING = ("out", "known_issues", "counted", "required")


def flag(name: str) -> str:
    """Spell an option's name as it is typed."""
    return "--" + name.replace("_", "-")


def add(parser: argparse.ArgumentParser, *names: str) -> None:
    """Give a command some of the shared options."""
    for name in names:
        parser.add_argument(flag(name), **_OPTIONS[name])


def add_common(parser: argparse.ArgumentParser) -> None:
    """Add the options that every command takes, even with no use for them, so that a script can pass them to all."""
    parser.add_argument("--no-config", action="store_true", help="take no defaults from tardir.toml")
    for name in ("data_dir", "out", "jobs", "counted", "required", "known_issues"):
        with suppress(argparse.ArgumentError):  # It has the option already.
            parser.add_argument(flag(name), **{**_OPTIONS[name], "help": argparse.SUPPRESS})


def parser_with_all() -> argparse.ArgumentParser:
    """Make a parser that has every shared option."""
    parser = argparse.ArgumentParser()
    add(parser, *_OPTIONS)
    return parser


def default(name: str) -> Any:
    """Give a shared option's default."""
    return _OPTIONS[name]["default"]
