from datetime import date

from harness.steps.planning import release_groups, unfinished
from tests.support.facts import environment

DAY = "2026-01-01"
NEW, OLD = environment("2.0", "2021-01-01"), environment("1.0")


def test_groups_of_neighbours_hold_each_release_once():
    releases = [environment(str(n)).release for n in (5, 4, 3, 2, 1)]
    assert release_groups(releases, 2) == [["5", "4"], ["3", "2", "1"]]
    assert release_groups(releases[:2], 9) == [["5"], ["4"]]


def test_a_release_is_planned_until_it_has_parsed_every_page(lab):
    def left():
        lab.reports()
        found = unfinished(lab.work, date.fromisoformat(DAY), ["a.example"], [NEW.release, OLD.release])
        return [release.version for release in found]

    assert left() == ["2.0", "1.0"]
    lab.add(DAY, NEW)
    lab.add(DAY, OLD, parsed=9)
    assert left() == ["1.0"]
    lab.add(DAY, OLD)
    assert left() == []
