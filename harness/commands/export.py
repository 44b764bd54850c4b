"""Write a page as a test case for recipe-scrapers, with a draft of a bug report. Nothing is filed."""

import argparse

from harness.addresses import typed_host
from harness.commands import options, setup
from harness.debug import examining
from harness.errors import UsageError
from harness.files import CASES_FOLDER
from harness.records.outcomes import is_unbuilt
from harness.report import demo, terminal
from harness.steps import looking
from harness.steps.hosts import require_supported
from harness.steps.install import release_behind
from harness.steps.judging import verdicts_of
from harness.steps.parsing import parse_samples
from harness.upstream import formats
from harness.upstream.cases import as_case_text, parse_as_cases
from harness.upstream.own_files import OwnFiles


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument("url", metavar="URL", help="a sampled page")
    options.add(parser, "releases", "checkout", *options.SAMPLING, *options.PARSING, "out")


def run(args: argparse.Namespace) -> int:
    """Write the page, what the scraper gives for it, and a report of what the release gets wrong."""
    host = typed_host(args.url)
    if not host:
        raise UsageError(f"{args.url!r} is not a web address")
    with setup.workspace(args) as work:
        parser = setup.one_environment(args, work)
        require_supported([host], parser.scrapers, parser.title)
        sample = looking.only_page(work, looking.sample_for(work, host, parser), args.url.strip())
        [(position, page)] = sample.pages.items()
        if page.page_id not in sample.sample.recipes:
            raise UsageError(f"{page.url} was not parsed ({page.skipped or page.content}), so it makes no test case")
        # The report is about what users have, and a checkout may have mended that.
        released = release_behind(work, parser)
        reported = released if host in released.scrapers else parser
        parse_samples(work, [reported], [sample])
        verdict = verdicts_of(work, reported, sample)[position]
        text = as_case_text(examining.text_of(work, host, page))
        [case] = parse_as_cases(work, parser, [(host, text)])
        if is_unbuilt(case) and not is_unbuilt(verdict.parse):
            raise UsageError(f"{parser.title} fails on a bare host, which upstream's tests give; use 14.0.0 or later")

        cases, reports = work.folder.path / CASES_FOLDER, args.out / "bug-reports"
        html = formats.case_path(cases, parser, host, text)
        expected = html.with_suffix(".json")
        report = reports / f"{host}-{html.stem}.md"
        values = formats.case_json(formats.expected_values(case, parser))
        draft = demo.mark_bug_report(work.store, formats.bug_report(host, verdict, reported.title))
        terminal.say(f"Page:       {html}\nExpected:   {expected}\nBug report: {report}")
        for remark in (
            *OwnFiles(cases).renew({html: text, expected: values}),
            *OwnFiles(reports).renew({report: draft}),
        ):
            terminal.say(remark, "yellow")
    terminal.say("The expected values are what the scraper gave. Correct them from the page before you commit them.")
    if conflicts := formats.parse_conflicts(case):
        terminal.say(f"Upstream's suite fails on this page until the scraper's {conflicts[0]}() is mended.", "yellow")
    return 0
