"""Compare two releases or checkouts on the same pages. Exits 1 on a regression."""

import argparse
import json
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

from harness.budget import OutOfTimeError
from harness.commands import config, options, setup
from harness.diff.comparison import compare_host
from harness.diff.extras import with_costs, with_failing_cases, with_renewed_cases, with_unrun_lines
from harness.diff.json_report import json_document
from harness.diff.on_index import compare_index
from harness.diff.renewal_report import pull_request
from harness.diff.result import Diff, Extra
from harness.diff.text_report import markdown, show_diff, verdict
from harness.errors import ArchiveError, UsageError
from harness.files import typed_path, write_atomically
from harness.phrases import some_of
from harness.records.parsing import Environment
from harness.report import demo, terminal
from harness.report.wording import code
from harness.steps.hosts import hosts_of_run
from harness.steps.install import chosen_releases, newest_environment
from harness.steps.looking import samples_with_recipes
from harness.steps.parsing import parse_samples
from harness.steps.workspace import Workspace
from harness.upstream.own_files import OwnFiles

REGRESSION = 1
PULL_REQUEST = "pull-request.md"
RECRAWL = "recrawl.txt"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("old", metavar="OLD", help="a version, latest, or the path of a checkout")
    parser.add_argument("new", metavar="NEW", help="the same")
    parser.add_argument("--same", action="store_true", help="any value that changes is a regression")
    parser.add_argument(
        "--renew",
        action="store_true",
        help="in the checkout NEW, renew the expected values that get better, and write a pull request's text",
    )
    options.add(parser, "host", *options.SAMPLING, *options.PARSING, "budget", "out", "counted", "known_issues")


def run(args: argparse.Namespace) -> int:
    """Parse the hosts whose code differs with both sides, compare, and report."""
    # An index in `tardir.toml` must not make every diff fetch all of it from Common Crawl.
    is_of_index = bool(args.index) and (setup.is_typed(args, "index") or args.source not in (None, "commoncrawl"))
    with setup.workspace(args, is_of_index=is_of_index) as work:
        sides = old, new = _environment(work, args.old), _environment(work, args.new)
        if args.renew and new.release:
            raise UsageError(f"--renew rewrites the test cases of NEW, so that must be a checkout, not {new.title}")
        supported = old.scrapers.keys() | new.scrapers.keys()
        named = setup.named_hosts(args, supported, f"{old.title} or {new.title}")
        if is_of_index:
            hosts = [host for host in setup.hosts_to_audit(args, work) if host in supported]
        else:
            hosts = hosts_of_run(work, named, supported)
        all_reached = {host for host in supported if old.host_ids.get(host) != new.host_ids.get(host)}
        reached = [host for host in hosts if host in all_reached]

        # The remarks are whatever else a reviewer should know. They stand under the totals, and decide nothing.
        if is_of_index:
            compared, samples, remarks, trouble = compare_index(
                work, sides, reached, args.out / RECRAWL, same=args.same
            )
        else:
            may_fetch = setup.is_typed(args, "host") or work.content.source_is_named
            has_only_cases = args.renew and not may_fetch and not work.store.hosts(looks_too=True)
            samples = {} if has_only_cases else samples_with_recipes(work, reached, new, may_fetch=may_fetch)
            parse_samples(work, sides, list(samples.values()))
            compared = [compare_host(work, sides, host, samples.get(host), same=args.same) for host in reached]
            remarks, trouble = [], ""
        others = sorted(all_reached.difference(hosts))
        if others and "host" in args.from_file and not is_of_index:
            remarks.append(
                f"Only the hosts of `{config.FILE}` were compared, and the change also reaches "
                f"{some_of(list(map(code, others)), 3)}. `--no-config` compares all."
            )
        diff = Diff(old.name, new.name, compared, len(hosts) - len(reached), remarks=remarks)
        diff = replace(diff, left_out=get_args(Extra))

        # The values are compared, so there is a report, whatever ends the rest.
        try:
            for extra in (with_renewed_cases if args.renew else with_failing_cases, with_costs, with_unrun_lines):
                with suppress(OutOfTimeError):
                    diff = extra(work, sides, samples, diff)
        finally:
            _report(diff, args.out, work.store)
    if trouble:  # A script must not take recrawl.txt for whole.
        raise ArchiveError(trouble)
    return REGRESSION if diff.is_regression else 0


def _report(diff: Diff, out: Path, store: demo.ResultStore) -> None:
    """Write and print the comparison, and after `--renew` the text of a pull request."""
    write_atomically(out / "diff.md", demo.mark_markdown(store, markdown(diff)))
    document = demo.mark_json(store, json_document(diff), before="hosts")
    write_atomically(out / "diff.json", json.dumps(document, ensure_ascii=False) + "\n")
    terminal.say(f"\n{demo.mark_sentence(store, verdict(diff))}", "bold")
    show_diff(diff)
    terminal.say(f"Written to {out / 'diff.md'} and diff.json")
    if not diff.renewal:
        return
    if text := pull_request(diff, diff.renewal):
        for remark in OwnFiles(out).renew({out / PULL_REQUEST: demo.mark_markdown(store, text)}):
            terminal.say(remark, "yellow")
        terminal.say(f"The pull request's text: {out / PULL_REQUEST}")
    else:
        terminal.say("No value gets better, so no text for a pull request was written.")


def _environment(work: Workspace, name: str) -> Environment:
    """Prepare one side, which is named by a version, `latest`, or the path of a checkout."""
    is_version = re.fullmatch(r"latest|(==|v)?\d[\w.]*", name.strip())
    if is_version and not (Path(name) / "recipe_scrapers").is_dir():
        return newest_environment(work, chosen_releases(work, [name], refresh=name == "latest")[:1])
    if not typed_path(name).is_dir():
        raise UsageError(f"{name!r} is neither a version of recipe-scrapers nor a folder")
    return setup.checkout(work, Path(name))
