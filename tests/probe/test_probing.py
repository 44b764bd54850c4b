"""Running jobs: limits, pauses, pages that cannot be read, and the steps of a parse."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.budget import Budget, OutOfTimeError
from harness.errors import TardirError
from harness.records.parsing import MARKUP, REST, SOUP, UNREAD_SOUP, Limits
from harness.steps.probing import parse_pages
from tests.support.pages import recipe
from tests.support.probing import cached, parses_of, running
from tests.support.running import RELEASE, environment_of


def pages(folder, *names, text=None):
    return cached(folder, [(f"https://copykat.com/{name}", text or recipe()) for name in names])


def plant_title(checkout, code, *, marks_second_parses=False):
    """The scraper writes its process group to the file that is returned, and then runs the code."""
    mark = checkout.root / "group"
    checkout.plant(
        "copykat.py",
        f"""
        def title(self):
            import os, signal, time
            if {marks_second_parses} or not self.page_data.endswith(chr(10)):
                with open({str(mark)!r}, "a") as file: print(os.getpgrp(), file=file)
            {code}
            return "Soup"
        """,
    )
    return mark


def groups(mark):
    deadline = time.monotonic() + 60
    while not (mark.exists() and mark.read_text()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return [int(group) for group in mark.read_text().split()]


def test_ten_pauses_in_one_page_do_not_use_up_its_time(tmp_path, checkout):
    go_on = tmp_path / "go on"
    mark = plant_title(checkout, f"while not os.path.exists({str(go_on)!r}): time.sleep(0.005)")
    with ThreadPoolExecutor() as pool:
        parsing = pool.submit(parses_of, running(checkout), pages(tmp_path, "a"), limits=Limits(2))
        [group] = groups(mark)
        for _ in range(10):
            os.killpg(group, signal.SIGSTOP)
            time.sleep(0.3)
            os.killpg(group, signal.SIGCONT)
            time.sleep(0.005)
        go_on.touch()
        [parse] = parsing.result()
    assert parse.errors["stop"] is None
    assert len(groups(mark)) == 1, "it took a second try"


def test_a_stall_or_a_kill_that_does_not_repeat_itself_is_no_stop(tmp_path, checkout):
    once = f"os.path.exists(seen := {str(tmp_path)!r} + self.url[19:]) or os.mkdir(seen)"
    mark = plant_title(checkout, f"{once} or os.kill(os.getpid(), getattr(signal, self.url[20:]))")
    parses = parses_of(running(checkout), pages(tmp_path, "SIGSTOP", "SIGKILL"), limits=Limits(0.5))
    assert [parse.values["title"] for parse in parses] == ["Soup"] * 2
    assert len(groups(mark)) == 4


def test_shared_code_that_hangs_is_a_timeout_and_not_a_run_that_hangs(tmp_path, checkout):
    checkout.plant("_abstract.py", "def title(self):\n    while True: pass")
    checkout.plant("copykat.py", "title = AbstractScraper.title")
    [parse] = parses_of(running(checkout), pages(tmp_path, "a"), limits=Limits(0.2))
    assert parse.errors["stop"]["cause"] == "timeout"


def test_every_page_comes_back_whether_it_is_sick_gone_or_damaged(tmp_path):
    sick, (gone, empty, cut, fine) = pages(tmp_path, "sick", text="<p>"), pages(tmp_path, *"abcd")
    Path(gone.path).unlink()
    Path(empty.path).write_bytes(b"")
    Path(cut.path).write_bytes(Path(cut.path).read_bytes()[:-20])
    parses = parses_of(environment_of(RELEASE), [*sick, gone, empty, cut, fine])
    assert [parse and parse.values.get("title") for parse in parses[1:]] == [None, None, None, "Leek soup"]
    assert "ingredients" in parses[0].errors["raised"]


def test_trouble_of_the_probe_is_an_error_and_no_result(tmp_path, checkout):
    plant_title(checkout, "os.kill(os.getppid(), signal.SIGKILL); os._exit(0)")
    with pytest.raises(TardirError, match="the process that holds the library has ended"):
        parses_of(running(checkout), pages(tmp_path, "a", "b"))


def test_closing_a_job_or_spending_its_budget_ends_its_processes(tmp_path, checkout):
    mark = plant_title(checkout, "self.url.endswith('a') or time.sleep(600)")
    job = running(checkout), pages(tmp_path, "a", "b")
    parses = parse_pages(*job, jobs=1, limits=Limits(), budget=Budget())
    next(parses)
    parses.close()
    with pytest.raises(OutOfTimeError):
        list(parse_pages(*job, jobs=1, limits=Limits(), budget=Budget(0.1)))

    def signal_until_gone():
        for _ in range(1000):
            os.killpg(groups(mark)[0], 0)
            time.sleep(0.01)

    with pytest.raises(ProcessLookupError):
        signal_until_gone()


@pytest.mark.parametrize(("version", "host"), [("5.0.0", "budgetbytes.com"), ("10.1.0", "thewoksoflife.com")])
@pytest.mark.slow
def test_old_releases_have_steps_too(tmp_path, version, host):
    [parse] = parses_of(environment_of(version), cached(tmp_path, [(f"https://{host}/a", recipe())]))
    expected = {SOUP} if version == "5.0.0" else {SOUP, MARKUP}
    assert parse.steps.keys() == {REST, *parse.fields, *expected}


@pytest.mark.quick
def test_steps_add_up_and_say_what_the_soup_was_good_for(tmp_path, checkout):
    checkout.plant(
        "copykat.py",
        """
        def __init__(self, html, url, **options):
            super().__init__(html, url, **options)
            if url.endswith("unread"):
                self.kept, self.soup = self.soup, type(self.soup).__base__("<p>", "html.parser")
                self.opengraph.soup = self.soup
        def title(self): return "Soup"
        def ingredients(self): return ["leeks"]
        def instructions(self): return "Boil."
        def yields(self):
            import time
            end = time.process_time() + 0.05
            while time.process_time() < end: pass
        """,
    )
    parses = parses_of(running(checkout), pages(tmp_path, "plain", "unread"))
    soups = [parse.steps.keys() & {SOUP, UNREAD_SOUP} for parse in parses]
    assert soups == [{SOUP}, {UNREAD_SOUP}]
    for parse in parses:
        assert sum(parse.steps.values()) == pytest.approx(parse.duration, abs=1e-5)
        assert parse.steps["yields"] > 0.04 > parse.steps["title"]
        assert min(parse.steps.values()) > 0, "the clock is too coarse"


def test_no_page_is_charged_for_a_first_use_and_each_keeps_its_first_values(tmp_path, checkout):
    checkout.plant(
        "copykat.py",
        """
        def title(self, done=[]):
            import time
            done.append(b"x" * (0 if done else 30_000_000))
            end = time.process_time() + 0.1 * (len(done) == 1 or self.url.endswith("slow"))
            while time.process_time() < end: pass
            return f"Call {len(done)}"
        def yields(self, kept={}):
            import time
            if self.url.endswith("cached") and self.page_data not in kept:
                kept[self.page_data] = end = time.process_time() + 0.1
                while time.process_time() < end: pass
            return "4 servings"
        def author(self, done=[]):
            if done and self.url.endswith("dies"): __import__("os")._exit(1)
            done.append(1)
            return "Ann"
        """,
    )
    parses = parses_of(running(checkout), pages(tmp_path, "a", "b", "cached", "dies", "slow"))
    assert {(parse.values["title"], parse.errors["stop"]) for parse in parses} == {("Call 1", None)}
    assert [parse.duration > 0.09 for parse in parses] == [False, False, True, True, True]
    assert max(parse.memory for parse in parses[:3]) < 10e6


def test_a_host_that_is_really_slow_is_measured_twice_only_once(tmp_path, checkout):
    mark = plant_title(
        checkout, "sum(range(100_000 * (20 if self.url.endswith('a') else 10)))", marks_second_parses=True
    )
    parses_of(running(checkout), pages(tmp_path, *"abcd"))
    assert len(groups(mark)) == 5


def test_a_checkout_is_read_from_its_source_and_left_clean(tmp_path, checkout):
    checkout.plant("copykat.py", "def title(self): return 1 / 0")
    [parse] = parses_of(running(checkout), pages(tmp_path, "a"))
    files = [file for file, *_ in parse.errors["raised"]["title"]["frames"]]
    assert files[-1] == "recipe_scrapers/copykat.py"
    assert all((checkout.root / file).is_file() for file in files)
    assert not list(checkout.root.rglob("__pycache__"))
