"""Keep what each save replaced, on disk, so that it can be undone even after a crash."""

import json
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from fieldcard.fingerprint import fingerprint
from fieldcard.output.atomic_write import write_atomically

Contents = Mapping[str, bytes | None]  # by a file's name; None if there is no such file
MOST_STEPS = 200


class SavedStep(NamedTuple):
    """This describes one save. Its zip file holds the contents that the save replaced."""

    label: str  # such as "adding the logo"
    edit: str  # the saves of one spell of typing share this, and are undone together
    marks: dict[str, str]  # a fingerprint of each file as the save left it


def mark_contents(contents: Contents) -> dict[str, str]:
    return {name: "" if content is None else fingerprint(content) for name, content in contents.items()}


class StepStack:
    """A folder of steps to undo, or of steps to redo."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.paths = sorted(path for path in folder.glob("[0-9]*.zip") if not path.is_symlink())

    def peek(self) -> SavedStep | None:
        if not self.paths:
            return None
        with ZipFile(self.paths[-1]) as saved:
            return SavedStep(*json.loads(saved.comment))

    def read_contents(self) -> Contents:
        """Return the files as they were before the newest step."""
        step = self.peek()
        with ZipFile(self.paths[-1]) as saved:
            held = {name: saved.read(name) for name in saved.namelist()}
        return {name: held.get(name) for name in (step.marks if step else ())}

    def push(self, step: SavedStep, before: Contents, *, replace: bool = False) -> None:
        with ZipFile(packed := BytesIO(), "w") as saved:
            saved.comment = json.dumps(step).encode()
            for name, content in before.items():
                if content is not None:
                    saved.writestr(name, content)
        number = int(self.paths[-1].stem) + (not replace) if self.paths else 1
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / f"{number:08}.zip", packed.getvalue())
        for path in self.paths[:-MOST_STEPS]:
            path.unlink()

    def pop(self) -> None:
        self.paths.pop().unlink()
