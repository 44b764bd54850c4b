"""Comparing the costs of two sides, and profiling one."""

import json
import pstats
import re
import subprocess
from pathlib import Path

import pytest

from harness.budget import Budget
from harness.debug.profiling import profile_pages
from harness.diff.measuring import compare_costs
from harness.errors import TardirError
from harness.records.outcomes import CORE
from harness.records.parsing import MARKUP, Limits
from harness.releases.launching import probe_variables
from harness.report.profile import show_profile
from tests.support.pages import recipe
from tests.support.probing import cached, probe, running
from tests.support.running import RELEASE, environment_of

# Each round that pytest-benchmark records then takes its number in seconds, whatever the clock said.
MISLEADING_CONFTEST = """
from pytest_benchmark.stats import Metadata
Metadata.update = lambda self, _: self.stats.update(len(self.stats.data) + 1.0)
"""
COSTLY_TITLE = """
def title(self):
    import time
    self.kept = b"x" * 30_000_000
    end = time.process_time() + {seconds}
    while time.process_time() < end: pass
    if self.url.endswith("hangs"): time.sleep(600)
    return "Soup"
"""
# Too small to stand out in a single parse, and yet as much as the rest of this page.
FIRST_USE = """
def title(self, done=[]):
    done or done.append(sum(range(100_000)))
    return "Soup"
"""


def pages(folder, *names):
    return cached(folder, [(f"https://copykat.com/{name}", recipe()) for name in names])


def compare(old, new, some_pages):
    return compare_costs(old, new, some_pages, limits=Limits(), budget=Budget())


def test_a_planted_cost_is_found_and_the_same_code_has_none(tmp_path, checkout):
    release, job = environment_of(RELEASE), pages(tmp_path, *"abcd")
    checkout.plant("copykat.py", FIRST_USE)
    same = compare(release, running(checkout), job)
    assert (same.pages, same.growth, same.savings) == (4, [], [])
    checkout.plant("copykat.py", COSTLY_TITLE.format(seconds=0.01))
    planted = compare(release, running(checkout), job[:1])
    assert (planted.growth, planted.savings) == ([planted.time, planted.memory], [])
    assert planted.time.spread[0] <= planted.time.times <= planted.time.spread[1]
    assert planted.new.time - planted.old.time > 0.005
    assert planted.new.memory - planted.old.memory == pytest.approx(30e6, rel=0.1)


def test_a_new_field_is_in_the_ratio_and_is_no_growth(tmp_path, checkout):
    checkout.plant("_abstract.py", "def wine(self): return sum(range(500_000))")
    found = compare(environment_of(RELEASE), running(checkout), pages(tmp_path, *"abcd"))
    assert (found.time.times > 1.5, found.in_new_fields > 0.3, found.growth) == (True, True, [])


def test_a_scraper_that_fails_at_once_is_not_compared(tmp_path, checkout):
    checkout.plant("copykat.py", "def __init__(self, **_): raise ValueError")
    gone, failing = pages(tmp_path, "a", "b")
    Path(gone.path).unlink()
    assert compare(running(checkout), environment_of(RELEASE), [gone, failing]) is None


@pytest.mark.slow
def test_the_comparison_rests_on_the_rounds_that_pytest_benchmark_records(tmp_path):
    python = str(environment_of(RELEASE).python)
    job = {"pages": pages(tmp_path, "a"), "limits": Limits(), "sides": [[python, None]] * 2}
    (tmp_path / "job.rounds.json").write_text(json.dumps(job))
    (tmp_path / "conftest.py").write_text(MISLEADING_CONFTEST)
    plugins = [f"-p{name}" for name in ("harness.probe.plugin", "harness.probe.rounds", "pytest_benchmark.plugin")]
    command = [python, "-m", "pytest", *plugins, "--tardir-facts=facts", "job.rounds.json"]
    subprocess.run(command, cwd=tmp_path, env=probe_variables(), check=True)
    facts = json.loads((tmp_path / "facts").read_text())
    # The sides take turns as old, new, new, old: the old one has rounds 1, 4, 5, 8 ... and the new one 2, 3, 6, 7 ...
    assert (facts["rounds"], facts["time"]["old"], facts["time"]["new"]) == (24, 12.5, 12.5)
    assert facts["time"]["ratio"] == pytest.approx((22 / 21 + 23 / 24) / 2)


def test_the_duration_of_a_page_is_what_pytest_benchmark_records(pytester):
    pytester.makeconftest(MISLEADING_CONFTEST)
    [parse] = probe(pytester, RELEASE, [("https://copykat.com/a", recipe())]).parses
    assert parse.duration == 1


def test_a_profile_names_the_costly_step_and_opens_in_pstats(tmp_path, checkout, capsys):
    checkout.plant("copykat.py", COSTLY_TITLE.format(seconds=0.03))
    file, job = tmp_path / "out" / "copykat.com.prof", pages(tmp_path, "a", "b", "hangs")
    profile = profile_pages(running(checkout), job, file, limits=Limits(0.5), budget=Budget())
    assert (profile.pages, profile.left_out, profile.pages_in_file) == (2, 1, 2)
    costliest, *others = profile.steps
    assert costliest.step == "title"
    assert costliest.memory == pytest.approx(30e6, rel=0.1)
    assert MARKUP in [cost.step for cost in others]
    calls = {(Path(path).name, name): found[1] for (path, _, name), found in pstats.Stats(str(file)).stats.items()}
    assert calls["copykat.py", "title"] == 2
    show_profile(profile, CORE)
    shown = capsys.readouterr().out
    assert shown.split("\n")[2].startswith("title()")
    [of_team] = re.findall(r"for the fields that you count .* (\d+)%", shown)
    assert 50 < int(of_team) < 100
    assert f"python -m pstats {file}" in shown


def test_there_is_no_profile_without_a_page(tmp_path):
    [page] = pages(tmp_path, "a")
    Path(page.path).unlink()
    with pytest.raises(TardirError, match="nothing to profile"):
        profile_pages(environment_of(RELEASE), [page], tmp_path / "a.prof", limits=Limits(), budget=Budget())
