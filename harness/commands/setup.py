"""From a command's options to what its steps need."""

import argparse
import logging
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.archive.cache import HostLocks
from harness.archive.recipe_index import RecipeIndex, read_index
from harness.archive.sources.choice import SourceChoice
from harness.budget import Budget
from harness.commands import config, options
from harness.dates import today
from harness.errors import StoreError, TardirError, UsageError
from harness.files import CASES_FOLDER
from harness.phrases import did_you_mean
from harness.records.content import MAX_PAGES
from harness.records.outcomes import OPTIONAL
from harness.records.parsing import Environment, Limits
from harness.releases.checkouts import prepare_checkout
from harness.report.carbon import CarbonAddress
from harness.report.commands import HIDDEN_FILE, HIDDEN_FOLDER, HIDDEN_INDEX, Commands, public_path, public_source
from harness.steps.hosts import indexed_hosts, require_supported, why_unsupported
from harness.steps.housekeeping import COLLECTED_FOLDERS
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.known_issues import read_known_issues
from harness.steps.page_cache import PageCache
from harness.steps.reporting import Reports
from harness.steps.workspace import Workspace
from harness.store.database import FILE_NAME
from harness.store.store import Store

log = logging.getLogger(__name__)
DEMO_FOLDER = "demo"


@contextmanager
def workspace(
    args: argparse.Namespace,
    *,
    is_check: bool = False,
    needs_results: bool = False,
    must_write: bool = False,
    may_lack_room: bool = False,
    is_of_index: bool = False,
) -> Iterator[Workspace]:
    """Open the data folder. Options that the command does not have take their defaults.

    `is_of_index` is for a command that takes every address of the index, and no sample.
    """

    def chosen(name: str) -> Any:
        return getattr(args, name, options.default(name))

    def is_named(name: str) -> bool:
        # A look takes the stored pages, unless the command line asks for others.
        return chosen(name) is not None and (is_check or is_typed(args, name))

    known_issues, accepted = read_known_issues(chosen("known_issues"))
    index = recipe_index(args)
    budget = Budget(chosen("budget"))
    source = SourceChoice.parse("commoncrawl" if chosen("source") is None else chosen("source"), chosen("listing"))
    source = source.with_records_from(chosen("records_from"))
    if source.kind == "squid":
        if not index and hasattr(args, "index"):
            raise UsageError("--source squid+URL needs --index FILE: a proxy cannot list the addresses that it holds")
        source = replace(
            source,
            addresses=index.addresses if index else None,
            user_agent=chosen("squid_user_agent"),
            accept_encoding=chosen("squid_accept_encoding"),
        )
    # The team serves its recipes however old their pages are. Only in Common Crawl does looking further cost more.
    takes_any_age = source.kind == "squid" or (is_of_index and source.kind != "commoncrawl")
    usual_look_back = options.ANY_AGE if takes_any_age else options.LOOK_BACK
    data_dir: Path = args.data_dir / DEMO_FOLDER if source.kind == "demo" else args.data_dir
    if needs_results and not (data_dir / FILE_NAME).is_file():
        has_demo = (data_dir / DEMO_FOLDER / FILE_NAME).is_file()
        hint = "For the demo's, add --source demo." if has_demo else "Run `tardir healthcheck` first."
        raise TardirError(f"no results in {data_dir}. {hint}")
    is_read_only = any(path.exists() and not os.access(path, os.W_OK) for path in (data_dir, data_dir / FILE_NAME))
    if is_read_only and (is_check or must_write):
        raise StoreError(f"{data_dir} is read-only, and this command writes there. Choose another --data-dir.")
    with ExitStack() as stack:
        folder = stack.enter_context(_scratch_copy(data_dir)) if is_read_only else data_dir
        store = stack.enter_context(
            closing(Store(folder / FILE_NAME, made_up=source.kind == "demo", may_lack_room=may_lack_room))
        )
        locks = stack.enter_context(closing(HostLocks(folder)))
        if store.made_up != (source.kind == "demo") and not (needs_results and store.made_up):
            kept = "the demo's made-up" if store.made_up else "real"
            raise StoreError(f"{data_dir} holds {kept} results, and the two are kept apart. Choose another --data-dir.")
        yield Workspace(
            data_dir=folder,
            store=store,
            cache=PageCache(folder, data_dir if is_read_only else None, locks),
            locks=locks,
            is_check=is_check,
            source=source,
            source_is_named=is_named("source"),
            content_date=chosen("content_date") or today(),
            date_is_named=is_named("content_date"),
            parser_date=chosen("parser_date") or today(),
            # A page that is asked for by its address may be any of the first hundred.
            pages=chosen("pages") or (MAX_PAGES if getattr(args, "url", None) else None),
            look_back=usual_look_back if chosen("look_back") is None else chosen("look_back"),
            shard=chosen("shard"),
            jobs=chosen("jobs"),
            limits=Limits(chosen("time_limit"), chosen("memory_limit") * 2**20),
            budget=budget,
            counted=frozenset(chosen("counted") or ()).intersection(OPTIONAL),
            required=frozenset(chosen("required") or ()) - {"none"},
            known_issues=known_issues,
            accepted=accepted,
            index=index,
        )


