"""Writes the dashboard's files."""

import json
from pathlib import Path

import jinja2

from harness.files import write_atomically
from harness.judge.costs import WATTS_A_CORE, joules
from harness.phrases import count
from harness.report import palette, wording
from harness.report.dashboard import bars, headline, rows
from harness.report.dashboard.host_data import host_data
from harness.trends.blame import HEADLINES
from harness.trends.dashboard_data import DashboardData
from harness.trends.status import OLD_AFTER_DAYS

# Scripts, since a page that is opened from disk may not fetch JSON.
_CALL = "tardirHost("


def write_dashboard(out: Path, overview: DashboardData) -> None:
    folder = out / "hosts"
    for history, row, detail in overview.gather():
        data = json.dumps(host_data(overview.store, history, row, detail), separators=(",", ":"))
        write_atomically(folder / f"{row.host}.js", f"{_CALL}{data.replace('<', chr(92) + 'u003c')})\n")
    write_atomically(out / "index.html", _index(overview))
    current = {row.host for row in overview.rows}
    for file in folder.glob("*.js"):
        if file.stem not in current and file.read_bytes().startswith(_CALL.encode()):
            file.unlink(missing_ok=True)


def _index(overview: DashboardData) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        ms=wording.milliseconds,
        mb=wording.megabytes,
        state=wording.state,
        counted=count,
        joules=joules,
    )
    axis = bars.Axis(overview.days)
    return templates.get_template("index.html").render(
        overview=overview,
        axis=axis,
        rows=[rows.view_of(row, axis) for row in overview.rows],
        tiles=headline.tiles(overview),
        tasks=overview.todo.tasks(),
        palette=palette,
        sizes=bars.SIZES,
        headlines=HEADLINES,
        watts=WATTS_A_CORE,
        old_after=OLD_AFTER_DAYS,
    )
