"""`audit` and `diff --index` on archives."""

import json
import sqlite3
from contextlib import closing

import pytest

from harness import cli
from harness.budget import OutOfTimeError
from harness.steps import parsing
from tests.support.mirror import Bucket
from tests.support.pages import SHOWN_TIME, recipe, record
from tests.support.running import RELEASE, T

HOST, OTHER = "copykat.com", "figjar.com"


@pytest.fixture
def run(tardir, monkeypatch):
    """Run a command in this process, and give its exit status."""
    monkeypatch.chdir(tardir.folder)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    return lambda *arguments: cli.main([*map(str, arguments), "--content-date", T])


def lines(tardir):
    return {line["indexed"]: line for line in map(json.loads, (tardir.out / "audit.jsonl").read_text().splitlines())}


def soups(host, number):
    return [f"https://{host}/soup-{n}/" for n in range(number)]


@pytest.fixture
def warc(tmp_path):
    """Soups of many years, on two hosts."""
    addresses = enumerate(soups(HOST, 8) + soups(OTHER, 2))
    records = (record(url, recipe(f"Soup {n}"), day=f"{2026 - n}-01-01") for n, url in addresses)
    (tmp_path / "pages.warc.gz").write_bytes(
        b"".join(records) + record(f"https://{HOST}/a", status=301, headers={"Location": "/soup-1/"})
    )
    return tmp_path / "pages.warc.gz"


@pytest.mark.quick
def test_each_address_is_found_in_its_newest_crawl(run, tardir, mirror, write_index, capsys):
    site = f"https://{HOST}"
    mirror.add(f"{site}/both/", recipe("New"))
    mirror.add(f"{site}/both/", recipe("Old"), day="2026-10-04")
    mirror.add(f"{site}/older/", recipe("Older", body=SHOWN_TIME, totalTime=None), day="2026-10-04")
    mirror.add(f"{site}/same/", status=304)
    mirror.add(f"{site}/same/", recipe("Same"), day="2026-10-04")
    mirror.add(f"{site}/moved", status=301, location="/both/", indexed=False)
    mirror.add(f"{site}/loop", status=302, location="/loop")
    mirror.add(f"https://{OTHER}/walled/", status=403)
    mirror.add(f"https://{OTHER}/walled/", recipe("Walled"), day="2026-10-04")
    titles = {
        f"http://www.{HOST}/both": "New",
        f"{site}/older/": "Older",
        f"{site}/same/": "Same",
        f"{site}/moved": "New",
        f"https://{OTHER}/walled/": "Walled",
    }
    others = {f"{site}/loop": "unresolved", f"{site}/never/": "absent", "https://unknown.example/a": "absent"}
    assert run("audit", "--index", write_index(titles | others), "--source", mirror.source, "--releases", RELEASE) == 0
    found = lines(tardir)
    assert {url: line["results"][RELEASE]["title"] for url, line in found.items() if line["results"]} == titles
    assert {url: line["content"] for url, line in found.items() if not line["results"]} == others
    assert "1 wrong and 4 right, on pages from 2026-10-04 to 2026-12-04." in capsys.readouterr().out
    with closing(sqlite3.connect(tardir.data / "results.sqlite")) as store:
        for table in ("runs", "wanted", "samplings", "trials", "scores", "parses", "look_samplings", "look_trials"):
            assert store.execute(f"SELECT * FROM {table}").fetchall() == []


def test_records_come_from_the_bucket_and_each_spelling_has_its_line(run, tardir, mirror, write_index):
    mirror.add_recipes(HOST, 4)
    addresses = [*soups(HOST, 4), f"http://www.{HOST}/soup-0"]
    with Bucket(mirror) as bucket:
        source = "--source", mirror.source, "--records-from", bucket.records_from
        assert run("audit", "--index", write_index(addresses), *source, "--releases", RELEASE) == 0
    assert [address for address, line in lines(tardir).items() if line["results"]] == addresses
    assert (len(bucket.asked("resolve")), mirror.asked("warc")) == (4, [])


