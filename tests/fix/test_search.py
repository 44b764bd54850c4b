"""Which repairs are kept. The verdicts on each trial are scripted here; the command's tests run a real release."""

import pytest

from harness.fix.effects import effects_of
from harness.fix.search import Search, pages_to_learn_from
from harness.fix.source import ScraperSource
from tests.support.examples import verdict
from tests.support.pages import recipe

PAGE = recipe()
NOTHING, RIGHT, WRONG = (verdict(PAGE, yields=value) for value in (None, "4 servings", "9 servings"))
SOURCE = """from ._abstract import AbstractScraper


class Soup(AbstractScraper):
    def host(cls):
        pass

    def yields(self):
        return None
"""


def finding(before, after):
    """Search where the only repair is to delete the override, which gives `after`."""
    search = Search(ScraperSource(SOURCE, "Soup", ["yields"]), dict(enumerate(before)), lambda _: None, []).run()
    trial = next(search)
    try:
        while True:
            trial = search.send({at: after[at] for at in trial.positions})
    except StopIteration as end:
        return end.value


def test_each_kind_of_page_is_learnt_from_and_held_out():
    verdicts = dict(enumerate([RIGHT] * 90 + [NOTHING] * 4))
    chosen = pages_to_learn_from(verdicts)
    assert (len(chosen), sum(at >= 90 for at in chosen)) == (20, 2)
    assert pages_to_learn_from(dict(enumerate([NOTHING] * 6))) == [0, 2, 4]
    assert pages_to_learn_from(dict(enumerate([NOTHING] * 3))) == [0, 1, 2]


def test_a_repair_that_mends_the_sample_is_kept():
    found = finding([NOTHING] * 6, [RIGHT] * 6)
    assert ("def yields" in found.source, found.learnt_from, found.unmended) == (False, 3, {})


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ([NOTHING] * 4 + [RIGHT] * 2, [RIGHT] * 5 + [NOTHING], "mends 4 pages, but makes 1 worse"),
        ([NOTHING] * 6, [RIGHT, NOTHING] * 3, "only the pages that it was learnt from"),
        ([NOTHING] * 6, [RIGHT, WRONG] * 3, "gives a wrong value on 3"),
        ([NOTHING], [WRONG], "neither the markup nor a selector"),
    ],
)
def test_a_repair_that_fails_on_other_pages_is_not_offered(before, after, reason):
    found = finding(before, after)
    assert not found.repairs
    assert reason in found.reasons


def test_declaring_a_stated_value_absent_is_no_repair():
    hidden = verdict(PAGE, not_provided=["yields"], yields=None)
    assert effects_of({0: NOTHING}, {0: hidden})["yields"].worse == {0}
