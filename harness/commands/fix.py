"""Propose and test a patch for each host that has a fault."""

import argparse
from collections.abc import Iterator, Sequence

from harness.commands import options, setup
from harness.errors import TardirError, UsageError
from harness.files import CASES_FOLDER
from harness.fix.proposal import Outcome, Proposal
from harness.phrases import count, some_of
from harness.records.parsing import Environment
from harness.report import fixes, terminal
from harness.report.tables import MADE_UP
from harness.steps import applying, looking
from harness.steps.fixing import NO_FAULT, Fixer, patched_copy
from harness.steps.hosts import hosts_of_run, require_supported
from harness.steps.install import release_behind
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("hosts", nargs="*", type=options.host, metavar="HOST", help="default: all stored hosts")
    parser.add_argument("--url", help="make the test case from this sampled page")
    parser.add_argument("--apply", action="store_true", help="write the safe patches and their cases into --checkout")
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

        outcomes = list(_without_pages(work, [host for host in hosts if host not in samples], args.hosts))
        with patched_copy(environment) as copy:
            for outcome in Fixer(work, environment, copy).outcomes(list(samples.values()), url):
                _write(args, work, environment, outcome)
                outcomes += [outcome] * (bool(args.hosts) or outcome.reason != NO_FAULT)
        _show_summary(work, outcomes)
        if args.apply:
            safe = [each for outcome in outcomes for each in outcome.proposals if not each.doubts]
            _apply(safe, environment, release_behind(work, environment))
    return 0


def _hosts(work: Workspace, named: Sequence[str], environment: Environment) -> list[str]:
    """Without names, take the stored hosts. A source that no check has read yet is asked for all."""
    is_unread = work.source_is_named and not work.store.hosts()
    return hosts_of_run(work, named or ([] if is_unread else work.store.hosts(looks_too=True)), environment.scrapers)


def _without_pages(work: Workspace, hosts: Sequence[str], named: Sequence[str]) -> Iterator[Outcome]:
    stored = looking.stored_samples(work, hosts)
    for host in hosts:
        if host in stored and stored[host].sample.recipes and not looking.is_cached(work, stored[host]):
            yield Outcome(host, reason="its pages were pruned; name the host to fetch them again")
        elif host in named:
            yield Outcome(host, reason="its sample has no recipe to learn from")


def _sampled_url(work: Workspace, samples: Sequence[HostSample], url: str | None) -> str | None:
    if not url or not samples:
        return None
    [page] = looking.only_page(work, samples[0], url).pages.values()
    if page.page_id not in samples[0].to_parse:
        raise UsageError(f"{url} is no recipe of the present sample, so it makes no test case")
    return page.url


def _write(args: argparse.Namespace, work: Workspace, environment: Environment, outcome: Outcome) -> None:
    """Write a host's patches in the place of earlier ones, which may no longer apply, and show them."""
    safe, drafts, host = args.out / "fixes", args.out / "fixes" / "drafts", outcome.host
    files = dict.fromkeys(folder / f"{host}{suffix}" for folder in (safe, drafts) for suffix in (".patch", ".md"))
    cases, remarks = work.data_dir / CASES_FOLDER, list[str]()
    for proposal in outcome.proposals:
        folder, remaining = drafts if proposal.doubts else safe, outcome.reason * (proposal is outcome.proposals[-1])
        parser = f"recipe-scrapers {environment.origin}"
        files[folder / f"{host}.md"] = fixes.pull_request(proposal, parser, remaining, made_up=work.store.made_up)
        files[folder / f"{host}.patch"] = proposal.diff
        fixes.show_proposal(proposal, in_full=len(args.hosts) == 1)
        if remaining:
            terminal.say(f"  Not mended: {remaining}.")
        terminal.say(f"  Patch: {folder / host}.patch")
        if case := applying.case_files(proposal, environment, cases):
            remarks += applying.OwnFiles(cases).renew(case)
            terminal.say(f"  Test case: {next(iter(case))}")
    for remark in (*remarks, *applying.OwnFiles(safe).renew(files)):
        terminal.say(remark, "yellow")


def _show_summary(work: Workspace, outcomes: Sequence[Outcome]) -> None:
    if refusals := sorted((each.host, each.reason) for each in outcomes if not each.proposals):
        terminal.say("\nNo patch:", "bold")
    for host, reason in refusals:
        terminal.say(f"  {host}  {reason}")
    if faulty := sum(each.reason != NO_FAULT for each in outcomes):
        best = [each.proposals[0] for each in outcomes if each.proposals]
        drafts = sum(bool(each.doubts) for each in best)
        terminal.say(
            f"\nOf {count(faulty, 'host')}: a safe patch for {len(best) - drafts}, and only a draft for {drafts}."
            + " Beside each is its pull request's text." * bool(best)
        )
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
            case = " with a test case" * bool(proposal.case)
            refreshed = f", and refreshed {count(len(proposal.refreshed), 'case')}" * bool(proposal.refreshed)
            terminal.say(f"Applied to {checkout.name}: {proposal.file}{case}{refreshed}.")
    if blocked:
        files = sorted({file for edited in blocked.values() for file in edited})
        raise TardirError(
            f"nothing was applied for {some_of(list(blocked))}: there are uncommitted edits in {some_of(files)}. "
            "Commit or stash them, and run this again."
        )
