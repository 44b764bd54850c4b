"""What `diff` calls worse, better and a regression."""

import json
from dataclasses import replace

import pytest

from benchmarks.corpus import verdict_on
from harness.diff.comparison import compare
from harness.diff.costs import Measurement, apparent_growth
from harness.diff.json_report import json_document
from harness.diff.result import Diff
from harness.diff.text_report import markdown
from harness.page.reading import read_page
from harness.records.parsing import MARKUP, SOUP
from harness.trends.costs import Cost, Ratio
from tests.support.facts import CRASH, FIELDS, GOOD, MISSING, page, parse, verdict
from tests.support.pages import INGREDIENTS, STEPS, recipe

READING = read_page(recipe(body="<p>Keeps for a week.</p><p>Freezes well.</p>"), GOOD["canonical_url"])
WITHOUT_AMOUNTS = [line.split()[-1] for line in INGREDIENTS]
NO_TIME = page(record_id="no-time")
GROUPS = [{"ingredients": INGREDIENTS[:2], "purpose": "Leek soup"}, {"ingredients": INGREDIENTS[2:], "purpose": None}]


def compared(old, new, host="a.example"):
    return compare(host, {0: old}, {0: new}, lambda _: READING)


def direction(field, old, new, sampled=None):
    fields = tuple({*FIELDS, field})
    sides = (verdict(sampled, fields=fields, **{field: value}) for value in (old, new))
    return compared(*sides).fields.get(field)


@pytest.mark.parametrize(
    ("field", "better", "worse"),
    [
        ("instructions", GOOD["instructions"], STEPS[0]),
        ("instructions", "\n".join([*STEPS, "Buy our new book of soups today!"]), STEPS[1]),
        ("ingredients", INGREDIENTS[:4], INGREDIENTS[:3]),
        ("ingredients", INGREDIENTS[:2], INGREDIENTS[:1]),
        ("ingredients", INGREDIENTS[:1], []),
        ("ingredients", WITHOUT_AMOUNTS, WITHOUT_AMOUNTS[:3]),
        ("ingredients", INGREDIENTS[:4], [*INGREDIENTS[:4], "3 bananas", "1 kg of sand"]),
        ("ingredients", INGREDIENTS[:4], [f"{line}&nbsp;" for line in INGREDIENTS[:4]]),
        ("title", "Leek soup", "Leek&nbsp;soup"),
        ("title", "Leek&nbsp;soup", ""),
        ("category", "Soups & stews", "Soups &amp; stews"),
        ("total_time", 30, None),
        ("total_time", 30, 300),
        ("total_time", 30, "soon"),
        ("total_time", 300, "soon"),
        ("total_time", None, "soon"),
        ("total_time", MISSING, CRASH),
        ("image", GOOD["image"], "https://example.com/another.jpg"),
        ("notes", ["Keeps for a week.", "Freezes well."], ["Keeps for a week."]),
        ("notes", ["Keeps for a week."], []),
        ("notes", [], CRASH),
    ],
)
def test_worse_and_better_are_decided_by_the_page(field, better, worse):
    assert (direction(field, better, worse), direction(field, worse, better)) == ("worse", "better")


@pytest.mark.parametrize(
    ("field", "old", "new", "expected"),
    [
        ("instructions", GOOD["instructions"], GOOD["instructions"].replace("\n", " \n"), "changed"),
        ("yields", "4 servings", "4 bowls", "changed"),
        ("total_time", 300, 400, "changed"),
        ("total_time", None, "30 minutes", "changed"),
        ("notes", ["Words that the page does not have."], [], "changed"),
        ("ingredient_groups", [group | {"ingredients": [None]} for group in GROUPS], [], "changed"),
        ("ingredient_groups", GROUPS, [], "worse"),
        ("cook_time", MISSING, CRASH, None),
        ("total_time", MISSING, None, None),
    ],
)
def test_what_loses_nothing_that_the_page_states_is_not_worse(field, old, new, expected):
    assert direction(field, old, new) == expected