def recipe_index(args: argparse.Namespace) -> RecipeIndex | None:
    """Give the index of `--index`, if there is one. The file is read once, and kept with the options."""
    if "recipe_index" not in args:
        args.recipe_index = read_index(args.index) if getattr(args, "index", None) else None
    index: RecipeIndex | None = args.recipe_index
    return index


@contextmanager
def _scratch_copy(data_dir: Path) -> Iterator[Path]:
    """Stand in for a read-only data folder. Only saved pages and test cases outlast the command."""
    folder = Path(tempfile.mkdtemp(prefix="tardir-"))
    try:
        for file in data_dir.glob(f"{FILE_NAME}*"):
            shutil.copyfile(file, folder / file.name)
        for name in COLLECTED_FOLDERS:
            (folder / name).symlink_to(data_dir.absolute() / name)
        yield folder
    finally:
        for path in folder.iterdir():
            if path.name not in ("saved", CASES_FOLDER):
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        with suppress(OSError):
            folder.rmdir()


def is_typed(args: argparse.Namespace, name: str) -> bool:
    """Tell whether an option without a default has its value from the command line, and not from `tardir.toml`."""
    return getattr(args, name, None) is not None and name not in getattr(args, "from_file", ())


def named_hosts(args: argparse.Namespace, supported: Collection[str], by: str) -> list[str]:
    """Give the hosts of `--host`, or else the supported ones of `--index`.

    Raise for a typed host that is not supported, and warn of one in `tardir.toml`.
    """
    hosts: list[str] = args.host or []
    if not hosts and (index := recipe_index(args)):
        return indexed_hosts(index, supported, by)
    if is_typed(args, "host"):
        require_supported(hosts, supported, by)
        return hosts
    lacking = [host for host in args.team_hosts if host not in supported]
    for host in lacking:  # A release may have dropped it, and that must not stop the others' checks.
        log.warning("%s: %s", args.team_hosts[host], why_unsupported(host, supported, by))
    if hosts and set(hosts) == set(lacking):
        raise UsageError(f"none of the hosts in {config.FILE} is supported by {by}")
    return hosts


def hosts_to_audit(args: argparse.Namespace, work: Workspace) -> list[str]:
    """Give the hosts of the index, supported or not. A typed `--host` narrows them."""
    hosts = work.index.addresses if work.index else {}
    named = args.host if is_typed(args, "host") else hosts
    for host in named:
        if host not in hosts:
            raise UsageError(f"{args.index} has no address on {host}.{did_you_mean(host, hosts)}")
    return sorted(set(named))


def focus(args: argparse.Namespace, work: Workspace) -> list[str]:
    """Give the hosts that a check reports on: those of `--host`, and the team's that have results.

    The team's are those of `tardir.toml`, or else of the index. An empty list leaves the choice to `reported_hosts`.
    """
    team = args.team_hosts or (work.index.addresses if work.index and args.host else ())
    return [*(args.host or ()), *sorted({*team} & {*work.store.hosts()})] if team else []


def reports(args: argparse.Namespace, work: Workspace, hosts: Sequence[str] = ()) -> Reports:
    """Make the reports' folder. Call it before the work, so that a mistake costs nothing."""
    args.out.mkdir(parents=True, exist_ok=True)
    return Reports(work, args.out, hosts or focus(args, work), commands(args, work), getattr(args, "site_url", None))


def commands(args: argparse.Namespace, work: Workspace) -> Commands:
    """Make the writer of the commands that lead to this run's pages. What `tardir.toml` gives needs no naming."""
    from_file, folder = getattr(args, "from_file", ()), work.cache.read_only_dir or work.data_dir
    folder = folder.parent if work.store.made_up and folder.name == DEMO_FOLDER else folder
    is_implied = "data_dir" in from_file or folder.resolve() == options.default("data_dir").resolve()
    return Commands(
        data_dir="" if is_implied else public_path(folder) or HIDDEN_FOLDER,
        source_kind="demo" if work.store.made_up else work.source.kind,
        source=public_source(work.source.kind, work.source.place) if is_typed(args, "source") else "",
        counted=() if "counted" in from_file else tuple(sorted(work.counted)),
        known_issues=public_path(args.known_issues) or HIDDEN_FILE
        if work.accepted and is_typed(args, "known_issues")
        else "",
        index_file=HIDDEN_INDEX if is_typed(args, "index") else "",
    )


def carbon_address(args: argparse.Namespace) -> CarbonAddress | None:
    """Read `--carbon`, if it is given."""
    return None if args.carbon is None else CarbonAddress.parse(args.carbon)


def checkout(work: Workspace, path: Path) -> Environment:
    """Get a local copy of recipe-scrapers ready to run."""
    return prepare_checkout(path, lambda: chosen_releases(work, ["all"], refresh=False))


def one_environment(args: argparse.Namespace, work: Workspace) -> Environment:
    """Get `--checkout` ready, or else the newest of `--releases`."""
    if args.checkout:
        return checkout(work, args.checkout)
    return newest_environment(work, chosen_releases(work, args.releases or ["latest"], refresh=False))
