"""The team's squid: the answers that its crawler got for the addresses of the index."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime
from heapq import nsmallest
from itertools import islice, product

import requests

from harness.addresses import exact_url, path_and_query
from harness.archive import warc
from harness.archive.sampling import place
from harness.archive.sources.cdx_rows import media_type
from harness.archive.sources.protocol import Listing, Source, T
from harness.archive.sources.squid_client import ProxyAnswer, SquidClient
from harness.archive.traffic import Traffic
from harness.budget import Budget
from harness.errors import ArchiveError
from harness.records.content import MAX_PAGES, Capture, Crawl, fingerprint

# All that the proxy holds is what the team serves, so it is one crawl, and is not cut into stretches of 30 days.
WHOLE_CACHE = Crawl("", date(1970, 1, 1), date.max)
# requests sends one of these, depending on the decoders that are installed beside it.
_ENCODINGS_OF_REQUESTS = ("gzip, deflate", "gzip, deflate, br", "gzip, deflate, br, zstd", "gzip, deflate, zstd")
_KEPT_HEADERS = ("Content-Type", "Content-Encoding", "Content-Length")
_MOST_ASKED_PER_SAMPLE = 10 * MAX_PAGES


class Squid(Source):
    """A source that can only be asked for one address at a time. It never causes a request to a site."""

    kind = "squid"

    def __init__(
        self,
        proxy_url: str,
        addresses: Mapping[str, Sequence[str]],
        user_agent: str | None,
        accept_encoding: str | None,
        budget: Budget,
        traffic: Traffic,
    ) -> None:
        """`addresses` are the index's, by host. The two headers are the crawler's: squid matches `Vary` exactly."""
        self._client = SquidClient(proxy_url, budget, traffic)
        self._addresses = addresses
        self._user_agent = user_agent or requests.utils.default_user_agent()
        self._encodings = (accept_encoding,) if accept_encoding else _ENCODINGS_OF_REQUESTS

    def close(self) -> None:
        """Close the connections."""
        self._client.close()

    def crawls(self) -> Sequence[Crawl]:
        """Check that the proxy answers from its cache alone, and return its one crawl."""
        self._client.check()
        return [WHOLE_CACHE]

    def listing(self, host: str, crawl: Crawl) -> Listing:
        """List as many of the index's addresses as a sample can need, in rank order. Others can be looked up."""
        ranked = nsmallest(_MOST_ASKED_PER_SAMPLE, self._addresses.get(host, ()), key=place)
        captures = (capture for url in ranked for capture in self.look_up(url))
        return Listing(crawl, list(islice(captures, MAX_PAGES)), self.look_up)

    def look_up(self, url: str) -> list[Capture]:
        """Give the capture of an address, or else that of another spelling of its page, or none."""
        url = exact_url(url)
        tries = [(url, encoding) for encoding in self._encodings]
        tries += ((other, self._encodings[0]) for other in _spellings(url) if other != url)
        for address, encoding in tries:
            if answer := self._stored("HEAD", address, encoding):
                return [_capture(address, encoding, answer)]
        return []

    def read(self, capture: Capture, check: Callable[[bytes], T]) -> T:
        """Hand the stored answer to `check` as a WARC record."""
        answer = self._stored("GET", capture.url, capture.file)
        if not answer or _revision(answer) != capture.revision:
            raise ArchiveError(f"the proxy's copy of {capture.url} has changed since it was looked up")
        headers = [(name, answer.headers[name]) for name in _KEPT_HEADERS if name in answer.headers]
        return check(warc.response_record(capture, headers, answer.body))

    def _stored(self, method: str, url: str, encoding: str) -> ProxyAnswer | None:
        """Ask the proxy for its stored answer, with the headers that the crawler sent."""
        try:
            request = requests.Request(method, url).prepare()  # It escapes the address as the crawler did.
        except requests.RequestException:
            return None  # The crawler cannot have asked for it either.
        headers = {"User-Agent": self._user_agent, "Accept-Encoding": encoding, "Accept": "*/*"}
        return self._client.stored(method, request.url or url, headers)


def _spellings(url: str) -> Iterator[str]:
    """Yield a page's addresses with either scheme, with and without `www.` and a trailing slash, and untracked."""
    host = url.partition("://")[2].partition("/")[0].removeprefix("www.")
    path, query = path_and_query(url)
    for scheme, www, slash in product(("https", "http"), ("", "www."), ("/", "") if path else ("/",)):
        yield f"{scheme}://{www}{host}{path}{slash}" + (f"?{query}" if query else "")


def _capture(url: str, encoding: str, answer: ProxyAnswer) -> Capture:
    """Describe a stored answer. Its `file` is the Accept-Encoding under which it is found again."""
    return Capture(
        url=url,
        timestamp=_answered_at(answer).strftime("%Y%m%d%H%M%S"),
        status=answer.status,
        mime=media_type(answer.headers.get("Content-Type")) or "text/html",
        # Headers are read as Latin-1, but sites write this one in UTF-8.
        location=answer.headers.get("Location", "").encode("latin-1").decode(errors="replace") or None,
        file=encoding,
        revision=_revision(answer),
    )


def _revision(answer: ProxyAnswer) -> str:
    """Name one stored copy of a page, so as to notice when the crawler has replaced it."""
    return fingerprint(answer.status, *map(answer.headers.get, ("Date", "ETag", "Content-Length")))


def _answered_at(answer: ProxyAnswer) -> datetime:
    """Give the site's `Date`. If that is no date in the past, count back by the answer's `Age`."""
    now = datetime.now(UTC)
    age = answer.headers.get("Age", "")
    stored_at = now - timedelta(seconds=int(age[:9]) if age.isdecimal() else 0)
    try:
        stated = parsedate_to_datetime(answer.headers.get("Date", ""))
        stated = stated.replace(tzinfo=stated.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return stored_at
    return stated if stated <= now else stored_at
