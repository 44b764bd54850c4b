"""A new host's name, and its place in the library's table."""

from types import SimpleNamespace

import pytest

from harness.fix.library import LibrarySource
from harness.fix.registry import existing_entries, new_entry
from harness.records.parsing import Environment

INDEX = """from ._abstract import AbstractScraper
from .apple import Apple
from .pear import Pear

SCRAPERS = {
    Apple.host(): Apple,
    Pear.host(): Pear,
}
"""
SCRAPER = """from ._abstract import AbstractScraper


class {name}(AbstractScraper):
    @classmethod
    def host(cls):
        return "{host}"

    def ingredients(self):
        return self.soup.select(".{prefix}-box .{prefix}-list li.{prefix}-item")
"""


@pytest.fixture
def library(tmp_path):
    (folder := tmp_path / "recipe_scrapers").mkdir()
    (folder / "plugins").mkdir()
    (folder / "__init__.py").write_text(INDEX)
    for name, prefix in (("Apple", "orchard"), ("Pear", "wprm")):
        (folder / f"{name.lower()}.py").write_text(SCRAPER.format(name=name, host=f"{name.lower()}.com", prefix=prefix))
    scrapers = {f"{name.lower()}.com": f"recipe_scrapers.{name.lower()}:{name}" for name in ("Apple", "Pear")}
    return LibrarySource(Environment("", tmp_path, folder, "", (), scrapers, ("ingredients",)))


@pytest.mark.parametrize(
    ("host", "site", "name"),
    [
        ("annskitchen.com", "Ann’s Kitchen", "AnnsKitchen"),
        ("apple.de", "", "AppleDe"),
        ("plugins.de", "", "PluginsDe"),
        ("in.gr", "", "InGr"),
        ("good-food.co.uk", "", "GoodFood"),
        ("recipes.farm.org", "", "RecipesFarm"),
        ("xn--kse-qla.de", '"); evil()', "XnKseQla"),
    ],
)
def test_a_class_is_named_after_its_site_and_takes_no_name_that_is_used(library, host, site, name):
    assert new_entry(library, host, site, ()).name == name


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(("host", "at"), [("acorn.com", 0), ("fig.com", 1), ("quince.com", 2)])
def test_the_import_and_the_entry_stand_in_order(library, host, at, ending):
    entry = new_entry(library, host, "", ())
    lines = entry.added_to(INDEX.replace("\n", ending)).split(ending)
    assert lines[1 + at] == f"from .{entry.name.lower()} import {entry.name}"
    assert lines[6 + at] == f"    {entry.name}.host(): {entry.name},"


def test_only_a_sites_own_template_makes_a_twin_and_no_plugins(library):
    page = " ".join(f'class="{prefix}-{part}"' for prefix in ("orchard", "wprm") for part in ("box", "list", "item"))
    [entry] = existing_entries(library, "fruit.org", (), [page])
    assert entry.key == 'Apple.host(domain="fruit.org")'
    exec(entry.source.partition("\n")[2], names := {"AbstractScraper": SimpleNamespace})
    assert (names["Apple"].host(), names["Apple"].host(domain="fruit.org")) == ("apple.com", "fruit.org")
    assert not existing_entries(library, "fruit.org", (), [page.replace("orchard-item", "other")])


@pytest.mark.parametrize(
    ("is_released", "box"), [(True, "wprm-recipe-container"), (True, "card"), (False, "wprm-recipe-container")]
)
def test_a_site_with_wp_recipe_maker_takes_the_mixin_if_the_release_has_it(library, is_released, box):
    if is_released:
        (library.environment.library / "_wprm.py").write_text("class WPRMMixin:\n    def equipment(self): ...\n")
    source = new_entry(library, "plum.com", "", (), [f'<div class="{box}">']).source
    assert ("import WPRMMixin\n\n\nclass Plum(WPRMMixin, AbstractScraper)" in source) == (is_released and box != "card")
