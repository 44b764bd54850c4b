"""When two addresses are the same host, or the same page."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

HOST_NAME = re.compile(r"(?:[\w-]+\.)+[\w-]+", re.ASCII)
# The groups are scheme, host, port, path and query.
_PARTS = re.compile(r"(?:(https?):)?//(?:[^/?#]*@)?([^/?#:]*)(?::(\d*))?(/[^?#]*)?(?:\?([^#]*))?(?:#|$)", re.I)
_TRACKING = re.compile(r"(?:utm_[^=]*|fbclid|replytocom)(?:=|$)", re.I)
_DEFAULT_PORTS = {None, "", "80", "443"}


@lru_cache(maxsize=4096)
def _plain_host(name: str) -> str:
    try:
        return name.rstrip(".").encode("idna").decode().lower().removeprefix("www.")
    except UnicodeError:
        return ""


def host_of(url: str) -> str:
    """Return the host of a web address, in lower case and punycode, without `www.`. Empty for anything else.

    >>> host_of("https://WWW.Example.com:8080/soup")
    'example.com'
    """
    parts = _PARTS.match(url)
    return _plain_host(parts[2]) if parts else ""


def typed_host(text: str) -> str:
    """Return the host that a person means by a name or a pasted address. Empty if it is neither.

    >>> typed_host(" www.Example.com/soup ")
    'example.com'
    """
    text = text.strip().strip("<>\"'")
    host = host_of(text if re.match(r"https?://", text, re.I) else f"//{text}")
    return host if HOST_NAME.fullmatch(host) else ""


def _same_escapes(url: str) -> str:
    """Put percent-escapes in upper case."""
    return re.sub(r"%[0-9a-f]{2}", lambda escape: escape[0].upper(), url, flags=re.I) if "%" in url else url


def path_and_query(url: str) -> tuple[str, str]:
    """Return an address's path without a trailing slash, and its query without tracking parameters."""
    parts = _PARTS.match(_same_escapes(url))
    if not parts:
        return url, ""
    parameters = (parts[5] or "").split("&")
    return (parts[4] or "").rstrip("/"), "&".join(p for p in parameters if p and not _TRACKING.match(p))


def page_key(url: str) -> str:
    """Make a key that is equal for addresses that differ only in scheme, `www.`, a trailing slash or tracking.

    >>> page_key("http://www.example.com/soup/?utm_source=feed&size=2")
    'example.com/soup?size=2'
    """
    path, query = path_and_query(url)
    return f"{host_of(url)}{path}?{query}" if query else f"{host_of(url)}{path}"


def exact_url(url: str) -> str:
    """Return the address as a server sees it: scheme and host in lower case, no fragment, user or default port.

    >>> exact_url("HTTPS://Example.com:443#top")
    'https://example.com/'
    """
    parts = _PARTS.match(_same_escapes(url))
    if not parts or not parts[1]:
        return url
    scheme, host, port, path, query = parts.groups()
    authority = host.lower() if port in _DEFAULT_PORTS else f"{host.lower()}:{port}"
    return f"{scheme.lower()}://{authority}{path or '/'}" + (f"?{query}" if query else "")


def redirect_target(url: str, location: str) -> str | None:
    """Return where a Location header at `url` points, or None if that is no web address."""
    try:
        target = urljoin(url, location.strip())
        is_web = urlsplit(target).scheme in ("http", "https") and host_of(target)
    except ValueError:
        return None
    return target if is_web and location.strip() else None
