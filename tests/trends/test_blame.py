import pytest

from tests.support.facts import CRASH, FIELDS, MISSING, environment
from tests.support.pages import INGREDIENTS

OLD, NEW = environment("1.0"), environment("2.0")
THEN, NOW = "2025-01-01", "2026-01-01"
ERROR = {"content": "failed", "status": 503, "page_id": None}
MOVED = {"content": "migrated", "status": 301, "page_id": None, "target": "https://www.b.example/x"}
SHELL = {"skipped": "not-recipe"}
BROKEN = {"title": CRASH}
WITHOUT_AUTHOR = environment("0.5", fields=tuple(field for field in FIELDS if field != "author"))


@pytest.mark.parametrize(
    ("party", "runs"),
    [
        (None, [(NOW, NEW, {})]),
        (None, [(NOW, NEW, {"total_time": MISSING, "page_changes": {"record_id": "no-time"}})]),
        (None, [(NOW, NEW, BROKEN | {"pages": 60, "failing": 1})]),  # A slip.
        ("markup", [(NOW, NEW, {"ingredients": INGREDIENTS[:4], "page_changes": {"record_id": "wrong-markup"}})]),
        ("scraper", [(NOW, NEW, {"ingredients": INGREDIENTS[:4]})]),
        ("scraper", [(NOW, NEW, BROKEN)]),
        ("scraper", [(NOW, NEW, {"total_time": MISSING})]),
        ("release", [(NOW, OLD, {}), (NOW, NEW, BROKEN)]),
        ("release", [(NOW, OLD, BROKEN | {"failing": 5}), (NOW, NEW, BROKEN)]),
        ("scraper", [(NOW, OLD, BROKEN | {"failing": 6}), (NOW, NEW, BROKEN)]),  # It must explain most failures.
        ("release", [(NOW, OLD, {"ledger": "looks"}), (NOW, NEW, BROKEN)]),  # A look sharpens blame.
        ("site", [(THEN, NEW, {}), (NOW, NEW, BROKEN)]),
        ("site", [(THEN, OLD, {}), (NOW, OLD, BROKEN), (NOW, NEW, BROKEN)]),
        ("site", [(THEN, NEW, {}), (NOW, OLD, {}), (NOW, NEW, BROKEN)]),  # It worked long after the old release.
        ("never", [(THEN, OLD, BROKEN), (NOW, OLD, BROKEN), (NOW, NEW, BROKEN)]),
        ("scraper", [(THEN, OLD, {}), (NOW, NEW, BROKEN)]),  # Both changed at once.
        ("scraper", [(NOW, OLD, BROKEN), (NOW, NEW, BROKEN)]),  # It may have worked on older pages.
        ("scraper", [(THEN, NEW, {}), (NOW, NEW, BROKEN | {"failing": 1})]),  # One page in ten is chance.
        ("site", [(THEN, NEW, {"pages": 1}), (NOW, NEW, BROKEN | {"pages": 1})]),
        ("scraper", [(THEN, NEW, {"pages": 1}), (NOW, NEW, {"yields": "9 servings", "pages": 1})]),  # A quirk.
        ("site", [(THEN, NEW, {}), (NOW, NEW, {"yields": "9 servings"})]),
        ("scraper", [(NOW, WITHOUT_AUTHOR, {}), (NOW, NEW, {"author": MISSING})]),
        ("down", [(THEN, NEW, {}), (NOW, NEW, {"page_changes": ERROR})]),
        ("barred", [(NOW, NEW, {"page_changes": ERROR | {"status": 403}})]),
        ("moved", [(NOW, NEW, {"page_changes": MOVED})]),
        ("lost", [(THEN, NEW, {}), (NOW, NEW, {"page_changes": SHELL})]),
    ],
)
def test_whose_fault_it_is(lab, party, runs):
    for day, parser, changes in runs:
        lab.add(day, parser, **changes)
    found = lab.row().blame
    assert (found and found.party) == party


def test_since_when_is_a_question_of_its_own_with_a_command(lab):
    lab.add(NOW, NEW, yields=MISSING)
    found = lab.row().blame
    assert str(found) == "The library is at fault: the scraper does not give yields as the page states."
    assert found.since == "Not known: there are no older pages to compare with."
    assert found.command == "tardir bisect a.example --since 2025-01-01"


def test_the_first_bad_release_agrees_with_the_matrix(lab):
    lab.add(THEN, OLD)
    lab.add(THEN, environment("1.5"), **BROKEN)
    lab.add(NOW, OLD)
    lab.add(NOW, NEW, **BROKEN)
    assert lab.row().blame.since == "After 1.0, and with 1.5 at the latest."


def test_an_old_fault_does_not_mask_a_new_one(lab):
    lab.add(THEN, NEW, pages=50, yields=MISSING)
    lab.add(NOW, NEW, pages=50, always={"yields": MISSING}, ingredients=[], failing=24)
    assert str(lab.row().blame).startswith("The site changed")
