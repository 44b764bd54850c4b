"""Start pywb on loopback over the cached and collected pages."""

import argparse

from harness.commands import options
from harness.errors import TardirError
from harness.files import collected_dir
from harness.services import pywb
from harness.services.ports import port_number
from harness.services.processes import serve_until_interrupted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options of `tardir webarchive`."""
    options.add(parser, "data_dir")
    parser.add_argument("--port", type=port_number, default=8090, help="0 for any free one (default: %(default)s)")


def run(args: argparse.Namespace) -> int:
    """Index the pages, and serve them until interrupted."""
    warcs = [*args.data_dir.glob("pages/**/*.warc.gz"), *collected_dir(args.data_dir).glob("*/*.warc.gz")]
    if not warcs:
        raise TardirError(f"no pages in {args.data_dir}. `tardir healthcheck` or `tardir collect` puts some there.")
    workdir = args.data_dir / "pywb"
    with pywb.serving(warcs, workdir, args.port) as url:
        page, host = f"{url}/https://HOST/PATH", f"{url}/*?url=HOST&matchType=host"
        serve_until_interrupted(f"pywb: {url}\nA page as it was: {page}\nA host's pages: {host}", logs=workdir)
    return 0