NUTRITION = {"calories": "230 kcal", "fatContent": "5 g", "fiberContent": "1 g", "sugarContent": "1 g"}
SAUCE, SOUP_BASE = ["½ tsp salt", "100 ml cream"], ["2 leeks", "2 tsp salt"]
DETAILED = read_page(
    recipe(
        body="<p>Home, Recipes</p><p>Cuisine: Welsh</p><p>NutritionInformation</p>"
        + "".join(
            f"<h3>{heading}</h3><ul><li>{'<li>'.join(lines)}</ul>"
            for heading, lines in (("Soup", SOUP_BASE), ("For the sauce:", SAUCE))
        ),
        nutrition=NUTRITION,
        recipeCategory="Starter",
        prepTime="PT10M",
        aggregateRating={"ratingValue": "9", "bestRating": "10"},
    ),
    GOOD["canonical_url"],
)


def groups(*lines, headings=("Soup", "For the sauce")):
    return [{"purpose": heading, "ingredients": some} for heading, some in zip(headings, lines, strict=True)]


def on_detailed_page(field, old, new):
    sides = ({0: verdict_on(DETAILED, parse(fields=(*FIELDS, field), **{field: value}))} for value in (old, new))
    return compare("a.example", *sides, lambda _: DETAILED).fields.get(field)


@pytest.mark.parametrize(
    ("field", "better", "worse"),
    [
        ("nutrients", NUTRITION, NUTRITION | {"@type": "NutritionInformation"}),
        ("nutrients", NUTRITION, NUTRITION | {"fatContent": "5 g fat"}),
        ("nutrients", NUTRITION, NUTRITION | {"fatContent": "Fett: 5 g"}),
        ("nutrients", NUTRITION | {"fatContent": "5 g fat"}, {"calories": "230"}),
        ("nutrients", NUTRITION, dict(list(NUTRITION.items())[:3])),
        ("nutrients", NUTRITION, NUTRITION | {"fatContent": "1 g", "sugarContent": "5 g"}),
        ("nutrients", NUTRITION, {name: amount.split()[0] for name, amount in NUTRITION.items()}),
        ("cuisine", "Welsh", "Cuisine: Welsh"),
        ("category", "Starter", "Home, Recipes"),
        ("ratings", 4.5, 9),
        ("ratings", 4.5, 1),
        ("prep_time", 10, 20),
        ("ingredient_groups", groups(SOUP_BASE, SAUCE), groups(SAUCE, SOUP_BASE)),
        ("ingredient_groups", groups(SOUP_BASE, SAUCE), groups([*SOUP_BASE, SAUCE[0]], SAUCE[1:])),
        ("ingredient_groups", groups(SOUP_BASE, ["1/2 tsp salt"]), groups(SOUP_BASE, ["2 tsp salt"])),
        ("ingredient_groups", groups(SOUP_BASE, SAUCE), groups(SOUP_BASE + SAUCE, headings=["Soup"])),
    ],
)
def test_unchecked_values_are_weighed_by_their_facts_and_not_by_their_labels(field, better, worse):
    assert (on_detailed_page(field, better, worse), on_detailed_page(field, worse, better)) == ("worse", "better")


@pytest.mark.parametrize(
    ("field", "one", "other"),
    [
        ("nutrients", NUTRITION, NUTRITION | {"calories": "230"}),
        ("nutrients", {"fatContent": "5 g"}, {"fat": "5g"}),
        ("category", "Starter", "Starter, Recipes"),
        ("ratings", 4.5, 4.46),
        ("ingredient_groups", groups(SOUP_BASE, SAUCE), groups(SOUP_BASE, SAUCE, headings=("SOUP", "For the sauce:"))),
    ],
)
def test_the_same_facts_in_other_words_are_only_changed(field, one, other):
    assert {on_detailed_page(field, one, other), on_detailed_page(field, other, one)} == {"changed"}


def both_ways(html, field, one, other):
    reading = read_page(html, "https://leekgrowers.example/soup")
    sides = [{0: verdict_on(reading, parse(fields=(*FIELDS, field), **{field: value}))} for value in (one, other)]
    return [compare("a.example", *pair, lambda _: reading).fields.get(field) for pair in (sides, sides[::-1])]


