"""`feed.xml`: an Atom feed of the sure breaks and mendings."""

import uuid
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from harness.files import write_atomically
from harness.phrases import count
from harness.report import wording
from harness.trends.dashboard_data import DashboardData
from harness.trends.news import News, Notice
from harness.trends.status import in_words

_IDS = uuid.UUID("6f1d3c52-8a47-4be0-9d15-3e7c20b9a4f8")


def write_feed(path: Path, data: DashboardData, entries: Mapping[Notice, News]) -> None:
    """Write the file, the newest entry first. Its links are relative, so it works wherever the dashboard is served."""
    feed, mark = Element("feed", xmlns="http://www.w3.org/2005/Atom"), "Made-up demo: " * data.made_up
    _describe(feed, mark, f"{mark}Health of recipe-scrapers", data.days[-1], "index.html")
    SubElement(SubElement(feed, "author"), "name").text = "tardir"
    for notice, news in sorted(entries.items(), key=lambda item: (-item[1].day.toordinal(), item[0])):
        entry, (before, after) = SubElement(feed, "entry"), news.change
        title = f"{mark}{news.host} {'broke' if news.kind == 'broke' else 'is mended'}: {wording.change(news.change)}"
        _describe(entry, mark + " ".join(notice), title, news.day, f"index.html#host={quote(news.host)}")
        SubElement(entry, "category", term=news.kind)
        release, what = after.version and f" with {after.version}", in_words(after)
        summary = f"Between {before.day} and {news.day}, on {count(after.pages)}{release or ''}{what and f': {what}'}."
        SubElement(entry, "summary").text = wording.printable(summary)
    indent(feed)
    write_atomically(path, f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(feed, encoding="unicode")}\n')


def _describe(element: Element, name: str, title: str, day: date, link: str) -> None:
    SubElement(element, "id").text = uuid.uuid5(_IDS, name).urn
    SubElement(element, "title").text = wording.printable(title)
    SubElement(element, "updated").text = f"{day}T00:00:00Z"
    SubElement(element, "link", href=link)
