"""How well optional fields are checked by value, on the real pages for which upstream's expected values are known.

Run `python -m benchmarks.optional_fields`. It measures the hosts that the rules were tuned on; `--held-out` the others.
"""

from collections.abc import Callable
from typing import Any

from benchmarks.accuracy import Tally
from benchmarks.corpus import Judged, cases_in, command_line, judged_cases, records_in, right_answers, verdict_on
from benchmarks.planting import spoiled
from harness.judge.evidence import evidence_lines
from harness.judge.verdicts import FieldResult

# By field: a wrong value in the place of the right one. A plant that finds nothing to change gives the right one.
PLANTS: dict[str, Callable[[Any], Any]] = {
    "nutrients": lambda given: given | ({"calories": spoiled("", given["calories"])} if "calories" in given else {}),
    "ratings": lambda rating: rating - 1 if rating > 2 else rating + 1,
    "prep_time": lambda minutes: 3 * minutes,
    "cook_time": lambda minutes: 3 * minutes,
    "ingredient_groups": lambda groups: [
        group | {"purpose": other["purpose"]} for group, other in zip(groups, groups[1:] + groups[:1], strict=True)
    ],
}


def measure(judged: Judged, right: dict[str, Any], tally: Tally) -> None:
    """Judge a page's right values, print each that is flagged, and judge a wrong one in the place of each other."""
    if not (judged.reading and judged.verdict):
        return
    reading, parse = judged.reading, judged.verdict.parse

    def result_of(field: str, value: Any) -> FieldResult:
        giving = parse._replace(fields=(*parse.fields, field), values=parse.values | {field: value})
        return verdict_on(reading, giving).fields[field]

    results = {field: result_of(field, right[field]) for field in PLANTS if right.get(field)}
    flagged = {field: result for field, result in results.items() if result.check.check == "differs"}
    tally.add("pages with a right value that differs", bool(flagged))
    tally.add("pages with a right value that differs beyond minor", any(r.check.is_grave for r in flagged.values()))
    for field, result in results.items():
        if field in flagged:
            print(
                f"{judged.case.url} {result.check.severity}", *evidence_lines(field, result, most_lines=2), sep="\n    "
            )
        elif (wrong := PLANTS[field](result.value)) != result.value:
            tally.add(f"{field}: a wrong value differs", result_of(field, wrong).check.check == "differs")


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument("--held-out", action="store_true", help="measure the hosts that no rule is tuned on")
    args, figures = parser.parse_args(), Tally()
    optional = {each["sha256"]: each.get("optional", {}) for each in records_in(args.archive / "real/answers.jsonl")}
    cases = {
        c.sha256: c for c in cases_in(args.archive, "real") if c.sha256 in optional and c.is_held_out == args.held_out
    }
    for page in judged_cases(args.archive, list(cases.values()), right_answers(args.archive)):
        measure(page, optional[page.case.sha256], figures)
    figures.show()
