"""Does once what the library does on its first page (lazy imports, caches), so that no page is charged for it."""

import json
from contextlib import suppress
from typing import Any

from harness.probe.adapter import Library
from harness.probe.meter import Meter
from harness.probe.reading import read_page
from harness.probe.waiting import OverTimeError, time_limit

_HOST = "warm-up.invalid"
_RECIPE = {
    "@context": "https://schema.org",
    "@type": "Recipe",
    "name": "Toast &amp; butter",
    "author": {"@type": "Person", "name": "tardir"},
    "image": f"https://{_HOST}/toast-800x600.jpg",
    "totalTime": "PT5M",
    "recipeYield": "2 slices",
    "recipeIngredient": ["2 slices of bread", "10 g butter"],
    "recipeInstructions": [{"@type": "HowToStep", "text": "Toast the bread, and <b>butter</b> it."}],
}
_ROW = '<li class="a b" itemprop="name"><a href="/x?a=1&amp;b=2">Toast&nbsp;&#233;</a><br/><img src=x alt=""></li>'
_PAGE = (
    '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><meta property="og:site_name" content="Toast">'
    "<title>Toast</title><style>a {}</style>"
    f'<link rel="canonical" href="/toast"><script type="application/ld+json">{json.dumps(_RECIPE)}</script></head>'
    f'<body><!-- list --><ul itemscope itemtype="https://schema.org/ItemList">{_ROW * 20}</ul></body></html>'
)


def warm_up(library: Library, meter: Meter, seconds: float) -> None:
    """Parse a made-up page a few times, for at most `seconds`, or one second if that is more."""
    # A class of its own, because some releases alter a scraper's class each time that they use it.
    members: dict[str, Any] = {"host": classmethod(lambda _: _HOST)}
    library.register(_HOST, type(library.base_class)("WarmUp", (library.base_class,), members))
    with suppress(MemoryError, OverTimeError), time_limit(max(seconds, 1)):
        for _ in range(3):
            read_page(library, meter, "", f"https://{_HOST}/toast", _PAGE, lambda _: None)
    meter.start("")
    library.network.asked_for = None
