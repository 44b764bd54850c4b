"""What a scheduled run has left to do, and how to split it into jobs."""

from collections.abc import Collection, Sequence
from datetime import date

from harness.records.parsing import Release
from harness.steps.workspace import Workspace
from harness.trends.findings import stored_findings

MAX_JOBS = 256  # in one matrix on GitHub Actions


def unfinished(work: Workspace, day: date, hosts: Collection[str], releases: Sequence[Release]) -> list[Release]:
    """The releases that still have pages to parse for that date, or will have once more are fetched."""
    known = work.store.releases()
    left = {release.version for release in releases if release.version not in known}
    for host in hosts:
        supporting = {r.version for r in releases if r.version in known and host in known[r.version].hosts}
        found = next(iter(stored_findings(work.store, host, day)), None)
        if found is None or not found.check.complete:
            left |= supporting
        elif found.check.tally["recipes"]:
            recipes = len(work.store.sample(found.check.sample).recipes)
            summaries = found.summaries(work.store).items()
            left |= supporting - {version for version, s in summaries if s.pages + s.needs_network >= recipes}
    return [release for release in releases if release.version in left]


def release_groups(highest_first: Sequence[Release], most: int) -> list[list[str]]:
    """Dealt like cards, since newer releases support more hosts and cost more."""
    groups = min(most, len(highest_first))
    return [[release.version for release in highest_first[n::groups]] for n in range(groups)]
