"""Show why one host fails."""

import argparse
import json

from harness.collector import renderings
from harness.commands import options, setup
from harness.debug import examining, failures
from harness.debug.examining import Examination
from harness.debug.profiling import profile_pages
from harness.errors import UsageError
from harness.records.observations import Trial
from harness.records.outcomes import CORE
from harness.records.parsing import Environment
from harness.report import demo, explaining, pages, terminal, wording
from harness.report.letter import draft_for_owner, site_side
from harness.report.profile import show_profile
from harness.steps import looking
from harness.steps.cross_check import cross_check
from harness.steps.hosts import require_supported
from harness.steps.install import chosen_releases, newest_environment, older_environments
from harness.steps.judging import judge_stored
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample, Workspace
from harness.trends.blame import Blame, blame
from harness.trends.usable import usable_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("host", type=options.host, metavar="HOST")
    parser.add_argument("--url", help="only this page, with every value in full")
    parser.add_argument("--pdb", action="store_true", help="open the debugger on the first cause")
    parser.add_argument("--profile", action="store_true", help="show where the time and memory go, and save a profile")
    parser.add_argument("--json", action="store_true", help="print every page's values and checks, for a script")
    options.add(parser, "releases", "checkout", *options.SAMPLING, *options.PARSING, "budget", *options.REPORTING)


def run(args: argparse.Namespace) -> int:
    """Parse the host's sample, and show each cause with its evidence."""
    if args.json and (args.pdb or args.profile):
        raise UsageError("--json prints nothing else, so it cannot go with --pdb or --profile")
    with setup.workspace(args) as work:
        environment = setup.one_environment(args, work)
        require_supported([args.host], environment.scrapers, environment.title)
        sample = looking.sample_for(work, args.host, environment)
        if args.url:
            sample = looking.only_page(work, sample, args.url)
        others = [] if args.json else _other_releases(args, work, environment)
        parsed = parse_samples(work, [environment, *others], [sample])
        examination = examining.examine(work, environment, sample)
        if args.json:
            document = _as_json(work, environment, sample, examination)
            print(json.dumps(demo.mark_json(work.store, document, before="score"), indent=1))
            return 0

        blamed = _blame(args, work, environment, examination, parsed)
        failures.show_status(args.host, examination.status, environment.title, blamed, examination.detail["causes"])
        terminal.say(f"Scraper: {environment.library.parent / environment.file_of(args.host)}")
        if others:
            scores = ((other.name, examining.examine(work, other, sample).status.score) for other in others)
            terminal.say("On the same pages: " + ", ".join(f"{v} scores {wording.score(s)}" for v, s in scores))
        if usable := usable_in(examination.status, examination.detail, work.team.required):
            failures.show_usable(usable)
        _show_causes(work, environment, sample, examination)
        failures.show_acceptance(
            args.host, examination.detail, [each for each in work.team.accepted if each.host == args.host]
        )
        if args.url:
            failures.show_values(examination.verdicts)
        failures.show_unparsed(sample.pages.values(), lambda page: work.cache.path(args.host, page.record_id))
        _show_renderings(work, sample)
        failures.show_next_step(blamed)
        if args.profile:
            wanted, file = work.pages_to_parse(sample, sample.to_parse), args.out / "profiles" / f"{args.host}.prof"
            show_profile(
                profile_pages(environment, wanted, file, limits=work.limits, budget=work.budget), work.team.fields
            )
        demo.say_notice(work.store, after_blank_line=True)
        if args.pdb:
            _open_debugger(work, environment, args.host, examination)
    return 0


def _open_debugger(work: Workspace, environment: Environment, host: str, examination: Examination) -> None:
    """Open pdb on the first page of the first cause, or without a cause on the first page."""
    if not examination.verdicts:
        raise UsageError(f"{host} has no parsed page to open the debugger on")
    cause = next(iter(examination.detail["causes"]), None)
    page = examination.verdicts[cause["pages"][0] if cause else min(examination.verdicts)].page
    examining.open_debugger(work, environment, host, page, cause)


def _as_json(
    work: Workspace, environment: Environment, sample: HostSample, examination: Examination
) -> dict[str, object]:
    usable = usable_in(examination.status, examination.detail, work.team.required)
    lines = list(pages.with_values(sample.sample, sample.pages, examination.verdicts, work.team.counted))
    for position, line in zip(sample.pages, lines, strict=True):
        if usable and line.get("score") is not None:
            fields = examination.verdicts[position].fields
            line["usable"] = all(field in fields and fields[field].is_sound for field in (*CORE, *work.team.required))
    return {
        "host": sample.host,
        "release": environment.name,
        "date": str(examination.status.day),
        "score": wording.number(examination.status.score),
        **({"usable": usable.share} if usable else {}),
        "pages": lines,
    }


def _other_releases(args: argparse.Namespace, work: Workspace, shown: Environment) -> list[Environment]:
    """Give the other releases that a typed `--releases` selects, whose scores are shown for comparison."""
    if not setup.is_typed(args, "releases"):
        return []
    releases = chosen_releases(work, args.releases, refresh=False)
    newest = shown if shown.release else newest_environment(work, releases)
    working = (newest, *older_environments(work, releases, newest))
    return [other for other in working if other is not shown and args.host in other.scrapers]


def _blame(
    args: argparse.Namespace, work: Workspace, environment: Environment, examination: Examination, parsed: set[Trial]
) -> Blame | None:
    """Say whether the site or a release is to blame. Give None for a healthy host, or a checkout that has a score."""
    if examination.status.condition == "scored" and (not environment.release or not examination.status.is_faulty):
        return None
    judge_stored(work, [args.host], parsed)
    cross_check(work, [args.host])
    verdict = blame(work.history(args.host), examination.status, examination.detail["causes"])
    if verdict and verdict.command:
        return verdict._replace(command=setup.commands(args, work).complete(verdict.command, examination.status))
    return verdict


def _show_causes(work: Workspace, environment: Environment, sample: HostSample, examination: Examination) -> None:
    """Print each cause that costs points with an example, then the harmless ones, and any letter to the site."""
    costly = [cause for cause in examination.detail["causes"] if cause["loss"]]
    shown = set()  # the pages whose values have been printed
    if costly:
        terminal.say(f"\n⟦Brackets⟧ mark the words that differ. {explaining.MARKUP_IS}", "dim")
    for number, cause in enumerate(costly, 1):
        example = examination.verdicts[cause["pages"][0]]
        saved = examining.save_page(work, sample.host, example.page)
        failures.show_cause(
            number,
            cause,
            example,
            environment.library,
            saved,
            scored_pages=examination.status.pages,
            with_values=saved not in shown,
        )
        shown.add(saved)
    if examination.status.score == 100:
        terminal.say("No failures.", "green")
    failures.show_harmless([cause for cause in examination.detail["causes"] if not cause["loss"]])
    if letter := draft_for_owner(sample.sample, examination.detail):
        terminal.say("\nOn the site's side", "bold")
        terminal.say(f"   {' '.join(site_side(examination.detail))} A draft for the site's owner:\n")
        terminal.say("\n".join(f"   {line}".rstrip() for line in letter.splitlines()))


def _show_renderings(work: Workspace, sample: HostSample) -> None:
    """Name the pages on which `collect --render` found a recipe only after scripts had run."""
    for page in sample.pages.values():
        found = renderings.find(work.folder.path, page.url)
        if found and found.recipe_only_after_scripts:
            terminal.say(f"The recipe appears only after scripts have run: {page.url} (see {found.thumbnail})")
