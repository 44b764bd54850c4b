"""Failures that the user can act on. The command line prints each as one line, without a traceback."""

import errno
import sqlite3

# What a bug of tardir's raises on an odd page. These are caught, so that one page cannot end a run.
FAULTS_OF_TARDIR = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class TardirError(Exception):
    """tardir could not do its job."""

    exit_status = 3


class UsageError(TardirError):
    """The user asked for something that cannot be."""

    exit_status = 2


class ArchiveError(TardirError):
    """The archive failed. It says nothing about a site, and never counts against one."""


class ArchiveDownError(ArchiveError):
    """The archive keeps refusing, so asking for more would be rude and useless."""


class StoreError(TardirError):
    """The data folder cannot be used."""


def is_disk_full(error: BaseException) -> bool:
    """Tell whether a write failed for want of room: on the disk, in a quota, or under a limit on the size of files."""
    if isinstance(error, sqlite3.OperationalError):
        primary_code = error.sqlite_errorcode & 0xFF  # The higher bits only give details.
        return primary_code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
