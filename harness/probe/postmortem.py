"""`python -m harness.probe.postmortem JSON` opens pdb on one field of one page.

`debug/examining.py` runs it in a release's environment. JSON is the list of `main`'s arguments, in their order.
"""

import json
import pdb
import sys

from harness.probe.adapter import ImportedLibrary
from harness.records.page_file import read_text


def main(url: str, page_id: str, path: str, field: str, checkout: str | None, raises: bool) -> None:
    """Call a scraper's `field` for a page under pdb. If `field` is empty, the call is the building of the scraper.

    `path` is the page's file in the cache, and `checkout` the folder to import the library from, if it is not the
    installed one. `raises` says that the call is known to raise: it then runs freely, and pdb opens where it raised.
    Otherwise pdb opens at the call's first line.
    """
    build = ImportedLibrary(checkout).builder(url, read_text(path, page_id))
    try:
        call = getattr(build(), field) if field else build
        if raises:
            call()
        else:
            pdb.runcall(call)
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
        pdb.post_mortem(error.__traceback__)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
