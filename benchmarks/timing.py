"""Time whole processes, taking rivals in turn so that a busy moment hurts them alike."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

FIELDCARD = str(Path(sys.executable).with_name("fieldcard"))
FRESH = "fresh"  # a folder that is removed before each run
Command = Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float  # the median
    megabytes: float  # the most that the process and its workers held at once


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


def _run(command: Command, folder: Path, *, weigh: bool) -> tuple[float, int]:
    shutil.rmtree(folder / FRESH, ignore_errors=True)
    with (folder / "log.txt").open("w") as log:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, process_group=0)
        while weigh and process.poll() is None:
            peak = max(peak, _held(process.pid))
            time.sleep(0.02)
        if process.wait():
            raise SystemExit(f"{command} failed:\n{(folder / 'log.txt').read_text()[-2000:]}")
        return time.perf_counter() - started, peak


def in_turn(commands: Sequence[Command], folder: Path, runs: int) -> list[Timing]:
    """A first run weighs each one and warms the disk cache; it is not timed."""
    peaks = [_run(command, folder, weigh=True)[1] for command in commands]
    rounds = [[_run(command, folder, weigh=False)[0] for command in commands] for _ in range(runs)]
    return [
        Timing(statistics.median(times), peak / 1000) for *times, peak in zip(*rounds, peaks, strict=True)
    ]


def time_watch(arguments: Command, spec: Path, words: str, card: Path, runs: int) -> tuple[float, float]:
    """Change these words of a watched spec. Return the seconds until the card is new, and until all is."""
    text, times = spec.read_text(encoding="utf-8"), []
    assert words in text
    command = [FIELDCARD, "build", spec, *arguments, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watcher:
        assert watcher.stderr
        builds = (line for line in watcher.stderr if "Watching" in line)
        try:
            next(builds)
            for run in range(runs):
                time.sleep(0.5)
                old, started = card.read_bytes(), time.perf_counter()
                spec.write_text(text.replace(words, f"{words} {run}"), encoding="utf-8")
                while card.read_bytes() == old:
                    if time.perf_counter() > started + 60:
                        raise SystemExit(f"{command} printed no new card.")
                    time.sleep(0.005)
                shown = time.perf_counter() - started
                next(builds)
                times.append((shown, time.perf_counter() - started))
        finally:
            watcher.terminate()
            spec.write_text(text, encoding="utf-8")
    first, whole = map(statistics.median, zip(*times, strict=True))
    return first, whole
