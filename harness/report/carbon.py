"""Sending metrics to carbon."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Self

import graphyte

from harness.errors import TardirError, UsageError
from harness.records.metrics import Metric

BATCH_SIZE = 5000
TIMEOUT_SECONDS = 30
_IPV6 = r"[0-9a-f:]{2,39}(?:(?:\.\d{1,3}){3})?"
_NAME_OR_IPV4 = r"(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?"
_HOST_AND_PORT = re.compile(
    rf"(?:\[(?P<ipv6>{_IPV6})\]|(?P<name>{_NAME_OR_IPV4})):(?P<port>\d{{1,5}})", re.ASCII | re.I
)


@dataclass(frozen=True)
class CarbonAddress:
    """Where carbon takes plaintext metrics."""

    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read HOST:PORT.

        >>> CarbonAddress.parse("[::1]:2003")
        CarbonAddress(host='::1', port=2003)
        """
        parts = _HOST_AND_PORT.fullmatch(text.strip())
        if not parts or not 0 < int(parts["port"]) < 2**16:
            # The text is not repeated: a pasted URL may hold a password.
            raise UsageError(
                "--carbon takes HOST:PORT and nothing else, with a port from 1 to 65535, "
                "such as localhost:2003 or [::1]:2003."
            )
        return cls(parts["ipv6"] or parts["name"], int(parts["port"]))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def send(metrics: Iterable[Metric], address: CarbonAddress) -> int:
    """Send the metrics and return their number. With none, it still fails if carbon is down."""
    # graphyte's own batching drops what its queue cannot hold, and only logs errors.
    sender = graphyte.Sender(address.host, address.port, timeout=TIMEOUT_SECONDS, raise_send_errors=True)
    lines = (sender.build_message(*metric) for metric in metrics)
    sent = 0
    while True:
        batch = list(islice(lines, BATCH_SIZE))
        try:
            sender.send_socket(b"".join(batch))
        except OSError as error:
            raise TardirError(
                f"cannot send to carbon at {address} ({error.strerror or error}). The results are kept: "
                f"`tardir publish --carbon {address}` sends them later."
            ) from error
        sent += len(batch)
        if len(batch) < BATCH_SIZE:
            return sent
