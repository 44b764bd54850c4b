"""Real servers for tests. Their virtualenvs are kept in the checkout's `.nox`, or in TARDIR_ENV_DIR."""

import os
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO

import requests
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed
from warcio import StatusAndHeaders, WARCWriter

from harness.services.ports import LOOPBACK, free_ports
from tests.support.running import ENV_DIR

# carbon writes a moment after it receives.
eventually = retry(
    retry=retry_if_exception_type(AssertionError), wait=wait_fixed(0.1), stop=stop_after_delay(120), reraise=True
)


def get(url, /, **parameters):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(url, params=parameters, allow_redirects=False, timeout=120)


def render(url, target, since="-19y", **parameters):
    """graphite-web's series in its order, each with its known points as (value, timestamp)."""
    answer = get(f"{url}/render", target=target, format="json", noNullPoints=1, **{"from": since}, **parameters)
    assert answer.status_code == 200, answer.text
    return {series["target"]: [tuple(point) for point in series["datapoints"]] for series in answer.json()}


def unused_address():
    return f"{LOOPBACK}:{free_ports(0)[0]}"


def write_page(path, url, body, *, rendered=None, date="2025-08-03T10:00:00Z"):
    path.parent.mkdir(parents=True, exist_ok=True)
    http = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
    records = [("response", body, {"http_headers": http})]
    if rendered:
        records.append(("conversion", rendered, {"warc_content_type": "text/html"}))
    with path.open("wb") as file:
        writer = WARCWriter(file)
        for kind, payload, options in records:
            record = writer.create_warc_record(
                url, kind, BytesIO(payload), len(payload), warc_headers_dict={"WARC-Date": date}, **options
            )
            writer.write_record(record)
    return path


@contextmanager
def started(*arguments, cwd):
    """A tardir command that serves, with what it printed up to the moment when it was ready."""
    with subprocess.Popen(
        [sys.executable, "-m", "harness", *arguments],
        cwd=cwd,
        env=os.environ | {"TARDIR_ENV_DIR": ENV_DIR},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            printed = ""
            while "Ctrl-C" not in printed:
                line = process.stdout.readline()
                assert line, process.stderr.read()
                printed += line
            yield process, printed
        finally:
            process.terminate()


def children_of(process):
    listing = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, text=True, check=True)
    rows = (map(int, row.split()) for row in listing.stdout.splitlines())
    return [pid for pid, parent in rows if parent == process.pid]


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True
