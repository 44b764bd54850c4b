from datetime import date

import pytest

from harness.errors import UsageError
from harness.records.observations import Acceptance, KnownIssue
from harness.steps.known_issues import read_known_issues

CLEAN = """# Known issues
[[issue]]
host = "a.example"
field = "total_time"
reason = "The café gives none"
link = "https://example.com/1"
expires = 2027-03-01

[[issue]]
host = "b.example"
reason = "Down"
expires = 2027-04-02
"""
ISSUES = [
    KnownIssue("a.example", "The café gives none", date(2027, 3, 1), "total_time", "https://example.com/1"),
    KnownIssue("b.example", "Down", date(2027, 4, 2)),
]


@pytest.fixture
def read(tmp_path):
    def of(content):
        (tmp_path / "known.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_known_issues(tmp_path / "known.toml")

    return of


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        *(CLEAN.replace("\n", ending) for ending in ("\r\n", "\r", "  \n\n")),
        *(CLEAN.replace("2027-03-01", day) for day in ('"2027-03-01"', '"2027/3/1"', "2027-03-01T09:00:00")),
        CLEAN.replace('"a.example"', "' https://WWW.A.example/soup '"),
        CLEAN.replace("total_time", "Total time"),
        CLEAN.replace(" = ", "\xa0=\xa0"),
        CLEAN.replace("expires", "Expiry").replace("[[issue]]", "[[ Issues ]]"),
        CLEAN.replace("https://example", "example"),
        CLEAN + 'field = ""',
    ],
)
def test_every_form_reads_the_same(read, content):
    assert read(content) == (ISSUES, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace('"Down"', "“Down”"), "line 11"),
        (CLEAN.replace("2027-04-02", '"02/04/2027"'), "line 12: cannot read '02/04/2027' as a date"),
        (CLEAN.replace('reason = "Down"', 'reasn = "Down"'), "line 11: 'reasn' is unknown"),
        (CLEAN.replace("expires = 2027-04-02", ""), "line 9: this entry has no expires"),
        (CLEAN.replace("total_time", "totaltime"), "line 4: .* try total_time"),
        (CLEAN.replace("https://example.com/1", "javascript:alert(1)"), "line 6"),
        (CLEAN.replace('"b.example"', '["b.example"]'), "line 10"),
        (CLEAN.replace("[[issue]]", "[[isue]]"), "line 2"),
        (CLEAN.encode("cp1252"), "line 5: this is not UTF-8"),
        ("#" * 2**21, "larger than"),
    ],
    ids=range(10),
)
def test_an_error_names_the_line(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


ACCEPT = """[[accept]]
host = "a.example"
field = "ingredients"
kind = "lacks lines"
reason = "We drop water"
"""


@pytest.mark.parametrize(
    "content", [ACCEPT, ACCEPT.replace("lacks lines", " Lacks_lines"), ACCEPT.replace("accept", "Accepted")]
)
def test_an_accepted_fault_among_known_issues(read, content):
    assert read(f"{content}\n{CLEAN}") == (
        ISSUES,
        [Acceptance("a.example", "ingredients", "lacks lines", "We drop water")],
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ACCEPT.replace('kind = "lacks lines"', ""), "line 1: this entry has no kind"),
        (ACCEPT + "expires = 2027-01-01", "line 6: 'expires' is only for an ..issue"),
        (CLEAN + 'kind = "doubled"', "line 13: 'kind' is only for an ..accept"),
    ],
)
def test_the_two_kinds_of_entry_have_their_own_keys(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)
