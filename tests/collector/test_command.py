import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from harness.cli import main
from tests.support.sites import HANG_UP, Reply, recipe_page, text

RECIPES = [f"/recipes/soup-{n}" for n in range(4)]


@pytest.fixture
def site(serve):
    site = serve(now=time.time)
    site.serve_recipes(RECIPES)
    return site


@pytest.fixture
def command(data_dir):
    return lambda *arguments: ["collect", "--data-dir", str(data_dir), "--rate", "6000", *arguments]


@contextmanager
def tardir(arguments, prelude="pass"):
    program = f"import sys; {prelude}; from harness.cli import main; sys.exit(main())"
    with subprocess.Popen(
        [sys.executable, "-c", program, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_run_ends_with_a_table(site, command, capsys, tmp_path):
    (tmp_path / "words").write_text("soup-1\n")
    assert main(command(site.url(), "--stop-word", "soup-0", "--stop-words-file", str(tmp_path / "words"))) == 0
    row = capsys.readouterr().out.splitlines()[1].split(maxsplit=6)
    assert row[:6] == [f"127.0.0.1:{site.port}", "2", "1", "0", "0", "5"]
    assert not set(RECIPES[:2]) & set(site.paths)


def test_a_bare_address_falls_back_to_http(site, command):
    assert main(command(f"127.0.0.1:{site.port}")) == 0
    assert set(RECIPES) <= set(site.paths)


def test_a_site_that_forbids_everything_is_a_job_done(site, command, capsys):
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /")
    assert main(command(site.url())) == 0
    assert "forbidden by the site" in capsys.readouterr().out


def test_it_fails_only_when_no_site_is_reached(site, serve, command, capsys):
    dead = serve(pages={"/robots.txt": HANG_UP})
    assert main(command(dead.url(), site.url())) == 0
    assert main(command(dead.url())) == 3
    assert "no site could be reached" in capsys.readouterr().err


def test_text_from_a_site_stays_text(site, command, capsys):
    site.pages["/robots.txt"] = Reply(headers={"Content-Length": "[/red]\x1b[2J"})
    assert main(command(site.url())) == 3
    out = capsys.readouterr().out
    assert "[/red]" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name a host"),
        (["soup"], "neither a host nor"),
        (["../up"], "neither a host nor"),
        (["file:///soup.html"], "neither a host nor"),
        (["http://127.0.0.1:99999/"], "neither a host nor"),
        *((["SITE", "--rate", rate], "requests a minute") for rate in ("0", "nan", "inf", "fast")),
        (["SITE", "--pages", "101"], "from 1 to 100"),
        (["SITE", "--stop-word", "*"], "no stop word"),
        (["SITE", "--stop-words-file", "missing.txt"], "cannot read the stop words"),
    ],
)
def test_bad_input_gets_one_line(site, command, capsys, arguments, complaint):
    assert main(command(*(site.url() if each == "SITE" else each for each in arguments))) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line


def test_stale_picks_the_hosts(site, command, monkeypatch, capsys):
    hosts = []
    monkeypatch.setattr("harness.commands.collect._stale_hosts", lambda _: hosts)
    assert main(command("--stale")) == 0
    assert "nothing to collect" in capsys.readouterr().out
    hosts.append(f"127.0.0.1:{site.port}")
    assert main(command("--stale")) == 0
    assert set(RECIPES) <= set(site.paths)


def test_the_budget_cuts_a_wait_short(site, data_dir, capsys):
    assert main(["collect", site.url(), "--data-dir", str(data_dir), "--budget", "1s"]) == 0
    assert "the budget ran out" in capsys.readouterr().out
    assert site.paths in ([], ["/robots.txt"])


def test_without_the_extra_there_is_help_and_a_remedy(site, command):
    hidden = "sys.modules.update(scrapy=None, playwright=None, protego=None); import harness.collector.renderings"
    with tardir(["collect", "--help"], hidden) as helping, tardir(command(site.url()), hidden) as collecting:
        assert "--render" in helping.communicate()[0]
        (line,) = collecting.communicate()[1].splitlines()
    assert "pip install '.[collect]'" in line
    assert (helping.returncode, collecting.returncode) == (0, 3)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)])
@pytest.mark.slow
def test_a_stopped_run_keeps_its_pages_and_the_next_goes_on(site, command, records, number, status):
    in_flight, released = threading.Event(), threading.Event()

    def hang_on_the_third():
        if len(site.log) == 5:
            in_flight.set()
            released.wait(60)
        return recipe_page()

    site.pages |= dict.fromkeys(RECIPES, hang_on_the_third)
    with tardir(command(site.url())) as process:
        assert in_flight.wait(60)
        process.send_signal(number)
        _, complaints = process.communicate(timeout=30)
    released.set()
    assert process.returncode == status
    assert len(complaints.splitlines()) <= 2, complaints
    assert len(records()) == 4
    assert main(command(site.url())) == 0
    assert sorted(record.url for record in records() if "/recipes/" in record.url) == list(map(site.url, RECIPES))


@pytest.mark.slow
def test_two_runs_at_once_share_the_rate_and_the_work(site, command):
    arguments = command(site.url(), "--rate", "240")
    with tardir(arguments) as first, tardir(arguments) as second:
        assert (first.wait(60), second.wait(60)) == (0, 0)
    assert min(site.gaps) >= 0.25
    assert sorted(path for path in site.paths if path in RECIPES) == RECIPES


def test_the_teams_addresses_come_first_and_robots_txt_still_holds(site, serve, command, tmp_path):
    assert main(command(site.url(), "--pages", "1")) == 0
    ours, other = [f"/dish/{n}" for n in range(3)], serve()
    site.pages |= {path: recipe_page() for path in ours}
    site.pages["/robots.txt"] = text("User-agent: *\nDisallow: /dish/0")
    (tmp_path / "ours").write_text("\n".join([*map(site.url, ours), other.url("/dish/9")]))
    site.log.clear()
    assert main(command(site.url(), "--pages", "3", "--index", str(tmp_path / "ours"))) == 0
    assert (sorted(site.paths), other.paths) == ([*ours[1:], "/robots.txt"], [])
    site.log.clear()
    assert main(command(site.url(), "--pages", "4", "--index", str(tmp_path / "ours"))) == 0
    assert not set(ours) & set(site.paths)  # They are not due yet.
