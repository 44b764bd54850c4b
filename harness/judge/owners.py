"""Who can mend a fault: the site, if its markup is wrong in a way that no tidying mends, or else the library."""

from typing import Literal

Owner = Literal["library", "site"]
# The kinds of fault that no tidying can mend, with what the site's markup then does.
# Any other is the library's: entities, tags, glued or stray words, headings or labels among the lines, a doubled list,
# one lump, the site's name in the title, a wrong type, a crash, and a value that the markup merely leaves out.
SITE_FAULTS = {
    "lacks lines": "leaves out lines that the page shows",
    "adds lines": "has lines that the recipe on the page does not have",
    "names lost": "leaves out the names of foods",
    "words lost": "cuts lines short",
    "amounts lost": "leaves out amounts",
    "amounts changed": "has other amounts than the page",
    "units lost": "leaves out units",
    "units changed": "has other units than the page",
    "foods changed": "has other foods than the page",
    "steps out of order": "has the steps in another order than the page",
    "placeholder": "has a placeholder where the page has a value",
    "wrong time": "has another time than the page",
    "impossible time": "has another time than the page",
    "wrong number": "has another number than the page",
    "wrong unit": "has another unit than the page",
    "no number": "lacks the number that the page shows",
    "impossible yield": "has another number than the page",
    "wrong author": "names another author than the page",
    "an address for a name": "has a web address for a name",
    "wrong title": "has another title than the page",
    "an address for a title": "has a part of a web address for a title",
    "lacks part of the title": "has only a part of the title",
}


def owner(kind: str, *, as_markup: bool, in_shared_code: bool = False) -> Owner:
    """Name the owner of a kind of fault.

    `as_markup` says that the scraper gave just what the markup says. `in_shared_code` says that the fault was traced to
    a function that the library's scrapers share. It is then the library's, whatever its kind.

    >>> owner("units lost", as_markup=True), owner("units lost", as_markup=False), owner("entity", as_markup=True)
    ('site', 'library', 'library')
    """
    return "site" if as_markup and kind in SITE_FAULTS and not in_shared_code else "library"
