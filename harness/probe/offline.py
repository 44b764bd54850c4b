"""Keeps scrapers off the network, and hands the page to the releases that insist on fetching it."""

import codecs
import io
import socket
import sys
from typing import Any, NoReturn

_LONGEST_ADDRESS = 500  # characters that are kept


class NoNetwork:
    """Refuses every connection, and notes in `asked_for` the first address that was tried."""

    def __init__(self) -> None:
        self.asked_for: str | None = None
        self._url = ""
        self._page = b""

    def close_sockets(self) -> None:
        """Make connecting, sending and looking up names fail, in this whole process."""
        for name in ("connect", "connect_ex", "sendto"):
            setattr(socket.socket, name, lambda _socket, *args: self._refuse(args[-1]))
        for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
            setattr(socket, name, lambda host, *_args, **_options: self._refuse(host))

    def replace_transport(self) -> None:
        """Make `requests` get the page on offer and nothing else. Call it once the library has loaded `requests`."""
        if requests := sys.modules.get("requests"):
            requests.adapters.HTTPAdapter.send = lambda _adapter, request, **_: self._answer(requests, request)

    def offer(self, url: str, text: str) -> None:
        """Answer requests for this address with this page."""
        self._url = url
        # The byte-order mark overrules a <meta charset> that names the encoding the page had before it was decoded.
        self._page = codecs.BOM_UTF8 + text.encode()

    def _answer(self, requests: Any, request: Any) -> Any:
        if not self._url or request.url != requests.Request("GET", self._url).prepare().url:
            self._refuse(request.url)
        response = requests.Response()
        response.status_code = 200
        response.url = request.url
        response.request = request
        response.raw = io.BytesIO(self._page)
        response.encoding = "utf-8-sig"
        return response

    def _refuse(self, address: object) -> NoReturn:
        if not self.asked_for:
            self.asked_for = str(address)[:_LONGEST_ADDRESS]
        raise ConnectionRefusedError("tardir parses offline")
