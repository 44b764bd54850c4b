"""Write a page as a test case for recipe-scrapers, with a draft of a bug report. Nothing is filed."""

import argparse

from harness.addresses import typed_host
from harness.commands import options, setup
from harness.errors import UsageError
from harness.files import write_atomically
from harness.records.content import Sample
from harness.records.outcomes import is_unbuilt
from harness.report import terminal, upstream
from harness.steps import examining, looking
from harness.steps.hosts import require_supported
from harness.steps.judging import verdicts_of
from harness.steps.parsing import parse_samples
from harness.steps.workspace import HostSample


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="a sampled page")
    options.add(parser, "releases", "checkout", *options.SAMPLING, *options.PARSING, "out")


def run(args: argparse.Namespace) -> int:
    if not (host := typed_host(args.url)):
        raise UsageError(f"{args.url!r} is not a web address")
    with setup.workspace(args) as work:
        parser = setup.one_environment(args, work)
        require_supported([host], parser.scrapers, parser.title)
        sample = looking.only_page(work, looking.sample_for(work, host, parser), args.url.strip())
        [(position, page)] = sample.pages.items()
        if page.page_id not in sample.sample.recipes:
            raise UsageError(f"{page.url} was not parsed ({page.skipped or page.content}), so it makes no test case")
        # Upstream's suite reads the file as text, and gives the scraper the bare host for an address.
        text = examining.text_of(work, host, page).replace("\r\n", "\n").replace("\r", "\n")
        variant = Sample(host, (work.cache.add_text(host, page, host, text),))
        as_upstream = HostSample(variant, sample.sampling, frozenset({0}))
        parse_samples(work, [parser], [sample, as_upstream])
        verdict, case = verdicts_of(work, parser, sample)[position], verdicts_of(work, parser, as_upstream)[0]

        if is_unbuilt(case.parse) and not is_unbuilt(verdict.parse):
            raise UsageError(f"{parser.title} cannot be given a bare host, as upstream's tests do; use 14.0.0 or later")
        html = upstream.case_path(args.out / "tests/test_data" / host, parser, host, text)
        expected, report = html.with_suffix(".json"), args.out / "bug-reports" / f"{host}-{html.stem}.md"
        write_atomically(html, text)
        terminal.say(f"Page:       {html}")
        for label, path, content in (
            ("Expected:  ", expected, upstream.expected_output(case.parse)),
            ("Bug report:", report, upstream.bug_report(host, verdict, parser.title, made_up=work.store.made_up)),
        ):
            is_kept = path.exists() and path.read_bytes() != content.encode(errors="replace")
            if not is_kept:  # A person may have corrected it.
                write_atomically(path, content)
            terminal.say(f"{label} {path}{' (kept as it was; delete it to write it anew)' if is_kept else ''}")
    terminal.say("The expected values are what the scraper gave. Correct them from the page before you commit them.")
    return 0
