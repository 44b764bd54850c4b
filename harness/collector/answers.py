"""An HTTP response as the collector passes it around and stores it."""

from dataclasses import dataclass, replace

from w3lib.encoding import html_to_unicode

from harness.addresses import redirect_target
from harness.archive.compression import decompress
from harness.collector.sites import request_url

_REDIRECTS = {301, 302, 303, 307, 308}
# These describe the body as it was sent, and are wrong once it is decompressed.
_TRANSFER_HEADERS = {"content-encoding", "content-length", "transfer-encoding"}


@dataclass(frozen=True)
class Answer:
    """One HTTP response."""

    url: str
    status: int
    headers: tuple[tuple[str, str], ...]
    body: bytes
    truncated: str | None = None
    """Why the body is incomplete, as a value of WARC-Truncated: "length", "disconnect" or "unspecified"."""

    def header(self, name: str) -> str:
        """Return the first value of a header, named in lower case, or an empty string."""
        return next((value for key, value in self.headers if key.lower() == name), "")

    @property
    def is_ok(self) -> bool:
        """Whether the status is 2xx and the body arrived, whole or up to tardir's own limit."""
        return 200 <= self.status < 300 and self.truncated in (None, "length")

    @property
    def is_refusal(self) -> bool:
        """Whether the site asks for a pause, with 429 (Too Many Requests) or 503 (Service Unavailable)."""
        return self.status in (429, 503)

    @property
    def is_html(self) -> bool:
        """Whether the content type is HTML or XHTML."""
        return self.header("content-type").lower().startswith(("text/html", "application/xhtml+xml"))

    @property
    def text(self) -> str:
        """The body as text."""
        return html_to_unicode(self.header("content-type"), self.body)[1]

    @property
    def target(self) -> str | None:
        """Where a redirect points, if that is an address which could be asked for."""
        if self.status not in _REDIRECTS:
            return None
        target = redirect_target(self.url, self.header("location"))
        return request_url(target) if target else None


def decompressed(answer: Answer, limit: int) -> Answer:
    """Return the answer with its body decompressed and cut at `limit` bytes, and with headers to match.

    A body that cannot be decompressed is kept as it came, and marked as truncated.
    """
    truncated = answer.truncated
    body = decompress(answer.body, answer.header("content-encoding"), limit + 1)
    if body is None:
        body = answer.body
        truncated = truncated or "unspecified"
    if len(body) > limit:
        body = body[:limit]
        truncated = "length"
    headers = [(name, value) for name, value in answer.headers if name.lower() not in _TRANSFER_HEADERS]
    headers.append(("Content-Length", str(len(body))))
    return replace(answer, headers=tuple(headers), body=body, truncated=truncated)
