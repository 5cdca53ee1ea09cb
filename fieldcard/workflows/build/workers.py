"""Run jobs on several cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from fieldcard.errors import FieldcardError, InputError

_Result = TypeVar("_Result")


def run_all(
    jobs: Sequence[Callable[[], _Result]], workers: int, meanwhile: Callable[[], None] | None = None
) -> Iterator[_Result | FieldcardError]:
    """Yield each job's result, or the error that a user caused in it. `meanwhile` runs here as they work."""
    if workers < 2 or len(jobs) + bool(meanwhile) < 2:
        yield from map(attempt, jobs)
        return
    # A forked worker starts with this process's imports, which take longer than most jobs.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, initializer=_end_with_parent)
    try:
        results = pool.map(attempt, jobs)
        if meanwhile:
            meanwhile()
        yield from results
    except BrokenProcessPool:
        raise InputError("A worker was killed, perhaps for lack of memory. Try --workers 1.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def attempt(job: Callable[[], _Result]) -> _Result | FieldcardError:
    try:
        return job()
    except FieldcardError as error:
        return error


def _end_with_parent() -> None:
    """A worker whose parent was killed would otherwise wait for ever."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
