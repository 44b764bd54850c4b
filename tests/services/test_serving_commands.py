import os
import re
import signal
import socket
import subprocess
import sys
import time

import pytest

from harness.records.metrics import Metric
from harness.report.carbon import CarbonAddress, send
from tests.support.services import children_of, get, is_alive, started, write_page

pytestmark = pytest.mark.needs("ps")


@pytest.fixture
def folder(tmp_path):
    write_page(tmp_path / "fixtures_cache/pages/example.com/a/1.warc.gz", "https://example.com/cached", b"cached")
    write_page(tmp_path / "fixtures_cache/collected/example.com/1.warc.gz", "https://example.com/fresh", b"fresh")
    return tmp_path


def assert_stops_cleanly(process, request_to_stop, servers):
    children = children_of(process)
    assert len(children) == servers
    process.send_signal(request_to_stop)
    assert process.wait() == 0
    assert "Traceback" not in process.stderr.read()
    assert not any(map(is_alive, children))


def failure_of(*arguments, cwd):
    done = subprocess.run([sys.executable, "-m", "harness", *arguments], cwd=cwd, capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    return done.returncode, line


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_webarchive_serves_cached_and_collected_pages_until_stopped(folder, request_to_stop):
    with started("webarchive", "--port=0", cwd=folder) as (process, printed):
        url = re.search(r"pywb: (http://127\.0\.0\.1:\S+)", printed)[1]
        for page in ("cached", "fresh"):
            assert get(f"{url}/2025id_/https://example.com/{page}").text == page
        assert_stops_cleanly(process, request_to_stop, servers=1)


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.needs("cairo")
@pytest.mark.slow
def test_crawlstats_keeps_what_was_sent_just_before_it_is_stopped(tmp_path, request_to_stop):
    with started("crawlstats", "--port=0", "--carbon-port=0", cwd=tmp_path) as (process, printed):
        assert get(re.search(r"graphite-web: (http://127\.0\.0\.1:\S+)", printed)[1]).status_code == 200
        address = CarbonAddress.parse(re.search(r"tardir publish --carbon (\S+)", printed)[1])
        send((Metric(f"health.host{number}.score", 1, int(time.time())) for number in range(500)), address)
        assert_stops_cleanly(process, request_to_stop, servers=2)
    assert len(list(tmp_path.glob("fixtures_cache/graphite/whisper/health/*/score.wsp"))) == 500


@pytest.mark.slow
def test_a_server_that_dies_ends_the_command_with_an_error(folder):
    with started("webarchive", "--port=0", cwd=folder) as (process, _):
        [server] = children_of(process)
        os.kill(server, signal.SIGKILL)
        assert process.wait() == 3
        assert "stopped by itself" in process.stderr.read()


@pytest.mark.parametrize(
    "arguments",
    [
        ("webarchive", "--port"),
        ("crawlstats", "--carbon-port=0", "--port"),
        ("crawlstats", "--port=0", "--carbon-port"),
    ],
)
def test_a_port_in_use_is_named(folder, arguments):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        port = other.getsockname()[1]
        status, line = failure_of(*arguments, str(port), cwd=folder)
    assert status == 3
    assert f"port {port}: address already in use" in line


def test_a_port_out_of_range_is_wrong_usage(folder):
    status, line = failure_of("webarchive", "--port=65536", cwd=folder)
    assert status == 2
    assert "not a port" in line


def test_webarchive_without_pages_says_how_to_get_some(tmp_path):
    status, line = failure_of("webarchive", "--port=0", cwd=tmp_path)
    assert status == 3
    assert "no pages in fixtures_cache. `tardir healthcheck`" in line
