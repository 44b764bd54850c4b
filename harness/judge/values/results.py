"""The results that the comparisons of single values share."""

from harness.records.checks import FieldCheck
from harness.records.stated import Statement

AGREES = FieldCheck("agrees")
UNCHECKED = FieldCheck("unchecked")


def mismatch(statements: list[Statement], kind: str) -> FieldCheck:
    """Judge a value that matches no statement. It is a fault only where the page leaves no room for another."""
    return FieldCheck("differs", kind) if statements and statements[0].weight == "firm" else UNCHECKED
