"""`tardir.toml`, typos on the command line, and tab completion."""

import os
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from harness.cli import main, parse_arguments
from harness.commands import setup
from harness.errors import UsageError
from tests.support.pages import recipe, saved_pages
from tests.support.running import RELEASE, T
from tests.support.shared import ROOT

CLEAN = """# Our sites
host = [
  "a.example",
  "b.example",
]
source = "commoncrawl+http://127.0.0.1:9"
data-dir = "café"
content_date = 2025-08-05
releases = "15.10"
pages = 20
counted = ["nutrients", "cook_time"]
carbon = "127.0.0.1:9"
since = 2024-01-01
"""


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def parse(*argv, file=CLEAN):
        Path("tardir.toml").write_bytes(file.encode() if isinstance(file, str) else file)
        return parse_arguments(argv)

    return parse


@pytest.mark.parametrize(
    "file",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("host", "Hosts").replace("data-dir", "DATA_DIR").replace("content_date", "--content-date"),
        CLEAN.replace('"a.example"', "'https://WWW.A.example/soup,stew'"),
        CLEAN.replace('[\n  "a.example",\n  "b.example",\n]', '"a.example, b.example"'),
        CLEAN.replace('["nutrients", "cook_time"]', '"Nutrients, cook time"'),
        CLEAN.replace('"15.10"', "15.10").replace("= 20\n", '= "20"\n').replace("2025-08-05", '"5 Aug 2025"'),
        CLEAN + 'top = 3\nrender = true\nbudget = ""',
    ],
    ids=range(10),
)
def test_every_form_of_the_file_reads_the_same(parsed, file):
    args = parsed("history", file=file)
    assert (args.host, args.data_dir, args.pages) == (["a.example", "b.example"], Path("café"), 20)
    assert (args.content_date, args.since, args.budget) == (date(2025, 8, 5), date(2024, 1, 1), None)
    assert (args.releases, args.counted) == (["15.10"], ["nutrients", "cook_time"])


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (CLEAN.replace("pages", "pagse"), "line 10: 'pagse' is no option. Did you mean pages?"),
        (CLEAN + "stop_wrd = 'x'", "line 14: .* Did you mean stop-word?"),
        (CLEAN.replace("= 20\n", "= 200\n"), "line 10: pages: '200' is not a whole number"),
        (CLEAN.replace("= 20\n", "= [1, 2]\n"), "line 10: pages takes one"),
        (CLEAN.replace('"b.example"', '"b?!"'), "line 4: host: .* is neither a host"),
        (CLEAN.replace("nutrients", "nutrition"), "line 11: .* Did you mean nutrients?"),
        (CLEAN.replace('"15.10"', "latest"), "line 9"),
        (CLEAN + "data_dir = 'x'", "line 14: 'data_dir' is given twice"),
        (CLEAN + "all = true", "line 14: 'all' is for the command line only"),
        (CLEAN + "render = 'no'", "line 14: render is true or false"),
        ("[tardir]\n" + CLEAN, "line 1: .* under no heading"),
    ],
    ids=range(11),
)
def test_a_mistake_is_named_with_its_line(parsed, file, message):
    with pytest.raises(UsageError, match=f"tardir.toml.*{message}"):
        parsed("report", file=file)


@pytest.mark.parametrize("line", ['source = "comoncrawl"', 'carbon = "nowhere"', 'known-issues = "gone.toml"'])
def test_a_value_that_is_only_tried_later_gets_its_line_too(parsed, capsys, line):
    parsed("healthcheck", file=f"pages = 3\n{line}")
    assert main(["healthcheck"]) == 2
    assert "tardir.toml, line 2: " in capsys.readouterr().err


def test_the_command_line_wins_and_replaces_lists(parsed):
    args = parsed("healthcheck", "--host=c.example", "--pages=100", "--counted=none")
    assert (args.host, args.pages, args.counted) == (["c.example"], 100, ["none"])
    args = parsed("healthcheck", "--host=c.example", "--no-config")
    assert (args.pages, list(args.team_hosts)) == (None, [])
    assert parsed("debug", "c.example", "--releases=latest", file='checkout = "x"').checkout is None


