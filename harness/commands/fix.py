"""Propose and test a patch for each host that has a fault."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.commands import options, setup
from harness.errors import UsageError
from harness.fix import applying
from harness.fix.fixing import NO_FAULT, Fixer, patched_copy
from harness.fix.freezing import frozen_checkout
from harness.fix.proposal import FixResult
from harness.fix.shared_tests import CallsByFunction, failing_tests, shared_faults
from harness.phrases import count, some_of
from harness.records.parsing import Environment
from harness.report import demo, terminal
from harness.steps import looking
from harness.steps.hosts import hosts_of_run, indexed_hosts, require_supported
from harness.steps.install import release_behind
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace
from harness.upstream.own_files import OwnFiles


def add_arguments(parser: argparse.ArgumentParser, hosts_help: str = "default: all stored hosts") -> None:
    """Declare the options. `hosts_help` is the help text of HOST, which `add` words differently."""
    parser.add_argument("hosts", nargs="*", type=options.host, metavar="HOST", help=hosts_help)
    parser.add_argument("--url", help="make the test case from this sampled page")
    parser.add_argument("--apply", action="store_true", help="write the safe patches and their cases into --checkout")
    options.add(
        parser, "releases", "checkout", *options.SAMPLING, *options.PARSING, "budget", "out", "counted", "known_issues"
    )


def check_options(args: argparse.Namespace) -> None:
    """Raise if an option lacks another that it needs."""
    if args.apply and not args.checkout:
        raise UsageError("--apply needs --checkout PATH, the copy of recipe-scrapers to change")
    if args.url and len(args.hosts) != 1:
        raise UsageError("--url needs one HOST, the one that the page is of")


def run(args: argparse.Namespace) -> int:
    """Search for patches, write each with its pull request, and say why the other hosts have none."""
    check_options(args)
    with setup.workspace(args) as work:
        environment = environment_to_patch(args, work, args.hosts or None)
        require_supported(args.hosts, environment.scrapers, environment.title)
        # `team_hosts` are the hosts that tardir.toml lists.
        hosts = _hosts_to_mend(work, args.hosts or list(args.team_hosts), environment)
        # Fetch pages only if the user typed a host or chose a source. Otherwise the stored samples must do.
        may_fetch = bool(args.hosts) or work.content.source_is_named
        samples = looking.samples_with_recipes(work, hosts, environment, may_fetch=may_fetch)
        url = sampled_url(work, list(samples.values()), args.url)
        parse_samples(work, [environment], list(samples.values()))

        results = list(_without_pages(work, [host for host in hosts if host not in samples], args.hosts))
        # The faults of the library's shared code: {function: {host: a call of the function that goes wrong}}.
        wrong_calls = shared_faults(work, environment, samples.values())
        with patched_copy(environment) as copy:
            for result in Fixer(work, environment, copy, wrong_calls).results(list(samples.values()), url):
                applying.write_result(work, environment, result, args.out, in_full=len(args.hosts) == 1)
                if args.hosts or result.reason != NO_FAULT:
                    results.append(result)
        calls_to_test = {function: by_host for function, by_host in wrong_calls.items() if by_host.keys() & samples}
        _write_tests(args.out / "fixes", environment, calls_to_test)
        finish(args, work, environment, results)
    return 0


def environment_to_patch(args: argparse.Namespace, work: Workspace, hosts: Sequence[str] | None) -> Environment:
    """Get the release ready, or `--checkout` as it is now, with the test cases of `hosts` (of all, for None)."""
    if args.checkout:
        return frozen_checkout(args.checkout, lambda: setup.checkout(work, args.checkout), hosts)
    return setup.one_environment(args, work)


def _hosts_to_mend(work: Workspace, named_hosts: Sequence[str], environment: Environment) -> list[str]:
    """Choose `named_hosts`, or else the hosts of the team's recipes (`--index`), or else the stored hosts.

    If the user chose a source and no check has been stored yet, take all hosts that the release supports.
    """
    supported = environment.scrapers
    if named_hosts:
        return hosts_of_run(work, named_hosts, supported)
    if work.team.index:
        return indexed_hosts(work.team.index, supported, environment.title)
    if work.content.source_is_named and not work.store.hosts():
        return hosts_of_run(work, named_hosts=(), supported=supported)  # With none named, it gives all.
    return hosts_of_run(work, work.store.hosts(looks_too=True), supported)


def _without_pages(work: Workspace, hosts: Sequence[str], typed_hosts: Sequence[str]) -> Iterator[FixResult]:
    """Say why each of `hosts` has no pages to learn from, if its pages were pruned or the user typed its name."""
    stored = looking.stored_samples(work, hosts)
    for host in hosts:
        if host in stored and stored[host].sample.recipes and not looking.is_cached(work, stored[host]):
            yield FixResult(host, reason="its pages were pruned; name the host to fetch them again")
        elif host in typed_hosts:
            yield FixResult(host, reason="its sample has no recipe to learn from")


def sampled_url(work: Workspace, samples: Sequence[HostSample], url: str | None) -> str | None:
    """Give the address under which `--url` was sampled, or raise."""
    if not url or not samples:
        return None
    [page] = looking.only_page(work, samples[0], url).pages.values()
    if page.page_id not in samples[0].to_parse:
        raise UsageError(f"{url} is no recipe of the present sample, so it makes no test case")
    return page.url


def _write_tests(folder: Path, environment: Environment, wrong_calls: CallsByFunction) -> None:
    """Write a failing test for each faulty function of the library's shared code, and print where it is."""
    for function, path, text in failing_tests(environment, wrong_calls, folder / "shared"):
        terminal.say(f"\n{function}  is at fault on {some_of(sorted(wrong_calls[function]))}", "bold")
        terminal.say(f"  {min(wrong_calls[function].values(), key=lambda call: len(call.code))}")
        terminal.say(f"  A failing test, for tests/library/: {path}")
        for remark in OwnFiles(folder).renew({path: text}):
            terminal.say(remark, "yellow")


def finish(args: argparse.Namespace, work: Workspace, environment: Environment, results: Sequence[FixResult]) -> None:
    """Sum up, and apply the safe patches if that was asked for.

    A proposal without doubts is *safe*. One with doubts is a *draft*, which a person has to check.
    """
    if refusals := sorted((each.host, each.reason) for each in results if not each.proposals):
        terminal.say("\nNo patch:", "bold")
    for host, reason in refusals:
        terminal.say(f"  {host}  {reason}")
    if faulty := [each for each in results if each.reason != NO_FAULT]:
        # A host has at most one safe patch, which comes before its draft. So the first proposals count each host
        # once, and hold all the safe patches that --apply writes.
        best = [each.proposals[0] for each in results if each.proposals]
        drafts = len([each for each in best if each.doubts])
        hosts = count(len(faulty), "host")
        summary = f"Of {hosts}: a safe patch for {len(best) - drafts}, and only a draft for {drafts}."
        if best:
            summary += " Beside each is its pull request's text."
        terminal.say(f"\n{summary}")
    elif not refusals:
        terminal.say("No stored host has a fault.", "green")
    demo.say_notice(work.store)
    if args.apply:
        safe = [each for result in results for each in result.proposals if not each.doubts]
        applying.apply_all(safe, environment, release_behind(work, environment))
