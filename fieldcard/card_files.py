"""The files that go with a card, such as its pictures and translations, in a folder or in memory."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from fieldcard.errors import InputError

MOST_BYTES = 30_000_000
MOST_DATA_BYTES = 200_000_000


class NamedFile(NamedTuple):
    """A file's content, with the name that messages give it."""

    name: str
    content: bytes

    @classmethod
    def of_stream(cls, stream: BinaryIO) -> Self:
        """Read a stream of data, up to one byte past the limit, which the table's reader then refuses."""
        name, content = getattr(stream, "name", None), stream.read(MOST_DATA_BYTES + 1)
        if not isinstance(content, bytes):
            raise InputError.of(
                "text stream", "The data are a stream of text.", "Open the file in binary mode."
            )
        return cls(Path(name).name if isinstance(name, str) else "the data", content)


@dataclass(frozen=True)
class CardFiles:
    """This finds files by their names in a spec: among those `held`, or else inside the folder."""

    held: Mapping[str, bytes] = field(default_factory=dict)
    folder: Path | None = None
    root: Path | None = None  # holds the folder, for cards that share files

    def locate(self, name: str) -> Path:
        """Return the path by which messages name a file."""
        return (self.folder or Path()) / name

    def has(self, name: str) -> bool:
        return name in self.held or bool(self.folder and os.path.isfile(self.folder / name))  # noqa: PTH113

    def under(self, folder: str) -> "CardFiles":
        """Return the files of a subfolder, by their names in it."""
        start = f"{folder}/"
        held = {name.removeprefix(start): data for name, data in self.held.items() if name.startswith(start)}
        return CardFiles(held, self.folder and self.folder / folder)

    def list(self, folder: str, ending: str = "") -> list[str]:
        """List the files that are in a subfolder at any depth, or with "" those beside the spec."""
        found = self.folder.glob(f"{folder}/**/*" if folder else "*") if self.folder else ()
        names = {*self.held, *(path.relative_to(self.folder or "").as_posix() for path in found)}
        inside = (name for name in names if (name.startswith(f"{folder}/") if folder else "/" not in name))
        return sorted(name for name in inside if name.endswith(ending) and self.has(name))

    def read(self, name: str, at: object = "") -> bytes:
        """Return a file's content. `at` is the place that names the file, for any error."""
        subject = f'"{name}"' if at else str(self.locate(name))
        if (content := self.held.get(name)) is None:
            path = self.locate(name.replace("\0", "")).resolve()
            if self.folder and not path.is_relative_to((self.root or self.folder).resolve()):
                cause = f"{subject} is outside the card's folder."
                raise InputError.of("file outside", cause, "Copy the file beside the spec.", at)
            if not self.has(name):
                raise InputError.of("no file", f"{subject} must be a file beside the spec.", "", at)
            with path.open("rb") as file:
                content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            cause = f"{subject} is over {MOST_BYTES // 10**6} MB."
            raise InputError.of("large file", cause, "Use a smaller file.", at)
        return content
