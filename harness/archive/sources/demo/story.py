"""What happens to each of the demo's hosts."""

from datetime import date
from typing import NamedTuple

FIRST_YEAR = 2020
# The last crawl in which something happens. Later ones repeat it.
LAST_CHAPTER = date(2026, 11, 20)
# The host that the demo proposes a patch for.
TO_FIX = "castironketo.net"


class Chapter(NamedTuple):
    """What a host's pages are like from one day on."""

    since: date
    pages: int
    # "no-markup", "no-time", "doubled", "quarts", "shell", an HTTP status, or the host that they redirect to.
    trouble: str | None = None
    every: int = 1  # Every so many pages have the trouble.


_START = date(FIRST_YEAR, 1, 1)
MAY_2025, NOVEMBER_2025, MAY_2026, NOVEMBER_2026 = (date(year, month, 1) for year in (2025, 2026) for month in (5, 11))

STORY: dict[str, tuple[Chapter, ...]] = {
    "copykat.com": (Chapter(_START, 20), Chapter(NOVEMBER_2026, 20, "no-markup")),
    "cookieandkate.com": (Chapter(_START, 10), Chapter(MAY_2026, 10, "no-markup"), Chapter(NOVEMBER_2026, 10)),
    TO_FIX: (Chapter(_START, 6, "no-time"),),
    "figjar.com": (Chapter(_START, 6), Chapter(MAY_2026, 6, "doubled", 2)),
    "cafedelites.com": (Chapter(_START, 6), Chapter(NOVEMBER_2026, 6, "503")),
    "bakingmischief.com": (Chapter(_START, 5), Chapter(MAY_2026, 5, "addapinch.com")),
    "addapinch.com": (Chapter(_START, 0), Chapter(MAY_2026, 5)),
    # Its pages never change, but after 15.2.1 its scraper looks for more than they have.
    "acouplecooks.com": (Chapter(_START, 5),),
    "chefsavvy.com": (Chapter(_START, 5), Chapter(NOVEMBER_2026, 5, "shell")),
    "budgetbytes.com": (Chapter(_START, 22, "404", 11),),
    "breadtopia.com": (Chapter(_START, 5), Chapter(MAY_2026, 0)),
    # Their markup is right, and the library's `get_yields` makes servings of it.
    "natashaskitchen.com": (Chapter(_START, 4, "quarts", 2),),
    "minimalistbaker.com": (Chapter(_START, 4, "quarts", 4),),
    "closetcooking.com": (Chapter(_START, 1),),
    "celebratingsweets.com": (Chapter(_START, 0),),
}
