"""Which hosts a run is about."""

import difflib
import logging
from collections.abc import Collection, Sequence

from harness.archive.recipe_index import RecipeIndex
from harness.dates import today
from harness.errors import UsageError
from harness.phrases import count, some_of
from harness.steps.judging import judge_trials, newest_of, unjudged
from harness.steps.workspace import Workspace
from harness.trends.status import OLD_AFTER_DAYS, HostStatus

log = logging.getLogger(__name__)
ANY_STORED = "any stored release"
_MOST_SUGGESTIONS = 3
_SHORTEST_STEM = 3
_LEAST_LIKENESS = 0.7  # by difflib's ratio


def why_unsupported(host: str, supported: Collection[str], by: str) -> str:
    """Say that a host is not supported, and suggest some that are."""
    problem = f"{host} is not supported by {by}."
    if similar := _similar_hosts(host, supported):
        return f"{problem} Did you mean {' or '.join(similar)}?"
    return problem


def _similar_hosts(host: str, supported: Collection[str]) -> list[str]:
    """Give a few hosts that may have been meant: a parent domain, one with the same name in it, or a near spelling."""
    stem = host.rpartition(".")[0] or host
    related = sorted(
        other for other in supported if host.endswith(f".{other}") or (len(stem) >= _SHORTEST_STEM and stem in other)
    )
    near = difflib.get_close_matches(host, supported, _MOST_SUGGESTIONS, _LEAST_LIKENESS)
    return list(dict.fromkeys([*related, *near]))[:_MOST_SUGGESTIONS]


def require_supported(named_hosts: Sequence[str], supported: Collection[str], by: str) -> None:
    """Raise for a named host that is not supported."""
    for host in named_hosts:
        if host not in supported:
            problem = why_unsupported(host, supported, by)
            if "." in host:
                problem += f" To write a scraper for it: tardir add {host}"
            raise UsageError(problem)


def known_hosts(work: Workspace) -> set[str]:
    """Give the hosts that were checked, or that any stored release supports."""
    return {host for release in work.store.releases().values() for host in release.hosts} | {*work.store.hosts()}


def indexed_hosts(index: RecipeIndex, supported: Collection[str], by: str) -> list[str]:
    """Give the index's hosts that are supported, and say how many recipes the others hold. Raise if none is."""
    lacking = sorted((host for host in index.addresses if host not in supported), key=index.count, reverse=True)
    remedy = "With the same index, `tardir add` lists them."
    if len(lacking) == len(index.addresses):
        raise UsageError(f"none of the index's hosts ({some_of(lacking, 3)}) is supported by {by}. {remedy}")
    if lacking:
        recipes = count(sum(map(index.count, lacking)), "recipe")
        hosts = count(len(lacking), "host")
        log.warning(
            "Not supported by %s: %s of the index, on %s (%s). %s", by, recipes, hosts, some_of(lacking, 3), remedy
        )
    return sorted(host for host in index.addresses if host in supported)


def reported_hosts(work: Workspace, named_hosts: Collection[str] = ()) -> list[str]:
    """Give the named hosts, or else those that have results. With an index, only the team's are taken of those."""
    if named_hosts:
        return sorted(set(named_hosts))
    index = work.team.index
    return [host for host in work.store.hosts() if not index or index.count(host)]


def hosts_of_run(work: Workspace, named_hosts: Sequence[str], supported: Collection[str]) -> list[str]:
    """Give those of the named hosts that are supported, or else all. The demo has only its own."""
    if not named_hosts and work.content.source.kind == "demo":
        from harness.archive.sources.demo import STORY

        named_hosts = list(STORY)
    return sorted(host for host in set(named_hosts or supported) if host in supported)


def stale_hosts(work: Workspace) -> list[str]:
    """Name the hosts that an archive serves badly: those whose rows are grey, or rest on old pages."""
    if work.store.made_up:
        return []
    hosts = reported_hosts(work)
    judge_trials(work, newest_of(work, unjudged(work, hosts)), store_scores=False)
    stale = [history.host for history in work.histories(hosts) if history.points and _is_stale(history.latest)]
    # Where the budget does not reach all, it should reach those with most of the team's recipes.
    return sorted(stale, key=work.team.index.count, reverse=True) if work.team.index else stale


def _is_stale(status: HostStatus) -> bool:
    days_since_check = (today() - status.day).days
    is_old = status.age is not None and status.age + days_since_check > OLD_AFTER_DAYS
    return is_old or status.is_grey
