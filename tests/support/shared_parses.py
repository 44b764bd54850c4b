"""Lets tests share what the real probe made of a page, so that a release parses the same text only once in a test run.

This is for tests of what comes before and after parsing, and they ask for it with the fixture `shared_parses`.
A test that looks at time and memory, or at what is parsed again, must not.
"""

import json
import os
import zlib
from contextlib import closing, suppress
from pathlib import Path

from harness.files import write_atomically
from harness.records.content import fingerprint
from harness.records.page_file import read_text
from harness.records.parsing import Parse
from harness.steps import probing

FOLDER_VARIABLE = "TARDIR_TESTS_PARSES"


def parse_pages(environment, pages, *, jobs, limits, budget):
    """Stands in for `probing.parse_pages`, and passes on to it each page that no test has had parsed."""
    files, waiting = {}, []
    for page in pages:
        budget.check()
        files[page] = file = _file_for(environment, page, limits)
        if file and file.exists():
            yield page, Parse(*json.loads(file.read_bytes()))._replace(page_id=page.page_id)
        else:
            waiting.append(page)
    with closing(probing.parse_pages(environment, waiting, jobs=jobs, limits=limits, budget=budget)) as found:
        for page, parse in found:
            if parse and files[page]:
                write_atomically(files[page], json.dumps(parse))
            yield page, parse


def _file_for(environment, page, limits):
    """Give None for a checkout, and for a page that cannot be read."""
    if environment.release:
        with suppress(OSError, EOFError, ValueError, zlib.error):
            text = read_text(page.path, page.page_id)
            return Path(os.environ[FOLDER_VARIABLE], fingerprint(environment.id, page.url, text, limits))
    return None
