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
    if work.content.day_is_named or source.crawls() == [WHOLE_ARCHIVE]:
        return work.content.day
    crawl_ends = (crawl.last_day for crawl in source.crawls() if crawl.last_day <= work.content.day)
    days_after = (day + timedelta(days=1) for day in outdated_days(work, source) if day <= work.content.day)
    return min(max([release_day, *crawl_ends, *days_after]), work.content.day)


def outdated_days(work: Workspace, source: Source) -> set[date]:
    """Give the dates that were checked, but only before their newest crawl was listed."""
    if source.crawls() == [WHOLE_ARCHIVE]:
        return set()
    runs = [run for run in work.store.runs() if run.newest_crawl]
    current = {run.day for run in runs if run.newest_crawl == newest_crawl(source, run.day)}
    return {run.day for run in runs} - current


def unfinished(work: Workspace, day: date, hosts: Collection[str], releases: Sequence[Release]) -> list[Release]:
    """List the releases that still have pages to parse for that date, or will have once more are fetched."""
    timeline = work.timeline()
    gone = {int(sample) for (sample,) in work.store.notices(GONE)}
    tried = {version: found for version, found in timeline.releases.items() if found.hosts or found.failure}
    chosen = {release.version for release in releases}
    working = [found for version, found in tried.items() if version in chosen and not found.failure]
    untried = chosen - tried.keys()
    for history in work.histories(hosts, timeline):
        supporting = {found.release.version for found in working if history.host in found.hosts}
        findings = history.findings_on(day)
        may_settle = any(each.sampling.sample not in gone for each in pages_wanted(work.content, history, day, day))
        if findings is None or not findings.sampling.is_complete or may_settle:
            untried |= supporting
        elif findings.sampling.tally.recipes:
            recipes = len(work.store.sample(findings.sampling.sample).recipes)
            scores = {version: result.score for version, result in findings.results.items()}
            done = {version for version, score in scores.items() if score.pages + score.needs_network >= recipes}
            untried |= supporting - done
    return [release for release in releases if release.version in untried]


def release_groups(highest_first: Sequence[Release], most_groups: int) -> list[list[str]]:
    """Cut the releases into at most so many groups of neighbours, which share most of their code and parses."""
    versions = [release.version for release in highest_first]
    groups = min(most_groups, len(versions))
    return [versions[n * len(versions) // groups : (n + 1) * len(versions) // groups] for n in range(groups)]
