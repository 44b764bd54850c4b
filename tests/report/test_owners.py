"""Whose work a fault is: the two lists, the letters, and known issues about them."""

import json
from datetime import date

import pytest

from harness.errors import UsageError
from harness.judge.causes import describe, group_causes, owner_of
from harness.judge.corrections import corrections_of
from harness.page.reading import read_page
from harness.records.checks import EvidenceRow, FieldCheck
from harness.records.observations import KnownIssue
from harness.report.todo import show_todo
from harness.steps.known_issues import read_known_issues
from tests.support import facts
from tests.support.facts import CRASH, GOOD, MISSING, environment, page, verdict
from tests.support.pages import INGREDIENTS, SHOWN_TIME, STEPS, recipe

HOSTS = [f"{name}.example" for name in "abc"]
NEW, THEN, NOW, FAR = environment("2.0", hosts=HOSTS), "2025-01-01", "2026-01-01", date(2999, 1, 1)
HOSTILE = "3 tsp salt ``` [a](b) | *"
LISTS = {
    "lost line": INGREDIENTS[:4],
    "other amount": ["5 leeks", *INGREDIENTS[1:]],
    "entity": ["2 leeks&nbsp;", *INGREDIENTS[1:]],
    "doubled": INGREDIENTS * 2,
    "hostile": [*INGREDIENTS[:4], HOSTILE],
}
PAGES = {
    **{name: recipe(recipeIngredient=lines) for name, lines in LISTS.items()},
    "other time": recipe(body=SHOWN_TIME),
    "other parts": recipe(body=SHOWN_TIME, totalTime=None, prepTime="PT20M", cookTime="PT45M"),
    "no time": recipe(totalTime=None),
    None: recipe(),
}
DOWN = {"page_changes": {"content": "failed", "status": 503, "page_id": None}}
SHARED = {"yields": CRASH, "file": "_utils.py"}
SENT = KnownIssue("a.example", "Wrote to them", FAR, sent=date(2025, 2, 1))


@pytest.fixture(autouse=True)
def _pages(monkeypatch):
    monkeypatch.setattr(facts, "_reading", lambda name: read_page(PAGES[name], GOOD["canonical_url"]))


def marked(name, **changes):
    """Pages with that markup, and a scraper that follows it."""
    given = {"ingredients": LISTS[name]} if name in LISTS else {}
    return {"page_changes": {"record_id": name}, "pages": 2, **given, **changes}


def written(lab, *known):
    lab.reports(*known).write_stored()
    return json.loads((lab.out / "health.json").read_text())


def letters(lab):
    return {file.stem: file.read_text() for file in lab.out.glob("letters/*")}


@pytest.mark.parametrize(
    ("name", "whose"),
    [
        ("lost line", "site"),
        ("other amount", "site"),
        ("other time", "site"),
        ("entity", "library"),
        ("doubled", "library"),
    ],
)
def test_the_heading_the_title_the_list_and_the_letter_name_one_owner(lab, name, whose):
    lab.add(NOW, NEW, **marked(name))
    [item] = written(lab)["todo"]
    is_sites = whose == "site"
    assert (item["whose"], lab.row().blame.party) == (whose, "markup" if is_sites else "scraper")
    assert ("site's markup" in item["title"], "site.py" not in item["title"]) == (is_sites, is_sites)
    assert (bool(letters(lab)), bool(item["letter"])) == (is_sites, is_sites)


def test_one_kind_of_fault_is_two_causes_if_it_has_two_owners():
    cut = {"ingredients": INGREDIENTS[:4]}
    causes = group_causes({0: verdict(page(record_id="lost line"), **cut), 1: verdict(**cut), 2: verdict(**cut)})
    assert [(owner_of(cause), cause["pages"], describe(cause)) for cause in causes] == [
        ("library", [1, 2], "ingredients: lacks lines; write ingredients() in site.py"),
        ("site", [0], "ingredients: lacks lines in the site's markup"),
    ]


