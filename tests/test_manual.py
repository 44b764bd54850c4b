"""The manual names code that exists."""

import pkgutil
import re

from tests.support.shared import ROOT


def test_every_function_on_a_pages_way_exists():
    way = (ROOT / "docs/how-it-works.md").read_text().partition("## One page")[2].partition("## Words")[0]
    names = re.findall(r"`(\w+(?:\.\w+)+)`", way)
    assert len(names) > 15
    assert all(callable(pkgutil.resolve_name(f"harness.{name}")) for name in names)
