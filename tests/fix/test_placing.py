"""New code beside the old. The methods are run, on a stand-in for a page that answers each lookup."""

import textwrap
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.fix.placing import Method, Reader
from harness.fix.source import ScraperSource
from harness.records.parsing import Parse, no_errors

BODIES = [
    'found = self.soup.find("a")\nif found:\n    return found.text',
    'found = self.soup.find("a")\nif not found:\n    return None\nreturn found.text',
    'return self.soup.find("a").text',
    '"""Why."""\n# How.\nfound = self.soup.find("a") or self.soup.find("b")\nreturn found and found.text  # So.',
    'if found := self.soup.find("a"):\n    return found.text\nreturn "a constant"',
    'if found := self.soup.find("a"):\n    return found.text\n# Nothing.\nraise ValueError',
    'text = ""\nfor name in "ab":\n    if found := self.soup.find(name):\n        text += found.text\nreturn text',
]
READER = Reader("", "new.text", "new", 'new = self.soup.find("c")')


def scraper_with(body):
    method = textwrap.indent(f"def title(self):\n{textwrap.indent(body, '    ')}\n", "    ")
    return ScraperSource(f"import re\n\n\nclass Soup:\n{method}", "Soup", ["title"])


def title_of(scraper, page):
    exec(scraper.text, names := {})
    soup = SimpleNamespace(find=lambda name: SimpleNamespace(text=page[name]) if name in page else None)
    try:
        return names["Soup"].title(SimpleNamespace(soup=soup))
    except (AttributeError, ValueError) as error:
        return type(error)


def filled(scraper):
    raised = {"title": {"type": "AttributeError", "own": False, "frames": []}}
    gaps = [Parse("", (), {}, no_errors() | errors, 0, 0) for errors in ({}, {"raised": raised})]
    return [scraper.edited(repair.methods) for repair in Method(scraper, "title").filling(READER, gaps)]


@pytest.fixture(scope="module", params=BODIES)
def old_and_filled(request):
    return (old := scraper_with(request.param)), filled(old)


@given(st.dictionaries(st.sampled_from("abc"), st.sampled_from(["", "Soup", "Stew"])))
def test_filling_changes_nothing_where_the_old_code_gives_a_value_or_the_new_finds_none(old_and_filled, page):
    old, patched = old_and_filled
    was = title_of(old, page)
    for new in patched:
        assert title_of(new, page) in ([was] if (was and isinstance(was, str)) or "c" not in page else [was, page["c"]])


def test_a_gap_is_filled_and_every_comment_stays(old_and_filled):
    old, patched = old_and_filled
    assert title_of(old, {}) == "a constant" or "New" in [title_of(new, {"c": "New"}) for new in patched]
    remarks = [remark for remark in ('"""Why."""', "# How.", "# So.", "# Nothing.") if remark in old.text]
    assert all(remark in new.text for remark in remarks for new in patched)
