"""What a page calls its recipe."""

from harness.page.values.declared import Declared, site_names, title_parts
from harness.page.values.locating import Locate
from harness.records.checks import MARKUP
from harness.records.names import shared_words
from harness.records.stated import PageReading, Statement

_LONGEST_TITLE = 200
_MOST_HEADINGS = 8
# How well a heading of each level must fit the page's other names to be its title.
_LEAST_FIT = {"h1": 0.5, "h2": 0.9, "h3": 0.9}


def read_titles(reading: PageReading, declared: Declared, locate: Locate) -> list[Statement]:
    """State the title: the markup's if the page bears it out, the main heading, and those of the browser's tab."""
    sites = {name.casefold() for name in site_names(declared)}
    tabs = declared.get("og:title", [])[:1] + declared.get("title", [])[:1]
    subjects = [part for tab in tabs for part in [p for p in title_parts(tab) if p.casefold() not in sites][:1]]
    marked = (reading.markup.get("name") or reading.markup.get("headline") or [])[:1]
    of_markup = [Statement(name, MARKUP) for name in marked]
    of_tab = [Statement(subject, MARKUP, weight="open") for subject in subjects]
    heading = _main_heading(reading, marked + tabs + subjects, sites)
    if heading is None:
        return of_markup + of_tab
    element = reading.elements[reading.lines[heading].element]
    text = reading.text_of(element.start, element.end)[:_LONGEST_TITLE]
    if any(shared_words(name, text) or _has_line(reading, name) for name in marked):
        return [*of_markup, Statement(text, ""), *of_tab]
    return [Statement(text, locate(heading, text)), *of_tab]


def _has_line(reading: PageReading, name: str) -> bool:
    return name.casefold() in (line.text.casefold() for line in reading.lines if not line.is_link)


def _main_heading(reading: PageReading, names: list[str], sites: set[str]) -> int | None:
    """Find the line of the highest heading that the page's other names bear out, since an `h1` may be a logo."""
    lines = reading.lines
    starts: dict[str, list[int]] = {tag: [] for tag in _LEAST_FIT}
    for element in reading.elements:
        if element.tag in starts and lines[element.start].text.casefold() not in sites:
            starts[element.tag].append(element.start)
    for tag, least in _LEAST_FIT.items():
        fits = {index: _fit(lines[index].text, names) for index in starts[tag][:_MOST_HEADINGS]}
        if fits and max(fits.values()) >= least:
            return max(fits, key=fits.__getitem__)
    plain = [index for index in starts["h1"] if not lines[index].is_link]
    names_agree = any(shared_words(names[0], other) for other in names[1:] if other != names[0])
    return plain[0] if len(plain) == 1 and not names_agree else None


def _fit(heading: str, names: list[str]) -> float:
    """Give the share of a heading's words that a name has, less a little for the name's words that it lacks."""
    return max((shared_words(heading, name) * (0.8 + 0.2 * shared_words(name, heading)) for name in names), default=0)