def test_a_command_passes_over_what_would_surprise_it(parsed):
    assert (parsed("debug", "c.example").host, parsed("cache", "prune").host) == ("c.example", None)
    assert (parsed("bisect", "c.example").releases, parsed("bisect", "c.example").since) == (None, None)
    assert (parsed("merge", ".").source, parsed("report", file='source = "demo"').source) == (None, "demo")
    assert parsed("publish").since == date.min


@pytest.mark.parametrize("argv", [["demo"], ["history", "--source=demo"]])
def test_the_demo_takes_only_the_folders(parsed, argv):
    args = parsed(*argv)
    assert (args.source, args.data_dir, list(args.team_hosts)) == ("demo", Path("café"), [])
    assert (args.host, args.releases, args.carbon, args.counted) == (None,) * 4
    assert parsed(*argv, file="not TOML").source == "demo"


def test_the_files_source_and_date_ask_a_check_for_pages_and_a_look_for_none(parsed):
    for args, ledger in ((parsed("healthcheck"), "history"), (parsed("debug", "a.example"), "looks")):
        with setup.workspace(args, ledger=ledger) as work:
            assert (work.content.source_is_named, work.content.day_is_named) == (ledger == "history",) * 2
            assert (work.content.day, work.team.counted) == (date(2025, 8, 5), {"nutrients", "cook_time"})


@pytest.mark.parametrize(
    ("argv", "message"), [(["helthcheck"], "Did you mean healthcheck?"), (["todo", "--hots", "x"], "mean --host?")]
)
def test_a_typo_gets_the_nearest_name(parsed, argv, message):
    with pytest.raises(UsageError, match=message):
        parsed(*argv)


@pytest.mark.slow
def test_bash_completes_commands_options_and_hosts(tmp_path):
    (tmp_path / "tardir.toml").write_text(CLEAN)
    (tmp_path / "café/pages/also.example").mkdir(parents=True)
    script = """
        eval "$(tardir --completion bash)"
        for COMP_LINE in "tardir hea" "tardir todo --cou" "tardir debug a"; do
            COMP_POINT=${#COMP_LINE}; _python_argcomplete tardir 2>/dev/null; echo "${COMPREPLY[@]}"
        done
    """
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert [line.split() for line in done.stdout.splitlines()] == [
        ["healthcheck"],
        ["--counted"],
        ["a.example", "also.example"],
    ]


def test_with_hosts_in_the_file_everything_is_about_them(tardir, tmp_path, checkout):
    pages = {"copykat.com": [recipe(body="<p>Cuisine: Thai</p>")], "figjar.com": [recipe()], "bbc.com": [recipe()]}
    source = saved_pages(tmp_path / "saved", pages)
    tardir.check(source, "--host=figjar.com")
    ours = ["copykat.com", "budgetbytes.com", "cookeatshare.com"]  # The last is no longer supported.
    (tmp_path / "tardir.toml").write_text(
        f'source = "saved"\ncontent-date = {T}\nreleases = "{RELEASE}"\ncounted = "cuisine"\nhost = {ours}'
    )
    done = tardir("healthcheck")
    assert "tardir.toml, line 5: cookeatshare.com is not supported" in done.stderr
    assert {host["host"]: host["score"] for host in tardir.health["hosts"]} == dict.fromkeys(ours) | {ours[0]: 80}
    assert set(tardir.rows) == set(ours)
    shutil.rmtree(source)
    for text in (done.stdout, tardir("todo").stdout, (tardir.out / "summary.md").read_text()):
        [unscored] = [line for line in text.splitlines() if line.startswith("Without a score")]
        assert [host in unscored for host in ours] == [False, True, True]
        assert "figjar" not in text
    tardir("report", "--host=figjar.com")
    assert tardir.rows == ["figjar.com"]

    source.mkdir()  # Asked now, it would have no pages to compare on.
    for file in ("copykat.py", "figjar.py"):
        checkout.plant(file, "def title(self):\n    raise ValueError\n")
    shown = tardir("diff", RELEASE, checkout, status=1).stdout
    assert "Regression on 1 host." in shown
    assert "the change also reaches `figjar.com`" in shown

    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    command = [sys.executable, "-m", "pytest", "-k", "copykat"]
    assert "1 failed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
