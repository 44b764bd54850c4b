"""Try sites that the library lacks, and write a scraper for each. Without a host, list candidates."""

import argparse
from collections import Counter

from harness.commands import fix, options, setup
from harness.errors import UsageError
from harness.fix.proposal import Outcome
from harness.phrases import count, some_of
from harness.records.parsing import Environment
from harness.report import terminal
from harness.report.tables import plain_table
from harness.steps import adding, applying, looking
from harness.steps.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    fix.add_arguments(parser, "without any, list candidates")
    parser.add_argument("--top", type=options.whole_number(1, 10**6), default=30, metavar="N", help="of the candidates")


def run(args: argparse.Namespace) -> int:
    """Sample each host, try it, and write its pull request."""
    fix.check_options(args)
    if args.apply and not args.hosts:
        raise UsageError("--apply needs the hosts to add. Without it, `tardir add` lists candidates.")
    with setup.workspace(args) as work:
        hosts = list(dict.fromkeys(args.hosts))
        environment = fix.environment_to_patch(args, work, hosts)
        if not hosts:
            _list_candidates(work, environment, args.top)
            return 0
        if known := [host for host in hosts if host in environment.scrapers]:
            raise UsageError(f"{environment.title} supports {some_of(known)} already. `tardir fix` mends a scraper.")
        if words := [host for host in hosts if "." not in host]:
            raise UsageError(f"{words[0]!r} is no host; write it like example.com")
        found = looking.samples_for(work, hosts, environment)
        samples = {host: each for host, each in found.items() if each.sample.recipes.keys() & each.to_parse.keys()}
        url = fix.sampled_url(work, list(samples.values()), args.url)
        outcomes = [Outcome(h, reason=adding.why_no_recipes(work, found.get(h))) for h in hosts if h not in samples]
        for outcome in adding.additions(work, environment, list(samples.values()), url):
            applying.write_outcome(work, environment, outcome, args.out, in_full=len(hosts) == 1)
            outcomes.append(outcome)
        fix.finish(args, work, environment, outcomes)
    return 0


def _list_candidates(work: Workspace, environment: Environment, most: int) -> None:
    moved = {
        target: hosts for target, hosts in adding.moves(work).items() if hosts.keys() & environment.scrapers.keys()
    }
    sizes = adding.hosts_of_source(work)
    about = "about " if work.source.kind == "commoncrawl" else ""
    # A move comes first: it costs users a site that they had.
    ranked = sorted(
        {*moved, *sizes}.difference(environment.scrapers),
        key=lambda host: (host not in moved, -sizes[host], -Counter(moved.get(host, {})).total(), host),
    )
    table = plain_table("Addresses", "Host", "Note", numbers=(0,))
    for host in ranked[:most]:
        size = f"{about}{sizes[host]:,}" if sizes[host] else "–"
        table.add_row(
            *map(terminal.inert, (size, host, f"{some_of(list(moved[host]))} moved here" if host in moved else ""))
        )
    if not sizes:
        terminal.note("The source shows no host with recipes. Only Common Crawl and folders can list their hosts.")
    if not ranked:
        terminal.say(f"No candidates: {environment.title} supports every host that was found.")
        return
    terminal.out.print(table)
    if len(ranked) > most:
        terminal.say(f"And {count(len(ranked) - most, 'more host')}: --top shows more.")
    terminal.say(f"Try one with: tardir add {ranked[0]}")
