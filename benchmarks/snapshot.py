"""Renew the snapshot of every verdict on the test archives, and show what changed.

Run `python -m benchmarks.snapshot`. The snapshot has one line a page, with digests in the place of the page's words.
"""

import zlib
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpus import ARCHIVES, Judged, cases_in, command_line, judged_cases, right_answers
from harness.judge.evidence import evidence_lines
from harness.judge.verdicts import Verdict
from harness.records.content import fingerprint
from harness.records.outcomes import DECIDING

SNAPSHOT = Path(__file__).parents[1] / "tests/judge/snapshot.txt"
# The hosts are dealt into parts, so that several processes can share the work.
PARTS = 4


def stored_lines() -> dict[str, str]:
    """Read the snapshot: what it says of each page, by the page's name."""
    return dict(line.split(": ", 1) for line in SNAPSHOT.read_text().splitlines())


def part_of(host: str) -> int:
    """Give the part that a host is in."""
    return zlib.crc32(host.encode()) % PARTS


def verdicts_in(root: Path, part: int) -> Iterator[tuple[str, Judged]]:
    """Yield each page's name and verdict. Where its right values are known they are judged, which spares a parse."""
    answers = right_answers(root)
    for archive in ARCHIVES:
        cases = [case for case in cases_in(root, archive) if part_of(case.host) == part]
        for case, judged in zip(cases, judged_cases(root, cases, answers), strict=True):
            yield f"{archive} {case.host} {fingerprint(case.source, case.url, case.sha256)[:6]}", judged


def summary(judged: Judged) -> str:
    """Sum up a verdict: the score, the kind of each fault that costs points, and a digest of all its checks."""
    if judged.verdict is None:
        return "recipe" if judged.reading else "no recipe"
    fields = judged.verdict.fields
    # The kinds of the rows only arrange the evidence.
    parts = {field: result.check._replace(row_kinds=())._asdict() for field, result in fields.items()}
    checks = {
        field: [result.is_stated, {name: part for name, part in parts[field].items() if part}]
        for field, result in fields.items()
    }
    faults = [
        f"{field} {result.check.kind}{'?' if result.check.is_doubtful else ''}"
        for field, result in fields.items()
        if field in DECIDING and result.loss
    ]
    return ", ".join([f"{fingerprint(checks)[:6]} {judged.verdict.score}", *faults])


def _evidence(verdict: Verdict | None) -> Iterator[str]:
    for field, result in verdict.fields.items() if verdict else ():
        if result.loss:
            yield from evidence_lines(field, result)


def renew(root: Path) -> None:
    """Write the snapshot anew, and print each verdict that changed. Those of the held-out hosts are only counted."""
    old, new, held_out = stored_lines() if SNAPSHOT.exists() else {}, {}, 0
    for name, judged in (found for part in range(PARTS) for found in verdicts_in(root, part)):
        new[name] = summary(judged)
        if new[name] == old.get(name, new[name]):
            continue
        if judged.case.is_held_out:
            held_out += 1
        else:
            print(judged.case.url, f"was {old[name]}", f"now {new[name]}", *_evidence(judged.verdict), sep="\n    ")
    SNAPSHOT.write_text("".join(f"{name}: {new[name]}\n" for name in sorted(new)))
    changed = sum(old.get(name) != line for name, line in new.items())
    print(f"{changed:,} of {len(new):,} verdicts changed, {held_out:,} of them on held-out hosts.")


if __name__ == "__main__":
    renew(command_line(__doc__).parse_args().archive)
