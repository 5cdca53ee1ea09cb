"""Find the line of a spec that holds a setting. tomllib reads values, but forgets where they were."""

import re
import tomllib
from contextlib import suppress
from functools import lru_cache
from typing import Any

from fieldcard.errors import SettingPath

_STRING = r'''"""(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|[\[\]{{}}=\n]", re.DOTALL)
_OWN_LINE = '\n"\ud800" = {}\n'  # a header's line goes under a key that no UTF-8 file can hold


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
    """Parse the spec again, with each value replaced by the number of its line."""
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
