"""Asking a squid for what it has stored, in a way that cannot make it ask a site.

Every request says `Cache-Control: only-if-cached`. An https address goes to the proxy in the request line, as an http
one does, and never through CONNECT. squid finds the same stored answer, whereas a CONNECT alone makes it call the site
if it tunnels that host, or if it looks at the site's certificate first.
"""

import os
import ssl
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import urllib3
from urllib3 import HTTPHeaderDict
from urllib3.exceptions import HTTPError

from harness.archive.traffic import Traffic
from harness.archive.warc import MAX_BODY
from harness.budget import Budget
from harness.errors import ArchiveDownError, ArchiveError, UsageError

CA_VARIABLE = "TARDIR_SQUID_CA"
# No site can have a name under .invalid, so a probe reaches none, whatever the proxy does with it.
_NO_SITE = "tardir-probe.invalid"
_NOT_STORED = "ERR_ONLY_IF_CACHED_MISS"
# squid gives these before it looks for an answer. Its other errors come of trying to reach the site.
_REFUSALS = ("ERR_ACCESS_DENIED", "ERR_CACHE_ACCESS_DENIED", "ERR_INVALID_URL", "ERR_INVALID_REQ", "ERR_TOO_BIG")
_PAUSES = (0.2, 2)  # before each retry
_TIMEOUT = urllib3.Timeout(connect=10, read=30)


class ProxyAnswer(NamedTuple):
    """What the proxy answered. The body is as it came, so it may be compressed."""

    status: int
    headers: HTTPHeaderDict
    body: bytes

    @property
    def error(self) -> str:
        """The name of squid's error, if it wrote this answer itself."""
        return self.headers.get("X-Squid-Error", "").partition(" ")[0]

    def last(self, header: str) -> str:
        """Give the last entry of a header. The site's own caches write theirs before the proxy's."""
        return self.headers.get(header, "").rpartition(",")[2].strip().lower()


# How an answer shows that it was a stored one: from squid 6 on, before that, and where both headers are turned off.
_SIGNS_OF_A_HIT: dict[str, Callable[[ProxyAnswer], bool]] = {
    "Cache-Status": lambda answer: "hit" in map(str.strip, answer.last("Cache-Status").split(";")[1:]),
    "X-Cache": lambda answer: answer.last("X-Cache").startswith("hit"),
    "Age": lambda answer: "Age" in answer.headers,
}


