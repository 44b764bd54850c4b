"""Progress while a run lasts, and its closing table."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table

from harness.collector.job import CollectJob, VisitCounts
from harness.files import collected_dir
from harness.report.terminal import inert

_LOG_LINE_SECONDS = 60


def _totals(all_counts: Sequence[VisitCounts]) -> str:
    done = sum(1 for counts in all_counts if counts.ending)
    requests = sum(counts.requests for counts in all_counts)
    recipes = sum(counts.recipes_in_hand for counts in all_counts)
    return f"Sites done: {done} of {len(all_counts)}. Requests: {requests}. Recipes in hand: {recipes}."


def _progress(job: CollectJob, all_counts: Sequence[VisitCounts]) -> RenderableType:
    """Draw the totals, and a progress bar for each site that is being visited."""
    rows = Table.grid("", "", "", Column(no_wrap=True, ratio=1, style="dim"), padding=(0, 1), expand=True)
    rows.title = _totals(all_counts)
    rows.title_justify = "left"
    for counts in all_counts:
        if counts.activity and counts.ending is None:
            bar = ProgressBar(job.pages, counts.recipes_in_hand, width=20)
            rows.add_row(inert(counts.site.name), bar, f"{counts.recipes_in_hand}/{job.pages}", inert(counts.activity))
    return rows


@contextmanager
def showing_progress(job: CollectJob, all_counts: Sequence[VisitCounts]) -> Iterator[None]:
    """Show progress while the block runs: bars on a terminal, and a line a minute in a log."""
    console = Console(stderr=True, highlight=False, soft_wrap=True)
    console.print(f"Collecting up to {job.pages} recipes a host, at no more than {job.rate:g} requests a minute.")
    if console.is_terminal:
        with Live(console=Console(stderr=True), get_renderable=lambda: _progress(job, all_counts), transient=True):
            yield
        return
    finished = threading.Event()

    def log() -> None:
        while not finished.wait(_LOG_LINE_SECONDS):
            console.print(_totals(all_counts))

    threading.Thread(target=log, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _result(counts: VisitCounts) -> str:
    """Write a site's "Result" cell, such as "forbidden by the site (robots.txt); not rendered: 2"."""
    ending = counts.ending.value if counts.ending else ""
    detail = " ".join(counts.detail.split())  # A site must not add lines to the table.
    if detail:
        ending += f" ({detail})"
    extras = {
        "recipes not due yet": counts.recipes_in_hand - counts.recipes,
        "recipes only after scripts": counts.only_after_scripts,
        "not rendered": counts.failed_renderings,
    }
    notes = [f"{label}: {count}" for label, count in extras.items() if count]
    return "; ".join([ending, *notes])


def print_summary(job: CollectJob, all_counts: Sequence[VisitCounts]) -> None:
    """Print each site's counts and why its visit ended."""
    numbers = (Column(name, justify="right") for name in ("Recipes", "Other", "Redirects", "Errors", "Requests"))
    table = Table(Column("Site", overflow="fold"), *numbers, Column("Result", overflow="fold"), box=None)
    for counts in all_counts:
        cells = (counts.recipes, counts.other_pages, counts.redirects, counts.errors, counts.requests)
        table.add_row(inert(counts.site.name), *map(str, cells), inert(_result(counts)))
    console = Console()
    if not console.is_terminal:
        console.width = 240  # A log has no right edge to fold at.
    console.print(table)
    collected = collected_dir(job.data_dir)
    if collected.is_dir():
        console.print(inert(f"The WARC files are in {collected}."), soft_wrap=True)
