"""Where a spec came from: its file and text, and the files that go with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from fieldcard.bundled import CARDS, SPEC_NAME
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError, Place, Problem, SettingPath
from fieldcard.spec.line_numbers import find_line
from fieldcard.spec.section import Mistake

MOST_REPORTED = 30


@dataclass(frozen=True)
class SpecSource:
    """A spec that was made in memory has no text and no folder."""

    path: Path = Path(SPEC_NAME)
    text: str = ""  # valid TOML
    files: CardFiles = field(default_factory=CardFiles)

    @classmethod
    def of_file(cls, path: Path, text: str, held: Mapping[str, bytes]) -> Self:
        folder = path.resolve().parent
        return cls(path, text, CardFiles(held, folder, CARDS if folder.parent == CARDS else None))

    @property
    def is_bundled(self) -> bool:
        return self.files.root == CARDS

    @property
    def translations(self) -> CardFiles:
        """Translations lie beside the spec. Those of a bundled card are in the current folder."""
        return CardFiles(folder=Path()) if self.is_bundled else self.files

    def where(self, keys: SettingPath) -> Place:
        if not self.text:
            return Place(".".join(map(str, keys)), keys)
        line = find_line(self.text, keys)
        return Place(f"{self.path}, line {line}" if line else str(self.path), keys)

    def refuse(self, mistakes: Iterable[Mistake]) -> InputError:
        """Return the error that reports these mistakes, in the order of their lines."""
        in_order = sorted(mistakes, key=lambda mistake: find_line(self.text, mistake[0]))
        # A mistake's message holds its own cure, which only the spec's author can apply.
        problems = [Problem("setting", message, at=self.where(keys)) for keys, message in in_order]
        if more := len(problems[MOST_REPORTED:]):
            problems[MOST_REPORTED:] = [Problem("more problems", f"There are {more} more.")]
        return InputError(*problems)
