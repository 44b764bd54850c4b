"""Choosing content dates: those that `history` checks, and that of an earlier check which a run only goes on with."""

from collections.abc import Collection, Sequence
from contextlib import closing
from datetime import date

from harness.archive.candidates import Window, is_candidate
from harness.archive.sources.protocol import WHOLE_ARCHIVE
from harness.records.content import PAGE_NAME_LENGTH
from harness.records.observations import Run, Sampling
from harness.steps.workspace import HostSample, Workspace
from harness.trends.history import HostHistory


def crawl_dates(work: Workspace, since: date, hosts: Collection[str]) -> list[date]:
    """List the last day of each crawl, newest first. In a source without crawls, each month's last capture."""
    window = Window(since, work.content.day)
    with closing(work.open_source(hosts)) as source:
        crawls = [crawl for crawl in source.crawls() if window.overlaps(crawl)]
        if crawls != [WHOLE_ARCHIVE]:
            return sorted({min(crawl.last_day, window.last_day) for crawl in crawls}, reverse=True)
        days = {
            capture.timestamp[: len("YYYYMMDD")]
            for host in hosts
            for capture in window.keep(source.listing(host, WHOLE_ARCHIVE).captures)
            if is_candidate(capture, host)
        }
    last_of_month = {day[: len("YYYYMM")]: day for day in sorted(days)}
    return sorted(map(date.fromisoformat, last_of_month.values()), reverse=True)


def continued_day(work: Workspace, run: Run, hosts: Collection[str], samples: Sequence[HostSample]) -> date | None:
    """Give the date of the hosts' last check, if this run has the same release, crawls and pages.

    The run then resumes or repeats that check, and adds no date to the chart.
    """
    histories = {history.host: history for history in work.histories(hosts)}
    records = [history.record for history in histories.values()]
    if not records or not all(record.wanted for record in records):
        return None
    day = max(max(record.wanted) for record in records)
    runs_of_day = [earlier for earlier in work.store.runs() if earlier.day == day]
    versions = {result.version for record in records for result in record.results if result.day == day}
    is_same_release = run.version in versions | {earlier.version for earlier in runs_of_day}
    is_same_crawl = run.newest_crawl in {earlier.newest_crawl for earlier in runs_of_day}
    has_news = any(_is_news(found.sampling, histories[found.host], day) for found in samples)
    if day <= run.day and is_same_release and is_same_crawl and not has_news:
        return day
    return None


def _is_news(new: Sampling, history: HostHistory, day: date) -> bool:
    """Tell whether a sample has captures after that day, or is none of those that the host's last check knew."""
    # Saved files always count as captured on the content date.
    if not new.saved_at and (new.tally.newest or "") > str(day):
        return True
    last_day = max(history.record.wanted)
    known = [old for old in history.record.samplings if old.day == last_day]
    known += [point.sampling for point in history.points if point.day == last_day and point.sampling]
    return bool(known) and not any(_is_same_sample(new, old) for old in known)


def _is_same_sample(new: Sampling, old: Sampling) -> bool:
    """Tell whether two samples have the same pages, but for those that one of them did not get to."""
    new_pages, old_pages = _page_names(new), _page_names(old)
    is_part_of_old = new.is_partial and new_pages <= old_pages
    completes_old = not old.is_complete and new_pages >= old_pages
    return new_pages == old_pages or is_part_of_old or completes_old


def _page_names(sampling: Sampling) -> set[str]:
    """Cut a sample's name into the short names of its pages."""
    return {sampling.name[n : n + PAGE_NAME_LENGTH] for n in range(0, len(sampling.name), PAGE_NAME_LENGTH)}
