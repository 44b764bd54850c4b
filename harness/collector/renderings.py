"""Storing and finding renderings: what pages looked like after their scripts ran.

The HTML and the thumbnail go into a WARC file. Beside it, each page has a copy of its newest thumbnail and a small
JSON *note*, so that `tardir debug` can find them without reading the WARC files. Needs neither Scrapy nor Playwright.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from harness.addresses import host_of, page_key
from harness.collector.warcs import Warc
from harness.files import write_atomically


@dataclass(frozen=True)
class Rendering:
    """Where a page's rendering is stored, and what it showed."""

    recipe_only_after_scripts: bool
    warc: Path
    thumbnail: Path
    hosts_not_loaded: tuple[str, ...] = ()
    """Other hosts whose scripts or data the page asked for in vain."""


def folder_of(data_dir: Path, host: str) -> Path:
    """Return the folder of a host's renderings."""
    return data_dir / "rendered" / host


def _note_of(data_dir: Path, url: str) -> Path:
    """Return the path of a page's note, which is the same for each of the page's addresses."""
    name = hashlib.sha256(page_key(url).encode(errors="replace")).hexdigest()[:24]
    return folder_of(data_dir, host_of(url)) / f"{name}.json"


def keep(
    data_dir: Path, warc: Warc, url: str, html: str, png: bytes, *, only_after_scripts: bool, not_loaded: set[str]
) -> None:
    """Store a page's rendered HTML and thumbnail, and the note by which `find` finds them."""
    warc.add_resource(f"urn:rendered:{url}", "text/html; charset=utf-8", html.encode(errors="replace"))
    warc.add_resource(f"urn:thumbnail:{url}", "image/png", png)
    note = _note_of(data_dir, url)
    write_atomically(note.with_suffix(".png"), png)
    facts = {
        "url": url,
        "warc": warc.path.name,
        "recipe_only_after_scripts": only_after_scripts,
        "hosts_not_loaded": sorted(not_loaded),
    }
    write_atomically(note, json.dumps(facts))


def find(data_dir: Path, url: str) -> Rendering | None:
    """Return the newest rendering of a page, under any of its addresses, or None."""
    note = _note_of(data_dir, url)
    if not note.is_file():
        return None
    facts = json.loads(note.read_bytes())
    return Rendering(
        facts["recipe_only_after_scripts"],
        note.with_name(facts["warc"]),
        note.with_suffix(".png"),
        tuple(facts["hosts_not_loaded"]),
    )
