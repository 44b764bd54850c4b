"""The worker processes that judge samples on several cores.

They are forked, so they inherit the workspace and the function that they run. Only the trials and their scores are
sent between the processes.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from harness.errors import TardirError
from harness.steps.workspace import Workspace
from harness.store.scores import Waiting
from harness.store.store import Store

T = TypeVar("T")
_judge_of_worker: Callable[[Sequence[Waiting]], Any]  # set in each worker, when it starts


@contextmanager
def map_in_workers(
    judge_group: Callable[[Workspace, Sequence[Waiting]], T],
    work: Workspace,
    groups: Sequence[Sequence[Waiting]],
) -> Iterator[Iterator[T]]:
    """Give `judge_group(work, group)` for each group, in order, from up to `work.jobs` workers.

    The groups that have not begun when the block ends are dropped.
    """
    fork = multiprocessing.get_context("fork")
    workers = min(work.jobs, len(groups))
    pool = ProcessPoolExecutor(workers, fork, initializer=_start_worker, initargs=(judge_group, work))
    try:
        yield pool.map(_judge_in_worker, groups)
    except BrokenExecutor:
        raise TardirError("a process that was judging pages was killed. Run this again, with fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(judge_group: Callable[[Workspace, Sequence[Waiting]], object], work: Workspace) -> None:
    """Set up a forked process, which needs its own connection to the store."""
    global _judge_of_worker
    is_demo = work.store.made_up
    store = Store(work.store.path, made_up=is_demo)
    _judge_of_worker = partial(judge_group, replace(work, folder=work.folder._replace(store=store)))
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process hears it too, and ends the pool.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """End this worker as soon as the main process is gone, even if that was killed."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _judge_in_worker(group: Sequence[Waiting]) -> Any:
    return _judge_of_worker(group)
