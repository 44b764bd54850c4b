"""The hosts that an archive serves badly."""

from harness.dates import today
from harness.steps.judging import judge_stored
from harness.steps.workspace import Workspace
from harness.trends.status import OLD_AFTER_DAYS, HostStatus


def stale_hosts(work: Workspace) -> list[str]:
    """Name those whose rows are grey, or rest on old pages."""
    if work.store.made_up:
        return []
    judge_stored(work, hosts := work.store.hosts())
    return [history.host for history in work.histories(hosts) if history.points and _is_stale(history.latest)]


def _is_stale(status: HostStatus) -> bool:
    is_old = status.age is not None and status.age + (today() - status.day).days > OLD_AFTER_DAYS
    return is_old or status.condition in ("no-data", "barred")
