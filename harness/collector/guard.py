"""Keeping connections away from private addresses that the user did not name.

A site's DNS or a redirect could otherwise point the collector at the user's own network. `GuardedLoop` checks every
address as it is dialled. It lets through the *named endpoints*: the IP addresses and ports that the user typed, and
those of the user's proxies.
"""

import asyncio
import errno
import socket
from collections.abc import Iterable, Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from itertools import product
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from harness.collector.sites import Site
from harness.errors import UsageError

Endpoint = tuple[str, int]

_NAT64 = IPv6Network("64:ff9b::/96")
_LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".home.arpa", ".localdomain", ".lan", ".corp")
_USUAL_PORTS = {"http": 80, "https": 443}


def is_public(text: str) -> bool:
    """Tell whether an IP address is on the public internet. An IPv4 address inside an IPv6 one is unwrapped."""
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        wrapped = _ipv4_inside(address)
        if wrapped:
            return is_public(str(wrapped))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def _ipv4_inside(address: IPv6Address) -> IPv4Address | None:
    """Return the IPv4 address that a NAT64, IPv4-mapped or 6to4 address stands for, or None for any other."""
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour


def named_endpoints(sites: Iterable[Site]) -> Iterator[Endpoint]:
    """Yield the hosts and ports that the user typed.

    Names other than `localhost` are not resolved, because the site's owner decides where they point. So they never
    match an address that is dialled.
    """
    for site in sites:
        port = urlsplit(site.home).port
        ports = [port] if port else list(_USUAL_PORTS.values())
        addresses = ["127.0.0.1", "::1"] if site.host == "localhost" else [site.host]
        yield from product(addresses, ports)


def proxy_endpoints() -> Iterator[Endpoint]:
    """Yield the addresses and ports of the user's HTTP proxies."""
    for scheme, proxy in getproxies().items():
        if scheme not in _USUAL_PORTS:
            continue
        try:
            parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
            port = parts.port or _USUAL_PORTS[parts.scheme]
        except (KeyError, ValueError):
            raise UsageError(f"{scheme}_proxy must look like http://HOST:PORT.") from None
        # If the proxy's name does not resolve, each request that needs it will fail and report that.
        with suppress(socket.gaierror):
            for *_, address in socket.getaddrinfo(parts.hostname, port):
                yield str(address[0]), port


async def require_public(url: str, sites: Iterable[Site]) -> None:
    """Raise PermissionError unless the URL is on a named site or has no private address.

    This is for the hosts that robots.txt redirects to. Behind a proxy, `GuardedLoop` sees only the proxy's address.
    """
    if any(site.holds(url) for site in sites):
        return
    host = urlsplit(url).hostname or ""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except (OSError, UnicodeError):  # Behind some proxies no name resolves, and the name is all there is to go by.
        name = host.rstrip(".")
        is_private = "." not in name or name.endswith(_LOCAL_DOMAINS)
    else:
        is_private = not all(is_public(str(address[0])) for *_, address in found)
    if is_private:
        raise _private_address_error(host)


def _private_address_error(address: str) -> PermissionError:
    return PermissionError(errno.EACCES, f"{address} is a private address that you did not name")


class GuardedLoop(asyncio.SelectorEventLoop):
    """An event loop that refuses private addresses. It checks what is really dialled, whatever DNS said before."""

    def __init__(self, allowed_endpoints: frozenset[Endpoint]) -> None:
        super().__init__()
        self._allowed_endpoints = allowed_endpoints

    async def sock_connect(self, sock: socket.socket, address: Any) -> None:
        """Connect, or raise PermissionError for a private address that was not named."""
        if tuple(address[:2]) not in self._allowed_endpoints and not is_public(address[0]):
            raise _private_address_error(address[0])
        await super().sock_connect(sock, address)
