"""What a scheduled run has left to do, and how to split it into jobs."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta

from harness.archive.sources.protocol import WHOLE_ARCHIVE, Source
from harness.records.parsing import Release
from harness.steps.retrieval import newest_crawl
from harness.steps.settling import GONE, pages_wanted
from harness.steps.workspace import Workspace

MAX_JOBS = 256  # in one matrix on GitHub Actions


def day_to_check(work: Workspace, source: Source, release_day: date) -> date:
    """Give the day of the last crawl or release, so that each day's run goes on with the same check.

    A crawl can be listed after a later date was checked, for a release or by hand. It then gets the day after that.
    """
    if work.date_is_named or source.crawls() == [WHOLE_ARCHIVE]:
        return work.content_date
    ends = (crawl.last_day for crawl in source.crawls() if crawl.last_day <= work.content_date)
    after = (day + timedelta(days=1) for day in outdated_days(work, source) if day <= work.content_date)
    return min(max([release_day, *ends, *after]), work.content_date)


def outdated_days(work: Workspace, source: Source) -> set[date]:
    """Give the dates that were checked, but only before their newest crawl was listed."""
    runs = [run for run in work.store.runs() if run.newest_crawl and source.crawls() != [WHOLE_ARCHIVE]]
    current = {run.day for run in runs if run.newest_crawl == newest_crawl(source, run.day)}
    return {run.day for run in runs} - current


def unfinished(work: Workspace, day: date, hosts: Collection[str], releases: Sequence[Release]) -> list[Release]:
    """List the releases that still have pages to parse for that date, or will have once more are fetched."""
    timeline, gone = work.timeline(), work.store.notices(GONE)
    known = {version: found for version, found in timeline.releases.items() if found.hosts or found.failure}
    left = {release.version for release in releases if release.version not in known}
    working = [known[r.version] for r in releases if r.version in known and not known[r.version].failure]
    for history in work.histories(hosts, timeline):
        supporting = {found.release.version for found in working if history.host in found.hosts}
        findings = history.findings_on(day)
        may_settle = any((str(each.sampling.sample),) not in gone for each in pages_wanted(work, history, day, day))
        if findings is None or not findings.sampling.is_complete or may_settle:
            left |= supporting
        elif findings.sampling.tally.recipes:
            recipes = len(work.store.sample(findings.sampling.sample).recipes)
            scores = ((version, result.score) for version, result in findings.results.items())
            left |= supporting - {version for version, s in scores if s.pages + s.needs_network >= recipes}
    return [release for release in releases if release.version in left]


def release_groups(highest_first: Sequence[Release], most: int) -> list[list[str]]:
    """Cut the releases into runs of neighbours, which share most of their code and so most of their parses."""
    versions, groups = [release.version for release in highest_first], min(most, len(highest_first))
    return [versions[n * len(versions) // groups : (n + 1) * len(versions) // groups] for n in range(groups)]
