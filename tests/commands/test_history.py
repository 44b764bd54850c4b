import pytest

from harness.services import graphite
from tests.support.pages import recipe, record
from tests.support.running import RELEASE, hosts
from tests.support.services import eventually, render, unused_address

pytestmark = pytest.mark.usefixtures("shared_parses")


@pytest.fixture
def redesign(mirror):
    mirror.add_recipes("copykat.com", 5, day="2026-10-04")
    mirror.add_recipes("copykat.com", 5, day="2026-11-04")
    mirror.add_recipes("copykat.com", 5, markup=False)
    return mirror


def test_each_crawl_with_the_newest_release_of_its_day(tardir, redesign):
    command = "history", "--since=2026-10-01", "--source", redesign.source, "--host=copykat.com"
    progress = tardir(*command).stderr
    marks = ["2026-12-08", "with 15.14.0", "2026-11-08", "with 15.13.0", "2026-10-08", "with 15.12.0"]
    assert sorted(marks, key=progress.index) == marks
    assert {name.split(".")[1] for name in tardir.metrics if not name.startswith(("health", "coverage"))} == {
        "2026-12-08"
    }
    assert "blame-site" in tardir.row("copykat.com")
    assert "| `copykat.com` | `100` | `0` |" in (tardir.out / "summary.md").read_text()

    records, written = len(redesign.asked("warc")), (tardir.metrics, tardir.pages, tardir.index)
    assert "Parsing" not in tardir(*command).stderr
    assert len(redesign.asked("warc")) == records
    requests = len(redesign.log)
    tardir("report", env={"UV_DEFAULT_INDEX": f"{redesign.url}/simple"})
    assert len(redesign.log) == requests
    assert (tardir.metrics, tardir.pages, tardir.index) == written


def test_a_source_without_crawls_is_checked_month_by_month(tardir, tmp_path):
    days = ["2026-11-20", "2026-11-25", "2026-12-04"]
    (tmp_path / "a.warc.gz").write_bytes(
        b"".join(record(f"https://copykat.com/{day}x", recipe(), day=day) for day in days)
    )
    progress = tardir("history", "--since=2026-11-01", "--source=.", "--host=copykat.com").stderr
    assert [line for line in progress.splitlines() if "Crawl" in line] == [
        f"Crawl 1 of 2: {days[2]}",
        f"Crawl 2 of 2: {days[1]}",
    ]


@pytest.mark.needs("cairo")
def test_results_are_kept_while_carbon_is_down_and_published_later(tardir, redesign, tmp_path):
    tardir.check(redesign.source, *hosts("copykat.com"), day="2026-11-08")
    said = tardir.check(redesign.source, *hosts("copykat.com"), "--carbon", unused_address(), status=3).stderr
    assert "tardir publish" in said
    metrics = tardir.metrics
    tardir("healthcheck", "--source=demo", "--releases", RELEASE, "--host=copykat.com")
    with graphite.serving(tmp_path / "graphite") as server:
        for more in ([], [], ["--source=demo"]):
            tardir("publish", "--carbon", server.carbon, *more)

        @eventually
        def all_arrived():
            assert [
                value for value, _ in render(server.url, "health.copykat_com.score").get("health.copykat_com.score", [])
            ] == [100, 0]
            found = render(server.url, "group(content.2026-12-08.*.*,parse.2026-12-08.*.*,parse.2026-12-08.*.*.*)")
            assert {name: points[0][0] for name, points in found.items()} == {
                name: value for name, value in metrics.items() if not name.startswith(("health", "coverage"))
            }
            assert [value for value, _ in render(server.url, "coverage.title.given").get("coverage.title.given", [])][
                :1
            ] == [1]
            assert render(server.url, "demo.health.*.score")

        all_arrived()
