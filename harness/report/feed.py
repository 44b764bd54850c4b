"""`feed.xml`: an Atom feed of the sure breaks (too clear to be chance) and their mendings."""

import uuid
from collections.abc import Iterable
from datetime import UTC, datetime, time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.files import write_atomically
from harness.phrases import count
from harness.report import wording
from harness.trends.changes import Change
from harness.trends.dashboard_data import DashboardData
from harness.trends.news import Notice

# The namespace of the ids. Another would make feed readers show every entry again.
_IDS = uuid.UUID("6f1d3c52-8a47-4be0-9d15-3e7c20b9a4f8")


class FeedEntry(NamedTuple):
    """A break or a mending, as the feed reports it."""

    notice: Notice  # its kind, host and dates as they were first reported, which make the entry's id
    change: Change  # as it is computed today; its dates may have shifted since
    told_at: float  # when it was first reported, in seconds since 1970


class Feed(NamedTuple):
    """What sets one team's feed apart from another's."""

    id: str
    site_url: str | None  # where the reports are served, ending with a slash
    title_prefix: str  # begins each title, and is part of each entry's id


def write_feed(path: Path, feed: Feed, data: DashboardData, entries: Iterable[FeedEntry]) -> None:
    """Write the file, the newest entry first. It has links only if the site's address is known.

    A relative link would do in a browser, but many feed readers leave it broken.
    """
    entries = sorted(entries, key=lambda entry: (-entry.change.day.toordinal(), entry.notice))
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    last_check = datetime.combine(data.days[-1], time(), UTC)
    _describe(
        root, feed.id, f"{feed.title_prefix}Health of recipe-scrapers", max([last_check, *map(_updated, entries)])
    )
    SubElement(SubElement(root, "author"), "name").text = "tardir"
    if feed.site_url:
        SubElement(root, "link", href=f"{feed.site_url}index.html")
        SubElement(root, "link", rel="self", href=f"{feed.site_url}feed.xml")
    for entry in entries:
        host = entry.notice.host
        change = entry.change
        element = SubElement(root, "entry")
        verb = "broke" if change.kind == "broke" else "is mended"
        title = f"{feed.title_prefix}{host} {verb}: {wording.change(change)}"
        # The permanent id is made of all of the notice's fields, in order. If they change, readers see a new entry.
        permanent_name = feed.title_prefix + " ".join(entry.notice)
        _describe(element, permanent_name, title, _updated(entry))
        SubElement(element, "published").text = f"{change.day}T00:00:00Z"
        SubElement(element, "category", term=change.kind)
        SubElement(element, "content").text = wording.printable(_summary(change))
        if feed.site_url:
            SubElement(element, "link", href=f"{feed.site_url}index.html#host={quote(host)}")
    indent(root)
    write_atomically(path, f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n')


def _updated(entry: FeedEntry) -> datetime:
    return max(datetime.fromtimestamp(entry.told_at, UTC), datetime.combine(entry.change.day, time(), UTC))


def _summary(change: Change) -> str:
    summary = f"Between {change.before.status.day} and {change.day}, on {count(change.after.pages)}"
    if change.after.status.version:
        summary += f" with {change.after.status.version}"
    return f"{summary}: {wording.changed_fields(change)}." if change.fields else f"{summary}."


def _describe(element: Element, name: str, title: str, updated: datetime) -> None:
    """Add the id, the title and the time that Atom requires of a feed and of each entry. `name` decides the id."""
    SubElement(element, "id").text = uuid.uuid5(_IDS, name).urn
    SubElement(element, "title").text = wording.printable(title)
    SubElement(element, "updated").text = updated.isoformat().replace("+00:00", "Z")
