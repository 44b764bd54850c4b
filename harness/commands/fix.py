"""Propose and test a patch for each host that has a fault."""

import argparse
from collections.abc import Iterator, Sequence

from harness.commands import options, setup
from harness.errors import TardirError, UsageError
from harness.files import write_atomically
from harness.fix.proposal import Proposal, Refusal
from harness.phrases import count, some_of
from harness.records.parsing import Environment
from harness.report import fixes, terminal
from harness.report.tables import MADE_UP
from harness.steps import applying, looking
from harness.steps.fixing import NO_FAULT, propose
from harness.steps.hosts import hosts_of_run, require_supported
from harness.steps.install import release_behind
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("hosts", nargs="*", type=options.host, metavar="HOST", help="default: all stored hosts")
    parser.add_argument("--url", help="make the test case from this sampled page")
    parser.add_argument("--apply", action="store_true", help="write the patches and test cases into --checkout")
    options.add(parser, "releases", "checkout", *options.SAMPLING, *options.PARSING, "budget", "out", "counted")


def run(args: argparse.Namespace) -> int:
    """Search for patches, write each with its pull request, and say why the other hosts have none."""
    if args.apply and not args.checkout:
        raise UsageError("--apply needs --checkout PATH, the copy of recipe-scrapers to change")
    if args.url and len(args.hosts) != 1:
        raise UsageError("--url needs one HOST, the one that the page is of")
    with setup.workspace(args) as work:
        environment = setup.one_environment(args, work)
        require_supported(args.hosts, environment.scrapers, environment.title)
        hosts = _hosts(work, args.hosts or list(args.team_hosts), environment)
        may_fetch = bool(args.hosts) or work.source_is_named
        samples = looking.samples_with_recipes(work, hosts, environment, may_fetch=may_fetch)
        url = _sampled_url(work, list(samples.values()), args.url)
        parse_samples(work, [environment], list(samples.values()))

        applying.discard_fixes(args.out / "fixes", args.hosts or environment.scrapers)
        patches, to_apply = 0, []
        refusals = list(_without_pages(work, [host for host in hosts if host not in samples], args.hosts))
        for outcome in propose(work, environment, list(samples.values()), url):
            if isinstance(outcome, Proposal):
                _write(args, work, environment, outcome)
                patches += 1
                to_apply += [outcome] * args.apply
            elif args.hosts or outcome.reason != NO_FAULT:
                refusals.append(outcome)
        _show_summary(work, patches, refusals)
        if args.apply:
            _apply(to_apply, environment, release_behind(work, environment))
    return 0


def _hosts(work: Workspace, named: Sequence[str], environment: Environment) -> list[str]:
    """Without names, take the stored hosts. A source that no check has read yet is asked for all."""
    is_unread = work.source_is_named and not work.store.hosts()
    return hosts_of_run(work, named or ([] if is_unread else work.store.hosts(looks_too=True)), environment.scrapers)


def _without_pages(work: Workspace, hosts: Sequence[str], named: Sequence[str]) -> Iterator[Refusal]:
    stored = looking.stored_samples(work, hosts)
    for host in hosts:
        if host in stored and stored[host].sample.recipes and not looking.is_cached(work, stored[host]):
            yield Refusal(host, "its pages were pruned; name the host to fetch them again")
        elif host in named:
            yield Refusal(host, "its sample has no recipe to learn from")


def _sampled_url(work: Workspace, samples: Sequence[HostSample], url: str | None) -> str | None:
    if not url or not samples:
        return None
    [page] = looking.only_page(work, samples[0], url).pages.values()
    if page.page_id not in samples[0].to_parse:
        raise UsageError(f"{url} is no recipe of the present sample, so it makes no test case")
    return page.url


def _write(args: argparse.Namespace, work: Workspace, environment: Environment, proposal: Proposal) -> None:
    folder, host = args.out / "fixes", proposal.host
    description = fixes.pull_request(proposal, f"recipe-scrapers {environment.origin}", made_up=work.store.made_up)
    files = applying.case_files(proposal, environment, folder / host)
    for path, text in (files | {folder / f"{host}.md": description, folder / f"{host}.patch": proposal.patch}).items():
        write_atomically(path, text)
    fixes.show_proposal(proposal, folder / f"{host}.patch", in_full=len(args.hosts) == 1)


def _show_summary(work: Workspace, patches: int, refusals: Sequence[Refusal]) -> None:
    if refusals:
        terminal.say("\nNo patch:", "bold")
    for refusal in sorted(refusals):
        terminal.say(f"  {refusal.host}  {refusal.reason}")
    if faulty := patches + sum(refusal.reason != NO_FAULT for refusal in refusals):
        beside = " Beside each are its pull request's text and a test case." * bool(patches)
        terminal.say(f"\nA patch for {patches} of {count(faulty, 'host')}.{beside}")
    elif not refusals:
        terminal.say("No stored host has a fault.", "green")
    if work.store.made_up:
        terminal.say(MADE_UP, "bold")


def _apply(proposals: Sequence[Proposal], checkout: Environment, release: Environment) -> None:
    blocked = {}
    for proposal in proposals:
        if edited := applying.apply(proposal, checkout, release):
            blocked[proposal.host] = edited
        else:
            refreshed = f", and refreshed {count(len(proposal.changed_cases), 'case')}" * bool(proposal.changed_cases)
            terminal.say(f"Applied to {checkout.name}: {proposal.file} with a test case{refreshed}.")
    if blocked:
        files = sorted({file for edited in blocked.values() for file in edited})
        raise TardirError(
            f"nothing was applied for {some_of(list(blocked))}: there are uncommitted edits in {some_of(files)}. "
            "Commit or stash them, and run this again."
        )
