"""The fetch step: the bucket, the order of the crawls, and what it says at the end."""

import re
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness.archive import bucket as bucket_module
from harness.archive import prefetching
from harness.archive.estimates import FetchSize, time_to_fetch
from harness.archive.traffic import Traffic
from harness.cli import parse_arguments
from harness.commands import setup
from harness.errors import UsageError
from harness.records.parsing import Environment
from harness.steps import parsing
from harness.steps.retrieval import Retrieval
from harness.store.runs import code_of
from tests.support.mirror import Bucket
from tests.support.running import RELEASE, T, environment_of, hosts

HOSTS = [f"h{n}.example" for n in range(6)]
NEWEST = Environment("1.0", Path(), Path(), "1.0", (), dict.fromkeys([f"{n}.example" for n in range(750)], ""), ())


@pytest.fixture
def bucket(mirror):
    for host in HOSTS:
        mirror.add_recipes(host, 6)
    with Bucket(mirror) as running:
        yield running


@pytest.fixture
def retrieval(mirror, tmp_path):
    @contextmanager
    def opened(*options, folder="data", hosts=HOSTS, newest=NEWEST, **named):
        typed = ["fetch", f"--source={mirror.source}", f"--content-date={T}", f"--data-dir={tmp_path / folder}"]
        with setup.workspace(parse_arguments([*typed, *options])) as work:
            yield Retrieval(work, hosts, newest, work.budget, **named)

    return opened


@pytest.fixture
def fetch(retrieval):
    def samples(records_from="none", folder="data"):
        with retrieval(f"--records-from={records_from}", folder=folder) as step:
            step.run()
            step.show_summary()
            return step.samples

    return samples


def test_records_come_from_the_bucket_several_at_a_time(mirror, bucket, fetch, capsys):
    two_at_once, met = threading.Barrier(2), []

    def meet(path, *answer):
        if "Signature" in path and not met:
            met.append(two_at_once.wait(10))
        return answer

    bucket.tamper = meet
    samples = fetch(bucket.records_from)
    assert met
    assert not mirror.asked("warc")
    said = capsys.readouterr().err
    assert f"in {len(mirror.log) + len(bucket.log)} requests, with 0 retries. Of 36 records, 36 came from" in said
    assert "fetching for all 750 hosts takes about" in said
    assert samples == fetch(folder="plain")


@pytest.mark.parametrize(
    "fault",
    [
        lambda *_: (503, b"", {}),
        lambda *_: (429, b"", {"RateLimit": '"resolvers";r=0;t=290'}),
        lambda *_: (429, b"", {}),
        lambda *_: (302, b"", {"Location": "http://[no address"}),
        lambda path, *answer: (403, b"", {}) if "Signature" in path else answer,
        lambda path, status, body, headers: (200 if status == 206 else status, body, headers),
        lambda _, status, body, headers: (status, body[::-1], headers),
        lambda _, *answer: time.sleep(2) or answer,
    ],
    ids=["down", "at its limit", "429", "bad redirect", "expired", "no ranges", "wrong bytes", "slow"],
)
@pytest.mark.slow
def test_a_failing_bucket_changes_no_sample(mirror, bucket, fetch, fault, monkeypatch, capsys, caplog):
    monkeypatch.setattr(prefetching, "_SECONDS_WITHOUT_PROGRESS", 0.5)
    bucket.tamper = fault
    samples = fetch(bucket.records_from)
    assert len(mirror.asked("warc")) == 36
    assert len(bucket.asked("resolve")) <= 5 + bucket_module.Bucket.records_at_once
    assert samples == fetch(folder="plain")
    assert "secret" not in capsys.readouterr().err + caplog.text


@pytest.mark.slow
def test_the_limit_is_kept(mirror, bucket, fetch):
    bucket.limit = 20
    fetch(bucket.records_from)
    assert max(map(bucket.used.count, bucket.used)) <= 20
    assert not mirror.asked("warc")


def test_a_crawl_that_the_bucket_lacks_is_soon_left_to_the_data_host(mirror, bucket, retrieval):
    for host in (older := [f"old{n}.example" for n in range(6)]):
        mirror.add_recipes(host, 10, day="2026-10-04")
    bucket.lacking, bucket.limit = "CC-2026-10", 50
    with retrieval(f"--records-from={bucket.records_from}", hosts=[*HOSTS, *older]) as step:
        step.run()
    assert sorted(found.sampling.tally.recipes for found in step.samples) == [6] * 6 + [10] * 6
    assert len(bucket.asked("CC-2026-10")) < 20
    assert len(mirror.asked("warc")) == len(mirror.asked("2026-10/warc")) == 60


@pytest.mark.slow
def test_the_token_goes_only_to_the_look_ups(mirror, bucket, fetch, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_mine\n")
    fetch(bucket.records_from)
    fetch(mirror.url, folder="another mirror")
    with_token = {path for path, headers, _ in bucket.log + mirror.log if headers["Authorization"]}
    assert with_token == {f"{Bucket.RESOLVE}/crawl-data/CC-2026-12/warc/pages.warc.gz"}
    assert bucket.log[0][1]["Authorization"] == "Bearer hf_mine"


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("https://huggingface.co/buckets/a/b/resolve", True),
        ("http://huggingface.co/buckets/a/b/resolve", False),
        ("https://huggingface.co.example/buckets/a/b/resolve", False),
        ("https://huggingface.co@a.example/buckets/a/b/resolve", False),
    ],
)
def test_which_addresses_would_get_the_token(monkeypatch, url, is_sent):
    monkeypatch.setenv("HF_TOKEN", "hf_mine")
    assert bool(bucket_module._token_for(url)) == is_sent


