"""The content dates of a run: those that make up a history, or that of the check which it repeats or resumes."""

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
    window = Window(since, work.content_date)
    with closing(work.source.open(work.data_dir, work.content_date, hosts, work.shard.of, work.budget)) as source:
        crawls = [crawl for crawl in source.crawls() if window.overlaps(crawl)]
        if crawls != [WHOLE_ARCHIVE]:
            return sorted({min(crawl.last_day, window.last_day) for crawl in crawls}, reverse=True)
        days = {
            capture.timestamp[:8]
            for host in hosts
            for capture in window.keep(source.listing(host, WHOLE_ARCHIVE).captures)
            if is_candidate(capture, host)
        }
    last_of_month = {day[:6]: day for day in sorted(days)}
    return sorted(map(date.fromisoformat, last_of_month.values()), reverse=True)


def continued_day(work: Workspace, run: Run, hosts: Collection[str], samples: Sequence[HostSample]) -> date | None:
    """Give the date of the hosts' last check, if this run has the same release, crawls and pages."""
    histories = {history.host: history for history in work.histories(hosts)}
    records = [history.record for history in histories.values()]
    if not records or not all(record.wanted for record in records):
        return None
    day = max(max(record.wanted) for record in records)
    then = [earlier for earlier in work.store.runs() if earlier.day == day]
    versions = {result.version for record in records for result in record.results if result.day == day}
    is_same_release = run.version in versions | {earlier.version for earlier in then}
    is_same_crawl = run.newest_crawl in {earlier.newest_crawl for earlier in then}
    has_news = any(_is_news(found.sampling, histories[found.host], day) for found in samples)
    return day if day <= run.day and is_same_release and is_same_crawl and not has_news else None


def _is_news(new: Sampling, history: HostHistory, day: date) -> bool:
    """Tell whether a sample has captures after that day, or is none of those that the host's last check knew."""
    if not new.saved_at and (new.tally.newest or "") > str(day):
        return True
    last_day = max(history.record.wanted)
    known = [old for old in history.record.samplings if old.day == last_day]
    known += [point.sampling for point in history.points if point.day == last_day and point.sampling]
    pages = _page_names(new)
    return bool(known) and not any(
        pages == _page_names(old)
        or (new.is_partial and pages <= _page_names(old))
        or (not old.is_complete and pages >= _page_names(old))
        for old in known
    )


def _page_names(sampling: Sampling) -> set[str]:
    return {sampling.name[n : n + PAGE_NAME_LENGTH] for n in range(0, len(sampling.name), PAGE_NAME_LENGTH)}
