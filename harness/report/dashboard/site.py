"""Writes the dashboard's files."""

import json
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

import jinja2

from harness.files import write_atomically
from harness.judge.scoring import Detail
from harness.phrases import count, some_of
from harness.records.content import Sample
from harness.records.observations import Acceptance
from harness.report import palette, wording
from harness.report.commands import Commands
from harness.report.dashboard import bars, fields, filters, headline, legend, rows
from harness.report.dashboard.host_data import host_data
from harness.report.dashboard.steps import step_views
from harness.report.letter import letter_path
from harness.trends.blame import HEADLINES
from harness.trends.costs import WATTS_PER_CORE
from harness.trends.dashboard_data import DashboardData
from harness.trends.history import HostHistory
from harness.trends.rows import Row

# A host's data is a script that calls this function, since a page that is opened from disk may not fetch JSON.
_CALL = "tardirHost("
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def write_panel(
    out: Path,
    history: HostHistory,
    row: Row,
    detail: Detail | None,
    sample: Sample | None,
    commands: Commands,
    team_fields: Collection[str],
    accepted: Sequence[Acceptance],
) -> None:
    """Write the script that the page loads when a host is opened.

    `team_fields` are the fields that the team's code reads, whose costs are summed apart. `accepted` are the host's
    entries in the file of known issues which say that a fault is none.
    """
    data = host_data(history, row, detail, sample or Sample(row.host, ()), commands, team_fields, accepted)
    text = _ENCODER.encode(data).replace("<", r"\u003c")  # No text from a page may look like a tag.
    write_atomically(out / "hosts" / f"{row.host}.js", f"{_CALL}{text})\n")


def write_dashboard(
    out: Path, data: DashboardData, team_fields: Collection[str], commands: Commands, template: str
) -> None:
    """Write the page, and delete the panels of hosts that it no longer has."""
    write_atomically(out / "index.html", _index(data, team_fields, commands, template))
    current_hosts = {row.host for row in data.rows}
    for file in (out / "hosts").glob("*.js"):
        # A script that does not begin as a panel does is somebody else's, and is left alone.
        if file.stem not in current_hosts and file.read_bytes().startswith(_CALL.encode()):
            file.unlink(missing_ok=True)


@cache
def templates() -> jinja2.Environment:
    """Give the templates in `assets/`. Compiling them takes longer than filling them in, so it is done once."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        ms=wording.milliseconds,
        mb=wording.megabytes,
        period=wording.period,
        changed_fields=wording.changed_fields,
        counted=count,
        gain=wording.gain,
        recipes=wording.recipes,
        grey_recipes=wording.grey_recipes,
        task_note=wording.task_note,
        age=wording.age,
        task_age=wording.task_age,
        mending=wording.mending,
        letter_path=letter_path,
        energy=wording.energy,
        percent=wording.percent,
        some_of=some_of,
    )
    return environment


def _index(data: DashboardData, team_fields: Collection[str], commands: Commands, template: str) -> str:
    """Fill in the template, which is in `assets/`, with its styles and scripts."""
    axis = bars.Axis(data.days)
    views = [rows.view_of(row, axis, data.newest) for row in data.rows]
    supported = data.timeline.releases[data.newest].hosts if data.newest else ()
    page = templates().get_template(template)
    return page.render(
        data=data,
        axis=axis,
        commands=commands,
        rows=views,
        without_row=sorted({*supported} - {row.host for row in data.rows}),
        legend=legend.legend_of(views),
        filters=filters.filters_of(views, data.coverage_on(axis.last)),
        score_means=wording.SCORE_MEANS,
        tiles=headline.tiles(data),
        fields=fields.field_views(data),
        steps=step_views(data.rows, team_fields),  # the time of each step of a parse: the soup, the markup, each field
        palette=palette,
        headlines=HEADLINES,
        lists=wording.LISTS,
        watts=WATTS_PER_CORE,
    )