def test_records_from_must_be_an_address(fetch):
    with pytest.raises(UsageError, match="a web address or none"):
        fetch("bucket")


def test_older_crawls_are_searched_only_after_the_newest_and_only_once(mirror, bucket, retrieval):
    mirror.add_recipes("a-older.example", 6, day="2026-11-04")
    mirror.add_recipes("b-oldest.example", 6, day="2026-10-04")
    wanted = ["a-older.example", "b-oldest.example", "c-absent.example", *HOSTS]
    with retrieval(hosts=wanted) as step:
        step.sample_newest_crawl()
        assert ([found.host for found in step.samples], step.postponed) == (HOSTS, wanted[:3])
        assert not mirror.asked("CC-2026-1[01]")
        step.search_older_crawls()
    assert [found.sampling.crawl for found in step.samples[6:]] == ["CC-2026-11", "CC-2026-10", ""]
    with retrieval(hosts=wanted) as again:
        again.sample_newest_crawl()
    assert (again.samples, again.postponed) == (step.samples, [])


@pytest.mark.parametrize(("withheld", "kept"), [({3}, 19), ({3, 5, 7, 9}, 3)])
def test_a_sample_ends_at_its_first_gap_if_over_a_tenth_is_withheld(mirror, retrieval, withheld, kept):
    mirror.add_recipes("a.example", 20)

    def lose_some(path, *answer):
        is_lost = "warc" in path and len(mirror.asked("warc")) - 1 in withheld
        return (404, b"", {}) if is_lost else answer

    mirror.tamper = lose_some
    with retrieval(hosts=["a.example"]) as step:
        step.run()
    assert [(found.sampling.tally.pages, found.sampling.is_complete) for found in step.samples] == [(kept, False)]


def test_a_failing_server_is_named_with_its_retries(mirror, bucket, fetch, capsys):
    statuses = [503, 500]
    mirror.tamper = lambda path, *answer: (statuses.pop(), b"", {}) if "warc" in path and statuses else answer
    fetch()
    said = capsys.readouterr().err
    assert f"in {len(mirror.log)} requests, with 2 retries" in said
    assert re.search(r"2 requests to the archive failed\. The last: \S+ answered 503", said)


def test_a_folder_is_promised_no_time(retrieval, tmp_path, capsys):
    (tmp_path / "pages" / HOSTS[0]).mkdir(parents=True)
    (tmp_path / "pages" / HOSTS[0] / "soup.html").write_text("<html></html>")
    with retrieval(f"--source={tmp_path / 'pages'}") as step:
        step.run()
        step.show_summary()
    assert "takes" not in capsys.readouterr().err


def test_the_estimate_follows_the_measured_pace():
    job, traffic = (
        FetchSize(hosts=750, records=12_000, share_from_bucket=0, absent_hosts=300, older_crawls=23),
        Traffic(),
    )
    traffic.record.seconds, traffic.listing.seconds, traffic.cluster_index.seconds = [1, 3], [4], [100]
    assert time_to_fetch(job, traffic, 0.55, has_crawls=True) == (27_100, 27_100 + 23 * 1300)
    traffic.bucket_record.seconds = [0.5]
    assert time_to_fetch(job._replace(share_from_bucket=1), traffic, 0.55, has_crawls=True).usual == 6100


@pytest.mark.slow
def test_the_newest_crawl_is_reported_before_older_ones_are_searched(mirror, tardir):
    mirror.add_recipes("copykat.com", 6)
    mirror.add_recipes("figjar.com", 8)
    mirror.add_recipes("bbcgoodfood.com", 6, day="2026-10-04")
    rows_before_the_search = []

    def look(path, *answer):
        if "CC-2026-10" in path and not rows_before_the_search:
            rows_before_the_search.append({row["host"]: row["pages"] for row in tardir.health["hosts"]})
        return answer

    mirror.tamper = look
    done = tardir.check(mirror.source, *hosts("copykat.com", "figjar.com", "bbcgoodfood.com"))
    assert rows_before_the_search == [{"copykat.com": 6, "figjar.com": 8, "bbcgoodfood.com": 0}]
    assert sum(RELEASE in page["results"] for page in tardir.pages) == 20
    assert "Parsing takes about" in done.stderr


@pytest.mark.slow
def test_pages_are_parsed_while_others_are_fetched(mirror, retrieval, monkeypatch):
    mirror.add_recipes("copykat.com", 6)
    first_are_parsed, parse_pages = threading.Event(), parsing.parse_pages

    def parse_and_tell(*arguments, **named):
        yield from parse_pages(*arguments, **named)
        first_are_parsed.set()

    def hold_the_last(_, *answer):
        if len(mirror.asked("warc")) == 6:
            first_are_parsed.wait(14)
        return answer

    monkeypatch.setattr(parsing, "_PAGES_WORTH_A_SESSION", 4)
    monkeypatch.setattr(parsing, "parse_pages", parse_and_tell)
    mirror.tamper, newest = hold_the_last, environment_of(RELEASE)
    with retrieval(hosts=["copykat.com"], newest=newest, parse=True) as step:
        step.run()
        pages = step.samples[0].wanted_to_parse
        assert len(step._work.store.looks.parses(code_of(newest, "copykat.com"), pages)) == 4


@pytest.mark.parametrize(("options", "pages"), [([], 20), (["--pages=22"], 22)])
def test_a_sample_stops_at_20_recipes_unless_its_size_is_given(mirror, retrieval, options, pages):
    mirror.add_recipes(HOSTS[0], 25)
    with retrieval(*options, hosts=HOSTS[:1]) as step:
        step.run()
        assert len(step.samples[0].sample.pages) == len(mirror.asked("warc")) == pages