@pytest.mark.quick
def test_trouble_with_the_source_is_neither_absent_nor_a_fault(run, tardir, mirror, write_index, capsys):
    mirror.add_recipes(HOST, 2)
    mirror.add(f"https://{HOST}/lost/", filename="crawl-data/lost.warc.gz")
    index = write_index([f"https://{HOST}/lost/", *soups(HOST, 2)])
    assert run("audit", "--index", index, "--source", mirror.source, "--releases", RELEASE) == 3
    assert list(lines(tardir)) == soups(HOST, 2)
    assert "1 page could not be read from the source" in capsys.readouterr().err


def test_a_run_that_is_cut_short_goes_on_and_parses_nothing_twice(run, tardir, warc, write_index, monkeypatch):
    parsed, parse_pages = [], parsing.parse_pages

    def until_the_sixth(*arguments, **options):
        with closing(parse_pages(*arguments, **options)) as parses:
            for page, parse in parses:
                parsed.append(page.url)
                yield page, parse
                if len(parsed) == 6:
                    raise OutOfTimeError

    monkeypatch.setattr(parsing, "parse_pages", until_the_sixth)
    monkeypatch.setattr("harness.audit.batches._ADDRESSES_PER_BATCH", 4)
    addresses = soups(HOST, 8) + soups(OTHER, 2)
    command = ["audit", "--index", write_index(addresses), "--source", warc, "--releases", RELEASE]
    assert run(*command) == 0
    assert sorted(lines(tardir)) == sorted(parsed) != addresses
    assert run(*command) == 0
    assert list(lines(tardir)) == sorted(parsed) == addresses
    assert {line["results"][RELEASE]["score"] for line in lines(tardir).values()} == {100}
    assert not list((tardir.data / "audits").iterdir())

    shards = []
    for shard in ("1/2", "2/2"):
        assert run(*command, "--shard", shard) == 0
        shards.append(list(lines(tardir)))
    assert sorted(shards) == [soups(HOST, 8), soups(OTHER, 2)]
    assert len(parsed) == len(addresses)


def test_diff_writes_the_addresses_to_crawl_again(run, tardir, warc, write_index, checkout, monkeypatch):
    monkeypatch.setattr("harness.diff.on_index._CHANGES_KEPT_OF_A_KIND", 2)
    monkeypatch.setattr("harness.diff.on_index._PAIRS_KEPT", 2)
    monkeypatch.setattr("harness.commands.diff.with_costs", lambda *arguments: arguments[-1])
    checkout.plant(
        "copykat.py",
        "def title(self):\n    name = self.schema.title()\n    return None if int(name[-1]) % 2 else name\n",
    )
    odd = [f"http://{HOST}/a", *soups(HOST, 8)[3::2]]
    index = write_index([*odd, *soups(HOST, 9)[::2], *soups(OTHER, 2)])
    assert run("diff", RELEASE, checkout, "--index", index, "--source", warc) == 1
    assert (tardir.out / "recrawl.txt").read_text().splitlines() == odd
    report = (tardir.out / "diff.md").read_text()
    assert "Compared 8 pages of 1 host. The change cannot reach the other 1 host." in report
    assert ": 4 pages of `copykat.com`" in report
    assert "no recipe there: 1 of the addresses" in report
    [host] = json.loads((tardir.out / "diff.json").read_text())["hosts"]
    assert (host["before"], host["after"], host["fields"]) == (100, 50, {"title": "worse"})
    assert [change.get("more_pages") for change in host["changes"]] == [None, 2]


@pytest.mark.quick
def test_usage_errors_name_the_cause(run, warc, write_index, capsys):
    assert run("audit", "--source", warc) == 2
    assert "audit needs --index FILE" in capsys.readouterr().err
    assert run("audit", "--source", warc, "--index", write_index(soups(HOST, 1)), "--host", OTHER) == 2
    assert f"has no address on {OTHER}" in capsys.readouterr().err
