"""What a team requires, and the faults that it accepts."""

import json
import re

import pytest

from harness.records.observations import Acceptance
from tests.support.facts import CRASH, MISSING, environment, verdict
from tests.support.pages import INGREDIENTS, SHOWN_TIME, recipe, saved_pages
from tests.support.running import RELEASE

HOST = "copykat.com"


@pytest.mark.usefixtures("shared_parses")
def test_an_accepted_fault_costs_nothing_gets_no_patch_and_is_no_regression(tardir, tmp_path, checkout):
    source = saved_pages(
        tmp_path / "saved", {HOST: [recipe(f"Soup {n}", totalTime="PT45M", body=SHOWN_TIME) for n in range(4)]}
    )
    tardir.check(source, f"--host={HOST}")
    checkout.plant("copykat.py", "def total_time(self):\n    return 20\n")
    ours, patches = ("--checkout", checkout), tardir.out / "fixes"
    tardir("diff", RELEASE, checkout, status=1)
    tardir("fix", HOST, *ours)
    assert list(patches.rglob("*.patch"))

    entry = re.search(r"\[\[accept]].*?reason.*?\n", tardir("debug", HOST, *ours).stdout, re.S)[0]
    (tardir.folder / "known-issues.toml").write_text(entry)
    tardir("diff", RELEASE, checkout)
    tardir("fix", HOST, *ours)
    assert not list(patches.rglob("*.patch"))
    assert re.search(r"Score 100.*total_time: wrong time, on 4 pages", tardir("debug", HOST, *ours).stdout, re.S)
    assert f"[[accept]] for {HOST} total_time (wrong time) matches no present" in tardir("todo").stderr
    checkout.plant("copykat.py", "def total_time(self):\n    return None\n")
    tardir("diff", RELEASE, checkout, status=1)


def test_required_fields_give_the_share_of_usable_pages(tardir, tmp_path):
    ratings = [{"ratingValue": 4.5}, {"ratingValue": 97.7, "bestRating": 100}, {"ratingValue": 3}, None]
    source = saved_pages(
        tmp_path / "saved", {HOST: [recipe(f"Soup {n}", aggregateRating=r) for n, r in enumerate(ratings)]}
    )
    tardir.check(source, f"--host={HOST}")
    assert "usable" not in {*tardir.health["hosts"][0], *(name.split(".")[-1] for name in tardir.metrics)}
    (tardir.folder / "tardir.toml").write_text('required = "Ratings, total time"')
    assert "2 of 4 pages with every field that you require (50%)" in tardir("report").stdout
    [host] = tardir.health["hosts"]
    assert (host["score"], host["usable"], tardir.metrics["health.copykat_com.usable"]) == (100, 0.5, 0.5)
    shown = json.loads(tardir("debug", HOST, "--json", "--releases", RELEASE).stdout)
    by_rating = {page["values"].get("ratings"): page for page in shown["pages"]}
    assert {rating: page["usable"] for rating, page in by_rating.items()} == {
        4.5: True,
        97.7: False,
        3: True,
        None: False,
    }
    assert (by_rating[3]["values"]["ingredients"], by_rating[97.7]["optional"]["ratings"]["stated"]) == (
        INGREDIENTS,
        4.88,
    )


@pytest.mark.parametrize(
    ("field", "kind", "value", "score"),
    [
        ("ingredients", "lacks lines", INGREDIENTS[:4], 100),
        ("ingredients", "lacks lines", INGREDIENTS[:1], 0),
        ("ingredients", "lacks lines", ["For the soup:", *INGREDIENTS[:4]], 90),
        ("ingredients", "lacks lines", ["9 leeks", *INGREDIENTS[1:4]], 50),
        ("ingredients", "doubled", INGREDIENTS * 2, 100),
        ("ingredients", "doubled", ["9 leeks", *INGREDIENTS[1:]] * 2, 50),
        ("ingredients", "doubled", INGREDIENTS[:4], 50),
        ("title", "gives nothing", MISSING, 0),
        ("yields", "gives nothing", MISSING, 100),
        ("yields", "gives nothing", CRASH, 0),
    ],
)
def test_an_entry_covers_no_other_kind_and_no_total_loss(field, kind, value, score):
    assert verdict(accepted={(field, kind)}, **{field: value}).score == score


def test_it_holds_on_every_date_and_only_its_host_is_judged_again(lab):
    parser = environment("1.0", hosts=["a.example", "b.example"])
    for host in parser.scrapers:
        lab.add("2026-01-01", parser, host=host)
        lab.add("2026-02-01", parser, host=host, total_time=99)
        lab.add("2026-03-01", parser, host=host, total_time=99)
    lab.reports()
    lab.set_team(accepted=[Acceptance("a.example", "total_time", "wrong time", "ours")])
    waiting = [
        lab.store.history.unjudged(host, lab.work.team.rules_id(host), unchecked_too=False) for host in parser.scrapers
    ]
    assert list(map(len, waiting)) == [3, 0]
    data = lab.data()
    assert [([span.score for span in row.spans], len(row.told)) for row in data.rows] == [
        ([100, 80, 80], 1),
        ([100] * 3, 0),
    ]
    assert [task.hosts for task in data.tasks] == [("b.example",)]