def test_a_host_with_both_kinds_is_in_each_list_and_each_item_has_its_age(lab, capsys):
    lab.add(NOW, NEW, crawl="2025-09-01", **marked("lost line", yields=MISSING))
    items = [(each["whose"], each["fields"], each["gain"], each["age"]) for each in written(lab)["todo"]]
    assert items == [("library", ["yields"], 20, 122), ("site", ["ingredients"], 50, 122)]
    assert lab.row().blame.party == "both"
    show_todo(lab.data(), 5, lab.out)
    for text in (capsys.readouterr().out, *((lab.out / name).read_text() for name in ("summary.md", "index.html"))):
        library, sites = text.split("To do in the library")[1].split("For the sites to mend")
        assert ("yields" in library, "ingredients" in library, "ingredients" in sites) == (True, False, True)
        assert "4 months" in library
        assert "4 months" in sites
        assert "letters/" in sites


def test_a_site_that_spoils_its_markup_is_blamed_for_that_and_with_a_date(lab):
    lab.add(THEN, NEW)
    lab.add(NOW, NEW, **marked("lost line", pages=10))
    found = lab.row().blame
    assert (found.party, found.since) == ("markup", f"Between the pages of {THEN} and those of {NOW}.")


@pytest.mark.parametrize(
    ("changes", "texts"),
    [
        (marked("other amount"), ["`recipeIngredient`", "The data has:   5 leeks\nIt should have: 2 leeks"]),
        (marked("lost line"), ["The page shows: 1 tsp salt\nThe data has:   no such line"]),
        (marked("other time"), ["`totalTime`", "wrong time", "has:   PT30M\nIt should have: PT45M"]),
        (marked("other parts", total_time=65), ["no totalTime, only its parts: PT20M, PT45M"]),
        (DOWN, ["HTTP status 503"]),
        ({"page_changes": {"skipped": "not-recipe"}}, ["without a recipe"]),
    ],
)
def test_a_letter_has_a_few_pages_and_the_exact_change(lab, changes, texts):
    lab.add(THEN, NEW, pages=1)
    lab.add(NOW, NEW, **changes | {"pages": 5})
    assert [item["letter"] for item in written(lab)["todo"]] == ["letters/a.example.md"]
    letter = letters(lab)["a.example"]
    assert [text for text in texts if text not in letter] == []
    assert letter.count(f"<https://a.example/{NOW}/") == 3
    assert not any(word in letter for word in ("tardir", "scraper", STEPS[0]))


def test_what_is_absent_or_a_small_fault_makes_no_letter(lab):
    lab.add(NOW, NEW, **marked("no time", total_time=MISSING))
    lab.add(NOW, NEW, host=HOSTS[1], **marked("other time", pages=20, failing=19, total_time=45))
    assert (written(lab)["todo"], letters(lab)) == ([], {})


def test_a_pages_text_stays_text_in_a_letter(lab):
    changes = marked("hostile", pages=1)
    changes["page_changes"]["url"] = "https://a.example/> <b>x"
    lab.add(NOW, NEW, **changes)
    written(lab)
    before, block, after = letters(lab)["a.example"].split("\n```")
    assert HOSTILE in block
    assert "<b>" not in before + after


@pytest.mark.parametrize("filler", ["stir it well ", "混ぜる"])
def test_a_long_line_is_cut_around_its_difference(filler):
    shown, given = (f"{filler * 200}add {amount} eggs {filler * 200}" for amount in "23")
    check = FieldCheck("differs", "amounts changed", lacking=[shown], rows=[EvidenceRow(shown, given, given)])
    [(has, should_have, _)] = corrections_of("instructions", check)
    assert ("add 3 eggs" in has, "add 2 eggs" in should_have, len(has) < 310) == (True, True, True)


def test_a_stale_letter_goes_and_the_users_own_files_stay(lab):
    lab.add(THEN, NEW, **marked("lost line"))
    written(lab)
    (lab.out / "letters/b.example.md").write_text("My own notes")
    assert set(letters(lab)) == {"a.example", "b.example"}
    lab.add(NOW, NEW)
    written(lab)
    assert set(letters(lab)) == {"b.example"}


