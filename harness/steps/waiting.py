"""Choosing the trials that wait for a score. `judging.py` says what a trial is, and scores them."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date

from harness.steps.workspace import Workspace
from harness.store.scores import Waiting


def unjudged(work: Workspace, hosts: Iterable[str], unchecked_in: Collection[str] = ()) -> list[Waiting]:
    """List the trials of `hosts`, in both ledgers, that have no final score by today's rules.

    For the hosts of `unchecked_in`, also list those whose pages had been pruned when they were judged.
    """
    waiting = []
    for host in hosts:
        rules_id = work.team.rules_id(host)
        for ledger in work.store.ledgers.values():
            waiting += ledger.unjudged(host, rules_id, unchecked_too=host in unchecked_in)
    return waiting


def newest_of(work: Workspace, waiting: Sequence[Waiting]) -> list[Waiting]:
    """Keep the trials of each host's last two dates, which its row in the dashboard and its latest change need."""
    since = {}
    for history in work.histories({each.host for each in waiting}):
        days = sorted({sampling.day for sampling in history.record.samplings})[-2:]
        if sampling_of_row := history.latest.sampling:  # It may be a larger sample of an earlier date.
            days.append(sampling_of_row.day)
        since[history.host] = min(days, default=date.max)
    return [each for each in waiting if each.day >= since[each.host]]
