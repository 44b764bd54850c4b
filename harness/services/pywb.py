"""Replaying WARC files with pywb. It is under the GPL, so it is only ever run as a program, and never imported."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.files import write_atomically
from harness.services.ports import LOOPBACK, free_ports
from harness.services.processes import running
from harness.services.tools import Tool, installed, tool_variables
from harness.services.warc_index import write_index

PYWB = Tool("pywb", ("pywb==2.10.0",), python=">=3.11,<3.15")
COLLECTION = "pages"
INDEX = "index.cdxj"
CONFIG = {
    # One collection, from one local index: there is no route to the live web.
    "collections": {COLLECTION: {"index": INDEX, "archive_paths": "/"}},
    "enable_auto_colls": False,
    # pywb's own policy lets a replayed page open WebSockets to any host.
    "csp-header": "default-src 'unsafe-eval' 'unsafe-inline' 'self' data: blob:; form-action 'self'",
}


@contextmanager
def serving(warcs: Iterable[Path], workdir: Path, port: int = 0) -> Iterator[str]:
    """Run pywb over `warcs` while the block lasts, and yield the URL of their collection.

    Damaged files are named on stderr and left out.
    """
    free_ports(port)  # Fail before the slow steps.
    programs = installed(PYWB)
    write_index(warcs, workdir / INDEX, programs / "cdx-indexer")
    write_atomically(workdir / "config.yaml", json.dumps(CONFIG))
    [port] = free_ports(port)
    command = [str(programs / "wayback"), f"--bind={LOOPBACK}", f"--port={port}"]
    # pywb's front end and its index server talk HTTP to each other, which must not go through the user's proxy.
    variables = tool_variables(PYWB_CONFIG_FILE="config.yaml", no_proxy="*")
    with running("pywb", command, port, workdir, variables):
        yield f"http://{LOOPBACK}:{port}/{COLLECTION}"
