"""Try sites that the library lacks, and write a scraper for each. Without a host, list candidates."""

import argparse
from collections import Counter

from harness.archive.sources.cluster_index import ROWS_PER_BLOCK
from harness.commands import fix, options, setup
from harness.errors import ArchiveError, UsageError
from harness.fix import adding, applying
from harness.fix.proposal import FixResult
from harness.phrases import count, some_of
from harness.records.parsing import Environment
from harness.report import terminal
from harness.report.tables import plain_table
from harness.steps import looking
from harness.steps.workspace import Workspace

# What the candidates from each kind of source leave unsaid.
_CAVEATS = {
    "commoncrawl": (
        f"Only the crawl's cluster.idx was read, which has one address in {ROWS_PER_BLOCK:,}. A hit is one of those "
        'with a word for "recipe". Most recipe sites have none, and one or two say nothing of a site\'s size.'
    ),
    "folder": "Home pages, tags and the like are not counted, and no page was read to see if it is a recipe.",
}
_CANNOT_LIST = "This source cannot list its hosts. Only Common Crawl and folders can."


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
        results = [FixResult(h, reason=adding.why_no_recipes(work, found.get(h))) for h in hosts if h not in samples]
        for result in adding.additions(work, environment, list(samples.values()), url):
            applying.write_result(work, environment, result, args.out, in_full=len(hosts) == 1)
            results.append(result)
        fix.finish(args, work, environment, results)
    return 0


def _list_candidates(work: Workspace, environment: Environment, limit: int) -> None:
    """Print the unsupported hosts that the team's index has, that checked hosts moved to, or that the source has."""
    supported = environment.scrapers.keys()
    ours = Counter(
        {host: n for host, n in work.team.index.recipes.items() if host not in supported} if work.team.index else {}
    )
    moved = {target: hosts for target, hosts in adding.moves(work).items() if hosts.keys() & supported}
    try:
        source_hosts = adding.hosts_of_source(work)
        caveat = _CAVEATS.get(work.content.source.kind, _CANNOT_LIST)
    except ArchiveError as error:
        if not ours:
            raise
        source_hosts = Counter()
        caveat = f"The source's hosts are not listed: {error}"

    def rank(host: str) -> tuple[int, bool, int, int, str]:
        """Put the team's own hosts first. Next comes the target of a move, which cost users a site that they had."""
        redirects = sum(moved.get(host, {}).values())
        return -ours[host], host not in moved, -source_hosts[host], -redirects, host

    ranked = sorted({*ours, *moved, *source_hosts}.difference(supported), key=rank)
    if not ranked:
        terminal.say(f"Found no host that {environment.title} lacks. {caveat}")
        return
    columns = {"Your recipes": ours} if work.team.index else {}
    columns["Hits" if work.content.source.kind == "commoncrawl" else "Addresses"] = source_hosts
    table = plain_table(*columns, "Host", "Note", numbers=range(len(columns)))
    for host in ranked[:limit]:
        figures = (f"{counts[host]:,}" if counts[host] else "–" for counts in columns.values())
        note = f"{some_of(list(moved[host]))} moved here" if host in moved else ""
        table.add_row(*map(terminal.inert, (*figures, host, note)))
    terminal.out.print(table)
    if len(ranked) > limit:
        terminal.say(f"And {count(len(ranked) - limit, 'more host')}: --top shows more.")
    terminal.say(caveat)
    terminal.say(f"Try one with: tardir add {ranked[0]}")
