"""The second step: add a page's lists to its reading, looking on it for the lines that a scraper gave.

The result depends on those lines, so it is not cached. No other page takes part, so a page has the same verdict in
every sample.
"""

from collections.abc import Mapping, Sequence

from harness.page.lists.finding import find_lists
from harness.page.lists.groups import find_groups, groups_statement
from harness.page.lists.layout import Layout
from harness.records.stated import PageReading, Stated


def state(reading: PageReading, given: Mapping[str, Sequence[str]] = {}) -> Stated:
    """Give all that a page states: the single values of its reading, its two lists, and its ingredient groups.

    `given` has a scraper's lines, under "ingredients" and "instructions". They help to find where the page shows each
    list, and add no text to it. Without them, the lists are found by the markup, the headings and the words.
    """
    layout = Layout(reading)
    lists = find_lists(layout, given)
    values = dict(reading.statements)
    if groups := find_groups(layout, lists["ingredients"]):
        values["ingredient_groups"] = [groups_statement(layout, groups)]
    return Stated(reading, values, lists, groups)
