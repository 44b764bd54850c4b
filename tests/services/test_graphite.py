import json
import runpy
import time
from datetime import UTC, datetime
from string import Template

import pytest

from harness.errors import TardirError
from harness.records.metrics import CONDITIONS, Metric
from harness.report.carbon import send
from harness.report.palette import NO_DATA, SCORE_BANDS, band_of
from harness.services import graphite
from tests.support.services import eventually, get, render
from tests.support.shared import ROOT

pytestmark = pytest.mark.needs("cairo")

DAY = 86400
BARRED = 101 * CONDITIONS.index("barred")
TODAY = int(time.time()) // DAY * DAY
DASHBOARD = ROOT / "deploy/grafana-dashboard.json"
[PANEL] = json.loads(DASHBOARD.read_text())["panels"]


@pytest.fixture(scope="module")
def storage(tmp_path_factory):
    return tmp_path_factory.mktemp("graphite storage")


@pytest.fixture(scope="module")
def servers(storage):
    with pytest.MonkeyPatch.context() as patch, graphite.serving(storage) as servers:
        patch.setattr(graphite, "WRITER_WAKES_SECONDS", 0)  # Each test has read back what it sent.
        yield servers


def days_ago(days):
    return TODAY - days * DAY


def test_every_one_of_over_ten_thousand_series_is_read_back(servers):
    names = [
        (f"{prefix}{kind.format(datetime.fromtimestamp(moment, UTC).date())}.host{host}_com.{leaf}", moment)
        for prefix in ("", "demo.")
        for moment in (TODAY, days_ago(400), days_ago(12 * 365))
        for kind, leaf in (("content.{}", "size"), ("parse.{}.2021-04-05_v13_0_0", "duration"))
        for host in range(850)
    ]
    metrics = [Metric(name, number / 7, moment) for number, (name, moment) in enumerate(names)]
    assert send(iter(metrics), servers.carbon) == 10_200

    @eventually
    def check(target, prefix):
        # These series have one slot for each 30 days.
        sent = {
            m.name: [(m.value, m.timestamp - m.timestamp % (30 * DAY))] for m in metrics if m.name.startswith(prefix)
        }
        found = render(servers.url, target, since="-13y")
        # In CI, pytest would spend minutes on the difference of two such mappings, on every try.
        wrong = [name for name in sent | found if found.get(name) != sent.get(name)]
        assert wrong[:3] == []
        return len(sent)

    patterns = {"content.": "*.*.*", "parse.": "*.*.*.*", "demo.content.": "*.*.*", "demo.parse.": "*.*.*.*"}
    assert sum(check(prefix + rest, prefix) for prefix, rest in patterns.items()) == len(metrics)


@pytest.mark.parametrize("name", ["health.twice_com.pages", "demo.health.twice_com.pages"])
def test_sending_again_overwrites_and_never_adds(servers, name):
    @eventually
    def check(points):
        assert render(servers.url, name) == {name: points}

    for points in ([(7, days_ago(3000)), (1, TODAY)], [(7, days_ago(3000)), (2, TODAY)]):
        send([Metric(name, *point) for point in points], servers.carbon)
        check(points)


@pytest.mark.parametrize("series", ["health", "demo.health"])
def test_the_grafana_query_puts_the_worst_first_and_holds_each_score(servers, series):
    histories = {
        "broke_com": (100, 100, 0),
        "750g_com": (0, 100, 50),
        "slipped_com": (100, 100, 50),
        "mended_com": (0, 0, 100),
        "fine_com": (100, 100, 100),
        "barred_com": (0, 0, BARRED),
        "never_scored_com": (BARRED, BARRED, BARRED),
    }
    dates = (days_ago(570), days_ago(380), days_ago(190))
    send(
        (
            Metric(f"{series}.{host}.{leaf}", value, date)
            for host, scores in histories.items()
            for score, date in zip(scores, dates, strict=True)
            for leaf, value in (
                {"condition": BARRED // 101} if score == BARRED else {"condition": 0, "score": score}
            ).items()
        ),
        servers.carbon,
    )
    target = Template(PANEL["targets"][0]["target"]).substitute(series=series, host="*")

    @eventually
    def check():
        daily = render(servers.url, target, since="-5y")
        assert list(daily) == list(histories)
        for host, (first, second, third) in histories.items():
            assert [score for score, _ in daily[host]][:571] == [first] * 190 + [second] * 190 + [third] * 191

    check()
    narrow = render(servers.url, target, since="-5y", maxDataPoints=40)
    assert list(narrow) == list(histories)
    assert {host: {score for score, _ in points} for host, points in narrow.items()} == {
        host: set(scores) for host, scores in histories.items()
    }


def shown_by_grafana(value):
    """The text and colour of the first mapping that matches. A range includes both of its ends."""
    for mapping in PANEL["fieldConfig"]["defaults"]["mappings"]:
        options = mapping["options"]
        if mapping["type"] == "value":
            result = options.get(str(value))
        else:
            result = options["from"] <= value <= options["to"] and options["result"]
        if result:
            return result.get("text", str(value)), result["color"]
    return None


def test_the_grafana_panel_shows_each_score_in_the_colour_of_the_palette():
    # In that mode Grafana ignores the mappings, and shows bands such as "101+".
    assert PANEL["fieldConfig"]["defaults"]["color"]["mode"] != "thresholds"
    assert shown_by_grafana(BARRED) == ("barred", NO_DATA)
    for score in (half / 2 for half in range(201)):
        assert shown_by_grafana(score) == (str(score), SCORE_BANDS[band_of(score)][1])


def test_the_committed_dashboard_is_current(capsys):
    runpy.run_path(str(ROOT / "deploy/grafana.py"), run_name="__main__")
    assert capsys.readouterr().out == DASHBOARD.read_text(), "python deploy/grafana.py > deploy/grafana-dashboard.json"


@pytest.mark.parametrize("path", ["/", "/static/js/composer.js", "/render?target=health.*.score"])
def test_the_web_interface_is_served(servers, path):
    assert get(servers.url + path).status_code == 200


@pytest.mark.usefixtures("servers")
@pytest.mark.slow
def test_a_folder_serves_one_carbon_at_a_time(storage):
    with pytest.raises(TardirError, match="another `tardir crawlstats`"), graphite.serving(storage):
        pass
