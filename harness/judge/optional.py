"""Compare a rating, nutrients and groups of ingredients with what their page states.

These are the optional fields that have a comparison of their own. `fields.py` enters them in its table.
"""

from collections.abc import Iterator, Sequence, Set
from typing import Any

from harness.judge.suspects import lines_of
from harness.records.checks import AGREES, MARKUP, UNCHECKED, EvidenceRow, FieldCheck
from harness.records.stated import BEST_RATING, PROPERTY_OF, Group, Stated, Statement
from harness.text.nutrients import MAIN, NUTRIENTS, figures_in, nutrient_named
from harness.text.roles import part_headed_by
from harness.text.words import letters_in, name_words, shared_words

_KILOJOULES_PER_KILOCALORIE = 4.184
_MILLIGRAMS_PER_GRAM = 1000
_LEAST_SHARE_OF_LINES = 0.7  # With fewer of the page's ingredients, the groups lack lines.
# How alike two lines must be, from 0 to 1: for one to count as given, and for it to count as misplaced.
_LIKENESS_IF_GIVEN = 0.6
_LIKENESS_IF_MISPLACED = 0.7
_LEAST_LEAD = 0.25  # by which a misplaced line fits another group better than its own
_LONGEST_GROUP = 80  # lines
_MOST_LINES = 600  # of both sides; each is compared with all others


def is_rounding(one: float, other: float) -> bool:
    """Whether two figures are the same, to the decimals that the shorter has or within 2%."""
    decimals = min(len(f"{figure:.2f}".rstrip("0").partition(".")[2]) for figure in (one, other))
    half_of_last_digit = 0.51 * 10.0**-decimals
    return abs(one - other) <= half_of_last_digit or abs(one - other) <= 0.02 * other


def compare_rating(rating: float, statements: Sequence[Statement], _: Stated) -> FieldCheck:
    """Compare a rating. It must be out of five whatever the site counts to, since a caller is told no other scale."""
    if not 0 < rating <= BEST_RATING:
        return FieldCheck("differs", "not out of five")
    # A whole number on the page is seldom a rounded one: 4.6 is not its 5.
    stated = (float(each.value) for each in statements)
    if any(abs(rating - figure) < 0.1 or rating == int(figure + 0.5) for figure in stated):
        return AGREES
    return FieldCheck("differs", "wrong rating") if statements and statements[0].weight == "firm" else UNCHECKED


def compare_nutrients(given: dict[str, Any], statements: Sequence[Statement], page: Stated) -> FieldCheck:
    """Find nutrients with a wrong amount, lacking ones, and untidy keys or values.

    A nutrient may be left out, unless it is one of the main ones or is in the markup.
    """
    values = {nutrient_named(key): str(value) for key, value in given.items() if value not in (None, "")}
    # Each nutrient's first statement. The order, from the last nutrient to the first, sets that of the evidence.
    stated = {each.part: each for each in reversed(statements) if each.part}
    shown = {each.part for each in statements if each.where != MARKUP}

    faults = []
    wrong = [name for name in values if name in stated and _contradicts(values[name], name, statements)]
    if wrong:
        rows = [EvidenceRow(f"{name}: {stated[name].value}", f"{name}: {values[name]}") for name in wrong]
        faults.append(FieldCheck("differs", "wrong amount", rows=rows))
    needed = (name for name, each in reversed(stated.items()) if each.where == MARKUP or name in MAIN)
    lacking = [name for name in needed if name not in values and any(figures_in(str(stated[name].value)))]
    if lacking:
        faults.append(_lacks_nutrients(lacking, stated, shown))
    if untidy := list(_untidy(given, shown, page)):
        as_markup = all(
            [str(value)] == page.reading.markup.get(f"nutrition.{key.lower()}") for key, value in given.items()
        )
        faults.append(FieldCheck("differs", untidy[0].remark, rows=untidy, is_minor=True, as_markup=as_markup))
    if faults:
        first, *others = sorted(faults, key=lambda fault: fault.is_doubtful)
        doubtful = [fault.kind for fault in faults if fault.is_doubtful]
        return first._replace(also=[(each.kind, each.is_minor) for each in others], doubtful_kinds=doubtful)
    return AGREES if values.keys() & stated.keys() else UNCHECKED


