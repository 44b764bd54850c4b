"""Listing a host through Common Crawl's CDX API, with cdx-toolkit. Only for runs over a few hosts."""

from functools import partial
from typing import Any

import cdx_toolkit
import requests

from harness.archive.http import ArchiveClient
from harness.archive.refusals import RefusedError, refusal
from harness.archive.sources.cdx_rows import capture_from
from harness.archive.sources.zipnum import MAX_ROWS
from harness.records.content import Capture


class _PastTheCapError(Exception):
    """The host has more rows than are read."""


class CdxApi:
    """One crawl's endpoint. cdx-toolkit walks the pages of a query and reads their rows.

    It gets each page from `get_for_iter` here, in place of its own fetcher's, which retries for ever, takes any 400
    for the last page, and has a fixed User-Agent.
    """

    def __init__(self, client: ArchiveClient, endpoint: str) -> None:
        self._client = client
        self._endpoint = endpoint
        self._pages = self._rows = 0

    def captures(self, host: str) -> list[Capture] | None:
        """List a host's rows. Give None if it has over MAX_ROWS: only the index files let us choose which to read."""
        query = {"url": f"{host}/*", "output": "json"}
        self._pages = self._client.retrying(partial(self._page_count, query))
        self._rows = 0
        try:
            return list(cdx_toolkit.CDXFetcherIter(self, params=query, index_list=[self._endpoint]))
        except _PastTheCapError:
            return None

    def get_for_iter(self, _endpoint: int, page: int, params: dict[str, Any], **_: object) -> tuple[str, list[Capture]]:
        """Fetch one page for cdx-toolkit's iterator, or tell it that there are no more."""
        if page >= self._pages:
            return "last endpoint", []
        rows = self._client.retrying(partial(self._page, params | {"page": page}))
        self._rows += len(rows)
        full_pages_left = max(0, self._pages - page - 2)  # The last page may be nearly empty.
        if self._rows + len(rows) * full_pages_left > MAX_ROWS:
            raise _PastTheCapError
        return "ok", rows

    def _ask(self, query: dict[str, Any]) -> requests.Response:
        response = self._client.send(self._endpoint, query)
        no_captures = b"No Captures found" in response.content[:100] and response.status_code == 404
        if not no_captures and not (response.status_code == 200 and response.content.startswith(b"{")):
            raise refusal(response)
        return response

    def _page_count(self, query: dict[str, Any]) -> int:
        response = self._ask(query | {"showNumPages": "true"})
        try:
            return 0 if response.status_code == 404 else int(response.json()["pages"])
        except (ValueError, KeyError, TypeError):
            raise RefusedError(f"{response.url} gave no page count") from None

    def _page(self, query: dict[str, Any]) -> list[Capture]:
        response = self._ask(query)
        try:
            return [capture_from(row["timestamp"], row) for row in cdx_toolkit.cdx_to_captures(response)]
        except (ValueError, KeyError):
            raise RefusedError(f"{self._endpoint} gave a cut or garbled answer") from None
