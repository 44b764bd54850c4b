"""Which hosts a run is about."""

import difflib
from collections.abc import Collection, Sequence

from harness.dates import today
from harness.errors import UsageError
from harness.steps.judging import judge_trials, newest_of, unjudged
from harness.steps.workspace import Workspace
from harness.trends.status import OLD_AFTER_DAYS, HostStatus

ANY_STORED = "any stored release"


def why_unsupported(host: str, supported: Collection[str], by: str) -> str:
    """Say that a host is not supported, and suggest some that are."""
    stem = host.rpartition(".")[0] or host
    alike = sorted(h for h in supported if host.endswith(f".{h}") or (len(stem) > 2 and stem in h))
    near = list(dict.fromkeys([*alike[:3], *difflib.get_close_matches(host, supported, 3, 0.7)]))[:3]
    return f"{host} is not supported by {by}." + (f" Did you mean {' or '.join(near)}?" if near else "")


def require_supported(named: Sequence[str], supported: Collection[str], by: str) -> None:
    """Raise for a named host that is not supported."""
    for host in named:
        if host not in supported:
            new = f" To write a scraper for it: tardir add {host}" * ("." in host)
            raise UsageError(why_unsupported(host, supported, by) + new)


def known_hosts(work: Workspace) -> set[str]:
    """Give the hosts that were checked, or that any stored release supports."""
    return {host for release in work.store.releases().values() for host in release.hosts} | {*work.store.hosts()}


def hosts_of_run(work: Workspace, named: Sequence[str], supported: Collection[str]) -> list[str]:
    """Give those of the named hosts that are supported, or else all."""
    if not named and work.source.kind == "demo":
        from harness.archive.sources.demo import STORY

        named = list(STORY)
    return sorted(host for host in set(named or supported) if host in supported)


def stale_hosts(work: Workspace) -> list[str]:
    """Name the hosts that an archive serves badly: those whose rows are grey, or rest on old pages."""
    if work.store.made_up:
        return []
    judge_trials(work, newest_of(work, unjudged(work, hosts := work.store.hosts())), keep=False)
    return [history.host for history in work.histories(hosts) if history.points and _is_stale(history.latest)]


def _is_stale(status: HostStatus) -> bool:
    is_old = status.age is not None and status.age + (today() - status.day).days > OLD_AFTER_DAYS
    return is_old or status.condition in ("no-data", "barred")
