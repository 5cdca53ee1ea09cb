"""A card or a programme in the page's folder. Nothing outside that folder is read or written."""

import re
import threading
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Literal

from fieldcard.browser.saving.history import Contents, SavedStep, StepStack, mark_contents
from fieldcard.browser.saving.settings_text import (
    SettingChanges,
    change_settings,
    drop_examples,
    find_setting,
)
from fieldcard.bundled import PROGRAMME_NAME, SPEC_NAME
from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.output.atomic_write import write_atomically

OWN_FOLDER = "-"  # the name of a project that is the page's folder itself
PICTURES = (".svg", ".png", ".jpg", ".jpeg")
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".csv", ".tsv", ".txt")
READING = ("sheet", "encoding", "decimal")  # the settings that say how to read one
Direction = Literal["undo", "redo"]
_SAVING = threading.RLock()


@dataclass(frozen=True)
class Project:
    root: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.root if self.name == OWN_FOLDER else self.root / self.name

    @property
    def is_programme(self) -> bool:
        return (self.folder / PROGRAMME_NAME).is_file()

    @property
    def path(self) -> Path:
        return self.locate(PROGRAMME_NAME if self.is_programme else SPEC_NAME)

    @property
    def revision(self) -> str:
        """This changes whenever a file that goes into the card does, whoever changed it."""
        marks: list[object] = []
        folders, patterns = [self.folder, *self._list_card_folders()], ("[!.~]*", "templates/**/*")
        for path in sorted(path for each in folders for pattern in patterns for path in each.glob(pattern)):
            with suppress(OSError, InputError):
                if path.suffix in (".toml", ".po"):
                    marks.append((path.name, fingerprint(self.locate(str(path)).read_bytes())))
                elif path.suffix.lower() in (*PICTURES, *SPREADSHEETS, ".json", ".html", ".css"):
                    marks.append((path.name, path.stat().st_mtime_ns, path.stat().st_size))
        return fingerprint(marks)

    def locate(self, name: str, folder: Path | None = None) -> Path:
        path = (folder or self.folder) / name.replace("\0", "")
        if not path.resolve().is_relative_to(self.root):
            cause = f'"{name}" is outside the folder that this page works in.'
            raise InputError.of("file outside", cause, "Add the file from this page.")
        return path

    def read(self, name: str) -> bytes | None:
        return path.read_bytes() if (path := self.locate(name)).is_file() else None

    def read_settings(self) -> dict[str, Any]:
        """Read the settings as they are typed, right or wrong. A single [dose] is given as a list of one."""
        try:
            settings = tomllib.loads(self.path.read_text(encoding="utf-8-sig"))
        except (ValueError, RecursionError):
            cause = f"The file {self.path.name} was edited outside this page, and can no longer be read."
            raise InputError.of("unreadable settings", cause, "Undo that edit where it was made.") from None
        return settings | ({"dose": [settings["dose"]]} if isinstance(settings.get("dose"), dict) else {})

    def find_spreadsheet(self) -> str | None:
        """Return the name of the user's own spreadsheet of animals, whether or not it is in use yet."""
        named = find_setting(self.read_settings(), ("data", "file"))
        names = [named] * isinstance(named, str) + [f"animals{ending}" for ending in SPREADSHEETS]
        with suppress(InputError):
            return next((name for name in names if self.locate(name).is_file()), None)
        return None

    def with_changes(self, changes: SettingChanges) -> Contents:
        """Return the settings file as these changes would leave it."""
        text = self.path.read_bytes().decode("utf-8-sig")
        return {self.path.name: change_settings(text, changes).encode()}

    def check_revision(self, seen: str) -> None:
        if seen != self.revision:
            cause = "This was changed in another tab or another program, so your last change was not saved."
            raise InputError.of("changed elsewhere", cause, "Load the newer version, and make it again.")

    def save(self, contents: Contents, seen: str, label: str, edit: str = "") -> str:
        """Write files as one step, unless any has changed since the revision `seen`. Return the new one."""
        with _SAVING:
            self.check_revision(seen)
            before = {name: self.read(name) for name in contents}
            if before != contents:
                undo, redo, last = self._stack("undo"), self._stack("redo"), self.find_step("undo")
                goes_on = bool(edit and last and last.edit == edit and last.marks.keys() == contents.keys())
                step = SavedStep(label, edit, mark_contents(contents))
                undo.push(step, undo.read_contents() if goes_on else before, replace=goes_on)
                self.write(contents)
                while redo.paths:
                    redo.pop()
            return self.revision

    def find_step(self, direction: Direction) -> SavedStep | None:
        """Return the next step that way, unless taking it would overwrite an edit that was made by hand."""
        with _SAVING:
            step = self._stack(direction).peek()
            return (
                step if step and step.marks == mark_contents({n: self.read(n) for n in step.marks}) else None
            )

    def take_step(self, direction: Direction, seen: str) -> None:
        with _SAVING:
            self.check_revision(seen)
            if step := self.find_step(direction):
                stack, other = self._stack(direction), self._stack("redo" if direction == "undo" else "undo")
                contents = stack.read_contents()
                now = {name: self.read(name) for name in contents}
                other.push(SavedStep(step.label, "", mark_contents(contents)), now)
                self.write(contents)
                stack.pop()

    def write(self, contents: Contents) -> None:
        """The settings go last, so that after a crash they name no file that is missing."""
        for name in sorted(contents, key=lambda name: (contents[name] is None, name.endswith(".toml"))):
            if (content := contents[name]) is None:
                self.locate(name).unlink(missing_ok=True)
            else:
                self.locate(name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(self.locate(name), content)

    def _list_card_folders(self) -> Iterator[Path]:
        """Yield the folders of the user's own cards that a programme holds."""
        with suppress(InputError, OSError):
            species = self.read_settings().get("species") if self.is_programme else None
            for each in species if isinstance(species, list) else ():
                if (path := self.locate(str(find_setting(each, ("card",))))).exists():
                    yield path if path.is_dir() else path.parent

    def _stack(self, direction: Direction) -> StepStack:
        return StepStack(self.locate(f".history/{direction}"))


def list_projects(root: Path) -> list[Project]:
    """List the projects that are in the folder, with the one that was changed last first."""
    changed = {}
    for pattern in (f"{folder}{name}" for folder in ("", "[!.]*/") for name in (SPEC_NAME, PROGRAMME_NAME)):
        for path in root.glob(pattern):
            if path.resolve().is_relative_to(root) and path.is_file():
                changed[OWN_FOLDER if path.parent == root else path.parent.name] = path.stat().st_mtime
    return [Project(root, name) for name in sorted(changed, key=lambda name: -changed[name])]


def start_project(root: Path, title: str, contents: Contents) -> Project:
    """Write a new project, in a folder that is named after its title and is not yet taken."""
    stem = "-".join(re.findall("[a-z0-9]+", title.lower()))[:40] or "card"
    with _SAVING:
        names = (f"{stem}-{number}".removesuffix("-1") for number in count(1))
        project = Project(root, next(name for name in names if not (root / name).exists()))
        project.write(contents)
        project.write({project.path.name: drop_examples(project.path.read_text(encoding="utf-8")).encode()})
    return project
