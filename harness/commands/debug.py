"""Show why one host fails."""

import argparse

from harness.collector import renderings
from harness.commands import options, setup
from harness.errors import UsageError
from harness.judge.causes import Cause, group_causes
from harness.judge.outcomes import Verdict
from harness.records.content import Check
from harness.records.parsing import Environment
from harness.report import failures, terminal, wording
from harness.report.tables import MADE_UP
from harness.steps import examining
from harness.steps.cross_check import cross_check
from harness.steps.hosts import require_supported
from harness.steps.install import chosen_releases, working_environments
from harness.steps.workspace import Workspace
from harness.trends.blame import Blame, blame, note_to_owner
from harness.trends.history import Histories
from harness.trends.status import HostStatus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", type=options.host, metavar="HOST")
    parser.add_argument("--url", help="only this page, with every value in full")
    parser.add_argument("--pdb", action="store_true", help="open the debugger on the first cause")
    options.add(parser, "releases", "checkout", *options.SAMPLING, *options.PARSING, "budget")


def run(args: argparse.Namespace) -> int:
    with setup.workspace(args) as work:
        parser = setup.one_environment(args, work)
        require_supported([args.host], parser.scrapers, parser.title)
        check = setup.checks(args, work, [args.host], parser)[args.host]
        if args.url:
            check = examining.only_page(work, check, args.url)
        standing = examining.examine(work, parser, check)
        scores = _other_releases(args, work, parser, check)
        failures.show_standing(check, standing, parser.title, _blame(work, parser, standing))
        module = parser.scrapers[args.host].partition(":")[0].replace(".", "/")
        terminal.say(f"Scraper: {parser.library.parent / module}.py")
        if scores:
            terminal.say(f"On the same pages: {', '.join(scores)}")
        verdicts = examining.verdicts_of(work, parser, check.sample)
        causes = group_causes(verdicts)
        _show_causes(work, parser, check, causes, verdicts)
        if args.url:
            failures.show_values(verdicts)
        failures.show_unparsed(check, work.cache.path)
        _show_renderings(work, check)
        if work.store.made_up:
            terminal.say(f"\n{MADE_UP}", "bold")
        if args.pdb:
            if not verdicts:
                raise UsageError(f"{args.host} has no parsed page to open the debugger on")
            page = verdicts[causes[0]["pages"][0] if causes else min(verdicts)].page
            examining.open_debugger(work, parser, args.host, page, causes[0] if causes else None)
    return 0


def _other_releases(args: argparse.Namespace, work: Workspace, parser: Environment, check: Check) -> list[str]:
    releases = chosen_releases(work, args.releases, refresh=False) if args.releases else []
    return [
        f"{other.name} scores {wording.score(examining.examine(work, other, check).score)}"
        for other in (working_environments(work, releases) if releases else ())
        if other.id_for(args.host) != parser.id_for(args.host) and args.host in other.scrapers
    ]


def _blame(work: Workspace, parser: Environment, standing: HostStatus) -> Blame | None:
    if not standing.check or (standing.condition == "scored" and not parser.release):
        return None
    cross_check(work, [standing.check.host])
    histories = Histories(work.store)
    return blame(histories.of(standing.check.host), standing, histories.releases)


def _show_causes(
    work: Workspace, parser: Environment, check: Check, causes: list[Cause], verdicts: dict[int, Verdict]
) -> None:
    host, shown = check.sample.host, set()
    for number, cause in enumerate(causes, 1):
        example = verdicts[cause["pages"][0]]
        saved = examining.save_page(work, host, example.page)
        failures.show_cause(number, cause, example, parser.library, saved, with_values=saved not in shown)
        shown.add(saved)
    if verdicts and not causes:
        terminal.say("No failures.", "green")
    if note := note_to_owner(host, causes, check.sample):
        terminal.say("\nA draft for the site's owner", "bold")
        terminal.say("\n".join(f"   {line}".rstrip() for line in note.splitlines()))


def _show_renderings(work: Workspace, check: Check) -> None:
    for page in check.sample.pages:
        if (found := renderings.find(work.data_dir, page.url)) and found.recipe_only_after_scripts:
            terminal.say(f"The recipe appears only after scripts have run: {page.url} (see {found.thumbnail})")
