"""Settle what a page states. No other page takes part, so a page has the same verdict in every sample."""

from collections.abc import Mapping, Sequence

from harness.page.groups import find_groups, groups_statement
from harness.page.layout import Layout
from harness.page.lists import find_lists
from harness.records.stated import PageReading, Stated


def state(reading: PageReading, given: Mapping[str, Sequence[str]] = {}) -> Stated:
    """Add a page's lists and groups to its single values. `given` has a scraper's lines, to be looked for on it."""
    layout = Layout(reading)
    lists, values = find_lists(layout, given), dict(reading.statements)
    if groups := find_groups(layout, lists["ingredients"]):
        values["ingredient_groups"] = [groups_statement(layout, groups)]
    return Stated(reading, values, lists, groups)
