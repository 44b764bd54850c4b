"""Print the Grafana dashboard: `python deploy/grafana.py > deploy/grafana-dashboard.json`."""

from dataclasses import dataclass
from typing import Self, cast

from grafana_foundation_sdk.builders import common, dashboard, statetimeline
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models import common as styles
from grafana_foundation_sdk.models import dashboard as models
from grafana_foundation_sdk.models.statetimeline import Options

from harness.records.metrics import CONDITIONS
from harness.report.palette import NO_DATA, SCORE_BANDS

# A timeline needs one series a host. So a condition other than "scored" is drawn as a number above any score.
CONDITION_STEP = 101
HELD = "aliasByNode(keepLastValue(removeEmptySeries($series.$host.{})),-2)"
SHOWN = f"groupByNode(group({HELD.format('score')},scale({HELD.format('condition')},{CONDITION_STEP})),0,'max')"
# Sorts are stable, so the mean breaks ties of the last score.
WORST_FIRST = f"sortBy(sortBy({SHOWN},'average'),'last')"
# Graphite's default is to average neighbouring days into scores that never were.
TARGET = f"aliasByNode(consolidateBy({WORST_FIRST},'last'),0)"
HOSTS_PER_PAGE = 50


@dataclass
class GraphiteQuery(Dataquery, Builder[Dataquery]):
    """A query to Graphite, for which the SDK has no builder."""

    target: str

    def build(self) -> Self:
        """Return the query itself, since it is its own builder."""
        return self

    def to_json(self) -> dict[str, object]:
        """Return the query as Grafana stores it."""
        return {"refId": "A", "target": self.target, "textEditor": True}


class PagedTimeline(statetimeline.Panel):
    """A state timeline that shows its rows in pages. The SDK's schema, Grafana 10.1's, has none yet."""

    def build(self) -> models.Panel:
        """Build the panel, and add the page size."""
        panel = super().build()
        panel.options = cast(Options, panel.options).to_json() | {"perPage": HOSTS_PER_PAGE}
        return panel


def colours() -> list[models.ValueMapping]:
    """Map each score to its colour, and leave its text alone. The first mapping that matches wins.

    With thresholds, a timeline that merges equal neighbours would show bands such as "101+" in the place of scores.
    """
    no_score = models.ValueMap(
        options={
            str(number * CONDITION_STEP): models.ValueMappingResult(text=condition, color=NO_DATA)
            for number, condition in enumerate(CONDITIONS)
            if condition != "scored"
        }
    )
    bands = (
        models.RangeMap(options=models.DashboardRangeMapOptions(lowest, 100, models.ValueMappingResult(color=colour)))
        for lowest, colour in reversed(SCORE_BANDS)
    )
    return [no_score, *bands]


def timeline() -> statetimeline.Panel:
    """Build the panel, with one row for each host."""
    bands = ", ".join(str(lowest) for lowest, _ in SCORE_BANDS[1:])
    return (
        PagedTimeline()
        .id(1)
        .title("Score by host, least healthy first")
        .description(f"From red (0) to green (100), changing at {bands}. Grey was checked, and has no score.")
        .datasource(models.DataSourceRef("graphite", "$graphite"))
        .with_target(GraphiteQuery(TARGET))
        .color_scheme(dashboard.FieldColor().mode(models.FieldColorModeId.FIXED).fixed_color(NO_DATA))
        .mappings(colours())
        .merge_values(True)
        .show_value(styles.VisibilityMode.NEVER)
        .fill_opacity(100)
        .legend(common.VizLegendOptions().show_legend(False))  # It would list every score.
        .tooltip(common.VizTooltipOptions().mode(styles.TooltipDisplayMode.SINGLE))
        .span(24)
        .height(30)
    )


def health_dashboard() -> models.Dashboard:
    """Build the dashboard: one panel, with variables for the data source, the series and the hosts."""
    series = models.VariableOption(selected=True, text="health", value="health")
    hosts = models.VariableOption(selected=True, text="*", value="*")
    return (
        dashboard.Dashboard("Health of recipe-scrapers")
        .uid("tardir-health")
        .timezone("utc")
        .time("now-5y", "now")
        .with_variable(dashboard.DatasourceVariable("graphite").label("Graphite").type("graphite"))
        .with_variable(dashboard.CustomVariable("series").label("Series").values("health,demo.health").current(series))
        .with_variable(dashboard.TextBoxVariable("host").label("Host").default_value("*").current(hosts))
        .with_panel(timeline())
        .build()
    )


if __name__ == "__main__":
    print(JSONEncoder(indent=2, sort_keys=True).encode(health_dashboard()))
