"""Which repairs are kept, and which are safe. The verdicts are scripted here; the command's tests run a release."""

import pytest

from harness.fix.effects import effects_of
from harness.fix.search import Search, TrialPage, pages_to_learn_from
from harness.fix.source import ScraperSource
from harness.page.reading import read_page
from tests.support.examples import URL, verdict
from tests.support.pages import recipe

PAGE = recipe()
NOTHING, RIGHT, WRONG = (verdict(PAGE, yields=value) for value in (None, "4 servings", "9 servings"))
SOURCE = """from ._abstract import AbstractScraper


class Soup(AbstractScraper):
    def host(cls):
        pass

    def yields(self):
        return self.soup.find("b", class_="old")
"""


def finding(before, after, others=(), untested=()):
    """Search where every repair gives `after`. `others` has further pages: each one's role, before and after."""
    roles = ["sample"] * len(before) + [role for role, _, _ in others]
    pages = {
        at: TrialPage("a.example", role, f"{URL}-{at}", lambda: (read_page(PAGE, URL), PAGE))
        for at, role in enumerate(roles)
    }
    old, new = [*before, *(each[1] for each in others)], [*after, *(each[2] for each in others)]
    search = Search(ScraperSource(SOURCE, "Soup", ["yields"]), pages, dict(enumerate(before)), [], untested).run()
    trial = next(search)
    try:
        while True:
            trial = search.send({at: (old if trial.source == SOURCE else new)[at] for at in trial.positions})
    except StopIteration as end:
        return end.value


def test_each_kind_of_page_is_learnt_from_and_held_out():
    verdicts = dict(enumerate([RIGHT] * 90 + [NOTHING] * 4))
    chosen = pages_to_learn_from(verdicts)
    assert (len(chosen), sum(at >= 90 for at in chosen)) == (20, 2)
    assert pages_to_learn_from(dict(enumerate([NOTHING] * 6))) == [0, 2, 4]
    assert pages_to_learn_from(dict(enumerate([NOTHING] * 3))) == [0, 1, 2]


def test_a_repair_that_fills_a_gap_is_safe_and_the_old_code_stays():
    found = finding([NOTHING] * 6, [RIGHT] * 6)
    assert 'self.soup.find("b", class_="old")' in found.safe.source
    assert (found.draft, found.learnt_from, found.reasons) == (None, 3, {})


def test_the_markup_never_safely_overrules_an_override():
    found = finding([WRONG] * 6, [RIGHT] * 6)
    assert found.safe is None
    assert "overrule the scraper's own code" in found.draft.repairs[0].ruling.doubt


@pytest.mark.parametrize(
    ("before", "after", "others", "reason"),
    [
        ([NOTHING] * 4 + [RIGHT] * 2, [RIGHT] * 5 + [NOTHING], [], "mends 4 pages, but makes 1 worse"),
        ([NOTHING] * 6, [RIGHT, NOTHING] * 3, [], "only the pages that it was learnt from"),
        ([NOTHING] * 6, [RIGHT, WRONG] * 3, [], "is wrong on 3"),
        ([NOTHING], [WRONG], [], "neither the markup nor a selector"),
        ([NOTHING], [verdict(PAGE, yields="Servings: 4")], [], "not the library's form"),
        ([NOTHING], [RIGHT], [("relative", RIGHT, WRONG)], "makes 1 worse, such as"),
        ([NOTHING], [RIGHT], [("case", RIGHT, NOTHING)], "not for the better"),
        ([NOTHING], [RIGHT], [("case", NOTHING, WRONG)], "not for the better"),
        ([NOTHING], [RIGHT], [("case", WRONG, RIGHT)], "not for the better"),
    ],
)
def test_a_repair_that_fails_on_other_pages_is_not_even_a_draft(before, after, others, reason):
    found = finding(before, after, others)
    assert (found.safe, found.draft) == (None, None)
    assert reason in found.reasons["yields"]


def test_harm_on_another_date_makes_a_draft():
    found = finding([NOTHING], [RIGHT], [("other date", RIGHT, WRONG)])
    assert (found.safe, found.draft.repairs[0].ruling.shows_harm) == (None, True)


def test_a_field_is_safely_mended_while_another_keeps_the_page_at_zero():
    found = finding(*([verdict(PAGE, title=None, yields=value)] for value in (None, "4 servings")))
    assert ([each.repair.field for each in found.safe.repairs], list(found.reasons)) == (["yields"], ["title"])


def test_declaring_a_stated_value_absent_is_no_repair():
    hidden = verdict(PAGE, not_provided=["yields"], yields=None)
    assert effects_of({0: NOTHING}, {0: hidden})["yields"].worse == {0}


def test_the_same_address_on_other_dates_is_not_held_out(monkeypatch):
    others = [("other date", NOTHING, RIGHT)] * 2
    assert "not learnt from" in finding([NOTHING], [RIGHT], others).safe.repairs[0].ruling.witness
    monkeypatch.setattr("harness.fix.search.page_key", lambda _: "one address")
    assert "not learnt from" not in finding([NOTHING], [RIGHT], others).safe.repairs[0].ruling.witness
