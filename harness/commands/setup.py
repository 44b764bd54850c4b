"""From a command's options to what its steps need."""

import argparse
import logging
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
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
from harness.steps.workspace import ContentOptions, DataFolder, TeamRules, Workspace
from harness.store.database import FILE_NAME, LedgerName
from harness.store.store import Store

log = logging.getLogger(__name__)
DEMO_FOLDER = "demo"
_MEBIBYTE = 2**20


@contextmanager
def workspace(
    args: argparse.Namespace,
    *,
    ledger: LedgerName = "looks",
    needs_results: bool = False,
    must_write: bool = False,
    may_lack_room: bool = False,
    is_of_index: bool = False,
) -> Iterator[Workspace]:
    """Open the data folder, and gather what the steps need. Options that the command lacks take their defaults.

    A health check writes to the `ledger` "history". With `needs_results`, a folder without a store is an error. With
    `must_write`, so is a read-only one. `may_lack_room` is for a command that has to work on a full disk, and
    `is_of_index` for one that takes every address of the index, and no sample.
    """
    team = _team_rules(args)
    budget = Budget(_option(args, "budget"))
    content = _content_options(args, _source(args, team.index), ledger, is_of_index=is_of_index)
    is_demo = content.source.kind == "demo"
    data_dir: Path = args.data_dir / DEMO_FOLDER if is_demo else args.data_dir
    if needs_results:
        _require_results(data_dir)
    if (ledger == "history" or must_write) and _is_read_only(data_dir):
        raise StoreError(f"{data_dir} is read-only, and this command writes there. Choose another --data-dir.")
    with _data_folder(data_dir, is_demo=is_demo, may_lack_room=may_lack_room) as folder:
        made_up = folder.store.made_up
        # A command that works on stored results may be pointed straight at the demo's folder.
        if made_up != is_demo and not (needs_results and made_up):
            kept = "the demo's made-up" if made_up else "real"
            raise StoreError(f"{data_dir} holds {kept} results, and the two are kept apart. Choose another --data-dir.")
        yield Workspace(
            folder,
            ledger,
            content,
            team,
            parser_date=_option(args, "parser_date") or today(),
            jobs=_option(args, "jobs"),
            limits=Limits(_option(args, "time_limit"), _option(args, "memory_limit") * _MEBIBYTE),
            budget=budget,
        )


def _option(args: argparse.Namespace, name: str) -> Any:
    """Give an option's value, or its default if the command does not have that option."""
    return getattr(args, name, options.default(name))


def _team_rules(args: argparse.Namespace) -> TeamRules:
    known_issues, accepted = read_known_issues(_option(args, "known_issues"))
    return TeamRules(
        counted=frozenset(_option(args, "counted") or ()).intersection(OPTIONAL),
        required=frozenset(_option(args, "required") or ()) - {"none"},
        known_issues=known_issues,
        accepted=accepted,
        index=recipe_index(args),
    )


def _source(args: argparse.Namespace, index: RecipeIndex | None) -> SourceChoice:
    """Read `--source`, and the options that go with it."""
    named = _option(args, "source")
    source = SourceChoice.parse("commoncrawl" if named is None else named, _option(args, "listing"))
    source = source.with_records_from(_option(args, "records_from"))
    if source.kind != "squid":
        return source
    if not index and hasattr(args, "index"):
        raise UsageError("--source squid+URL needs --index FILE: a proxy cannot list the addresses that it holds")
    return replace(
        source,
        addresses=index.addresses if index else None,
        user_agent=_option(args, "squid_user_agent"),
        accept_encoding=_option(args, "squid_accept_encoding"),
    )


def _content_options(
    args: argparse.Namespace, source: SourceChoice, ledger: LedgerName, *, is_of_index: bool
) -> ContentOptions:
    def is_named(name: str) -> bool:
        # A command that only looks takes the stored pages, unless the command line itself asks for others.
        return _option(args, name) is not None and (ledger == "history" or is_typed(args, name))

    look_back = _option(args, "look_back")
    if look_back is None:
        # The team serves its recipes however old their pages are. Only in Common Crawl does looking further cost more.
        takes_any_age = source.kind == "squid" or (is_of_index and source.kind != "commoncrawl")
        look_back = options.ANY_AGE if takes_any_age else options.LOOK_BACK
    pages = _option(args, "pages") or None
    if not pages and getattr(args, "url", None):
        pages = MAX_PAGES  # A page that is asked for by its address may be anywhere in the largest sample.
    return ContentOptions(
        source=source,
        source_is_named=is_named("source"),
        day=_option(args, "content_date") or today(),
        day_is_named=is_named("content_date"),
        look_back=look_back,
        pages=pages,
        shard=_option(args, "shard"),
    )