class SquidClient:
    """Connections to one proxy, and to nothing else: the environment's proxy settings are not read."""

    def __init__(self, proxy_url: str, budget: Budget, traffic: Traffic) -> None:
        proxy = urllib3.util.parse_url(proxy_url)
        self._address = f"{proxy.scheme}://{proxy.netloc}"  # It is shown, so it has no password.
        self._budget = budget
        self._login = urllib3.make_headers(proxy_basic_auth=unquote(proxy.auth) if proxy.auth else None)
        self._tls = _trusting(os.environ.get(CA_VARIABLE))
        self._pool = urllib3.PoolManager(ssl_context=self._tls, timeout=_TIMEOUT).connection_from_url(self._address)
        self._traffic = traffic
        self._down = ""  # why nothing more is asked

    def close(self) -> None:
        """Close the connections."""
        self._pool.close()

    def check(self) -> None:
        """Raise ArchiveDownError unless the proxy answers from its cache alone, and stores https pages too."""
        _ = self._is_hit

    def stored(self, method: str, url: str, headers: Mapping[str, str]) -> ProxyAnswer | None:
        """Give the site's answer as the proxy has stored it, or None if it has none. Raise for any other answer."""
        if self._down:
            raise ArchiveDownError(self._down)
        is_hit = self._is_hit
        try:
            answer = self._ask(method, url, headers)
        except HTTPError as error:
            self._probe()  # Is the trouble with this address alone?
            raise ArchiveError(f"the proxy gave no whole answer for {url} ({_root_cause(error)})") from None
        if is_hit(answer):
            return None if answer.error else answer  # squid can store its own failure to reach the site.
        if answer.error == _NOT_STORED:
            return None
        if answer.error in _REFUSALS:
            self._probe()
            raise ArchiveError(f"the proxy refuses {url} ({answer.error})")
        raise self._stop(f"gave an answer for {url} that was not from its cache, so it may have asked the site")

    @cached_property
    def _is_hit(self) -> Callable[[ProxyAnswer], bool]:
        """The function that tells whether an answer came from the cache, chosen by the headers that this proxy writes.

        Its first use probes the proxy, so no real address is asked for until the proxy has passed.
        """
        miss = self._probe()
        self._probe_tls()
        return _SIGNS_OF_A_HIT[next((header for header in _SIGNS_OF_A_HIT if header in miss.headers), "Age")]

    def _probe(self) -> ProxyAnswer:
        """Make each kind of request for a site that does not exist. The proxy must say that it has not stored it."""
        for method, scheme in (("GET", "http"), ("GET", "https"), ("HEAD", "http"), ("HEAD", "https")):
            try:
                answer = self._ask(method, f"{scheme}://{_NO_SITE}/", {})
            except HTTPError as error:
                raise self._stop(f"cannot be reached ({_root_cause(error)})") from None
            if answer.status == 407:
                raise self._stop(
                    "wants a user and a password that it knows, as in squid+http://USER:PASSWORD@HOST:PORT"
                )
            if (answer.status, answer.error) != (504, _NOT_STORED):
                said = f"{answer.status} {answer.error}".strip()
                raise self._stop(
                    f"does not show that it answers from its cache alone: for {scheme}://{_NO_SITE}/ with "
                    f"only-if-cached it gave {said}, where squid gives 504 {_NOT_STORED}"
                )
        return answer

    def _probe_tls(self) -> None:
        """See that the proxy opens TLS itself. If it only tunnels, every https page would seem absent."""
        with urllib3.ProxyManager(
            self._address, proxy_headers=self._login, proxy_ssl_context=self._tls, ssl_context=self._tls
        ) as tunnel:
            try:
                headers = {"Cache-Control": "only-if-cached"}
                tunnel.request("HEAD", f"https://{_NO_SITE}/", headers=headers, retries=False, timeout=_TIMEOUT)
            except HTTPError as error:
                if isinstance(cause := _root_cause(error), ssl.SSLCertVerificationError):
                    raise self._stop(
                        f"gave a certificate that is not trusted ({cause.verify_message}). "
                        f"Set {CA_VARIABLE} to the certificate of its authority"
                    ) from None
                raise self._stop(
                    f"only tunnels https, so it cannot answer that from its cache ({cause}). It needs `ssl_bump bump`"
                ) from None

    def _ask(self, method: str, url: str, headers: Mapping[str, str]) -> ProxyAnswer:
        """Make a request, and try again after each of the pauses if the connection fails."""
        for pause in _PAUSES:
            try:
                return self._ask_once(method, url, headers)
            except HTTPError as error:
                self._traffic.add_failure("archive", ArchiveError(_root_cause(error)))
            self._budget.sleep(pause)
            self._traffic.add(retries=1)
        return self._ask_once(method, url, headers)

    def _ask_once(self, method: str, url: str, headers: Mapping[str, str]) -> ProxyAnswer:
        self._budget.check()
        self._traffic.add(requests=1)
        response = self._pool.urlopen(
            method,
            url,
            headers={**headers, **self._login, "Cache-Control": "only-if-cached"},
            retries=False,
            redirect=False,
            assert_same_host=False,
            preload_content=False,
        )
        body = bytearray()
        for piece in response.stream(2**16, decode_content=False):
            body += piece
            if len(body) > MAX_BODY:
                response.close()
                break
        response.drain_conn()
        response.release_conn()
        self._traffic.add(size=len(body))
        return ProxyAnswer(response.status, response.headers, bytes(body))

    def _stop(self, reason: str) -> ArchiveDownError:
        """Ask the proxy nothing more, and make the error that says why."""
        self._down = f"the proxy at {self._address} {reason}. Nothing more is asked of it."
        return ArchiveDownError(self._down)


def _trusting(ca_file: str | None) -> ssl.SSLContext:
    """Make a TLS context that trusts this authority, or else the system's."""
    try:
        context = ssl.create_default_context(cafile=ca_file or None)
    except OSError as error:
        raise UsageError(f"{CA_VARIABLE} must name a certificate in PEM form. {ca_file}: {error.strerror}") from None
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 asks for extensions that squid's certificates lack.
    return context


def _root_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return error
