"""Telling the user how long fetching will take: before it from the usual pace, and after it from the measured one."""

from collections.abc import Sequence

from harness.archive.estimates import USUAL_PAGES_PER_HOST, USUAL_SHARE_OF_HOSTS, Estimate, FetchSize, time_to_fetch
from harness.archive.sources.protocol import WHOLE_ARCHIVE, Source
from harness.archive.traffic import Traffic
from harness.budget import in_words
from harness.phrases import count
from harness.records.content import ENOUGH_RECIPES, Crawl
from harness.records.parsing import Environment
from harness.report import terminal
from harness.steps.host_fetch import HostFetch
from harness.steps.workspace import Workspace
from harness.store.runs import code_of

_HOSTS_THAT_TELL_THE_SHARE = 20  # Fewer, which a user has picked, say nothing of how many the archive lacks.
_GROWTH = 1.35  # Samples that suggest a change grow. In the made-up year, 20 recipes a host became 27.
_CPU_OF_A_PARSE = 1.3  # as a multiple of the library's own, by `nox -s benchmark -- --only parsing`
_HOSTS_TO_TIME = 50  # whose stored parses give the time a page


class Forecast:
    """The estimates of one retrieval. `crawls` are those of its look-back."""

    def __init__(self, work: Workspace, source: Source, crawls: Sequence[Crawl]) -> None:
        self._work = work
        self._source = source
        self._crawls = crawls
        self.not_in_newest_crawl: set[str] = set()

    def show_plan(self, hosts: Sequence[str]) -> None:
        """Say what is about to be fetched. Only a paced source has a time that can be known beforehand."""
        work = self._work
        size = f"up to {count(work.content.pages)}" if work.content.pages else f"about {USUAL_PAGES_PER_HOST} pages"
        plan = (
            f"Plan: {size} for each of {count(len(hosts), 'host')}, from {self._source.kind} as of {work.content.day}."
        )
        if self._source.seconds_between_requests:
            share = USUAL_SHARE_OF_HOSTS if len(hosts) >= _HOSTS_THAT_TELL_THE_SHARE else 1
            share_from_bucket = 1 if work.content.source.bucket else 0
            estimate = self._estimate(len(hosts), share, work.content.pages or USUAL_PAGES_PER_HOST, share_from_bucket)
            plan += f" At the usual pace, and with no page cached, fetching takes {_in_words(estimate)}."
        terminal.note(plan)

    def show_result(self, fetches: Sequence[HostFetch], newest: Environment) -> None:
        """Say what the archive was asked, and what a check of all of a release's hosts would take at the same pace."""
        traffic = self._work.content.source.traffic
        if not traffic.requests:
            return
        show_traffic(traffic)
        from_bucket = len(traffic.bucket_record.seconds)
        records = from_bucket + len(traffic.record.seconds)
        with_pages = [fetch for fetch in fetches if fetch.selection.ends]
        found = [fetch for fetch in with_pages if fetch.selection.host not in self.not_in_newest_crawl]
        if not records or not found:
            return
        listed = len(self.not_in_newest_crawl.union(fetch.selection.host for fetch in fetches))
        share = len(found) / listed if listed >= _HOSTS_THAT_TELL_THE_SHARE else USUAL_SHARE_OF_HOSTS
        hosts = len(newest.scrapers)
        pages_per_host = self._pages_per_host(found)
        estimate = self._estimate(hosts, share, pages_per_host, from_bucket / records)
        line = f"At this pace, fetching for all {count(hosts, 'host')} takes {_in_words(estimate)}."
        if cpu_per_page := self._cpu_per_page(found[:_HOSTS_TO_TIME], newest):
            pages = hosts * share * pages_per_host
            parsing = in_words(pages * cpu_per_page / self._work.jobs)
            line += f" Parsing takes about {parsing} a release; the newest's is done while fetching."
        terminal.note(line, "")

    def _cpu_per_page(self, fetches: Sequence[HostFetch], newest: Environment) -> float:
        """Give the CPU seconds that parsing took for each fetched page, or 0 if none is parsed."""
        pages = 0
        seconds = 0.0
        for fetch in fetches:
            page_ids = [page.page_id for page in fetch.pages if page.page_id]
            if parses := self._work.store.looks.parses(code_of(newest, fetch.selection.host), page_ids):
                pages += len(fetch.pages)
                seconds += sum(stored.parse.duration for stored in parses.values())
        return _CPU_OF_A_PARSE * seconds / max(1, pages)

    def _pages_per_host(self, fetches: Sequence[HostFetch]) -> float:
        """Estimate the size at which the samples of `fetches` end, finished or not."""
        if self._work.content.pages:
            return sum(len(fetch.selection.ends) for fetch in fetches) / len(fetches)
        pages = sum(len(fetch.pages) for fetch in fetches)
        recipes = sum(fetch.recipes for fetch in fetches)
        pages_per_recipe = max(1, pages) / max(1, recipes)
        usual_size = _GROWTH * ENOUGH_RECIPES * pages_per_recipe
        return sum(min(len(fetch.selection.ends), usual_size) for fetch in fetches) / len(fetches)

    def _estimate(self, hosts: int, share_found: float, pages_per_host: float, share_from_bucket: float) -> Estimate:
        """Estimate the time to fetch, if that share of the hosts is in the newest crawl."""
        records = hosts * share_found * pages_per_host
        absent_hosts = hosts * (1 - share_found)
        job = FetchSize(hosts, records, share_from_bucket, absent_hosts, older_crawls=len(self._crawls[1:]))
        has_crawls = WHOLE_ARCHIVE not in self._crawls
        return time_to_fetch(job, self._work.content.source.traffic, self._source.seconds_between_requests, has_crawls)


def show_traffic(traffic: Traffic) -> None:
    """Say how many requests a command has made so far, and how many of them failed."""
    retries = "1 retry" if traffic.retries == 1 else f"{traffic.retries:,} retries"
    line = f"Fetched {traffic.bytes / 1e6:,.1f} MB in {count(traffic.requests, 'request')}, with {retries}."
    if from_bucket := len(traffic.bucket_record.seconds):
        records = count(from_bucket + len(traffic.record.seconds), "record")
        line += f" Of {records}, {from_bucket:,} came from the bucket."
    terminal.note(line, "")
    for server, failures in traffic.failures.items():
        last = traffic.last_failure[server]
        terminal.note(f"{count(failures, 'request')} to the {server} failed. The last: {last}", "yellow")


def _in_words(estimate: Estimate) -> str:
    usual, first = map(in_words, estimate)
    if usual == first:
        return f"about {usual}"
    return f"about {usual}, and {first} the first time, when the older crawls are searched too"
