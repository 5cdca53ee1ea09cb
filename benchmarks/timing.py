"""Time whole processes, taking rivals in turn so that a busy moment hurts them alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
Command = Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float  # the median
    processor_seconds: float  # of the process and its workers
    megabytes: float = 0  # the most that they held at once


def run_fieldcard_from(folder: Path) -> Command:
    """Return the command that runs the fieldcard in a folder, compiled as an installed one would be."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "fieldcard"], check=True)
    return ["env", f"PYTHONPATH={folder}", sys.executable, "-m", "fieldcard"]


def _held(pid: int) -> int:
    """In kB, with shared pages shared out. Linux only."""
    total = 0
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if os.getpgid(int(folder.name)) == pid:
                total += int((folder / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
        except (OSError, IndexError):
            continue
    return total


def run(command: Command, folder: Path, *, weigh: bool = False) -> Timing:
    with (folder / "log.txt").open("w") as log:
        started, before, peak = time.perf_counter(), os.times(), 0
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, process_group=0)
        while weigh and process.poll() is None:
            peak = max(peak, _held(process.pid))
            time.sleep((time.perf_counter() - started) / 50)
        if process.wait():
            raise SystemExit(f"{command} failed:\n{(folder / 'log.txt').read_text()[-2000:]}")
    used = sum(os.times()[2:4]) - sum(before[2:4])
    return Timing(time.perf_counter() - started, used, peak / 1000)


def take_median(timings: Sequence[Timing]) -> Timing:
    return Timing(*map(statistics.median, zip(*timings, strict=True)))


def in_turn(
    commands: Sequence[Command], folder: Path, runs: int, prepare: Callable[[], None] = lambda: None
) -> list[Timing]:
    """A first run weighs each one and warms the disk cache; it is not timed. `prepare` goes before each."""
    rounds = []
    for number in range(runs + 1):
        prepare()
        rounds.append([run(command, folder, weigh=not number) for command in commands])
    return [
        take_median(later)._replace(megabytes=first.megabytes) for first, *later in zip(*rounds, strict=True)
    ]


def time_watch(command: Command, spec: Path, words: str, runs: int) -> float:
    """Change these words of a watched spec, and return the seconds until its pack is new."""
    text, times = spec.read_text(encoding="utf-8"), []
    assert words in text
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watcher:
        assert watcher.stderr
        builds = (line for line in watcher.stderr if "Watching" in line)
        try:
            next(builds)
            for number in range(runs):
                time.sleep(0.5)
                started = time.perf_counter()
                spec.write_text(text.replace(words, f"{words} {number}"), encoding="utf-8")
                next(builds)
                times.append(time.perf_counter() - started)
        finally:
            watcher.terminate()
    return statistics.median(times)
