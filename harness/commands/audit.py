"""Check every address of the team's index with one release or checkout."""

import argparse
from contextlib import closing
from itertools import chain

from harness.audit.batches import IndexPass
from harness.audit.journal import Journal
from harness.audit.lines import lines_of, name_of_audit
from harness.audit.summary import AuditSummary
from harness.commands import options, setup
from harness.errors import ArchiveError, UsageError
from harness.report import demo, terminal
from harness.report.pages import write_pages
from harness.steps.ending import Ending
from harness.steps.forecast import show_traffic

FILE = "audit.jsonl"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    options.add(parser, "host", "releases", "checkout", *(name for name in options.SAMPLING if name != "pages"))
    options.add(parser, *options.PARSING, "budget", "shard", "out", "counted", "known_issues")


def run(args: argparse.Namespace) -> int:
    """Fetch, parse and judge every address, and report on as many as are done."""
    if not args.index:
        raise UsageError("audit needs --index FILE, the addresses of the recipes that you serve")
    args.out.mkdir(parents=True, exist_ok=True)
    with setup.workspace(args, is_of_index=True) as work:
        index_pass = IndexPass(work, setup.hosts_to_audit(args, work))
        ending = Ending()
        environment = setup.one_environment(args, work)
        with closing(Journal(work.folder.path, name_of_audit(work, environment))) as journal:
            ending.step(
                index_pass.run,
                "Auditing",
                [environment],
                use=lambda part: journal.add(lines_of(work, environment, part)),
                is_done=journal.has,
            )
            if work.content.source.traffic.requests:
                show_traffic(work.content.source.traffic)
            addresses = index_pass.addresses.values()
            # A run that failed before its first page leaves the last audit's file as it is.
            if not ending.failure or any(map(journal.has, chain(*addresses))):
                summary = AuditSummary()
                lines = map(summary.add, journal.lines(chain(*addresses)))
                write_pages(args.out / FILE, demo.mark_json_lines(work.store, lines))
                summary.show(environment.title, index_pass.total, work.content.source.kind)
                terminal.say(f"\nWritten to {args.out / FILE}")
            if not ending.is_early:
                journal.discard()
    if index_pass.trouble and not ending.is_early:
        raise ArchiveError(index_pass.trouble)
    return ending.exit_status()
