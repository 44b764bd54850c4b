"""Lets tests share what the real probe made of a page, so that the same code parses it only once in a test run.

This is for tests of what comes before and after parsing, and they ask for it with the fixture `shared_parses`.
A test that looks at time and memory, or at what is parsed again, must not.
"""

import hashlib
import json
import os
import zlib
from contextlib import closing
from pathlib import Path

from harness.files import write_atomically
from harness.records.content import fingerprint
from harness.records.page_file import read_text
from harness.records.parsing import LIBRARY, Parse
from harness.steps import probing

FOLDER_VARIABLE = "TARDIR_TESTS_PARSES"
CALLERS = "harness.steps.parsing", "harness.fix.fixing", "harness.upstream.cases"


def parse_pages(environment, pages, *, jobs, limits, budget):
    """Stands in for `probing.parse_pages`, and passes on to it each page that no test has had parsed."""
    code, files, waiting = _code_in(environment), {}, []
    for page in pages:
        budget.check()
        files[page] = file = _file_for(code, page, limits)
        if file and file.exists():
            yield page, Parse(*json.loads(file.read_bytes()))._replace(page_id=page.page_id)
        else:
            waiting.append(page)
    with closing(probing.parse_pages(environment, waiting, jobs=jobs, limits=limits, budget=budget)) as found:
        for page, parse in found:
            if parse and files[page]:
                write_atomically(files[page], json.dumps(parse))
            yield page, parse


def _code_in(environment):
    """Name the packages, and every byte of a checkout's library."""
    digest = hashlib.sha256()
    if environment.checkout:
        library = Path(environment.checkout, LIBRARY)
        for file in sorted(library.rglob("*.py")):
            digest.update(b"%s %r" % (bytes(file.relative_to(library)), file.read_bytes()))
    return environment.id, digest.hexdigest()


def _file_for(code, page, limits):
    """Give None for a page that cannot be read."""
    try:
        text = read_text(page.path, page.page_id)
    except (OSError, EOFError, ValueError, zlib.error):
        return None
    return Path(os.environ[FOLDER_VARIABLE], fingerprint(code, page.url, text, limits))
