"""Which hosts `diff` measures again. The measuring itself is tested in tests/probe/test_costs.py."""

from dataclasses import replace
from statistics import fmean
from types import SimpleNamespace

import pytest

from harness.budget import Budget
from harness.diff import measuring
from harness.diff.comparison import HostComparison
from harness.diff.costs import Measurement
from harness.records.parsing import Limits
from harness.trends.costs import Cost, Ratio
from tests.support.facts import environment, verdict

HOSTS = [f"{n}.example" for n in range(300)]


@pytest.fixture
def confirm(monkeypatch):
    """Give the hosts that were measured, those that grew, and how many were left."""

    def run(apparent, truly_slower=(), *, pages=1, is_shared=True, in_new_field=0, truly=1.3, is_warm=True):
        def compare_costs(_old, _new, hosts_of_pages, **_):
            times = fmean(truly if host in truly_slower else 1 for host in hosts_of_pages)
            ratios = Ratio("time", times, (times, times)), Ratio("memory", 1, (1, 1))
            return Measurement(None, 1, Cost(1, 1), Cost(times, 1), *ratios, in_new_field / times)

        monkeypatch.setattr(measuring, "compare_costs", compare_costs)
        work = SimpleNamespace(limits=Limits(), budget=Budget(), pages_to_parse=lambda host, ids: [host for _ in ids])
        old = environment("1", hosts=[*HOSTS, "other.example"])
        new = replace(old, id="2" if is_shared else old.id, host_ids=dict.fromkeys(apparent, "changed"))
        before = verdict(duration=0.1)
        before.parse.errors["is_warm"] = is_warm
        after = before.parse._replace(fields=(*before.parse.fields, "notes"), steps={"notes": in_new_field / 10})
        hosts = [
            HostComparison(
                host, "both", 100, 100, [(before, before._replace(parse=after._replace(duration=n / 10)))] * pages
            )
            for host, n in apparent.items()
        ]
        costs = measuring.confirm_costs(work, (old, new), hosts, {host: host for host in apparent})
        return [m.host for m in costs.measurements], [h.host for h in costs.hosts if h.growth], len(costs.unmeasured)

    return run


def test_hundreds_of_hosts_that_look_slower_by_noise_cost_four_measurements(confirm):
    assert confirm(dict.fromkeys(HOSTS, 1.4)) == ([None, *HOSTS[:3]], [], 297)


def test_the_most_suspect_host_is_measured_first(confirm):
    assert confirm(dict.fromkeys(HOSTS, 1.2) | {HOSTS[99]: 1.5}, [HOSTS[99]])[1] == [HOSTS[99]]


def test_a_slower_library_is_measured_once_and_many_slower_hosts_eight_times(confirm):
    assert confirm(dict.fromkeys(HOSTS, 1), HOSTS)[0] == [None]
    assert confirm(dict.fromkeys(HOSTS[:20], 1.3), HOSTS, is_shared=False) == (HOSTS[:8], HOSTS[:8], 12)


def test_a_library_is_not_slower_as_a_whole_where_other_hosts_make_up_for_it(confirm):
    apparent = dict.fromkeys(HOSTS[:60], 1.2) | dict.fromkeys(HOSTS[60:95], 0.5) | dict.fromkeys(HOSTS[95:100], 1)
    assert confirm(apparent, HOSTS[:60], truly=1.2)[:2] == ([None, *HOSTS[:8]], HOSTS[:8])


def test_the_time_of_a_new_field_is_no_growth(confirm):
    assert confirm({HOSTS[0]: 1.3}, HOSTS, in_new_field=0.3)[:2] == ([HOSTS[0]], [])
    assert confirm({HOSTS[0]: 1.3}, HOSTS, in_new_field=0.05)[1] == [HOSTS[0]]


def test_stored_figures_clear_a_scraper_only_on_many_pages(confirm):
    assert confirm({HOSTS[0]: 1}, pages=100, is_shared=False)[0] == []
    assert confirm({HOSTS[0]: 1}, pages=2, is_shared=False)[0] == [HOSTS[0]]
    assert confirm({HOSTS[0]: 1.3}, pages=100, is_shared=False)[0] == [HOSTS[0]]
    assert confirm({HOSTS[0]: 1}, pages=100, is_shared=False, is_warm=False)[0] == [HOSTS[0]]


def test_gains_are_measured_as_losses_are(confirm):
    assert confirm({HOSTS[0]: 0.7}, HOSTS, truly=0.7, pages=100, is_shared=False) == ([HOSTS[0]], [], 0)
    assert confirm(dict.fromkeys(HOSTS, 0.7), pages=8, is_shared=False)[0] == HOSTS[:3]
