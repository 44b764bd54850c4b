"""From a command's options to what its steps need."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from harness.archive.cache import PageCache
from harness.archive.sources.choice import SourceChoice
from harness.budget import Budget
from harness.commands import options
from harness.errors import StoreError, TardirError
from harness.records.content import Check
from harness.records.parsing import Environment, Limits
from harness.releases.checkouts import prepare_checkout
from harness.report.carbon import CarbonAddress
from harness.steps import stored_pages
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.reporting import Reports
from harness.steps.workspace import Workspace
from harness.store.database import FILE_NAME
from harness.store.store import Store
from harness.trends.known_issues import read_known_issues

DEMO_FOLDER = "demo"


@contextmanager
def workspace(args: argparse.Namespace, *, needs_results: bool = False) -> Iterator[Workspace]:
    """Options that the command does not have take their defaults."""

    def chosen(name: str) -> Any:
        return getattr(args, name, options.default(name))

    budget = Budget(chosen("budget"))
    source = SourceChoice.parse("commoncrawl" if chosen("source") is None else chosen("source"), chosen("listing"))
    data_dir: Path = args.data_dir / DEMO_FOLDER if source.kind == "demo" else args.data_dir
    if needs_results and not (data_dir / FILE_NAME).is_file():
        has_demo = (data_dir / DEMO_FOLDER / FILE_NAME).is_file()
        hint = "For the demo's, add --source demo." if has_demo else "Run `tardir healthcheck` first."
        raise TardirError(f"no results in {data_dir}. {hint}")
    with closing(Store(data_dir / FILE_NAME, made_up=source.kind == "demo")) as store:
        if store.made_up != (source.kind == "demo") and not (needs_results and store.made_up):
            kept = "the demo's made-up" if store.made_up else "real"
            raise StoreError(f"{data_dir} holds {kept} results, and the two are kept apart. Choose another --data-dir.")
        yield Workspace(
            data_dir=data_dir,
            store=store,
            cache=PageCache(data_dir),
            source=source,
            content_date=chosen("content_date") or options.today(),
            parser_date=chosen("parser_date") or options.today(),
            pages=chosen("pages"),
            look_back=chosen("look_back"),
            shard=chosen("shard"),
            jobs=chosen("jobs"),
            limits=Limits(chosen("time_limit"), chosen("memory_limit") * 2**20),
            budget=budget,
        )


def reports(args: argparse.Namespace, work: Workspace) -> Reports:
    """Call it before the work: a mistake in the known issues, or a folder that cannot be made, then costs nothing."""
    known_issues = read_known_issues(args.known_issues)
    args.out.mkdir(parents=True, exist_ok=True)
    return Reports(work.store, args.out, known_issues, options.today())


def carbon_address(args: argparse.Namespace) -> CarbonAddress | None:
    return None if args.carbon is None else CarbonAddress.parse(args.carbon)


def checkout(work: Workspace, path: Path) -> Environment:
    return prepare_checkout(path, lambda: chosen_releases(work, ["all"], refresh=False))


def one_environment(args: argparse.Namespace, work: Workspace) -> Environment:
    if args.checkout:
        return checkout(work, args.checkout)
    return newest_environment(work, chosen_releases(work, args.releases or ["latest"], refresh=False))


def checks(args: argparse.Namespace, work: Workspace, hosts: Sequence[str], parser: Environment) -> dict[str, Check]:
    return stored_pages.checks_for(
        work, hosts, parser.origin, source_is_named=args.source is not None, date_is_named=args.content_date is not None
    )
