"""Tell, without loading anything heavy, that nothing has changed since the last build.

A stamp names files on this machine, so it lives in the user's cache and not among the cards.
"""

import json
import os
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from fieldcard.bundled import PACKAGE, TEMPLATES

_FONT_FOLDERS = (
    "/etc/fonts",
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.fonts",
    "~/.local/share/fonts",
    "~/.config/fontconfig",
    "/Library/Fonts",
    "~/Library/Fonts",
    "C:/Windows/Fonts",
)
_FONT_VARIABLES = ("FONTCONFIG_FILE", "FONTCONFIG_PATH", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
_PRESS_CODE = ("press.py", "rooms.py", "finishing.py")


class Stamp(NamedTuple):
    conditions: str = ""  # the options, and the state of the program and its fonts
    watched: tuple[str, ...] = ()  # a file, a folder with all in it, or "folder/*.suffix"
    state: str = ""  # of what is watched
    outputs: tuple[str, ...] = ()
    outputs_state: str = ""
    press: str = ""  # of what shapes a PDF's bytes but not its source
    study: str = ""  # of what the rule, its verification and the report came from

    def holds(self, conditions: str) -> bool:
        return (
            self.conditions == conditions
            and self.state == state(self.watched)
            and self.outputs_state == state(self.outputs)
        )


def state(paths: Iterable[str | Path]) -> str:
    """Changes whenever one of these files does: unlike the time of modification, ctime cannot be put back."""
    return sha256(repr([mark for path in paths for mark in _marks(str(path))]).encode()).hexdigest()


def program_state() -> str:
    # Installing or upgrading a library touches the folder that holds it.
    return state([PACKAGE, TEMPLATES]) + str(Path(sysconfig.get_path("purelib")).stat().st_mtime_ns)


def press_state() -> str:
    settings = [os.environ.get(name, "") for name in _FONT_VARIABLES]
    named = [
        settings[0],
        settings[1],
        settings[2] and f"{settings[2]}/fonts",
        settings[3] and f"{settings[3]}/fontconfig",
    ]
    folders = [Path(name).expanduser() for name in (*_FONT_FOLDERS, *named) if name]
    libraries = Path(sysconfig.get_path("purelib")).glob("weasyprint-*")
    return state([*folders, *libraries, *(PACKAGE / "render" / name for name in _PRESS_CODE)])


def _marks(path: str) -> Iterator[tuple[object, ...]]:
    folder, star, suffix = path.rpartition(f"{os.sep}*")
    try:
        if star or os.path.isdir(path):  # noqa: PTH112
            for entry in sorted(os.scandir(folder if star else path), key=lambda entry: entry.name):
                linked_folder = entry.is_symlink() and entry.is_dir()
                if (
                    entry.name != "__pycache__"
                    and not linked_folder
                    and (not star or entry.name.lower().endswith(suffix))
                ):
                    yield from _marks(entry.path)
        else:
            found = os.stat(path)  # noqa: PTH116
            yield path, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
    except (OSError, ValueError):
        yield (path,)


def _stamp_file(spec_path: Path, out: Path) -> Path:
    key = sha256(os.fsencode(f"{spec_path.resolve()}\0{out.resolve()}")).hexdigest()[:24]
    return user_cache_path("fieldcard") / "stamps" / key


def read_stamp(spec_path: Path, out: Path) -> Stamp:
    try:
        return Stamp(*json.loads(_stamp_file(spec_path, out).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Stamp()


def write_stamp(spec_path: Path, out: Path, stamp: Stamp) -> None:
    # Without a stamp the next build is slower, and no less right.
    with suppress(OSError):
        path = _stamp_file(spec_path, out)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(stamp), encoding="utf-8")
