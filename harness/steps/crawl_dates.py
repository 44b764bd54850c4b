"""The content dates that make up a history."""

from collections.abc import Collection
from contextlib import closing
from datetime import date

from harness.archive.candidates import Window, is_candidate
from harness.archive.sources.protocol import WHOLE_ARCHIVE
from harness.steps.workspace import Workspace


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
