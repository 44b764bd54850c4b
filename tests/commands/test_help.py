"""`tardir --help` groups the commands, and the manual and nox follow it."""

import re
import subprocess
import sys

import pytest

from harness.cli import parse_arguments
from harness.commands import COMMANDS, GROUPS
from tests.support.shared import ROOT


def help_text(capsys, *words):
    with pytest.raises(SystemExit) as ending:
        parse_arguments([*words, "--help"])
    assert ending.value.code == 0
    return re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)


@pytest.mark.parametrize("columns", [60, 80, 200])
def test_the_help_lists_each_command_once_under_its_heading(capsys, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    text = help_text(capsys)
    sections = re.findall(r"^(\S.*):\n((?:  .*\n)+)", text, re.MULTILINE)
    listed = [(heading, re.findall(r"^  (\w+)", body, re.MULTILINE)) for heading, body in sections]
    assert listed == [*((heading, list(group)) for heading, group in GROUPS.items()), ("options", [])]
    assert listed[0][1][:2] == ["demo", "healthcheck"]
    assert listed[-2][1] == ["plan", "fetch", "parse", "merge"]
    assert all(summary in " ".join(text.split()) for summary in COMMANDS.values())
    assert max(map(len, text.splitlines())) <= columns


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_its_own_help(capsys, name):
    text = help_text(capsys, name)
    assert text.startswith(f"usage: tardir {name} ")
    assert "--no-config" in text


def test_the_manual_has_the_same_groups_in_the_same_order():
    table = (ROOT / "docs/commands.md").read_text().partition("\n## ")[0]
    rows = re.findall(r"^\| (?:\*\*|`)(\w[\w ]*?)(?:\*\*|`| [A-Z-])", table, re.MULTILINE)
    assert rows == [row for heading, group in GROUPS.items() for row in (heading, *group)]


def test_nox_lists_the_commands_in_the_same_order():
    done = subprocess.run([sys.executable, "-m", "nox", "-l"], cwd=ROOT, capture_output=True, text=True, check=True)
    sessions = re.findall(r"^[-*] (\w+) ->", done.stdout, re.MULTILINE)
    assert [name for name in sessions if name in COMMANDS] == list(COMMANDS)
