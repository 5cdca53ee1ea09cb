"""Where a spec came from: its file and text, and the files that go with it."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from fieldcard.bundled import CARDS, SPEC_NAME
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError, Place, Problem, SettingPath
from fieldcard.spec.section import Mistake

MOST_REPORTED = 30
_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[\[\]{{}}=\n]", re.DOTALL)
_OWN_LINE = '\n"\ud800" = {}\n'  # a header's line goes under a key that no UTF-8 file can hold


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


def find_line(text: str, keys: SettingPath) -> int:
    """Return the line of a setting in valid TOML, or else of the nearest table around it, or else 0."""
    node = whole = _number_settings(text)
    with suppress(LookupError, TypeError):
        for key in keys:
            node = node[key]
    while node is not whole and not isinstance(node, int):  # a table starts where its first part does
        node = node[0] if isinstance(node, list) else next(iter(node.values()))
    return 0 if node is whole else int(node)


@lru_cache(maxsize=4)
def _number_settings(text: str) -> Any:
    """Parse the spec with each value replaced by its line's number, since tomllib forgets where it was."""
    statements, line, start, depth, in_value = [], 1, 0, 0, False
    for token in _TOKEN.finditer(text + "\n"):
        mark = token[0]
        depth += (mark in ("[", "{")) - (mark in ("]", "}"))
        if not depth and not in_value and mark in ("=", "]"):
            statements += [text[start : token.end()], f"{line}\n" if mark == "=" else _OWN_LINE.format(line)]
            in_value = True
        if not depth and mark == "\n":
            start, in_value = token.end(), False
        line += mark.count("\n")
    return tomllib.loads("".join(statements))
