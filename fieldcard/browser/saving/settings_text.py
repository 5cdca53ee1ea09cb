"""Read and change settings by their paths. A person's comments and order survive a change."""

import re
from collections.abc import Iterable
from typing import Any

import tomlkit
from tomlkit.items import AoT

from fieldcard.errors import SettingPath
from fieldcard.spec.toml_writing import toml_value

SettingChanges = Iterable[tuple[SettingPath, object]]


def find_setting(settings: Any, path: SettingPath) -> Any:
    """Return the value at a path, or None if there is none."""
    for key in path:
        if isinstance(settings, dict):
            settings = settings.get(key)
        else:
            is_there = isinstance(settings, list) and key in range(len(settings))
            settings = settings[key] if is_there else None
    return settings


def drop_examples(text: str) -> str:
    """Drop a new file's commented-out tables. A setting that was added below one would seem part of it."""
    return re.sub(r"^\n(#.*\n)*# \[\[.*\n(#.*\n)*", "", text, flags=re.MULTILINE)


def change_settings(text: str, changes: SettingChanges) -> str:
    """Apply each change. None removes a setting, and the index just past a list's end adds to the list."""
    document = tomlkit.parse(text)
    if isinstance(single := document.get("dose"), dict):
        document["dose"] = AoT([single])  # type: ignore[list-item]
    for path, value in changes:
        if value is not None:
            _set(document, path, value, is_top=True)
        elif find_setting(document, path) is not None:
            _remove(document, path)
    return tomlkit.dumps(document)


def _set(parent: Any, path: SettingPath, value: object, *, is_top: bool = False) -> None:
    key, *rest = path
    if not rest and isinstance(value, dict) and (is_top or isinstance(parent, AoT)):
        item: Any = tomlkit.table()
        for name, inner in value.items():
            _set(item, (name,), inner)
    elif not rest and is_top and isinstance(value, list) and value and isinstance(value[0], dict):
        item = tomlkit.aot()
        for index, inner in enumerate(value):
            _set(item, (index,), inner)
    elif not rest:
        item = tomlkit.value(toml_value(value))
    elif not isinstance(item := find_setting(parent, (key,)), dict | list):
        is_table = is_top or isinstance(parent, AoT)
        item = tomlkit.aot() if rest[0] == 0 else tomlkit.table() if is_table else tomlkit.inline_table()
    if rest:
        _set(item, tuple(rest), value)
    if isinstance(parent, list) and key == len(parent):
        if isinstance(parent, AoT) and parent:
            item.trivia.indent = "\n"
        parent.append(item)
    elif find_setting(parent, (key,)) is not item:
        parent[key] = item


def _remove(document: Any, path: SettingPath) -> None:
    """Remove a setting, and any table that it leaves empty. A list's item stays, since a form shows it."""
    parent = find_setting(document, path[:-1])
    del parent[path[-1]]
    if not parent and path[1:] and isinstance(path[-2], str):
        _remove(document, path[:-1])
