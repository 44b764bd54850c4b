"""The plugin, through real pytest runs with a real release."""

import socket

import pytest

from harness.records.outcomes import outcome_of, states_of
from harness.records.parsing import Limits
from tests.support.pages import recipe
from tests.support.probing import probe
from tests.support.running import RELEASE


def pages(*names):
    return [(f"https://copykat.com/{name}", recipe()) for name in names]


def on_page(checkout, **code_by_page):
    branches = "".join(f"    if self.url.endswith({name!r}): {code}\n" for name, code in code_by_page.items())
    checkout.plant(
        "copykat.py", f"def title(self):\n    import os, sys, time, ctypes, socket\n{branches}    return 'Soup'\n"
    )


def outcome(parse):
    return outcome_of(parse, states_of(parse))


def test_one_timed_test_a_page_on_two_workers(pytester):
    run, parses = probe(pytester, RELEASE, pages(*range(20)), "-n2", "-v")
    run.assert_outcomes(passed=20)
    run.stdout.fnmatch_lines(["*PASSED*test_page?copykat.com/7?*"])
    assert "[gw0]" in run.stdout.str()
    assert "[gw1]" in run.stdout.str()
    assert {outcome(parse) for parse in parses} == {"success"}
    assert all(0 < parse.duration < 5 and 0 < parse.memory < 100e6 for parse in parses)
    assert set(parses[0].fields) == parses[0].values.keys() | parses[0].errors["raised"].keys()


def test_k_selects_a_host(pytester):
    both = [*pages("a"), ("https://WWW.figjar.com/b", recipe(recipeYield=None))]
    run, [parse] = probe(pytester, RELEASE, both, "-k", "figjar.com")
    run.assert_outcomes(failed=1, deselected=1)
    run.stdout.fnmatch_lines(["partial: yields missing"])
    assert parse.values["host"] == "figjar.com"


def test_a_page_that_hangs_crashes_or_eats_memory_takes_only_itself_down(pytester, checkout):
    on_page(
        checkout,
        sleeps="time.sleep(600)",
        spins="__import__('re').match('(a+)+b', 'a' * 99)",
        segfaults="ctypes.string_at(0)",
        quits="os._exit(0)",
        gulps="bytearray(2**33)",
        nibbles="kept = [b'x' * 2**20 for _ in range(150)]",
        exits="sys.exit(1)",
        prints="print('noise' * 99999); os.write(1, b'{}\\n')",
    )
    names = "sleeps spins segfaults quits gulps nibbles exits prints fine"
    run, parses = probe(pytester, RELEASE, pages(*names.split()), checkout=checkout, limits=Limits(1, 100 * 2**20))
    run.assert_outcomes(failed=7, passed=2)
    run.stdout.fnmatch_lines(["error: it took more than 1 s", "error: title crash"])
    stops = [parse.errors["stop"] for parse in parses]
    assert [stop and stop["cause"] for stop in stops] == [*["timeout"] * 2, *["died"] * 2, *["memory"] * 2, *[None] * 3]
    assert all(stop["confirmed"] for stop in stops if stop)
    assert stops[0]["field"] == "title"
    assert "Segmentation fault" in stops[2]["detail"]
    assert [outcome(parse) for parse in parses] == ["error"] * 7 + ["success"] * 2


def test_a_planted_cost_shows_by_about_its_amount_and_only_on_its_page(pytester, checkout):
    on_page(
        checkout,
        slow="end = time.process_time() + 0.5; all(time.process_time() < end for _ in iter(int, 1))",
        idle="time.sleep(0.5)",
        hungry="sys.kept = b'x' * 80_000_000",
        lxml="__import__('lxml.html').html.fromstring('<p>a</p>' * 200_000)",
    )
    _, parses = probe(pytester, RELEASE, pages("first", "slow", "idle", "hungry", "lxml", "last"), checkout=checkout)
    first, slow, idle, hungry, lxml, last = parses
    assert slow.duration - first.duration == pytest.approx(0.5, abs=0.1)
    assert idle.duration - first.duration == pytest.approx(0, abs=0.1)
    assert hungry.memory - first.memory == pytest.approx(80e6, rel=0.05)
    assert lxml.memory - first.memory > 30e6
    assert last.memory == pytest.approx(first.memory, abs=1e6)


@pytest.mark.quick
def test_no_page_sees_what_the_one_before_it_left(pytester, checkout):
    on_page(checkout, **{"": "type(self).seen = getattr(self, 'seen', 0) + 1; return str(self.seen)"})
    _, parses = probe(pytester, RELEASE, pages(1, 2, 3), checkout=checkout)
    assert [parse.values["title"] for parse in parses] == ["1"] * 3


@pytest.mark.quick
def test_no_scraper_reaches_the_network(pytester, checkout):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/"
        on_page(
            checkout,
            requests=f"__import__('requests').get({address!r})",
            urllib=f"__import__('urllib.request').request.urlopen({address!r})",
            socket=f"socket.socket().connect({server.getsockname()})",
        )
        run, parses = probe(pytester, RELEASE, pages("requests", "urllib", "socket"), checkout=checkout)
        run.assert_outcomes(skipped=3)
        assert [outcome(parse) for parse in parses] == ["needs-network"] * 3
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.quick
def test_what_the_site_does_not_provide_and_values_that_json_lacks(pytester, checkout):
    checkout.plant(
        "copykat.py",
        """
        def total_time(self):
            from ._exceptions import FieldNotProvidedByWebsiteException
            raise FieldNotProvidedByWebsiteException(return_value=None)
        equipment = total_time
        def description(self): return f"Takes {self.total_time()}"
        def keywords(self): return (word for word in ["a", self.soup.h1, float("nan"), "\\ud800"])
        """,
    )
    _, [parse] = probe(pytester, RELEASE, pages("a"), checkout=checkout)
    assert parse.errors["not_provided"] == ["total_time", "equipment"]
    assert parse.values["keywords"] == ["a", "<h1>Leek soup</h1>", "nan", "\ud800"]
    assert outcome(parse) == "success"


@pytest.mark.quick
def test_only_the_librarys_own_exceptions_mean_that_a_field_is_missing(pytester, checkout):
    own = "from ._exceptions import ElementNotFoundInHtml as Own; raise Own('none')"
    on_page(checkout, own=own, other="raise KeyError(1)", blank="return ' '")
    run, parses = probe(pytester, RELEASE, pages("own", "other", "blank", "fine"), checkout=checkout)
    assert [states_of(parse)["title"] for parse in parses] == ["missing", "crash", "empty", "value"]
    run.assert_outcomes(passed=1, failed=3)
