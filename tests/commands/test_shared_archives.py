"""The right answers in ../shared."""

import json
import shutil

import pytest

from harness.services import pywb
from tests.support.mirror import expected_cases, shared_mirror
from tests.support.running import RELEASE, hosts
from tests.support.shared import ARCHIVE, needs_shared

pytestmark = needs_shared


def counts_of_cases(tardir):
    return {host: tardir.counts(host) for host in expected_cases()}


@pytest.mark.usefixtures("shared_parses")
@pytest.mark.parametrize("route", ["index", "api"])
@pytest.mark.parametrize("flaky", [0, 7])
def test_the_cases(tardir, route, flaky):
    with shared_mirror("cases", f"--flaky={flaky}") as mirror:
        tardir.check(mirror.source, *hosts(*expected_cases()), "--pages=100", f"--listing={route}")
        assert counts_of_cases(tardir) == expected_cases()
        first = mirror.stats
        assert ("api" in first) == (route == "api")
        tardir.check(mirror.source, *hosts(*expected_cases()), "--pages=100", f"--listing={route}")
        assert mirror.stats["record"] == first["record"]
    titles = json.loads((ARCHIVE / "cases/expected.json").read_text())["errenskitchen.com"]["titles"]
    assert sorted(p["results"][RELEASE]["title"] for p in tardir.pages if p["host"] == "errenskitchen.com") == titles


@pytest.mark.usefixtures("shared_parses")
def test_the_cases_as_a_folder_and_through_pywb(tardir, tmp_path):
    # Without crawls, a host's last 30 days count, however little they hold.
    expected = expected_cases() | {"abeautifulmess.com": {"failed": 1, "migrated": 1}}
    tardir.check(ARCHIVE / "cases", *hosts(*expected), "--pages=100")
    assert counts_of_cases(tardir) == expected
    shutil.rmtree(tardir.data)
    pages = [path for path in (ARCHIVE / "cases").rglob("*.warc.gz") if "robotstxt" not in path.parts]
    with pywb.serving(pages, tmp_path / "pywb") as collection:
        tardir.check(f"pywb+{collection}", *hosts(*expected), "--pages=100")
    assert counts_of_cases(tardir) == expected


def test_real_pages_of_every_host_have_the_outcomes_of_the_bare_library(tardir):
    with shared_mirror("real") as mirror:
        tardir.check(mirror.source, "--jobs=2", day="2026-12-30")
        assert "api" not in mirror.stats
    lines = map(json.loads, (ARCHIVE / "real/outcomes-15.14.0.jsonl").read_text().splitlines())
    right = {(line["url"], line["captured"]): line for line in lines}
    parsed = [
        (right[page["url"], page["captured"]], page["results"][RELEASE]) for page in tardir.pages if page["results"]
    ]
    assert len(tardir.rows) == 750
    assert len(parsed) > 400
    for line, result in parsed:
        assert result["outcome"] == line["outcome"], line["url"]
        assert {field: state for field, state in result["fields"].items() if state != "value"} == line["fields"]
        assert 0 < result["duration"] < 30
        assert 1e6 < result["memory"] < 300e6
    successes = [result for _, result in parsed if result["outcome"] == "success"]
    assert 0 < sum(bool(result["suspect"]) for result in successes) <= 0.05 * len(successes)
    shared = {item["where"]: item["hosts"] for item in tardir.health["todo"]}
    assert "rickbayless.com" in shared["_utils.py:get_yields"]
    assert "drizzleanddip.com" not in shared.get("_utils.py:get_minutes", [])
