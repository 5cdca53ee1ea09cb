"""Build cards again whenever one of their inputs is saved."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from fieldcard.file_fingerprints import are_unchanged
from fieldcard.workflows.build.outcome import Outcome

PATIENCE = 1000  # ms until the inputs are read anyway, since a shared drive may report no changes


def build_on_change(build: Callable[[], list[Outcome]]) -> Iterator[None]:
    """Build now and after each change, and yield after each build."""
    with suppress(KeyboardInterrupt):
        while True:
            outcomes = build()
            if not (inputs := {path: mark for each in outcomes for path, mark in each.inputs.items()}):
                raise SystemExit(2)  # no spec was found, which the build has said
            yield
            while are_unchanged(inputs):
                # Folders are watched, since an editor may save a file by renaming another.
                folders = filter(
                    Path.is_dir, {each for path in map(Path, inputs) for each in (path, path.parent)}
                )
                next(
                    watchfiles.watch(*folders, recursive=False, rust_timeout=PATIENCE, yield_on_timeout=True)
                )
