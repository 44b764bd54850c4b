"""A whole check against Common Crawl's stand-in, at the real pace and limits, with and without the bucket.

Time is scaled by checking a part of the 750 hosts, with a `cluster.idx` as much smaller. That shrinks the waiting and
the parsing alike, where a faster clock would shrink only the waiting. Each time is then multiplied back.
"""

import gzip
import json
import random
import re
import runpy
import shutil
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks.workload import VERSION, environment_of, real_recipes
from harness.addresses import host_of
from harness.archive import warc
from harness.archive.sources.cdx_rows import key_prefix
from harness.archive.sources.cluster_index import ROWS_PER_BLOCK, USUAL_SIZE
from harness.records.content import MAX_PAGES, Capture

ALL_HOSTS, ABSENT_SHARE = 750, 0.4
LATENCY, BYTES_PER_SECOND = 0.25, 2e6
LOOK_UPS_PER_WINDOW = 50  # The stand-in's window is 5 s, so this is the real 3,000 in five minutes.
_LAST_CRAWL, _CRAWLS = date(2026, 12, 20), 25
_ONE_PAGE_IN = 6  # is no recipe
_ONE_HOST_IN = 18  # breaks in the last crawl, so that its sample grows
_THREE_RELEASES = ("15.12.0", "15.13.0", VERSION)
# tardir paces only the real hosts, so the stand-in takes their place.
_TARDIR = """
import sys
from harness.archive.sources import commoncrawl
from harness.cli import main
commoncrawl.INDEX_HOST = commoncrawl.DATA_HOST = sys.argv[1]
sys.exit(main(sys.argv[2:]))
"""


def _last_day(crawl: int) -> date:
    return _LAST_CRAWL - timedelta(days=30 * crawl)


def _write_crawl(archive: Path, crawl: int, recipes: Mapping[str, str], absent: Sequence[str], scale: float) -> None:
    """Write a crawl with 100 pages of each host in `recipes`. Each host, absent too, lies in a full block of rows."""
    chance, name, stamp = random.Random(crawl), f"CC-{_last_day(crawl)}", f"{_last_day(crawl):%Y%m%d}000000"
    file, rows = f"crawl-data/{name}/segments/1/warc/pages.warc.gz", defaultdict[str, list[str]](list)
    (archive / file).parent.mkdir(parents=True)
    with (archive / file).open("wb") as records:
        for number, (host, recipe) in enumerate(recipes.items()):
            for n in range(MAX_PAGES):
                url, text = f"https://{host}/recipe-{crawl}-{n:03}", recipe
                if n % _ONE_PAGE_IN == 0:
                    text = "<html><h1>About us</h1></html>"
                elif crawl == 0 and number % _ONE_HOST_IN == 0 and n % 5 == 0:
                    text = recipe.replace("recipeIngredient", "lost")
                record = warc.response_record(Capture(url, stamp, 200), [("Content-Type", "text/html")], text.encode())
                row = {"url": url, "mime": "text/html", "status": "200", "filename": file}
                row |= {"offset": str(records.tell()), "length": str(len(record))}
                rows[host].append(f"{key_prefix(host)}recipe-{crawl}-{n:03} {stamp} {json.dumps(row)}\n")
                records.write(record)
    (folder := archive / "cc-index/collections" / name / "indexes").mkdir(parents=True)
    with (folder / "cdx-00000.gz").open("wb") as shard, (folder / "cluster.idx").open("w") as cluster:
        for host in sorted([*recipes, *absent], key=key_prefix):
            before, after = (f"{key_prefix(host)[:-2]}{mark}" for mark in ("!)/", "-x)/"))
            others = [
                f"{after}{n:04} {stamp} {chance.randbytes(60).hex()}\n" for n in range(ROWS_PER_BLOCK - MAX_PAGES)
            ]
            block = gzip.compress("".join([f"{before} {stamp} {{}}\n", *rows[host], *others]).encode(), 1)
            cluster.write(f"{before} {stamp}\tcdx-00000.gz\t{shard.tell()}\t{len(block)}\t1\n")
            shard.write(block)
        line = f"zz,site%07d)/{'a' * 100} {stamp}\tcdx-00000.gz\t0\t1\t1\n"
        cluster.writelines(line % n for n in range(int(USUAL_SIZE / scale / len(line))))


@contextmanager
def _serving(script: Path, archive: Path, bucket: int = 0) -> Iterator[str]:
    """Run the stand-in, with a limit on the bytes that one connection carries, and give its address."""
    serve: dict[str, Any] = runpy.run_path(str(script))
    reply = serve["Handler"].reply

    def reply_slowly(handler: object, status: int, body: bytes, *more: object, **named: object) -> None:
        time.sleep(len(body) / BYTES_PER_SECOND)
        reply(handler, status, body, *more, **named)

    serve["Handler"].reply = reply_slowly
    with serve["make_server"](archive, delay=LATENCY, bucket=bucket) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{serve['RESOLVE'] if bucket else ''}".rstrip("/")
        finally:
            server.shutdown()


def run(real: Path, scratch: Path, scale: float) -> None:
    """Time a first check, and then the next month's with the bucket and without."""
    supported = sorted(set.intersection(*(set(environment_of(version).scrapers) for version in _THREE_RELEASES)))
    hosts = round(ALL_HOSTS / scale)
    of_host = {host_of(url): text for url, text in real_recipes(real, supported) if "recipeIngredient" in text}
    recipes = dict(random.Random(1).sample(sorted(of_host.items()), round(hosts * (1 - ABSENT_SHARE))))
    absent = random.Random(1).sample([host for host in supported if host not in recipes], hosts - len(recipes))
    archive, script = scratch / "archive", real.parent / "serve.py"
    for crawl in range(_CRAWLS):
        _write_crawl(archive, crawl, recipes if crawl < 2 else {}, absent, scale)
    days = [_last_day(crawl) for crawl in range(_CRAWLS)]
    crawls = [{"id": f"CC-{day}", "from": f"{day - timedelta(12)}", "to": f"{day}"} for day in days]
    (archive / "collinfo.json").write_text(json.dumps(crawls))

    def check(label: str, folder: str, day: date, records_from: str, releases: Sequence[str] = (VERSION,)) -> None:
        options = [f"--host={host}" for host in (*recipes, *absent)]
        options += [f"--content-date={day}", f"--records-from={records_from}", "--jobs=2"]
        options += [f"--data-dir={scratch / folder}", f"--out={scratch / folder / 'out'}", "--no-config"]
        options += [f"--releases={version}" for version in releases]
        began = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-c", _TARDIR, data_host, "healthcheck", *options], capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(done.stderr)
        seconds = time.monotonic() - began
        said = "".join(f"\n    {line}" for line in re.findall(r"^(?:Fetched|At this pace).*", done.stderr, re.M))
        print(f"{label}: {seconds:.0f} s, so {seconds * scale / 60:.0f} min{said}")

    print(f"{hosts} hosts, {len(absent)} of them absent; times are multiplied by {scale:g}", flush=True)
    with _serving(script, archive) as data_host, _serving(script, archive, LOOK_UPS_PER_WINDOW) as bucket:
        check("The first check", "first", days[1], bucket)
        for folder in ("month", "three", "data host"):
            shutil.copytree(scratch / "first", scratch / folder)
        check("A month's check", "month", days[0], bucket)
        check("The same with three releases", "three", days[0], bucket, _THREE_RELEASES)
        check("The same from the data host alone", "data host", days[0], "none")