def _lacks_nutrients(lacking: list[str], stated: dict[str, Statement], shown: set[str]) -> FieldCheck:
    """Make the fault for nutrients that were not given. `shown` are the nutrients in the page's visible text."""
    in_markup = {name for name, statement in stated.items() if statement.where == MARKUP}
    as_markup = bool(in_markup) and in_markup.isdisjoint(lacking)
    # Two cases are doubtful: a table is easily misread, and the markup may count what no reader is shown.
    is_one_beyond_markup = as_markup and len(lacking) == 1
    are_all_unshown = bool(shown) and shown.isdisjoint(lacking)
    lines = [f"{name}: {stated[name].value}" for name in lacking]
    check = FieldCheck(
        "differs",
        "lacks nutrients",
        lacking=lines,
        rows=[EvidenceRow(page=line, scraper="") for line in lines],
        as_markup=as_markup,
        is_minor=set(lacking).isdisjoint(MAIN),
    )
    return check.doubted(is_one_beyond_markup or are_all_unshown)


def _contradicts(value: str, name: str, statements: Sequence[Statement]) -> bool:
    """Tell whether a nutrient's amount is none of those that the page gives for it, in any usual unit.

    A table can be misread, so any of its figures will do, unless only the markup has the nutrient.
    """
    of_nutrient = [each for each in statements if each.part == name]
    if of_nutrient[0].weight != "firm":
        return False
    others = [each for each in statements if not each.part and (of_nutrient[0].where != MARKUP or len(of_nutrient) > 1)]
    figures = [figure for each in (*of_nutrient, *others) for figure in figures_in(str(each.value))]
    factors = [1.0]
    if "kj" in value.lower():
        factors.append(_KILOJOULES_PER_KILOCALORIE)
    if "mg" in value.lower():
        factors.append(_MILLIGRAMS_PER_GRAM)
    return not any(is_rounding(mine / by, figure) for mine in figures_in(value) for by in factors for figure in figures)


def _untidy(given: dict[str, Any], shown: Set[str], page: Stated) -> Iterator[EvidenceRow]:
    """Yield a row for each key that is no nutrient, such as "@type", and each value that repeats its own name."""
    for key, value in given.items():
        text = str(value)
        if key.lstrip("@") in ("type", "context", "id"):
            yield EvidenceRow("", f"{key}: {text}", remark="a key of the markup")
        elif nutrient_named(key) in shown - {"", "calories"} and NUTRIENTS.find(text):
            is_shown_so = any(text.lower() in line.text.lower() for line in page.reading.lines)
            if not is_shown_so:
                yield EvidenceRow("", f"{key}: {text}", remark="repeats its name")


def compare_groups(given: list[Any], _: Sequence[Statement], page: Stated) -> FieldCheck:
    """Check that each ingredient is under the heading that it has on the page, and that few are lacking."""
    if not all(isinstance(group, dict) for group in given):
        return FieldCheck("differs", "wrong type")
    groups = [Group(str(group.get("purpose") or ""), -1, lines_of(group.get("ingredients"))) for group in given]
    if not page.groups and (found := _groups_under(groups, page)):
        check = compare_groups(given, (), page._replace(groups=found))
        return check.doubted() if check.kind == "wrong group" else UNCHECKED
    if not page.groups or sum(1 + len(group.lines) for group in (*groups, *page.groups)) > _MOST_LINES:
        return UNCHECKED
    if misplaced := list(_misplaced_lines(groups, page)):
        return FieldCheck("differs", "wrong group", rows=misplaced, extra=[row.scraper for row in misplaced])
    stated = [line for group in page.groups for line in group.lines]
    lines = [line for group in groups for line in group.lines]
    marked = page.reading.markup.get(PROPERTY_OF["ingredients"], stated)
    if len(lines) < _LEAST_SHARE_OF_LINES * min(len({*stated}), len({*marked})):
        lacking = [line for line in stated if all(_likeness(line, other) < _LIKENESS_IF_GIVEN for other in lines)]
        return FieldCheck("differs", "lacks lines", lacking=lacking) if lacking else AGREES
    return AGREES


