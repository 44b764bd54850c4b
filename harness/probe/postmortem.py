"""`python -m harness.probe.postmortem JSON` opens pdb on one field of one page."""

import json
import pdb
import sys

from harness.probe.adapter import ImportedLibrary
from harness.records.page_file import read_text


def main(url: str, page_id: str, path: str, field: str, checkout: str | None, raises: bool) -> None:
    """Open pdb where the field raises, or at its start if it does not. Without a field, build the scraper."""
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
