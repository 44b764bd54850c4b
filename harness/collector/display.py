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


def _totals(tallies: Sequence[VisitCounts]) -> str:
    done = sum(tally.ending is not None for tally in tallies)
    requests, recipes = sum(tally.requests for tally in tallies), sum(tally.recipes_in_hand for tally in tallies)
    return f"Sites done: {done} of {len(tallies)}. Requests: {requests}. Recipes in hand: {recipes}."


def _progress(job: CollectJob, tallies: Sequence[VisitCounts]) -> RenderableType:
    rows = Table.grid("", "", "", Column(no_wrap=True, ratio=1, style="dim"), padding=(0, 1), expand=True)
    rows.title, rows.title_justify = _totals(tallies), "left"
    for tally in tallies:
        if tally.activity and tally.ending is None:
            bar = ProgressBar(job.pages, tally.recipes_in_hand, width=20)
            rows.add_row(inert(tally.site.name), bar, f"{tally.recipes_in_hand}/{job.pages}", inert(tally.activity))
    return rows


@contextmanager
def showing_progress(job: CollectJob, tallies: Sequence[VisitCounts]) -> Iterator[None]:
    """Show progress while the block runs: bars on a terminal, and a line a minute in a log."""
    console = Console(stderr=True, highlight=False, soft_wrap=True)
    console.print(f"Collecting up to {job.pages} recipes a host, at no more than {job.rate:g} requests a minute.")
    if console.is_terminal:
        with Live(console=Console(stderr=True), get_renderable=lambda: _progress(job, tallies), transient=True):
            yield
        return
    finished = threading.Event()

    def log() -> None:
        while not finished.wait(_LOG_LINE_SECONDS):
            console.print(_totals(tallies))

    threading.Thread(target=log, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _result(tally: VisitCounts) -> str:
    ending = tally.ending.value if tally.ending else ""
    counts = {
        "recipes not due yet": tally.recipes_in_hand - tally.recipes,
        "recipes only after scripts": tally.only_after_scripts,
        "not rendered": tally.failed_renderings,
    }
    notes = [f"{label}: {count}" for label, count in counts.items() if count]
    detail = " ".join(tally.detail.split())  # A site must not add lines to the table.
    return "; ".join([f"{ending} ({detail})" if detail else ending, *notes])


def print_summary(job: CollectJob, tallies: Sequence[VisitCounts]) -> None:
    """Print each site's counts and why its visit ended."""
    numbers = (Column(name, justify="right") for name in ("Recipes", "Other", "Redirects", "Errors", "Requests"))
    table = Table(Column("Site", overflow="fold"), *numbers, Column("Result", overflow="fold"), box=None)
    for tally in tallies:
        counts = (tally.recipes, tally.other_pages, tally.redirects, tally.errors, tally.requests)
        table.add_row(inert(tally.site.name), *map(str, counts), inert(_result(tally)))
    console = Console()
    if not console.is_terminal:
        console.width = 240  # A log has no right edge to fold at.
    console.print(table)
    if (collected := collected_dir(job.data_dir)).is_dir():
        console.print(inert(f"The WARC files are in {collected}."), soft_wrap=True)
