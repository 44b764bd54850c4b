"""Nothing but the pages and the release decides a stored result."""

import random
import resource
import subprocess
import threading
import time
from contextlib import closing

import pytest

from harness.archive.cache import HostLocks
from harness.releases.checkouts import prepare_checkout
from tests.support.pages import recipe, saved_pages
from tests.support.probing import cached, parses_of, running
from tests.support.running import RELEASE, T, Tardir, environment_of, hosts

HOST, OTHER, EARLIER = "copykat.com", "figjar.com", "2026-06-08"
BREAK_TITLE = "def title(self):\n    return self.soup.find('h9').text\n"


def add_two_dates(mirror, pages):
    for host in (HOST, OTHER):
        mirror.add_recipes(host, pages, day="2026-06-04")
        for n in range(pages):
            html = recipe(f"Stew {n}", **({"recipeIngredient": None} if host == HOST and n % 2 else {}))
            mirror.add(f"https://{host}/stew-{n}/", html)


def disturbed_health(folder, source, seed, seconds):
    """Run commands side by side and kill some. Then check both dates once more, and give health.json."""
    tardir, chance = Tardir(folder), random.Random(seed)
    sampled = "--source", source, "--releases", RELEASE
    checks = [("healthcheck", *sampled, *hosts(HOST, OTHER), "--content-date", day) for day in (EARLIER, T)]
    others = [("debug", HOST, *sampled), ("todo",), ("report",), ("report", "--counted=category"), ("cache", "prune")]
    tardir(*checks[0])
    done, end = [], time.monotonic() + seconds

    def lane(commands, chance):
        while time.monotonic() < end:
            with tardir.start(*(command := chance.choice(commands)), stdout=subprocess.DEVNULL) as process:
                try:
                    said = process.communicate(timeout=chance.choice([60, chance.uniform(0.5, 4)]))[1]
                    done.append((command[0], process.returncode, said))
                except subprocess.TimeoutExpired:
                    process.kill()

    lanes = [
        threading.Thread(target=lane, args=(some, random.Random(chance.random())))
        for some in (checks, others, checks[1:] + others)
    ]
    for each in lanes:
        each.start()
    for each in lanes:
        each.join()
    assert done
    assert [run for run in done if run[1]] == []
    for check in checks:
        tardir(*check)
    return tardir.health


def test_runs_side_by_side_and_kills_leave_the_results_of_an_undisturbed_run(tardir, mirror, tmp_path):
    add_two_dates(mirror, 12)
    for day in (EARLIER, T):
        tardir.check(mirror.source, *hosts(HOST, OTHER), day=day)
    assert [change["host"] for change in tardir.health["broke"]] == [HOST]
    assert disturbed_health(tmp_path / "disturbed", mirror.source, seed=1, seconds=6) == tardir.health


def test_prune_spares_pages_in_use_and_needs_no_room(tardir, mirror):
    add_two_dates(mirror, 5)
    for day in (EARLIER, T):
        tardir.check(mirror.source, *hosts(HOST, OTHER), day=day)
    store, health = (tardir.data / "results.sqlite").read_bytes(), tardir.health
    tardir("todo", "--counted=category")
    with closing(HostLocks(tardir.data)) as other_run:
        other_run.share(HOST)
        said = tardir("cache", "prune").stdout
    assert ("Deleted 5 records" in said, f"using their pages: {HOST}" in said) == (True, True)

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    # Counting another field has all judged again, as an upgrade does.
    assert "Deleted 5 records" in tardir("cache", "prune", "--counted=category", preexec_fn=no_room).stdout
    assert (tardir.data / "results.sqlite").read_bytes() == store
    tardir("report")
    assert tardir.health == health


def test_an_edit_after_a_checkout_was_named_is_not_run(checkout, tmp_path):
    release = environment_of(RELEASE)
    named = prepare_checkout(checkout.root, lambda: [release.release])
    checkout.plant("copykat.py", BREAK_TITLE)
    [parse] = parses_of(named, cached(tmp_path, [(f"https://{HOST}/", recipe("Soup"))]))
    assert (named.id_for(HOST), named.library, parse.values["title"]) == (
        release.id_for(HOST),
        checkout.library,
        "Soup",
    )


def test_a_scraper_sees_no_proxy(checkout, tmp_path, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:9")
    checkout.plant(
        "copykat.py", "def title(self):\n    return str(__import__('urllib.request').request.getproxies())\n"
    )
    [parse] = parses_of(running(checkout), cached(tmp_path, [(f"https://{HOST}/", recipe())]))
    assert parse.values["title"] == str({"no": "*"})


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_a_page_that_the_machine_s_limit_ends_has_no_result(tardir, checkout, tmp_path, kind):
    source = saved_pages(tmp_path / "saved", {HOST: [recipe("Soup"), recipe("Stew")]})
    checkout.plant(
        "copykat.py",
        "def title(self):\n    bytes(1900 * 2**20 * ('Stew' in str(self.soup)))\n    return self.schema.title()\n",
    )
    debug = "debug", HOST, "--checkout", checkout, "--source", source
    said = tardir(*debug, status=3, preexec_fn=lambda: resource.setrlimit(kind, (1500 * 2**20,) * 2)).stderr
    assert "allows less than --memory-limit" in said
    assert "Score 100" in tardir(*debug).stdout
