"""Runs tardir's commands in forks of a process that has already imported tardir.

Importing takes longer than most of the tests' commands, and there are hundreds of them. Each command still has a
process of its own, with the caller's folder, variables and streams. Signals and resource limits do not reach it, so
tests of those start a new interpreter.
"""

import gc
import json
import os
import select
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from itertools import cycle
from pathlib import Path

from harness import cli
from tests.support import shared_parses

COLUMNS = "160"
_CLIENT = Path(__file__).with_name("warm_client.py")
_PRELOADED = (
    "harness.archive.sources.commoncrawl",
    *("harness.commands.healthcheck", "harness.commands.debug", "harness.commands.diff", "harness.commands.fix"),
)
running_parents = ExitStack()


def tardir_command():
    """Give the words that stand for `tardir` in a command line. A parent runs one command at a time."""
    return [sys.executable, "-IS", str(_CLIENT), next(_addresses())]


@cache
def _addresses():
    # Forks have their parent's hash seed. With two parents in turn, output that depends on a set's order still shows.
    return cycle([_start_parent(), _start_parent()])


def _start_parent():
    address = running_parents.enter_context(tempfile.TemporaryDirectory(prefix="warm-")) + "/socket"
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        parent = subprocess.Popen(
            [sys.executable, "-m", __name__, str(listener.fileno())],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"COLUMNS": COLUMNS},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,  # Or tardir would take the colours of pytest's terminal.
            stderr=subprocess.STDOUT,
            pass_fds=[listener.fileno()],
        )
    running_parents.enter_context(parent)
    return address


def _serve(listener):
    """Fork for each request, until standard input is closed. Only the forks return, each set up as its caller is."""
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as caller:
            _, streams, *_ = socket.recv_fds(caller, 1, 3)
            with caller.makefile() as request:
                arguments, folder, variables = json.loads(request.readline())
            if not (fork := os.fork()):
                _become(arguments, folder, variables, streams)
                return
            for stream in streams:
                os.close(stream)
            caller.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))
    sys.exit()


def _become(arguments, folder, variables, streams):
    sys.argv = ["tardir", *arguments]
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)


def _main():
    for module in _PRELOADED:
        import_module(module)
    templates = import_module("harness.report.dashboard.site").templates()
    for name in templates.list_templates():
        templates.get_template(name)
    gc.freeze()  # Or each fork's collector would touch, and so copy, all that was imported.
    with socket.socket(fileno=int(sys.argv[1])) as listener:
        _serve(listener)
    if shared_parses.FOLDER_VARIABLE in os.environ:
        for module in shared_parses.CALLERS:
            import_module(module).parse_pages = shared_parses.parse_pages
    return cli.main()


if __name__ == "__main__":
    sys.exit(_main())
