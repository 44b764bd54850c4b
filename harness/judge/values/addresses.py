"""Hold a page's addresses and language code against it."""

import re
from urllib.parse import unquote, urljoin

from harness.judge.values.results import AGREES, UNCHECKED
from harness.records.checks import FieldCheck
from harness.records.names import is_stand_in
from harness.records.stated import PageReading, Statement

_ADDRESS = re.compile(r"(?:https?:)?(?://)?(?:www\.)?([^/?#:]*)(?::\d+)?([^?#]*)", re.I)
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8})*", re.I)
_SAME_LANGUAGE = {"nb": "no", "nn": "no", "se": "sv", "dk": "da"}
# Sites serve one picture in many sizes: "soup-480x270.jpg".
_SIZE = re.compile(r"(?:-\d+x\d+|-scaled)*(?:\.\w{3,4})*$")


def host_of(url: str) -> str:
    """Give an address's host in lower case, without "www."."""
    return _host_and_path(url)[0]


def compare_host(host: str, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare a host with the page's. A scraper for several domains names one of them, so another is no fault."""
    return AGREES if host_of(host) == host_of(reading.url) else UNCHECKED


def compare_canonical_url(url: str, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare an address with the page's canonical link and with its own."""
    stated = [reading.url, *(str(statement.value) for statement in statements)]
    if url in stated or _resolved(url, reading) in (_resolved(address, reading) for address in stated):
        return AGREES
    return FieldCheck("differs", "wrong address") if statements and statements[0].weight != "hint" else UNCHECKED


def compare_image(url: str, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare an image with those that the page declares, in any size. Another of its pictures is no fault."""
    if is_stand_in(url) and statements and statements[0].weight != "hint":
        return FieldCheck("differs", "placeholder")
    if any(_picture(url) == _picture(str(statement.value)) for statement in statements):
        return AGREES
    return UNCHECKED if "/" in url or "." in url else FieldCheck("differs", "no address")


def compare_language(code: str, statements: list[Statement], reading: PageReading) -> FieldCheck:
    """Compare a language with those that the page declares. The region may differ."""
    stated = {_language(str(statement.value)) for statement in statements}
    if _language(code) in stated:
        return AGREES
    # Editors declare "en" by default, so a scraper may well know better.
    is_declared = any(len(language) <= 3 and language != "en" for language in stated)
    return FieldCheck("differs", "wrong language") if is_declared else UNCHECKED


def _host_and_path(url: str) -> tuple[str, str]:
    found = _ADDRESS.match(url.strip()[:2000])
    return (found[1].lower(), unquote(found[2]).rstrip("/")) if found else ("", "")


def _resolved(url: str, reading: PageReading) -> tuple[str, str]:
    try:
        return _host_and_path(urljoin(reading.url, url))
    except ValueError:
        return "", url


def _picture(url: str) -> str:
    return _SIZE.sub("", _host_and_path(url)[1].rpartition("/")[2][-200:])


def _language(code: str) -> str:
    tag = _LANGUAGE_TAG.fullmatch(first := code.partition(",")[0].strip().lower())
    return _SAME_LANGUAGE.get(tag[1], tag[1]) if tag else first
