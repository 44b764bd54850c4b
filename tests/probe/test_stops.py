import signal

import pytest

from harness.probe.stops import OUT_OF_MEMORY, describe_stop, machine_trouble
from harness.records.parsing import Limits
from tests.support.facts import parse

LIMITS = Limits(30, 2**30)


@pytest.mark.parametrize(
    ("status", "cause", "confirmed"),
    [
        (-signal.SIGPROF, "timeout", True),
        (None, "timeout", False),
        (OUT_OF_MEMORY, "memory", True),
        (-signal.SIGSEGV, "died", False),
        (0, "died", False),
    ],
)
def test_only_tardirs_own_limits_confirm_a_stop_at_once(status, cause, confirmed):
    stop = describe_stop(status, "title", LIMITS)
    assert (stop["cause"], stop["field"], stop["confirmed"]) == (cause, "title", confirmed)


def test_a_parse_that_the_machine_ends_within_the_limits_is_not_the_scrapers_fault():
    small, large, too_large = (parse(memory=2**power) for power in (20, 29, 31))
    assert "ulimit -t" in machine_trouble(-signal.SIGXCPU, small, LIMITS, None)
    assert "ulimit -v" in machine_trouble(OUT_OF_MEMORY, small, LIMITS, "ulimit -v")
    assert "this machine" in machine_trouble(-signal.SIGKILL, large, LIMITS, None)
    assert machine_trouble(-signal.SIGKILL, small, LIMITS, None) is None
    assert machine_trouble(OUT_OF_MEMORY, too_large, LIMITS, "ulimit -v") is None
    assert machine_trouble(-signal.SIGPROF, small, LIMITS, "ulimit -v") is None
