"""A sampled page as one of upstream's test cases."""

import json

from tests.support.pages import SHOWN_TIME, recipe, saved_pages
from tests.support.upstream import passing_cases

HOST = "copykat.com"


def test_exported_cases_pass_upstreams_suite_and_the_report_is_of_the_release(tardir, tmp_path, checkout):
    nutrition = {"starchContent": "2 g", "sugarContent": "1 g", "calories": "90", "servingSize": "1"}
    pages = [
        recipe("Żurek", head='<meta charset="iso-8859-2">\r\n', nutrition=nutrition).encode("iso-8859-2"),
        recipe(totalTime=None, body=SHOWN_TIME),
    ]
    source = saved_pages(tmp_path / "saved", {HOST: pages})
    tardir("export", f"https://{HOST}/page-0", "--source", source)
    assert passing_cases(tardir.data / "test-cases") == ["copykat.testhtml"]
    assert not list(tardir.out.rglob("*.testhtml"))
    file = tardir.data / f"test-cases/tests/test_data/{HOST}/copykat.json"
    expected = json.loads(file.read_text())
    assert file.read_text() == json.dumps(expected, indent=2, ensure_ascii=False) + "\n"
    assert expected["title"] == "Żurek"
    assert list(expected["nutrients"]) == ["servingSize", "calories", "sugarContent", "starchContent"]

    checkout.plant("copykat.py", "def total_time(self):\n    return 45\n")
    tardir("export", f"https://{HOST}/page-1", "--checkout", checkout)
    assert json.loads(file.with_name("copykat_2.json").read_text())["total_time"] == 45
    report = (tardir.out / f"bug-reports/{HOST}-copykat_2.md").read_text()
    assert report.startswith(f"# Scraper issue with {HOST}")
    assert "read with `recipe-scrapers 15.14.0`" in report
    assert "- `total_time`: `45`" in report

    file.write_text("corrected")
    tardir("export", f"https://{HOST}/page-0")
    assert file.read_text() == "corrected"
