"""New code beside the old. The methods are run, on a stand-in for a page that answers each lookup."""

import textwrap
import traceback
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.fix.placing import FieldCode, Method, Repair, patched
from harness.fix.repairs import with_plain_groups
from harness.fix.source import ScraperSource
from harness.records.parsing import Parse, no_errors

BODIES = [
    'found = self.soup.find("a")\nif found:\n    return found.text',
    'found = self.soup.find("a")\nif not found:\n    return None\nreturn found.text',
    'return self.soup.find("a").text',
    'return "".join([\n    self.soup.find("a").text,\n])',
    'return "".join(\n    each.text for each in [self.soup.find("a")] if each\n)',
    'found = self.soup.find("a")\nreturn found.text',
    'return (\n    self.soup.find(\n        "a",\n    )\n    .text  # So.\n)',
    '"""Why."""\n# How.\nfound = self.soup.find("a") or self.soup.find("b")\nreturn found and found.text  # So.',
    'if found := self.soup.find("a"):\n    return found.text\nreturn "a constant"',
    'if found := self.soup.find("a"):\n    return found.text\n# Nothing.\nraise ValueError',
    'text = ""\nfor name in "ab":\n    if found := self.soup.find(name):\n        text += found.text\nreturn text',
]
READER = FieldCode("", "new.text", "new", 'new = self.soup.find("c")', or_blank="new and new.text")


def scraper_with(body, **others):
    methods = (
        f"def {name}(self):\n{textwrap.indent(code, '    ')}\n" for name, code in {"title": body, **others}.items()
    )
    return ScraperSource(
        "import re\n\n\nclass Soup:\n" + textwrap.indent("\n".join(methods), "    "), "Soup", ["title"]
    )


def built(scraper, page):
    exec(compile(scraper.text, "recipe_scrapers/soup.py", "exec"), names := {"group_ingredients": lambda *_: int("")})
    soup = names["Soup"]()
    soup.soup = SimpleNamespace(find=lambda name: SimpleNamespace(text=page[name]) if name in page else None)
    return soup


def title_of(scraper, page):
    try:
        return built(scraper, page).title()
    except (AttributeError, ValueError) as error:
        return type(error)


def parse_of(scraper, page):
    errors = no_errors()
    try:
        built(scraper, page).title()
    except Exception as error:
        frames = [(each.filename, each.lineno, each.name) for each in traceback.extract_tb(error.__traceback__)]
        errors["raised"] = {
            "title": {"type": type(error).__name__, "message": str(error), "own": False, "frames": frames}
        }
    return Parse("", (), {}, errors, 0, 0)


def filled(scraper):
    repairs = Method(scraper, "title").filling(READER, [parse_of(scraper, {})])
    return [patched(scraper, [repair]) for repair in repairs if not repair.code.doubt]


@pytest.fixture(scope="module", params=BODIES)
def old_and_filled(request):
    return (old := scraper_with(request.param)), filled(old)


@given(st.dictionaries(st.sampled_from("abc"), st.sampled_from(["", "Soup", "Stew"])))
def test_filling_changes_nothing_where_the_old_code_gives_a_value(old_and_filled, page):
    old, mended = old_and_filled
    was = title_of(old, page)
    for new in mended:
        assert title_of(new, page) in ([was] if was and isinstance(was, str) else [was, page.get("c")])


def test_a_gap_is_filled_and_every_comment_stays(old_and_filled):
    old, mended = old_and_filled
    assert title_of(old, {}) == "a constant" or "New" in [title_of(new, {"c": "New"}) for new in mended]
    remarks = [remark for remark in ('"""Why."""', "# How.", "# So.", "# Nothing.") if remark in old.text]
    assert all(remark in new.text for remark in remarks for new in mended)


def test_no_repair_without_a_doubt_catches_an_exception(old_and_filled):
    assert not any("except" in new.text for new in old_and_filled[1])


def test_a_crash_that_no_guard_ends_is_caught_only_with_a_doubt():
    old = scraper_with('return {}["name"]')
    [repair] = Method(old, "title").filling(READER, [parse_of(old, {})])
    assert "it catches KeyError" in repair.code.doubt


def test_a_crash_in_a_helper_is_guarded_there_and_in_its_twin():
    helper = 'text = self.soup.find("{}").text\nif text:\n    return text\nreturn ""'
    old = scraper_with("return self.first() + self.second()", first=helper.format("a"), second=helper.format("b"))
    [repair] = Method(old, "title").guarding([parse_of(old, {"b": "Soup"})], is_stated=True)
    new = patched(old, [repair])
    assert [title_of(new, {name: "Soup"}) for name in "abc"] == ["Soup", "Soup", ""]
    assert built(new, {}).first() == ""


def test_a_guard_alone_does_not_hide_a_value_that_the_page_states():
    old = scraper_with('return self.soup.find("a").text')
    method, gaps = Method(old, "title"), [parse_of(old, {})]
    assert [len(list(method.guarding(gaps, is_stated=is_stated))) for is_stated in (True, False)] == [0, 1]


def test_groups_that_are_caught_make_a_draft_of_the_ingredients_repair():
    old = scraper_with("pass", ingredient_groups="return group_ingredients()")
    errors = no_errors() | {"raised": {"ingredient_groups": {"type": "ValueError", "own": False, "frames": []}}}
    [repair] = with_plain_groups(old, Repair("ingredients", "fills", READER, {}), [Parse("", (), {}, errors, 0, 0)])
    assert "it catches ValueError" in repair.code.doubt


@pytest.mark.parametrize(
    ("body", "guard"),
    [
        ('text = None\nreturn re.search("a", text)', "if not text:"),
        ("return re.findall('a', '')[0]", "if not matches:"),
        ('return self.soup.find("a")["content"]', "if not element:"),
        (
            'return group_ingredients([], self.soup, "h3", "li")',
            'if not self.soup.select("li"):',
        ),
    ],
)
def test_each_kind_of_lookup_gets_its_guard(body, guard):
    assert guard in filled(scraper_with(body))[0].text