def _misplaced_lines(given: Sequence[Group], page: Stated) -> Iterator[EvidenceRow]:
    """Yield a row for each line that the scraper puts under one heading, and the page under another."""
    page_lines = {letters_in(line.text) for line in page.reading.lines}
    on_page = _without_subgroups(page, given)
    # Each given group, with the page's groups that have its heading.
    matches = [
        (group, [each for each in on_page if _is_same_heading(group.heading, each, on_page[0])]) for group in given
    ]
    # A heading that the page shows, and not in its list, has been overlooked or is that of a second list.
    unread = [group for group, own in matches if group.heading and not own and letters_in(group.heading) in page_lines]
    for group, own in matches:
        if group in unread or (unread and not group.heading):
            continue
        for line in group.lines:
            if other := _other_group_with(line, own, on_page):
                yield EvidenceRow(_under(other, line), _under(group, line))


def _groups_under(given: Sequence[Group], page: Stated) -> list[Group]:
    """Read the groups under a scraper's own headings, for a page on which none were found unaided."""
    headings = {letters_in(group.heading) for group in given} - {""}
    if len(headings) < 2:
        return []
    ends = {index for part, found in page.reading.headings.items() if part != "ingredients" for index in found}
    groups: list[Group] = []
    is_in_group = False
    for index, line in enumerate(page.reading.lines):
        if letters_in(line.text) in headings:
            groups.append(Group(line.text, index, []))
            is_in_group = True
        elif is_in_group and index not in ends and len(groups[-1].lines) < _LONGEST_GROUP:
            groups[-1].lines.append(line.text)
        else:
            is_in_group = False
    filled = [group for group in groups if group.lines]
    return filled if len(filled) > 1 else []


def _without_subgroups(page: Stated, given: Sequence[Group]) -> list[Group]:
    """Give the page's groups, with each subgroup that the scraper does not give joined to the group above it.

    A subgroup's heading has another tag than the one above. Whether it is a group of its own is a matter of taste.
    """
    reading = page.reading
    groups = [page.groups[0]]

    def tag(group: Group) -> str:
        return reading.elements[reading.lines[group.line].element].tag

    for group in page.groups[1:]:
        is_given = any(_is_same_heading(each.heading, group, groups[0]) for each in given)
        if not is_given and groups[-1].line >= 0 and tag(group) != tag(groups[-1]):
            groups[-1] = groups[-1]._replace(lines=groups[-1].lines + group.lines)
        else:
            groups.append(group)
    return groups


def _is_same_heading(heading: str, group: Group, first: Group) -> bool:
    """Whether a scraper's heading is that of one of the page's groups. The page's first group needs none."""
    if group is first and (not heading or (not group.heading and part_headed_by(heading))):
        return True
    return 1 in (shared_words(heading, group.heading), shared_words(group.heading, heading))


def _likeness(line: str, other: str) -> float:
    """Rate two lines from 0 to 1 by the words that they share."""
    words, others = set(name_words(line)), set(name_words(other))
    return 2 * len(words & others) / (len(words) + len(others) or 1)


def _other_group_with(line: str, own_groups: Sequence[Group], groups: Sequence[Group]) -> Group | None:
    """Give the page's group that has a line, if that is clearly none of `own_groups`, where the scraper put it."""
    if any(line in group.lines for group in own_groups):
        return None
    likeness = [(max(_likeness(line, other) for other in group.lines), group) for group in groups]
    best, best_group = max(likeness, key=lambda pair: pair[0])
    best_of_own = max((alike for alike, group in likeness if group in own_groups), default=0)
    return best_group if best >= _LIKENESS_IF_MISPLACED and best_of_own < best - _LEAST_LEAD else None


def _under(group: Group, line: str) -> str:
    return f"{group.heading.rstrip(': ') or '(no heading)'}: {line}"
