"""Real pytest runs of the probe's plugin, in a release's environment."""

import json
import os
from dataclasses import replace
from typing import NamedTuple
from unittest.mock import patch

from harness.archive import warc
from harness.budget import Budget
from harness.records.content import fingerprint
from harness.records.page_file import page_id
from harness.records.parsing import Limits, PageToParse, Parse
from harness.releases.launching import probe_variables
from harness.steps.probing import parse_pages
from tests.support.running import RELEASE, environment_of


class Probed(NamedTuple):
    run: object
    parses: list[Parse]  # in the order of the pages


def cached(folder, pages):
    """Write pairs of address and text to files, as the page cache does."""
    job = []
    for url, text in pages:
        name = page_id(fingerprint(url, text), len(text.encode()))
        (folder / name).write_bytes(warc.conversion_record(url, "2026-12-04T00:00:00Z", text.encode()))
        job.append(PageToParse(url.split("/")[2], url, name, str(folder / name)))
    return job


def running(checkout, version=RELEASE):
    """A release's environment that runs a checkout with the same hosts. Quicker to make than the real one."""
    return replace(environment_of(version), name=str(checkout), library=checkout.library, release=None)


def parses_of(environment, pages, jobs=1, limits=None):
    """In the order of the pages."""
    found = dict(parse_pages(environment, pages, jobs=jobs, limits=limits or Limits(), budget=Budget()))
    return [found[page] for page in pages]


def probe(pytester, version, pages, *options, checkout=None, limits=None):
    job = cached(pytester.path, pages)
    settings = {"limits": limits or Limits(), "checkout": checkout and str(checkout), "pages": job}
    (pytester.path / "job.pages.json").write_text(json.dumps(settings))
    python = environment_of(version).python
    plugins = [f"-p{name}" for name in ("harness.probe.plugin", "pytest_benchmark.plugin", "xdist.plugin")]
    with patch.dict(os.environ, probe_variables()):
        run = pytester.run(python, "-m", "pytest", *plugins, "--tardir-facts=facts.jsonl", "job.pages.json", *options)
    lines = (pytester.path / "facts.jsonl").read_text().splitlines()
    found = dict(map(json.loads, lines))
    return Probed(run, [Parse(*found[position]) for position in sorted(found)])
