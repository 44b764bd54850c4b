"""`tardir add` without a host, on a made-up `cluster.idx` of a million lines, beside a bare download of that file."""

import json
import random
import subprocess
import sys
from pathlib import Path

from benchmarks.measuring import measure, ratios, show, tardir

_LINES, _CRAWL = 1_000_000, "CC-MAIN-2025-51"
_DOWNLOAD = "import sys, urllib.request as u; print(sum(1 for _ in u.urlopen(sys.argv[1])))"


def _write_crawl(archive: Path) -> None:
    """One host in fifty is a recipe site."""
    chance, file = random.Random(1), archive / "cc-index/collections" / _CRAWL / "indexes/cluster.idx"
    file.parent.mkdir(parents=True)
    with file.open("w") as lines:
        for n in range(_LINES):
            part = "recipes" if n // 3 % 50 == 0 else chance.choice(["news", "shop/product", "2025/03", "wiki"])
            key = f"com,site{n // 3:07})/{part}/a-title-of-some-length-{chance.getrandbits(64):x}?id={n}"
            lines.write(f"{key} 20251210120000\tcdx-{n // 3400:05}.gz\t{n * 200_000}\t200000\t{n}\n")
    crawl = {"id": _CRAWL, "from": "2025-12-04T00:00:00", "to": "2025-12-17T00:00:00"}
    (archive / "collinfo.json").write_text(json.dumps([crawl]))


def run(server: Path, scratch: Path) -> None:
    """Measure both through the archive's stand-in."""
    _write_crawl(archive := scratch / "crawl")
    with subprocess.Popen([sys.executable, server, archive], stdout=subprocess.PIPE, text=True) as serving:
        try:
            assert serving.stdout
            url = serving.stdout.readline().strip()
            listing = ["add", f"--source=commoncrawl+{url}", "--releases=15.14.0", "--data-dir"]
            tardir("add", "--source=demo", "--releases=15.14.0", "--data-dir", scratch / "installing")
            bare = measure(sys.executable, "-c", _DOWNLOAD, f"{url}/cc-index/collections/{_CRAWL}/indexes/cluster.idx")
            show("Download a million lines", bare)
            show("Candidates from them", usage := tardir(*listing, scratch / "candidates"), ratios(usage, bare))
        finally:
            serving.terminate()
