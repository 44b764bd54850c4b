"""Judges a sample's stored parses page by page, for `pages.jsonl`."""

from collections.abc import Mapping
from typing import Any

from harness.judge.verdicts import Policy, has_groups, judge
from harness.records.content import Sample
from harness.records.observations import PageChecks, StoredParse
from harness.records.outcomes import is_empty
from harness.report.pages import PageResult, result_of


def page_results(
    sample: Sample, parses: Mapping[str, StoredParse], checks: Mapping[str, PageChecks], policy: Policy
) -> dict[str, PageResult]:
    """Give the result of each recipe that one version of the scraper has parsed."""
    results: dict[str, PageResult] = {}
    # Most of a host's pages have equal errors and checks, for which the store gives the very same objects. Judging one
    # of those pages will do for all.
    shared_entries: dict[object, dict[str, Any]] = {}
    for page_id, stored in parses.items():
        if page := sample.recipes.get(page_id):
            parse = stored.parse
            key = (
                id(parse.errors),
                id(checks[page_id].fields),
                *map(is_empty, parse.values.values()),
                has_groups(parse),
            )
            if key not in shared_entries:
                shared_entries[key] = result_of(judge(page, stored, checks[page_id], policy), policy.counted)
            own = {"title": parse.values.get("title"), "duration": parse.duration, "memory": parse.memory}
            results[page_id] = PageResult(shared_entries[key] | own, stored.version)
    return results
