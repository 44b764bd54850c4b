"""Writing and drawing the dashboard for 750 hosts by 120 dates."""

import shutil
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.made_up import HOSTS, write_store
from benchmarks.measuring import show, tardir

_PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def _seconds_to_draw(page_file: Path) -> float:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.monotonic()
        page.goto(page_file.as_uri())
        page.evaluate(_PAINTED)
        return time.monotonic() - started


def run(scratch: Path) -> None:
    """Print what `report` takes, the size of the first page, and how long Chromium takes to draw it."""
    for dates in (1, 120):  # The first is the baseline: what any dashboard of 750 rows costs.
        data, out = scratch / f"data-{dates}", scratch / f"out-{dates}"
        write_store(data, HOSTS, dates, pages=2, words=10)
        usage = tardir("report", "--data-dir", data, "--out", out)
        size, seconds = (out / "index.html").stat().st_size, _seconds_to_draw(out / "index.html")
        show(f"report, 750 hosts × {dates} dates", usage, f"first page {size / 1e6:.2f} MB, drawn in {seconds:.2f} s")
