"""A change of a checkout that is killed on its way."""

import os
import signal
import sys
import warnings
from itertools import count

from harness.upstream.transactions import write_all

_ON_FILES = ("open", "os.mkdir", "os.rename", "os.remove", "os.chmod")


def killed_write(files, step=None, before_renaming=None):
    """Write files in a process that is killed before its nth use of a file, or a rename. Tell whether it was."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of a fork beside xdist's thread
        child = os.fork()
    if child:
        return os.WIFSIGNALED(os.waitpid(child, 0)[1])
    steps = count()

    def kill(event, arguments):
        is_due = event == "os.rename" and str(arguments[1]) == str(before_renaming)
        if is_due or (event in _ON_FILES and next(steps) == step):
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(kill)
        write_all(files)
    finally:
        os._exit(0)
