"""The sites that the user named, and which addresses lie on them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from urllib.parse import unquote, urlsplit

from urllib3.util import parse_url
from w3lib.url import safe_url_string

from harness.addresses import exact_url, host_of, typed_host
from harness.collector import limits
from harness.errors import UsageError


def request_url(url: str) -> str | None:
    """Return the one spelling of a URL that is both checked and sent, or None if it must not be asked for.

    >>> request_url("HTTP://me@Example.com:80/a/../süß#top")
    'http://example.com/s%C3%BC%C3%9F'
    """
    try:
        spelled = exact_url(parse_url(safe_url_string(url)).url)
        parts = urlsplit(spelled)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not host_of(spelled) or len(spelled) > limits.URL_LENGTH:
        return None
    # A server may decode a path such as /a/..%2Fprivate, and so reach one that robots.txt forbids.
    segments = re.split(r"[/\\]", unquote(parts.path))
    if "." in segments or ".." in segments:
        return None
    return spelled


def origin_of(url: str) -> str:
    """Return a URL's scheme, host and port."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def site_name(url: str) -> str:
    """Return the host of a `request_url`, with its port if that is not a usual one."""
    port = urlsplit(url).port
    return host_of(url) if port is None else f"{host_of(url)}:{port}"


@dataclass(frozen=True)
class Site:
    """A host and port that the user named, with the URLs to start from."""

    start_urls: tuple[str, ...]
    scheme_was_given: bool
    """False for a bare host, which is tried over http if https fails."""

    @property
    def name(self) -> str:
        """The host, with its port if that is not a usual one."""
        return site_name(self.start_urls[0])

    @property
    def host(self) -> str:
        """The host, without `www.`."""
        return host_of(self.start_urls[0])

    @property
    def home(self) -> str:
        """The URL of the home page."""
        return f"{origin_of(self.start_urls[0])}/"

    def holds(self, url: str) -> bool:
        """Tell whether a URL is on this site, under either scheme, with or without `www.`."""
        return site_name(url) == self.name

    def over_http(self) -> "Site":
        """Return the same site with http in the place of https."""
        return Site(tuple(url.replace("https://", "http://", 1) for url in self.start_urls), scheme_was_given=True)


def _named_site(text: str) -> Site:
    """Read a host or a start URL as the user typed it. A bare host gets https. Raise UsageError for anything else."""
    typed = text.strip().strip("<>\"'")
    scheme_was_given = "://" in typed
    url = request_url(typed if scheme_was_given else f"https://{typed}")
    if url is None or not (typed_host(url) or host_of(url) == "localhost"):
        raise UsageError(f"{text!r} is neither a host nor a web address. Try example.com or https://example.com/soup/.")
    return Site((url,), scheme_was_given)


def named_sites(texts: Iterable[str]) -> tuple[Site, ...]:
    """Return one site for each host and port, however often and in whatever spelling it was named."""
    sites: dict[str, Site] = {}
    for site in map(_named_site, texts):
        first = sites.get(site.name, site)
        distinct_urls = dict.fromkeys(first.start_urls + site.start_urls)
        sites[site.name] = replace(first, start_urls=tuple(distinct_urls))
    return tuple(sites.values())
