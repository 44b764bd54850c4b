"""Keeps the work that a process does once (lazy imports, compiled patterns, caches) out of every page's costs.

Parsing a made-up page gets most of that work done before any fork. It also gives the *pace*: the CPU seconds that each
step takes for one tag of a page. A real page on which a step is much slower may have met some other first use, and is
measured a second time.
"""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from harness.probe.adapter import ImportedLibrary
from harness.probe.meter import Meter
from harness.probe.reading import read_page
from harness.probe.waiting import OverTimeError, time_limit
from harness.records.parsing import SOUP, UNREAD_SOUP, Parse

SecondsByStep = Mapping[str, float]  # for each step, its CPU seconds for one of the page's tags
# A step may overrun by half of what the whole page should take, but by no less and no more than these seconds.
_LEAST_MARGIN = 0.004
_MOST_MARGIN = 0.03
_WARM_UP_PARSES = 3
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
_ROW = '<li class="a b"><a href="/x?a=1&amp;b=2">Toast&nbsp;&#233;</a><br/><img src=x alt=""></li>'
_PAGE = (
    '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><meta property="og:site_name" content="Toast">'
    "<title>Toast</title><style>a {}</style>"
    f'<link rel="canonical" href="/toast"><script type="application/ld+json">{json.dumps(_RECIPE)}</script></head>'
    '<body><!-- list --><p itemscope itemtype="https://schema.org/Thing"><b itemprop="name">Toast</b></p>'
    f"<ul>{_ROW * 40}</ul></body></html>"
)


def warm_up(library: ImportedLibrary, meter: Meter, seconds: float) -> SecondsByStep:
    """Parse a made-up page a few times, within the time limit (a second at least), and give each step's best pace."""
    # A class of its own, because some releases alter a scraper's class each time that they use it.
    members: dict[str, Any] = {"host": classmethod(lambda _: _HOST)}
    library.register(_HOST, type(library.base_class)("WarmUp", (library.base_class,), members))
    # Many releases use selectors only in their scrapers, and each of those pages would be measured twice.
    if selectors := sys.modules.get("soupsieve"):
        selectors.compile("ul.a > li[class='b']:not(#c), p:nth-child(2), p:-soup-contains('d')")
    best: dict[str, float] = {}
    with suppress(MemoryError, OverTimeError), time_limit(max(seconds, 1)):
        for number in range(_WARM_UP_PARSES):
            # No two texts are the same, in case the library keeps its results by the text.
            parse = read_page(library, meter, "", f"https://{_HOST}/toast", _PAGE + "\n" * number, lambda _: None)
            best = {step: min(pace, best.get(step, pace)) for step, pace in pace_of(parse, _PAGE).items()}
    meter.start("")
    library.network.asked_for = None
    return best


def pace_of(parse: Parse, text: str) -> SecondsByStep:
    """Divide the time of each step by the page's tags, which foretell it far better than its bytes do."""
    tags = text.count("<") + 1
    return {step: seconds / tags for step, seconds in parse.steps.items()}


def is_slower_than_expected(parse: Parse, text: str, *paces: SecondsByStep) -> bool:
    """Tell whether a step took clearly longer than the slowest of `paces` predicts."""
    tags = text.count("<") + 1
    expected = {step: tags * max(pace.get(step, 0) for pace in paces) for step in parse.steps}
    margin = min(max(sum(expected.values()) / 2, _LEAST_MARGIN), _MOST_MARGIN)
    # The soup varies most, and is built by Beautiful Soup alone, which the made-up page has warmed.
    steps = parse.steps.keys() - {SOUP, UNREAD_SOUP}
    return any(parse.steps[step] > expected[step] + margin for step in steps)
