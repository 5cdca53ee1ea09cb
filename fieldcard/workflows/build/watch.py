"""Build cards again whenever an input is saved, or an output is damaged."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from fieldcard.file_fingerprints import are_unchanged, fingerprint_files
from fieldcard.workflows.build.outcome import Outcome

LONGEST_WAIT = 1000  # ms; the files are then read anyway, since a shared drive may report no changes


def build_on_change(build: Callable[[], list[Outcome]]) -> Iterator[None]:
    """Build now and after each change, and yield after each build."""
    with suppress(KeyboardInterrupt):
        while True:
            outcomes = build()
            if not (seen := {path: mark for each in outcomes for path, mark in each.inputs.items()}):
                raise SystemExit(2)  # no spec was found, which the build has said
            seen |= fingerprint_files(each.folder for each in outcomes if each.folder)
            yield
            while are_unchanged(seen):
                _wait_for_a_save(seen)


def _wait_for_a_save(paths: Iterable[str]) -> None:
    """Watch the folders around the files, since an editor may save a file by renaming another."""
    folders = {each for path in map(Path, paths) for each in (path, path.parent) if each.is_dir()}
    next(watchfiles.watch(*folders, recursive=False, rust_timeout=LONGEST_WAIT, yield_on_timeout=True))
