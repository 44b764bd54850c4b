from harness.trends.usable import Usable, usable_in_all
from tests.support.facts import MISSING, environment


def test_a_page_is_usable_unless_a_core_or_required_field_fails(lab):
    lab.add("2026-01-01", environment("1.0"), failing=3, yields=MISSING, always={"author": MISSING})
    lab.set_team(required=frozenset({"yields"}))
    assert lab.row().usable == Usable(7, 10, {"yields": 3})


def test_hosts_add_up_by_their_pages():
    total = usable_in_all([Usable(1, 4, {"yields": 3}), None, Usable(5, 6, {"yields": 1})])
    assert (total, total.share) == (Usable(6, 10, {"yields": 4}), 0.6)
    assert usable_in_all([None]) is None
