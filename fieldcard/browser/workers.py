"""Run jobs in a process that stays loaded, reports its progress, and can be stopped."""

import gc
import multiprocessing
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

from fieldcard.errors import FieldcardError, InputError


class Progress(NamedTuple):
    text: str
    done: int = 0
    total: int = 0


_listeners: list[Callable[[Progress], None]] = []


def report_progress(text: str, done: int = 0, total: int = 0) -> None:
    """Say what a job is about to do. The job ends here if a newer one has taken its place."""
    for listener in _listeners:
        listener(Progress(text, done, total))


def track_jobs(jobs: list[Any], text: str) -> Iterator[Any]:
    for done, job in enumerate(jobs):
        report_progress(text, done, len(jobs))
        yield job


def _stopped() -> InputError:
    return InputError.of("stopped", "The work was stopped before it finished.", "Nothing was lost.")


class JobProcess:
    """One process, which does one job at a time. WeasyPrint's log is not safe to share among threads."""

    def __init__(self, *, is_warm: bool) -> None:
        """A process that `is_warm` starts now, and any other with its first job."""
        self.progress: Progress | None = None
        self._turn = threading.Lock()
        self._newest: dict[str, object] = {}
        self._process: BaseProcess | None = None
        if is_warm:
            self._start()

    def run(self, asker: str, job: str, *arguments: object) -> Any:
        """Return the result of a job such as "cards.show_chart". It replaces the asker's earlier job."""
        ticket = self._newest[asker] = object()
        with self._turn:
            if self._newest.get(asker) is not ticket:
                raise _stopped()
            self.progress = Progress("Getting ready")
            try:
                if not (self._process and self._process.is_alive()):
                    self._start()
                self._pipe.send((job, arguments))
                while isinstance(answer := self._pipe.recv(), Progress):
                    self.progress = answer
                    self._pipe.send(self._newest.get(asker) is ticket)
            except (EOFError, OSError):
                self._start()
                raise _stopped() from None
            finally:
                self.progress = None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        """End the job that is running, and those that wait."""
        self._newest.clear()
        if self.progress and self._process:
            self._process.kill()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # a fork is not safe among the server's threads
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve_jobs, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()


def _serve_jobs(pipe: Any) -> None:
    def listen(progress: Progress) -> None:
        pipe.send(progress)
        if not pipe.recv():
            raise _stopped()

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)
    _listeners.append(listen)
    for load in import_module("fieldcard.browser.jobs.opening").WARM_UPS:
        if not pipe.poll():  # a job that is waiting loads only what it needs
            load()
    gc.freeze()
    with suppress(EOFError, OSError):  # the server has ended
        while True:
            job, arguments = pipe.recv()
            module, name = f"fieldcard.browser.jobs.{job}".rsplit(".", 1)
            try:
                answer = getattr(import_module(module), name)(*arguments)
            except (FieldcardError, OSError) as error:
                answer = error
            except Exception:
                answer = RuntimeError(traceback.format_exc())
            pipe.send(answer)
