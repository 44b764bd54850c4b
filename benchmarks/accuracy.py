"""How well the checks do on real pages with known answers.

Run `python -m benchmarks.accuracy`. It measures the hosts that the rules were tuned on; `--held-out` the others.
"""

from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.corpus import (
    Case,
    Judged,
    cases_in,
    command_line,
    judged_cases,
    parse_giving,
    records_in,
    right_answers,
    verdict_on,
)
from benchmarks.planting import PLANTS, spoiled
from harness.judge.evidence import evidence_lines
from harness.judge.suspects import lines_of
from harness.records.checks import FieldCheck
from harness.records.outcomes import CORE, DECIDING
from harness.text.words import numbers_in, share_in, shared_words, words_in

_BLIND_LABELS = Path(__file__).with_name("blind_labels.txt")
_FOR_THE_COOK = (*CORE, "total_time", "yields")


class Tally:
    """Shares of cases that went right, by what was asked."""

    def __init__(self) -> None:
        self._right: Counter[str] = Counter()
        self._all: Counter[str] = Counter()

    def add(self, question: str, is_so: bool) -> None:
        """Count one case."""
        self._right[question] += is_so
        self._all[question] += 1

    def add_fault(self, what: str, check: FieldCheck) -> None:
        """Count a known fault twice: whether the check shows it, and whether it is certain of it."""
        self.add(f"{what}: shown", check.is_fault)
        self.add(f"{what}: certain", check.is_fault and not check.is_doubtful)

    def show(self) -> None:
        """Print each share."""
        for question, cases in sorted(self._all.items()):
            print(f"{question}: {self._right[question]} of {cases} ({self._right[question] / cases:.1%})")


def _holds(check: FieldCheck, field: str, right: Any) -> bool:
    """Whether the evidence has the right value. A list needs 80% of the right words, and 70% of its own right."""
    if field in PLANTS:
        stated, wanted = (set(words_in(" ".join(lines_of(lines)))) for lines in (check.stated, right))
        return share_in(wanted, stated) >= 0.8 and share_in(stated, wanted) >= 0.7
    if field == "total_time" or check.stated is None:
        return bool(check.stated == right)
    if field == "yields":
        return numbers_in(str(right))[0] in numbers_in(str(check.stated))
    return 1 in (shared_words(str(check.stated), right), shared_words(right, str(check.stated)))


def _measure_plants(judged: Judged, tally: Tally) -> None:
    if not (judged.reading and judged.verdict):
        return
    reading, right = judged.reading, judged.verdict.parse.values

    def check(field: str, value: Any) -> FieldCheck:
        value = "\n".join(value) if field == "instructions" else value
        return verdict_on(reading, parse_giving(right | {field: value})).fields[field].check

    for field, result in judged.verdict.fields.items():
        if field in PLANTS and len(lines := lines_of(result.value)) > 2 and not result.check.is_fault:
            tally.add(f"{field}: found when the scraper gives nothing", _holds(check(field, []), field, lines))
            for fault, plant in PLANTS[field].items():
                if plant(lines) != lines:
                    tally.add_fault(f"{field}: {fault}", check(field, plant(lines)))
        elif field in ("title", "total_time", "yields", "author") and result.value:
            tally.add_fault(f"{field}: spoiled", check(field, spoiled(field, result.value)))


def _measure_faults(root: Path, tally: Tally) -> None:
    found = judged_cases(root, list(cases_in(root, "faults")))
    verdicts = {(each.case.release, each.case.url): each.verdict for each in found}
    for fault in records_in(root / "faults/faults.jsonl"):
        verdict, field = verdicts[fault["release"], fault["url"]], fault["field"]
        check = verdict.fields[field].check if verdict else FieldCheck("unchecked")
        if fault["kind"] == "silent":
            tally.add_fault("faults/: silent faults", check)
        else:
            tally.add("faults/: loud faults have the right evidence", _holds(check, field, fault["right"]))


def _measure_labels(root: Path, pages: list[Judged], tally: Tally) -> None:
    labelled = {each.case.url: each.verdict for each in pages if each.case.archive == "labelled"}
    for label in records_in(root / "labelled/labels.jsonl"):
        if label["url"] in labelled:
            verdict = labelled[label["url"]]
            check = verdict.fields[label["field"]].check if verdict else FieldCheck("unchecked")
            if label["label"] == "fault":
                tally.add_fault("labelled/: faults", check)
                is_wrong = not check.is_fault
            else:
                tally.add("labelled/: right values lose beyond minor", is_wrong := check.is_grave)
            if is_wrong:
                print(f"{label['url']} {label['field']}: {check.check}, but labelled {label['label']} {label['why']}")


def _measure_blind_labels(root: Path, cases: list[Case], tally: Tally) -> None:
    labels = [line.split() for line in _BLIND_LABELS.read_text().splitlines() if not line.startswith("#")]
    by_digest = {case.sha256[:12]: case for case in cases}
    for _, digest, field, severity in (label for label in labels if label[1] in by_digest):
        verdict = next(judged_cases(root, [by_digest[digest]])).verdict
        check = verdict.fields[field].check if verdict else FieldCheck("unchecked")
        tally.add_fault(f"blind labels: {severity} faults", check)
        if severity == "major" and field in _FOR_THE_COOK:
            tally.add_fault("blind labels: faults that would mislead a cook", check)


def _show_grave_flags(judged: Judged, tally: Tally) -> None:
    """Print each certain loss beyond minor that takes a reader to confirm, which a missing core field does not."""
    fields = judged.verdict.fields if judged.verdict else {}
    grave = {
        field: result
        for field, result in fields.items()
        if field in DECIDING and result.check.is_grave and (result.is_given or field not in CORE)
    }
    if fields:
        tally.add("pages with a flag beyond minor", bool(grave))
    for field, result in grave.items():
        print(judged.case.url, *evidence_lines(field, result, most_lines=2), sep="\n    ")


if __name__ == "__main__":
    parser = command_line(__doc__)
    parser.add_argument(
        "--held-out", action="store_true", help="measure the third of the hosts that no rule is tuned on"
    )
    parser.add_argument("--flags", action="store_true", help="also print each flag beyond minor, to be read")
    args, figures = parser.parse_args(), Tally()
    every = (case for archive in ("labelled", "real", "wild") for case in cases_in(args.archive, archive))
    cases, answers = [case for case in every if case.is_held_out == args.held_out], right_answers(args.archive)
    answered = {case.sha256: case for case in cases if case.archive == "real" and case.sha256 in answers}
    for page in judged_cases(args.archive, list(answered.values()), answers):
        _measure_plants(page, figures)
    parsed = list(judged_cases(args.archive, [case for case in cases if args.flags or case.archive == "labelled"]))
    for page in parsed if args.flags else ():
        _show_grave_flags(page, figures)
    _measure_labels(args.archive, parsed, figures)
    _measure_blind_labels(args.archive, cases, figures)
    _measure_faults(args.archive, figures)
    figures.show()
