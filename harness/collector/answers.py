"""What a site answered, with the body decompressed and the headers made to match."""

from dataclasses import dataclass, replace

from w3lib.encoding import html_to_unicode

from harness.addresses import redirect_target
from harness.archive.compression import decompress
from harness.collector.sites import request_url

_REDIRECTS = {301, 302, 303, 307, 308}
_ABOUT_THE_WIRE = {"content-encoding", "content-length", "transfer-encoding"}


@dataclass(frozen=True)
class Answer:
    """One HTTP response."""

    url: str
    status: int
    headers: tuple[tuple[str, str], ...]
    body: bytes
    truncated: str | None = None
    """The reason in the terms of WARC-Truncated."""

    def header(self, name: str) -> str:
        """Return the first value of a header, named in lower case, or an empty string."""
        return next((value for key, value in self.headers if key.lower() == name), "")

    @property
    def is_ok(self) -> bool:
        """Whether the status is 2xx and the body arrived, whole or up to tardir's own limit."""
        return 200 <= self.status < 300 and self.truncated in (None, "length")

    @property
    def is_refusal(self) -> bool:
        """Whether the site asks to be left alone for now."""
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
        target = redirect_target(self.url, self.header("location")) if self.status in _REDIRECTS else None
        return request_url(target) if target else None


def plain(answer: Answer, limit: int) -> Answer:
    """Return the answer with its body decompressed, cut at `limit` bytes, and headers to match."""
    body = decompress(answer.body, answer.header("content-encoding"), limit + 1)
    if body is None:
        body, answer = answer.body, replace(answer, truncated=answer.truncated or "unspecified")
    kept = [(name, value) for name, value in answer.headers if name.lower() not in _ABOUT_THE_WIRE]
    return replace(
        answer,
        headers=(*kept, ("Content-Length", str(min(len(body), limit)))),
        body=body[:limit],
        truncated="length" if len(body) > limit else answer.truncated,
    )
