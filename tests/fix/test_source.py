"""Edits to a scraper's file."""

import subprocess

import black
import pytest

from harness.fix.repairs import repairs_for, without_setup
from harness.fix.source import ScraperSource, method_of, unified_diff
from tests.support.examples import examples
from tests.support.pages import recipe

FIELDS = ("author", "title", "ingredients", "yields")
OLD = """# mypy: allow-untyped-defs
import re

from ._abstract import AbstractScraper
from ._utils import get_yields, normalize_string

NUMBER = re.compile("[0-9]+")


class Soup(AbstractScraper):
    @classmethod
    def host(cls):
        return "example.com"

    # The markup had none.
    def title(self):
        return normalize_string(self._clean(self.soup.h1.text))

    def _clean(self, text):
        return NUMBER.sub("", text)

    def yields(self):
        return get_yields(self.soup.b)
"""
HEAD = """class Soup(AbstractScraper):
    @classmethod
    def host(cls):
        return "example.com"
"""


def repaired(text, methods, used_elsewhere=()):
    new = ScraperSource(text, "Soup", FIELDS, used_elsewhere).edited(methods).text
    assert new == black.format_str(new, mode=black.Mode())
    return new


def test_deleting_an_override_takes_along_all_that_only_it_used():
    assert repaired(OLD, {"title": ""}) == (
        "# mypy: allow-untyped-defs\nfrom ._abstract import AbstractScraper\nfrom ._utils import get_yields\n\n\n"
        f"{HEAD}\n    def yields(self):\n        return get_yields(self.soup.b)\n"
    )
    assert "NUMBER = re.compile" in repaired(OLD, {"title": ""}, used_elsewhere={"_clean"})


def test_a_new_method_stands_in_the_librarys_order_and_brings_its_imports():
    method = method_of("author", ["raise StaticValueException(return_value=json.dumps(get_minutes('1')))"])
    new = repaired(OLD, {"author": method})
    assert new.index("def host") < new.index("def author") < new.index("# The markup had none")
    assert new.startswith(
        "# mypy: allow-untyped-defs\nimport json\nimport re\n\nfrom ._abstract import AbstractScraper\n"
        "from ._exceptions import StaticValueException\nfrom ._utils import get_minutes, get_yields, normalize_string\n"
    )


def test_code_away_from_the_edit_keeps_its_layout():
    old = OLD.replace('"[0-9]+"', "'[0-9]+'")
    assert "'[0-9]+'" in ScraperSource(old, "Soup", FIELDS).edited({"yields": ""}).text


@pytest.mark.parametrize(
    ("misuse", "right"),
    [
        (
            'raise FieldNotProvidedByWebsiteException("None here")',
            "FieldNotProvidedByWebsiteException(return_value=None)",
        ),
        ("raise FieldNotProvidedByWebsiteException", "FieldNotProvidedByWebsiteException(return_value=None)"),
        ('raise StaticValueException("Ann")', 'StaticValueException(return_value="Ann")'),
        ('return StaticValueException(return_value="Ann")', 'StaticValueException(return_value="Ann")'),
        ('raise StaticValueException(return_value="Ann")', None),
    ],
)
def test_a_misused_exception_is_corrected_and_its_comments_stay(misuse, right):
    method = f"    def author(self):\n        # Why.\n        {misuse}  # How.\n"
    text = f"from ._abstract import AbstractScraper\n\n\n{HEAD}\n{method}"
    repairs = repairs_for(ScraperSource(text, "Soup", FIELDS), examples("author", recipe()), None)
    corrected = [repaired(text, each.methods).splitlines()[-2:] for each in repairs if each.kind == "corrects"]
    assert corrected == [["        # Why.", f"        raise {right}  # How."]] * bool(right)


def test_a_failing_setup_goes_with_the_methods_that_need_it():
    text = OLD.replace("NUMBER.sub", "self.pattern.sub") + "\n    def __init__(self):\n        self.pattern = NUMBER\n"
    new = repaired(text, without_setup(ScraperSource(text, "Soup", FIELDS)).methods)
    assert list(ScraperSource(new, "Soup", FIELDS).methods) == ["host", "yields"]


@pytest.mark.needs("git")
@pytest.mark.parametrize("old", [OLD, OLD.rstrip(), OLD.replace("\n", "\r\n"), OLD.replace("had", "\x0c\u2028")])
def test_git_applies_a_patch_whatever_the_line_endings(tmp_path, old):
    new = old.replace("soup.b", "soup.i") + "\n"
    (tmp_path / "soup.py").write_bytes(old.encode())
    subprocess.run(["git", "apply"], input=unified_diff("soup.py", old, new).encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "soup.py").read_bytes() == new.encode()