@pytest.mark.parametrize(
    ("field", "old", "new", "markup", "expected"),
    [
        ("category", "Test Kitchen", "", {}, ["changed", "changed"]),
        ("category", "LeekGrowers", None, {}, ["changed", "changed"]),
        ("keywords", ["Test kitchen"], [], {}, ["changed", "changed"]),
        ("category", "Test Kitchen", "Starter", {"recipeCategory": "Starter"}, ["better", "worse"]),
        ("category", "Test Kitchen", "", {"recipeCategory": "Test kitchen"}, ["worse", "better"]),
        ("category", "Test kitchen favourites", "", {}, ["worse", "better"]),
        ("author", "Test kitchen", None, {"author": None}, ["worse", "better"]),
    ],
)
def test_the_name_of_the_site_is_no_fact_about_a_recipe(field, old, new, markup, expected):
    html = recipe(body="<p>Test kitchen favourites</p><p>Leek Growers</p>", **markup)
    assert both_ways(html, field, old, new) == expected


@pytest.mark.parametrize(
    ("heading", "description", "expected"),
    [
        ("This is the soup that we make whenever the garden has too many leeks.", None, "changed"),
        ("A mild soup for cold days", "A mild soup for cold days", "changed"),
        ("Soup", "Soup", "worse"),
        ("The soup (which makes enough for six to eight hungry people)", None, "worse"),
        ("For the soup, which you can make a day or two before you serve it.", None, "worse"),
    ],
)
@pytest.mark.parametrize("tag", ["p", "h3"])
def test_a_description_is_no_heading_of_a_group(heading, description, expected, tag):
    lines = [f"<ul><li>{'<li>'.join(some)}</ul>" for some in (INGREDIENTS[:2], INGREDIENTS[2:])]
    html = recipe(description=description).replace(
        f"<ul>{''.join(f'<li>{line}</li>' for line in INGREDIENTS)}</ul>",
        f"<{tag}>{heading}</{tag}>{lines[0]}<{tag}>To finish:</{tag}>{lines[1]}",
    )
    old, new = (groups(INGREDIENTS[:2], INGREDIENTS[2:], headings=(first, "To finish:")) for first in (heading, None))
    assert both_ways(html, "ingredient_groups", old, new)[0] == expected


@pytest.mark.parametrize(
    ("stated", "old", "expected"),
    [
        ("4 burgers", "4 servings", ["better", "worse"]),
        ("4 burgers", "4 items", ["better", "worse"]),
        ("4 burgers", "4 patties", ["changed", "changed"]),
        ("4 servings (4 burgers)", "4 servings", ["changed", "changed"]),
    ],
)
def test_a_yield_is_better_for_naming_what_the_page_counts(stated, old, expected):
    assert both_ways(recipe(recipeYield=stated), "yields", old, "4 burgers") == expected


def test_a_time_that_the_page_never_stated_may_go_and_nonsense_may_not_come():
    assert direction("total_time", 77, None, NO_TIME) == "changed"
    assert direction("total_time", None, "soon", NO_TIME) == "worse"
    assert direction("total_time", None, 10**6, NO_TIME) == "worse"


def test_a_worse_field_is_a_regression_even_where_the_score_rises():
    host = compared(verdict(ingredients=[]), verdict(total_time=None))
    assert (host.before, host.after, host.fields) == (0, 80, {"total_time": "worse", "ingredients": "better"})
    assert host.is_regression
    assert not compared(verdict(ingredients=[]), verdict()).is_regression


def test_one_worse_page_outweighs_better_ones():
    good, bad = verdict(), verdict(total_time=None)
    host = compare("a.example", {0: bad, 1: good, 2: bad}, {0: good, 1: bad, 2: good}, lambda _: READING)
    assert host.fields == {"total_time": "worse"}


def test_a_dropped_host_is_a_regression_and_an_added_one_is_not():
    dropped, added = (compare("a.example", *sides, lambda _: None) for sides in (({}, None), (None, {})))
    assert (Diff("1", "2", [dropped], 0).is_regression, Diff("1", "2", [added], 0).is_regression) == (True, False)


def test_a_new_field_is_never_a_regression_and_a_lost_one_is():
    fewer = verdict(fields=[field for field in FIELDS if field != "total_time"])
    assert not compared(verdict(), verdict(fields=(*FIELDS, "notes"), notes=[])).has_changed
    for value in (None, "soon", CRASH):
        host = compared(fewer, verdict(total_time=value))
        assert (host.after < host.before, host.is_regression) == (True, False)
    assert compared(fewer, verdict()).fields == {"total_time": "better"}
    assert compared(verdict(), fewer).fields == {"total_time": "worse"}


