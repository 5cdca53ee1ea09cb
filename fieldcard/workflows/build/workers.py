"""Run jobs on several cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from fieldcard.errors import FieldcardError, InputError
from fieldcard.workflows.build.run import Progress

_Result = TypeVar("_Result")


def run_all(
    jobs: Sequence[Callable[[], _Result]],
    workers: int,
    *,
    meanwhile: Callable[[], None] | None = None,
    progress: Progress | None = None,
) -> list[_Result | FieldcardError]:
    """Each job's result, or the error that a user caused in it. `meanwhile` runs here while the jobs do."""
    report = progress or (lambda done, total: None)
    if workers < 2 or len(jobs) + bool(meanwhile) < 2:
        results = []
        for job in jobs:
            results.append(attempt(job))
            report(len(results), len(jobs))
        return results
    # A forked worker starts with this process's imports, which take longer than most jobs.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, initializer=_end_with_parent)
    try:
        futures = [pool.submit(attempt, job) for job in jobs]
        if meanwhile:
            meanwhile()
        for done, _ in enumerate(as_completed(futures), 1):
            report(done, len(jobs))
        return [future.result() for future in futures]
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
