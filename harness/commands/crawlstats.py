"""Start carbon and graphite-web on loopback."""

import argparse
import shlex

from harness.commands import options
from harness.services import graphite
from harness.services.ports import port_number
from harness.services.processes import serve_until_interrupted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options of `tardir crawlstats`."""
    options.add(parser, "data_dir")
    any_port = "0 for any free one (default: %(default)s)"
    parser.add_argument("--port", type=port_number, default=8080, help=f"graphite-web's port; {any_port}")
    parser.add_argument(
        "--carbon-port", type=port_number, default=2003, metavar="PORT", help=f"carbon's port; {any_port}"
    )


def run(args: argparse.Namespace) -> int:
    """Serve until interrupted."""
    storage = args.data_dir / "graphite"
    with graphite.serving(storage, args.port, args.carbon_port) as servers:
        publish = shlex.join(["tardir", "publish", "--carbon", str(servers.carbon), "--data-dir", str(args.data_dir)])
        serve_until_interrupted(
            f"graphite-web: {servers.url}\ncarbon: {servers.carbon}\nSend the stored results: {publish}", logs=storage
        )
    return 0
