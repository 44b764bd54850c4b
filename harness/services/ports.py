"""Choosing and checking the ports on loopback that the servers listen on."""

import argparse
import os
import socket
from contextlib import ExitStack

from harness.errors import TardirError

LOOPBACK = "127.0.0.1"


def port_number(text: str) -> int:
    """Read a port from the command line."""
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def free_ports(*wanted: int) -> list[int]:
    """Return the wanted ports, with a free one in the place of each 0.

    Raise TardirError for a port that is in use. carbon would not notice, and would share it with the other program.
    """
    ports = []
    # Each port is held until all are chosen, so that no two are the same.
    with ExitStack() as held:
        for port in wanted:
            try:
                listener = held.enter_context(socket.create_server((LOOPBACK, port)))
            except OSError as error:
                raise TardirError(
                    f"cannot listen on port {port}: {os.strerror(error.errno or 0).lower()}. "
                    "Choose another, or 0 for any free one."
                ) from error
            ports.append(listener.getsockname()[1])
    return ports


def is_listening(port: int) -> bool:
    """Tell whether a port on loopback accepts connections."""
    with socket.socket() as client:
        client.settimeout(1)
        return client.connect_ex((LOOPBACK, port)) == 0
