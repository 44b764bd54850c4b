"""A Common Crawl on loopback, holding whatever a test adds to it."""

import gzip
import json
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import requests

from harness.archive.candidates import Window
from tests.support.pages import recipe, record
from tests.support.shared import ARCHIVE

HOST = "a.example"
WINDOW = Window.ending(date(2026, 12, 8), 730)


def urlkey(url):
    parts = urlsplit(
        re.sub("%(?:2[1246-9a-f]|[3-6].|7[0-e])", lambda escape: unquote(escape[0]), url, flags=re.I).lower()
    )
    host = ",".join(reversed(re.sub(r"^www\d*\.", "", parts.hostname).split(".")))
    return f"{host}){parts.path.rstrip('/') or '/'}{parts.query and '?'}{parts.query}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # Tests kill their clients.
            return

    def do_GET(self):
        mirror = self.server.mirror
        mirror.log.append((self.path, self.headers, time.monotonic()))
        status, body, headers = mirror.tamper(self.path, *mirror.answer(self.path, self.headers.get("Range")))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


class _Padded:
    """A cluster.idx whose added lines are made when they are read. Each points to the first block."""

    def __init__(self, start, lines):
        place = start.partition(b"\t")[2].partition(b"\n")[0]
        self.start, self.lines = start, lines
        self.line = b"org,site%07d)/a-page-somewhere 20261204000000\t" + place + b"\n"
        self.width = len(self.line % 0)

    def __len__(self):
        return len(self.start) + self.lines * self.width

    def __getitem__(self, part):
        first, end = (max(0, min(at, len(self)) - len(self.start)) for at in (part.start, part.stop))
        lines = b"".join(self.line % n for n in range(first // self.width, end // self.width + 1))
        return self.start[part] + lines[first % self.width :][: end - first]


class Mirror:
    """A crawl is named for its month, such as CC-2026-12, and runs from the 1st to the 8th."""

    def __init__(self):
        self.rows_per_block = 4
        self.files, self.rows, self.log = {}, {}, []
        self.tamper = lambda _path, *answer: answer
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mirror = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.source = f"commoncrawl+{self.url}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add(self, url, body=None, *, status=200, day="2026-12-04", location=None, indexed=True, **fields):
        body = recipe() if body is None and status == 200 else body or b""
        packed = record(url, body, status=status, day=day, headers={"Location": location} if location else None)
        name = f"crawl-data/CC-{day[:7]}/warc/pages.warc.gz"
        warc = self.files.setdefault(name, bytearray())
        row = {"url": url, "mime": "text/html", "status": str(status), "filename": name, "offset": str(len(warc))}
        row |= {"length": str(len(packed)), **({"redirect": location} if location and indexed else {}), **fields}
        warc += packed
        self.add_row(row, day)

    def add_row(self, row, day="2026-12-04"):
        self.rows.setdefault(f"CC-{day[:7]}", []).append((urlkey(row["url"]), day.replace("-", "") + "000000", row))
        self.files.pop(f"cc-index/collections/CC-{day[:7]}/indexes/cluster.idx", None)

    def add_recipes(self, host, count, day="2026-12-04", **changes):
        for n in range(count):
            self.add(f"https://{host}/soup-{n}/", recipe(f"Soup {n} of {day}", **changes), day=day)

    def asked(self, pattern):
        return [(path, headers.get("Range")) for path, headers, _ in self.log if re.search(pattern, path)]

    def bytes_asked(self, pattern):
        return sum(1 + len(range(*map(int, wanted[6:].split("-")))) for _, wanted in self.asked(pattern))

    def pad_cluster_index(self, crawl, lines):
        """Adds lines for hosts that sort after `.example`, once the crawl has all its rows. Gives the file's size."""
        self._write_index(crawl)
        name = f"cc-index/collections/{crawl}/indexes/cluster.idx"
        self.files[name] = _Padded(self.files[name], lines)
        return len(self.files[name])

    def answer(self, target, wanted):
        path, query = urlsplit(target).path[1:], parse_qs(urlsplit(target).query)
        if path == "collinfo.json":
            crawls = [
                {"id": c, "from": f"{c[3:]}-01T00:00:00", "to": f"{c[3:]}-08T23:59:59"} for c in sorted(self.rows)
            ]
            return 200, json.dumps(crawls[::-1]).encode(), {}
        if path.endswith("-index"):
            return self._api(path.removesuffix("-index"), query)
        if path.endswith("cluster.idx") and path not in self.files:
            self._write_index(path.split("/")[2])
        if path not in self.files:
            return 404, b"", {}
        first, last = map(int, wanted.removeprefix("bytes=").split("-"))
        body = bytes(self.files[path][first : last + 1])
        return 206, body, {"Content-Range": f"bytes {first}-{first + len(body) - 1}/{len(self.files[path])}"}

    def _sorted(self, crawl):
        return sorted(self.rows[crawl], key=lambda row: row[:2])

    def _api(self, crawl, query):
        prefix, size = urlkey(f"http://{query['url'][0].rstrip('*')}"), 5 * self.rows_per_block
        rows = [
            {"urlkey": key, "timestamp": at, **row} for key, at, row in self._sorted(crawl) if key.startswith(prefix)
        ]
        if "showNumPages" in query:
            return 200, json.dumps({"pages": len(rows) // size + 1}).encode(), {}
        if page := rows[int(query["page"][0]) * size :][:size]:
            return 200, "\n".join(map(json.dumps, page)).encode(), {}
        return 404, b'{"message": "No Captures found for: it"}', {}

    def _write_index(self, crawl):
        rows, folder, shards, lines = self._sorted(crawl), f"cc-index/collections/{crawl}/indexes", {}, []
        for n, start in enumerate(range(0, len(rows), self.rows_per_block)):
            block = rows[start : start + self.rows_per_block]
            packed = gzip.compress("".join(f"{key} {at} {json.dumps(row)}\n" for key, at, row in block).encode(), 1)
            shard = shards.setdefault(name := f"cdx-{n // 3:05}.gz", bytearray())
            lines.append(f"{block[0][0]} {block[0][1]}\t{name}\t{len(shard)}\t{len(packed)}\t{n}\n")
            shard += packed
        self.files |= {f"{folder}/{name}": shard for name, shard in shards.items()}
        self.files[f"{folder}/cluster.idx"] = "".join(lines).encode()


class Bucket(Mirror):
    """A mirror's records as Hugging Face serves them: a limited look-up, and then a signed address on another host."""

    RESOLVE = "/buckets/commoncrawl/commoncrawl/resolve"

    def __init__(self, mirror, limit=10_000):
        super().__init__()
        self.files, self.limit, self.used, self.lacking = mirror.files, limit, [], "no crawl"
        self.records_from = self.url + self.RESOLVE

    def answer(self, target, wanted):
        if not target.startswith(self.RESOLVE):
            return super().answer(target, wanted)
        self.used.append(window := int(time.time()))
        left = self.limit - self.used.count(window)
        headers = {"RateLimit": f'"resolvers";r={max(left, 0)};t=1'}
        if left < 0 or self.lacking in target:
            return 429 if left < 0 else 404, b"", headers
        signed = self.url.replace("127.0.0.1", "localhost") + target.removeprefix(self.RESOLVE)
        return 302, b"", headers | {"Location": f"{signed}?Signature=secret"}


class SharedMirror:
    def __init__(self, url):
        self.url, self.source = url, f"commoncrawl+{url}"

    @property
    def stats(self):
        return requests.get(f"{self.url}/stats", timeout=30).json()


@contextmanager
def shared_mirror(name, *options):
    """../shared/archive/serve.py on one of its folders."""
    command = [sys.executable, ARCHIVE / "serve.py", ARCHIVE / name, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield SharedMirror(server.stdout.readline().strip())
        finally:
            server.terminate()


def expected_cases():
    """For each host of the shared cases, the counts that are not zero."""
    cases = json.loads((ARCHIVE / "cases/expected.json").read_text())
    return {host: {k: v for k, v in case.items() if v and isinstance(v, int)} for host, case in cases.items()}
