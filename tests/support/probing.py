"""Real pytest runs of the probe's plugin, in a release's environment."""

import json
import os
from typing import NamedTuple
from unittest.mock import patch

from harness.archive.cache import PageCache
from harness.records.parsing import Limits, Parse
from harness.releases.launching import probe_variables
from tests.support.running import environment_of


class Probed(NamedTuple):
    run: object
    parses: list[Parse]  # in the order of the pages


def probe(pytester, version, pages, *options, checkout=None, limits=None):
    cache, job = PageCache(pytester.path), []
    for url, text in pages:
        page_id = cache.add_text("host", url, "2026-12-04T00:00:00Z", url, text)
        job.append([url.split("/")[2], url, page_id, str(cache.path("host", page_id))])
    settings = {"limits": limits or Limits(), "checkout": checkout and str(checkout), "pages": job}
    (pytester.path / "job.pages.json").write_text(json.dumps(settings))
    python = environment_of(version).python
    plugins = [f"-p{name}" for name in ("harness.probe.plugin", "pytest_benchmark.plugin", "xdist.plugin")]
    with patch.dict(os.environ, probe_variables()):
        run = pytester.run(python, "-m", "pytest", *plugins, "--tardir-facts=facts.jsonl", "job.pages.json", *options)
    lines = (pytester.path / "facts.jsonl").read_text().splitlines()
    found = dict(map(json.loads, lines))
    return Probed(run, [Parse(*found[position]) for position in sorted(found)])