def test_the_demos_letters_say_that_they_are_made_up(lab):
    lab.add(THEN, NEW, **marked("lost line"))
    lab.store.made_up = True
    written(lab)
    assert "Made-up data" in letters(lab)["a.example"]


def test_a_sent_letter_is_read_and_excuses_only_the_sites_fault(lab, tmp_path):
    file = tmp_path / "known.toml"
    file.write_text('[[issue]]\nhost = "a.example"\nreason = "Wrote to them"\nexpires = 2999-01-01\nsent = 2025-02-01')
    assert read_known_issues(file) == ([SENT], [])
    lab.add(NOW, NEW, **marked("lost line", yields=MISSING))
    items = [(each["whose"], each["known"], each["sent"]) for each in written(lab, SENT)["todo"]]
    assert items == [("library", None, None), ("site", "Wrote to them", "2025-02-01")]
    assert "letter sent on 2025-02-01" in (lab.out / "index.html").read_text()
    file.write_text('[[accept]]\nhost = "a.example"\nsent = 2025-02-01')
    with pytest.raises(UsageError, match=r"only for an \[\[issue"):
        read_known_issues(file)


@pytest.mark.parametrize(
    ("name", "later"), [("lost line", {"ingredients": INGREDIENTS}), ("other time", {"total_time": 45})]
)
@pytest.mark.parametrize("is_mended", [True, False])
def test_a_site_has_mended_its_fault_only_if_its_markup_is_right(lab, capsys, caplog, name, later, is_mended):
    lab.add(THEN, NEW, **marked(name))
    lab.reports(SENT)
    # Where the site has not mended it, the scraper now works round it.
    lab.add(NOW, NEW, **({"pages": 2} if is_mended else marked(name, **later)))
    assert [each["date"] for each in written(lab, SENT)["mended_by_sites"]] == ([NOW] if is_mended else [])
    show_todo(data := lab.data(SENT), 5, lab.out)
    lab.reports(SENT).warn_of_unused_issues(data)
    for text in (capsys.readouterr().out, *((lab.out / n).read_text() for n in ("index.html", "hosts/a.example.js"))):
        assert (f"gone from the 2 pages of {NOW}" in text) == is_mended
    assert ("matches no present" in caplog.text) != is_mended


def test_an_expired_known_issue_leaves_a_shared_item_whole(lab):
    for host in HOSTS:
        lab.add(NOW, NEW, host=host, pages=1, **SHARED)
    [task] = lab.data(KnownIssue(HOSTS[1], "reported", date(2020, 1, 1))).tasks
    assert (task.hosts, task.lapsed) == (tuple(HOSTS), "b.example: its known issue expired on 2020-01-01")


def test_known_issues_do_not_raise_the_count(lab):
    lab.add(NOW, NEW, pages=1, yields=MISSING, language=MISSING)
    written(lab, KnownIssue("a.example", "reported", FAR, "yields"))
    assert "To do in the library: 1" in (lab.out / "summary.md").read_text()
    assert "1 to do" in (lab.out / "index.html").read_text()


def test_a_host_that_was_last_seen_with_faults_is_only_in_shared_items(lab):
    lab.add(THEN, NEW, host=HOSTS[1], pages=1, **SHARED)
    lab.add(THEN, NEW, host=HOSTS[2], pages=1, title=CRASH)
    for host in HOSTS[1:]:
        lab.add(NOW, NEW, host=host, pages=0)
    assert lab.data().tasks == []
    lab.add(NOW, NEW, pages=1, **SHARED)
    [item] = written(lab)["todo"]
    assert (item["ages"], item["last_seen"]) == ({"a.example": 0, "b.example": 365}, ["b.example"])
    for name in ("index.html", "summary.md"):
        assert "(last seen 12 months ago)" in (lab.out / name).read_text()
