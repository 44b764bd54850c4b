"""Reads `--source`, and opens the source that it names. A source's module is imported only if it is used."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from urllib3.util import parse_url

from harness.addresses import host_of
from harness.archive.estimates import FEW_HOSTS, patience
from harness.archive.memo import listings_dir
from harness.archive.sources.protocol import Source
from harness.archive.sources.warc_folder import WarcFolder
from harness.archive.traffic import Traffic
from harness.budget import Budget
from harness.errors import UsageError
from harness.files import typed_path

if TYPE_CHECKING:
    from harness.archive.bucket import Bucket

BUCKET = "https://huggingface.co/buckets/commoncrawl/commoncrawl/resolve"
ROUTES = ("auto", "index", "api")


@dataclass(frozen=True)
class SourceChoice:
    """A source as the user named it: its kind, its address or path, and how Common Crawl is listed.

    One command may open it many times. Its traffic, and what is known of the bucket, carry over.
    """

    kind: Literal["commoncrawl", "pywb", "squid", "folder", "demo", "none"]
    place: str | None = None
    route: str = "auto"
    records_from: str | None = None  # where Common Crawl's records are asked for before its data host
    traffic: Traffic = field(default_factory=Traffic)
    # For squid: the index's addresses by host, and the crawler's two headers.
    addresses: Mapping[str, Sequence[str]] | None = None
    user_agent: str | None = None
    accept_encoding: str | None = None

    @classmethod
    def parse(cls, text: str, route: str = "auto") -> "SourceChoice":
        """Read `--source` and `--listing`. Raise UsageError if they name nothing."""
        if route not in ROUTES:
            raise UsageError(f"--listing is one of {', '.join(ROUTES)}, not {route!r}")
        kind, plus, url = text.strip().partition("+")
        if kind.lower() == "demo" and not plus:
            return cls("demo")
        if kind.lower() == "commoncrawl":
            return cls("commoncrawl", _address(url) if plus else None, route)
        if kind.lower() == "pywb" and plus:
            return cls("pywb", _address(url).removesuffix("/cdx"))
        if kind.lower() == "squid" and plus:
            return cls("squid", _proxy_address(url))
        if not text or not typed_path(text).exists():
            raise UsageError(
                f"no such source: {text!r}. "
                "Give a folder that exists, commoncrawl, commoncrawl+URL, pywb+URL, squid+URL or demo."
            )
        return cls("folder", str(typed_path(text)))

    def with_records_from(self, text: str | None) -> "SourceChoice":
        """Add `--records-from`. Without it, Common Crawl has its own bucket, and a mirror has none."""
        if text is None:
            return replace(self, records_from=BUCKET if self.kind == "commoncrawl" and not self.place else None)
        if text.strip().lower() == "none":
            return replace(self, records_from=None)
        if not re.match(r"https?://", text.strip(), re.I) or not host_of(text.strip()):
            raise UsageError(f"--records-from is a web address or none, not {text!r}")
        return replace(self, records_from=text.strip().rstrip("/"))

    @cached_property
    def bucket(self) -> "Bucket | None":
        """The place that is asked for records first, if there is one."""
        if self.kind != "commoncrawl" or not self.records_from:
            return None
        from harness.archive.bucket import Bucket  # slow to import

        return Bucket(self.records_from, self.traffic)

    def open(self, data_dir: Path, day: date, hosts: Collection[str], machines: int, budget: Budget) -> Source:
        """Open the source for a run. `hosts` are those of the whole run, on all of its `machines`."""
        if self.kind == "demo":
            from harness.archive.sources.demo import Demo

            return Demo()
        if self.kind == "none":  # which leaves the collected pages
            return WarcFolder([], listings_dir(data_dir), "collected")
        if self.kind == "folder":
            from harness.archive.sources.folder import Folder

            return Folder(Path(self.place or ""), day, hosts, data_dir, listings_dir(data_dir))
        if self.kind == "pywb":
            from harness.archive.sources.pywb import Pywb

            return Pywb(self.place or "", budget, patience(len(hosts), 0), self.traffic)
        if self.kind == "squid":
            from harness.archive.sources.squid import Squid

            return Squid(
                self.place or "", self.addresses or {}, self.user_agent, self.accept_encoding, budget, self.traffic
            )
        from harness.archive.sources.commoncrawl import CommonCrawl

        use_api = self.route == "api" or (self.route == "auto" and len(hosts) <= FEW_HOSTS)
        return CommonCrawl(self.place, listings_dir(data_dir), hosts, use_api, machines, budget, self.traffic)


def _address(url: str) -> str:
    """Check the address after `commoncrawl+` or `pywb+`."""
    if not re.match(r"https?://", url, re.I) or not host_of(url):
        raise UsageError(f"{url!r} is not a web address; write it like commoncrawl+http://127.0.0.1:8600")
    return url.rstrip("/")


def _proxy_address(url: str) -> str:
    with suppress(ValueError):
        proxy = parse_url(url)
        if proxy.scheme in ("http", "https") and proxy.host and proxy.request_uri == "/":
            return url
    # It is not repeated, since it may hold a password.
    raise UsageError(
        "what follows squid+ is not the address of a proxy; write it like squid+http://127.0.0.1:3128, "
        "with any / ? or # in a password percent-encoded"
    )
