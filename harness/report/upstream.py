"""A page as a test case for recipe-scrapers, and a draft of a bug report."""

import json
from itertools import count as counting
from pathlib import Path
from typing import Any

from harness.judge.causes import faults_of
from harness.judge.evidence import excerpt
from harness.judge.verdicts import Verdict
from harness.records.parsing import Environment, Parse
from harness.report.tables import MADE_UP
from harness.report.wording import code

# Upstream's suite takes the absence of one of these to mean that it raises.
MANDATORY = (
    *("author", "canonical_url", "host", "image", "ingredients", "instructions_list"),
    *("language", "site_name", "title", "total_time", "yields"),
)


def expected_output(parse: Parse) -> str:
    def is_kept(field: str, value: Any) -> bool:
        if field == "instructions":  # The suite checks it against the list.
            return "instructions_list" not in parse.fields
        if field == "ingredient_groups":
            return len(value) > 1 or any(group.get("purpose") for group in value)
        return field in MANDATORY or value not in (None, "", [], {})

    kept = {field: value for field, value in parse.values.items() if is_kept(field, value)}
    return json.dumps(kept, indent=2, ensure_ascii=False) + "\n"


def case_path(folder: Path, environment: Environment, host: str, text: str) -> Path:
    """`CLASSNAME[_N].testhtml`. No other page is overwritten, and no name in the checkout's test data is taken."""
    name = environment.scrapers[host].rpartition(":")[2].lower()
    folders = folder, environment.library.parent / "tests/test_data" / host
    for n in counting(1):
        file = f"{name}.testhtml" if n == 1 else f"{name}_{n}.testhtml"
        if all(not (place / file).exists() or (place / file).read_bytes() == text.encode() for place in folders):
            return folder / file
    raise AssertionError


def bug_report(host: str, verdict: Verdict, parser: str, *, made_up: bool) -> str:
    faults = [fault for fault in faults_of(verdict) if fault.field in verdict.losses]
    wrong = [
        f"- {code(fault.field or 'the scraper')}: {code(': '.join(filter(None, [fault.what, fault.message])))}"
        + (f" at {code(fault.place)}" if fault.place else "")
        for fault in faults
    ]
    stated = {field: verdict.fields[field].check.stated for field in verdict.losses if field}
    right = [
        f"- {code(field)}: {'' if value is None else code(excerpt(value, 2000), 2000)}"
        for field, value in stated.items()
    ]
    lines = [
        f"# Scraper issue with {host}",
        MADE_UP
        if made_up
        else "<!-- A draft. Check it against the live page, and search the open issues, before you file it. -->",
        "## Recipe URL",
        code(verdict.page.url, 2000),
        f"As archived on {verdict.page.captured[:10]}, read with {code(parser)}.",
        "## What is wrong",
        "\n".join(wrong) or "<!-- tardir found no fault on this page. Say which value is wrong. -->",
        "## What should be shown",
        "\n".join(["<!-- As tardir read them from the page. Check them. -->", *right]),
    ]
    return "\n\n".join(lines) + "\n"
