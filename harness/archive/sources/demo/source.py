"""The demo's source: the pages that `story.py` describes, with a crawl each May and November."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime

from harness.archive import warc
from harness.archive.sources.demo import pages
from harness.archive.sources.demo.story import FIRST_YEAR, STORY
from harness.archive.sources.protocol import Listing, Source, T
from harness.records.content import Capture, Crawl, fingerprint


class Demo(Source):
    """The source `demo`."""

    kind = "demo"

    def __init__(self) -> None:
        self._bodies: dict[Capture, str] = {}

    def close(self) -> None:
        """Nothing stays open."""

    def crawls(self) -> Sequence[Crawl]:
        """List the made-up crawls, newest first."""
        years = range(datetime.now(UTC).year, FIRST_YEAR - 1, -1)
        return [Crawl(f"MADE-UP-{y}-{m:02}", date(y, m, 18), date(y, m, 20)) for y in years for m in (11, 5)]

    def listing(self, host: str, crawl: Crawl) -> Listing:
        """List a host's captures, as its chapter of that time has them."""
        begun = [chapter for chapter in STORY.get(host, ()) if chapter.since <= crawl.first_day]
        if not begun:
            return Listing(crawl, [])
        _, count, trouble, every = begun[-1]
        return Listing(crawl, [self._capture(host, crawl, n, None if n % every else trouble) for n in range(count)])

    def _capture(self, host: str, crawl: Crawl, number: int, trouble: str | None) -> Capture:
        """Make the capture of a host's page of that number, and keep its body for `read`."""
        path = f"/made-up/{pages.title_of(number).lower().replace(' ', '-')}/"
        capture = Capture(f"https://{host}{path}", f"{crawl.first_day:%Y%m%d}120000", 200, file=crawl.id)
        if trouble and trouble.isdecimal():
            return capture._replace(status=int(trouble))
        if trouble in STORY:
            return capture._replace(status=301, location=f"https://{trouble}{path}")
        body = pages.shell() if trouble == "shell" else pages.recipe(number, trouble)
        capture = capture._replace(revision=fingerprint(body))
        self._bodies[capture] = body
        return capture

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Make the record of a capture that was listed."""
        return check(warc.response_record(capture, [("Content-Type", "text/html")], self._bodies[capture].encode()))
