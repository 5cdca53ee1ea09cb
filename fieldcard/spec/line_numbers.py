"""Which line of a spec holds which setting. tomllib reads values, but forgets where they were."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from fieldcard.spec.section import SettingPath

_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[\[\]{{}}=\n]", re.DOTALL)


@dataclass(frozen=True)
class SpecFile:
    path: Path
    text: str = ""  # valid TOML; empty for a spec that was built in memory

    def line(self, keys: SettingPath) -> int | None:
        """Of the setting, or else of the nearest table around it."""
        for length in range(len(keys), 0, -1):
            if line := _lines(self.text).get(keys[:length]):
                return line
        return None

    def where(self, keys: SettingPath) -> str:
        line = self.line(keys)
        return f"{self.path}, line {line}" if line else str(self.path)


@lru_cache(maxsize=4)
def _lines(text: str) -> dict[SettingPath, int]:
    lines: dict[SettingPath, int] = {}
    repeats: Counter[SettingPath] = Counter()
    table: SettingPath = ()
    for line, start in _statements(text):
        if start.startswith("["):
            *outer, last = _names(start)
            table = ()
            for name in outer:
                table = (*table, name)
                table += (repeats[table] - 1,) if repeats[table] else ()
            table = (*table, last)
            if start.startswith("[["):
                repeats[table] += 1
                table = (*table, repeats[table] - 1)
            keys = table
        else:
            keys = (*table, *_names(f"{start} = 0"))
        for length in range(len(keys)):
            lines.setdefault(keys[: length + 1], line)
    return lines


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """The line of each table header, and of each key."""
    line, start, depth, in_value = 1, 0, 0, False
    for token in _TOKEN.finditer(text + "\n"):
        mark = token[0]
        depth += (mark in ("[", "{")) - (mark in ("]", "}"))
        if not depth and not in_value and mark in ("=", "]"):
            yield line, text[start : token.end()].removesuffix("=").strip()
            in_value = True
        if not depth and mark == "\n":
            start, in_value = token.end(), False
        line += mark.count("\n")


def _names(statement: str) -> list[str]:
    names, node = [], tomllib.loads(statement)
    while isinstance(node, dict) and node:
        ((name, node),) = node.items()
        names.append(name)
    return names
