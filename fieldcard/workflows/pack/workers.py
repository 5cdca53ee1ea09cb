"""Run jobs on several cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from fieldcard.errors import InputError

Submit = Callable[[Callable[[], Any]], Callable[[], Any]]  # starts a job, and returns a way to its result


@contextmanager
def start_workers(count: int) -> Iterator[Submit]:
    """Yield a function that starts jobs. With no workers, each runs here when its result is asked for."""
    if not count:
        yield lambda job: job
        return
    # A forked worker starts with this process's imports, which take longer than most jobs.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(count, context, initializer=_end_with_parent)
    try:
        yield lambda job: pool.submit(job).result
    except BrokenProcessPool:
        cause = "A worker was killed, perhaps for lack of memory."
        raise InputError.of("killed worker", cause, "Use one worker.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    """Make a worker exit when its parent does. It would otherwise wait for ever after a kill."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    gc.freeze()  # searching the parent's objects for garbage would copy their memory
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
