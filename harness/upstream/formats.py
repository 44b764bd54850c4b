"""Upstream's formats: what a test case holds, when its suite fails one, what its files are named, and a bug report."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import count as counting
from pathlib import Path
from typing import Any

from harness.judge.evidence import excerpt
from harness.judge.faults import costly_faults
from harness.judge.suspects import lines_of
from harness.judge.verdicts import Verdict, groups_hold_ingredients, has_groups
from harness.records.parsing import Environment, Parse
from harness.report.wording import code

CASES = Path("tests/test_data")
# Upstream's suite takes the absence of one of these to mean that it raises.
MANDATORY = (
    *("author", "canonical_url", "host", "image", "ingredients", "instructions_list"),
    *("language", "site_name", "title", "total_time", "yields"),
)
_DERIVED = ("instructions", "ingredient_groups")  # from instructions_list and from ingredients
# Releases that do not list the nutrients in their order have an older suite, which wants the derived fields too.
_NUTRIENT_ORDER = re.compile(r"def get_nutrition_keys\(\)[^\[]*?return \[(.*?)\]", re.S)


def expected_values(parse: Parse, environment: Environment) -> dict[str, Any]:
    """Give what a case's JSON file holds for a parse, in the order that the release's suite wants."""
    nutrient_order = _NUTRIENT_ORDER.search((environment.library / "_utils.py").read_text(encoding="utf-8"))

    def is_kept(field: str, value: Any) -> bool:
        if field in _DERIVED:
            return not nutrient_order or (field == "ingredient_groups" and has_groups(parse))
        return field in MANDATORY or value not in (None, "", [], {})

    kept = {field: value for field, value in parse.values.items() if is_kept(field, value)}
    if isinstance(nutrients := kept.get("nutrients"), dict):
        order = re.findall(r"\w+", nutrient_order[1]) if nutrient_order else ["type", *sorted(nutrients)]
        kept["nutrients"] = {name: nutrients[name] for name in (*order, *nutrients) if name in nutrients}
    return kept


def case_json(values: Mapping[str, Any]) -> str:
    """Write expected values as upstream does."""
    return json.dumps(values, indent=2, ensure_ascii=False) + "\n"


def failing_keys(expected: Mapping[str, Any], parse: Parse) -> list[str]:
    """Name the fields for which upstream's suite would fail a case with the `expected` values."""
    given = parse.values
    failing = {key for key in expected if key not in given or given[key] != expected[key]}
    failing |= {key for key in MANDATORY if key in given and key not in expected}
    failing.update(parse_conflicts(parse))
    if has_groups(parse) and "ingredient_groups" not in expected:
        failing.add("ingredient_groups")
    return [field for field in parse.fields if field in failing]


def newly_failing(expected: Mapping[str, Any], old: Parse, new: Parse) -> list[str]:
    """Name the fields of a case that pass with the old parse, and fail with the new one."""
    failed = failing_keys(expected, old)
    return [field for field in failing_keys(expected, new) if field not in failed]


def refreshed(
    expected: Mapping[str, Any], fields: Collection[str], parse: Parse, environment: Environment
) -> dict[str, Any]:
    """Replace the expected values of `fields`. The others stay as a person left them, and no key goes."""
    fresh = {**parse.values, **expected_values(parse, environment)}
    values = {**expected, **{field: fresh[field] for field in fields if field in fresh}}
    order = list(expected) if values.keys() <= expected.keys() else [*parse.fields, *expected]
    return {key: values[key] for key in order if key in values}


def parse_conflicts(parse: Parse) -> list[str]:
    """Name the fields that contradict another field. Upstream's suite fails them whatever a case expects."""
    conflicts = []
    if not groups_hold_ingredients(parse):
        conflicts.append("ingredient_groups")
    steps = lines_of(parse.values.get("instructions"))
    if "instructions_list" in parse.values and lines_of(parse.values["instructions_list"]) != steps:
        conflicts.append("instructions")
    return conflicts


def case_path(root: Path, environment: Environment, host: str, text: str) -> Path:
    """Name the file for a page's case under `root`: `CLASSNAME.testhtml`, or `CLASSNAME_N.testhtml`.

    A name is passed over if another page has it, under `root` or in the checkout.
    """
    return case_paths(root, environment, host, [text])[0]


def case_paths(root: Path, environment: Environment, host: str, texts: Sequence[str]) -> list[Path]:
    """Give `case_path` for each page in `texts`. They are numbered from 1 if there are several, or a `_1` exists."""
    name = environment.scrapers[host].rpartition(":")[2].lower()
    folders = root / CASES / host, environment.library.parent / CASES / host
    is_numbered = len(texts) > 1 or any((folder / f"{name}_1.testhtml").exists() for folder in folders)
    paths: list[Path] = []
    for text in texts:
        for n in counting(1):
            file = f"{name}_{n}.testhtml" if is_numbered or n > 1 else f"{name}.testhtml"
            taken = [folder / file for folder in folders if (folder / file).exists()]
            if folders[0] / file not in paths and all(path.read_bytes() == text.encode() for path in taken):
                paths.append(folders[0] / file)
                break
    return paths


def bug_report(host: str, verdict: Verdict, parser: str) -> str:
    """Draft an issue about one page, under the headings of upstream's form."""
    faults = costly_faults(verdict)
    wrong = []
    for fault in faults:
        what = ": ".join(filter(None, [fault.what, fault.message]))
        place = f" at {code(fault.place)}" if fault.place else ""
        wrong.append(f"- {code(fault.field or 'the scraper')}: {code(what)}{place}")
    stated = {field: verdict.fields[field].check.stated for field in verdict.losses if field}
    right = [
        f"- {code(field)}: {'' if value is None else code(excerpt(value, 2000), 2000)}"
        for field, value in stated.items()
    ]
    lines = [
        f"# Scraper issue with {host}",
        "<!-- A draft. Check it against the live page, and search the open issues, before you file it. -->",
        "## Recipe URL",
        code(verdict.page.url, 2000),
        f"As archived on {verdict.page.captured[:10]}, read with {code(parser)}.",
        "## What is wrong",
        "\n".join(wrong) or "<!-- tardir found no fault on this page. Say which value is wrong. -->",
        "## What should be shown",
        "\n".join(["<!-- As tardir read them from the page. Check them. -->", *right]),
    ]
    return "\n\n".join(lines) + "\n"
