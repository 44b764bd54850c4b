"""Progress while a run lasts, and its closing table."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table

from harness.collector.job import CollectJob, VisitState
from harness.files import collected_dir
from harness.report.terminal import inert

_LOG_LINE_SECONDS = 60


def _totals(states: Sequence[VisitState]) -> str:
    done = sum(1 for state in states if state.ending)
    requests = sum(state.requests for state in states)
    recipes = sum(state.recipes_in_hand for state in states)
    return f"Sites done: {done} of {len(states)}. Requests: {requests}. Recipes in hand: {recipes}."


def _progress(job: CollectJob, states: Sequence[VisitState]) -> RenderableType:
    """Draw the totals, and a progress bar for each site that is being visited."""
    rows = Table.grid("", "", "", Column(no_wrap=True, ratio=1, style="dim"), padding=(0, 1), expand=True)
    rows.title = _totals(states)
    rows.title_justify = "left"
    for state in states:
        if state.activity and state.ending is None:
            bar = ProgressBar(job.pages, state.recipes_in_hand, width=20)
            rows.add_row(inert(state.site.name), bar, f"{state.recipes_in_hand}/{job.pages}", inert(state.activity))
    return rows


@contextmanager
def showing_progress(job: CollectJob, states: Sequence[VisitState]) -> Iterator[None]:
    """Show progress while the block runs: bars on a terminal, and a line a minute in a log."""
    console = Console(stderr=True, highlight=False, soft_wrap=True)
    console.print(f"Collecting up to {job.pages} recipes a host, at no more than {job.rate:g} requests a minute.")
    if console.is_terminal:
        with Live(console=Console(stderr=True), get_renderable=lambda: _progress(job, states), transient=True):
            yield
        return
    finished = threading.Event()

    def log() -> None:
        while not finished.wait(_LOG_LINE_SECONDS):
            console.print(_totals(states))

    threading.Thread(target=log, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _result(state: VisitState) -> str:
    """Write a site's "Result" cell, such as "forbidden by the site (robots.txt); not rendered: 2"."""
    ending = state.ending.value if state.ending else ""
    detail = " ".join(state.detail.split())  # A site must not add lines to the table.
    if detail:
        ending += f" ({detail})"
    extras = {
        "recipes not due yet": state.recipes_in_hand - state.recipes,
        "recipes only after scripts": state.only_after_scripts,
        "not rendered": state.failed_renderings,
    }
    notes = [f"{label}: {count}" for label, count in extras.items() if count]
    return "; ".join([ending, *notes])


def print_summary(job: CollectJob, states: Sequence[VisitState]) -> None:
    """Print each site's counts and why its visit ended."""
    numbers = (Column(name, justify="right") for name in ("Recipes", "Other", "Redirects", "Errors", "Requests"))
    table = Table(Column("Site", overflow="fold"), *numbers, Column("Result", overflow="fold"), box=None)
    for state in states:
        cells = (state.recipes, state.other_pages, state.redirects, state.errors, state.requests)
        table.add_row(inert(state.site.name), *map(str, cells), inert(_result(state)))
    console = Console()
    if not console.is_terminal:
        console.width = 240  # A log has no right edge to fold at.
    console.print(table)
    collected = collected_dir(job.data_dir)
    if collected.is_dir():
        console.print(inert(f"The WARC files are in {collected}."), soft_wrap=True)
