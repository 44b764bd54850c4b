import asyncio
import os
from contextlib import ExitStack, closing
from dataclasses import dataclass

import pytest
from warcio.archiveiterator import ArchiveIterator

from harness.collector.all_sites import visit_sites
from harness.collector.clock import Clock
from harness.collector.job import CollectJob, VisitState
from harness.collector.limits import DAY
from harness.collector.schedule import Schedule
from harness.collector.sites import named_sites
from tests.support.sites import LoopbackSite


class SteppedClock(Clock):
    """Time passes only when someone waits."""

    time = 1_750_000_000.0

    def now(self):
        return self.time

    async def sleep(self, seconds):
        self.time += seconds
        await asyncio.sleep(0)

    def pass_days(self, days):
        self.time += days * DAY


@dataclass
class Record:
    url: str
    status: int | None
    warc_headers: object
    http_headers: object
    body: bytes


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def no_system_certificates(monkeypatch):
    """No site here has one of them, and each run would spend a third of its time on loading them."""
    monkeypatch.setenv("SSL_CERT_FILE", os.devnull)


@pytest.fixture
def clock():
    return SteppedClock()


@pytest.fixture
def serve(clock):
    with ExitStack() as stack:
        yield lambda **details: stack.enter_context(LoopbackSite(**{"now": clock.now, **details}))


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def collect(data_dir, clock):
    """One run under the stepped clock. A site's log then holds that run alone."""

    def run(site, *starts, **options):
        site.log.clear()
        job = CollectJob(named_sites(starts or [site.url("/")]), data_dir, clock=clock, **options)
        tallies = [VisitState(each) for each in job.sites]
        visit_sites(job, tallies)
        return tallies[0]

    return run


@pytest.fixture
def entry_of(data_dir):
    def get(url):
        with closing(Schedule(data_dir)) as schedule:
            return schedule.get(url)

    return get


@pytest.fixture
def records(data_dir):
    def read(folder="collected"):
        found = []
        for path in sorted(data_dir.glob(f"{folder}/*/*.warc.gz")):
            with path.open("rb") as file:
                for record in ArchiveIterator(file, check_digests="raise"):
                    warc, http = record.rec_headers, record.http_headers
                    status = int(http.get_statuscode()) if http else None
                    found.append(Record(warc["WARC-Target-URI"], status, warc, http, record.raw_stream.read()))
        return found

    return read