def test_a_field_that_is_built_from_another_is_listed_only_when_it_changes_alone():
    def giving(steps, listed):
        return verdict(fields=(*FIELDS, "instructions_list"), instructions="\n".join(steps), instructions_list=listed)

    assert compared(giving(STEPS, STEPS), giving(STEPS[:1], STEPS[:1])).fields == {"instructions": "worse"}
    assert compared(giving(STEPS, STEPS), giving(STEPS, STEPS[:1])).fields == {"instructions_list": "worse"}


def test_confirmed_growth_is_a_regression_unless_it_is_the_price_of_a_fix():
    same, mended = compared(verdict(), verdict()), compared(verdict(total_time=None), verdict())
    cases = (same, 1.3), (mended, 1.3), (mended, 3)
    assert [replace(host, growth=[Ratio("time", n)]).is_regression for host, n in cases] == [True, False, True]


@pytest.mark.parametrize(
    ("times", "spread", "said"),
    [
        (1.3, (1.25, 1.35), "Regression in the library as a whole, which takes 1.30 times the time (1.25 to 1.35)."),
        (
            0.7,
            (0.68, 0.72),
            "No differences in the values. The library as a whole takes 0.70 times the time (0.68 to 0.72).",
        ),
        (1.3, (1.0, 1.6), "No differences."),
        (0.7, (0.5, 1.0), "No differences."),
        (0.9, (0.89, 0.91), "No differences."),
    ],
)
def test_a_gain_takes_what_a_loss_takes_and_every_ratio_is_shown(times, spread, said):
    whole = Measurement(None, 4, Cost(1, 1), Cost(times, 1), Ratio("time", times, spread), Ratio("memory", 1, (1, 1)))
    diff = Diff("1", "2", [compared(verdict(), verdict())], 0, [whole])
    found = json.loads(json.dumps(json_document(diff)))
    assert (found["verdict"], found["measured"][0]["spread"]["time"]) == (said, list(spread))
    assert str(whole.time) in markdown(diff)


@pytest.mark.parametrize(
    ("old", "new"), [(None, 30), (30, 30.0), (None, MISSING), (None, 0), (CRASH, 30), (30, 31), (300, 30)]
)
def test_with_same_any_change_is_a_regression(old, new):
    sides = {0: verdict(total_time=old)}, {0: verdict(total_time=new)}
    assert not compare("a.example", *sides, lambda _: READING).is_regression
    assert compare("a.example", *sides, lambda _: READING, same=True).is_regression
    assert not compare("a.example", sides[0], sides[0], lambda _: READING, same=True).is_regression


@pytest.mark.parametrize("machine", [0.6, 1, 1.4])
def test_stored_figures_show_a_slowdown_whatever_the_machine(machine):
    def taking(soup, markup, rest):
        return parse(duration=soup + markup + rest)._replace(steps={SOUP: soup, MARKUP: markup})

    old = taking(30, 60, 10)
    for steps, expected in (((30, 60, 10), 1), ((30, 60, 40), 1.3), ((30, 90, 10), 1.3), ((30, 30, 10), 0.83)):
        new = taking(*(machine * seconds for seconds in steps))
        assert apparent_growth([(old, new)]) == pytest.approx(expected, abs=0.01)


def test_the_report_leads_with_the_verdict_and_groups_hundreds_of_hosts_worst_first():
    good, no_time, few_steps = verdict(), verdict(total_time=None), verdict(instructions=STEPS[0])
    pairs = [(no_time, good)] * 300 + [(good, no_time)] * 200 + [(good, few_steps)]
    diff = Diff("1", "2", [compared(*pair, host=f"{n}.example") for n, pair in enumerate(pairs)], 0)
    lines = markdown(diff).splitlines()
    assert lines[2].startswith("**Regression on 201 hosts.**")
    assert [line.partition(" of ")[0] for line in lines if line.startswith("- `")] == [
        "- `instructions`, lacks lines: 1 page",
        "- `total_time`, no longer given: 200 pages",
        "- `total_time`, now given: 300 pages",
    ]
    assert f"  - now lacks `{STEPS[1]}` at `a.example/page`" in lines
    assert len(lines) < 25
    assert len(json_document(diff)["hosts"]) == 501