def _require_results(data_dir: Path) -> None:
    if not (data_dir / FILE_NAME).is_file():
        has_demo = (data_dir / DEMO_FOLDER / FILE_NAME).is_file()
        hint = "For the demo's, add --source demo." if has_demo else "Run `tardir healthcheck` first."
        raise TardirError(f"no results in {data_dir}. {hint}")


def _is_read_only(data_dir: Path) -> bool:
    return any(path.exists() and not os.access(path, os.W_OK) for path in (data_dir, data_dir / FILE_NAME))


@contextmanager
def _data_folder(data_dir: Path, *, is_demo: bool, may_lack_room: bool) -> Iterator[DataFolder]:
    """Open a data folder. For one that is read-only, open a scratch folder through which its pages are read."""
    read_only_dir = data_dir if _is_read_only(data_dir) else None
    with (
        _scratch_copy(data_dir) if read_only_dir else nullcontext(data_dir) as path,
        closing(Store(path / FILE_NAME, made_up=is_demo, may_lack_room=may_lack_room)) as store,
        closing(HostLocks(path)) as locks,
    ):
        yield DataFolder(path, store, PageCache(path, read_only_dir, locks), locks)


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
            if path.name in ("saved", CASES_FOLDER):
                continue
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        with suppress(OSError):  # It stays if it still has those.
            folder.rmdir()


def is_typed(args: argparse.Namespace, name: str) -> bool:
    """Tell whether an option without a default has its value from the command line, and not from `tardir.toml`."""
    return getattr(args, name, None) is not None and name not in getattr(args, "from_file", ())


def named_hosts(args: argparse.Namespace, supported: Collection[str], by: str) -> list[str]:
    """Give the hosts of `--host`, or else the supported ones of `--index`.

    Raise for a typed host that is not supported, and warn of one in `tardir.toml`.
    """
    hosts: list[str] = args.host or []
    index = recipe_index(args)
    if index and not hosts:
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
    hosts = work.team.index.addresses if work.team.index else {}
    named = args.host if is_typed(args, "host") else hosts
    for host in named:
        if host not in hosts:
            raise UsageError(f"{args.index} has no address on {host}.{did_you_mean(host, hosts)}")
    return sorted(set(named))


def focus(args: argparse.Namespace, work: Workspace) -> list[str]:
    """Give the hosts that a check reports on: those of `--host`, and the team's that have results.

    The team's are those of `tardir.toml`, or else of the index. An empty list leaves the choice to `reported_hosts`.
    """
    team: Collection[str] = args.team_hosts
    if not team and work.team.index and args.host:
        team = work.team.index.addresses
    if not team:
        return []
    with_results = set(team).intersection(work.store.hosts())
    return [*(args.host or ()), *sorted(with_results)]


def reports(args: argparse.Namespace, work: Workspace, hosts: Sequence[str] = ()) -> Reports:
    """Make the reports' folder. Call it before the work, so that a mistake costs nothing."""
    args.out.mkdir(parents=True, exist_ok=True)
    return Reports(work, args.out, hosts or focus(args, work), commands(args, work), getattr(args, "site_url", None))


def commands(args: argparse.Namespace, work: Workspace) -> Commands:
    """Gather the options for the commands that the reports suggest, so that the commands find this run's pages.

    What `tardir.toml` or a default gives is left out.
    """
    from_file = getattr(args, "from_file", ())
    source = work.content.source
    folder = work.cache.read_only_dir or work.folder.path
    if work.store.made_up and folder.name == DEMO_FOLDER:
        folder = folder.parent
    data_dir = ""
    if "data_dir" not in from_file and folder.resolve() != options.default("data_dir").resolve():
        data_dir = public_path(folder) or HIDDEN_FOLDER
    known_issues = ""
    if work.team.accepted and is_typed(args, "known_issues"):  # Only its accepted faults change a score.
        known_issues = public_path(args.known_issues) or HIDDEN_FILE
    return Commands(
        data_dir=data_dir,
        source_kind="demo" if work.store.made_up else source.kind,
        source=public_source(source.kind, source.place) if is_typed(args, "source") else "",
        counted=() if "counted" in from_file else tuple(sorted(work.team.counted)),
        known_issues=known_issues,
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
