"""Run jobs on several cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from fieldcard.errors import InputError

_Key = TypeVar("_Key")
_Result = TypeVar("_Result")


@contextmanager
def start_jobs(
    jobs: Mapping[_Key, Callable[[], _Result]], workers: int, meanwhile: Callable[[], None] | None = None
) -> Iterator[Mapping[_Key, Callable[[], _Result]]]:
    """Give each job a function that returns its result or raises its error. `meanwhile` runs as they work."""
    if workers < 2 or len(jobs) + bool(meanwhile) < 2:
        yield jobs
        return
    # A forked worker starts with this process's imports, which take longer than most jobs.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, initializer=_end_with_parent)
    try:
        futures = {key: pool.submit(job) for key, job in jobs.items()}
        if meanwhile:
            meanwhile()
        yield {key: future.result for key, future in futures.items()}
    except BrokenProcessPool:
        raise InputError("A worker was killed, perhaps for lack of memory. Try --workers 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for ever."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
