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
_PRESS_CODE = ("pdf",)


class Stamp(NamedTuple):
    conditions: str = ""  # the options, and the state of the program and its fonts
    watched: tuple[str, ...] = ()  # a file, a folder with all in it, or "folder/*.suffix"
    state: str = ""  # of what is watched
    outputs: tuple[str, ...] = ()
    read: tuple[str, ...] = ()  # the files that the pages loaded
    last_state: str = ""  # of those two, when the build ended
    press: str = ""  # of what shapes a PDF's bytes but not its source
    study: str = ""  # of what the rule, its verification and the report came from
    review_by: str = ""  # the day of the card's review, which can pass while no file changes

    def holds(self, conditions: str) -> bool:
        return (
            self.conditions == conditions
            and self.state == read_state(self.watched)
            and self.last_state == read_state((*self.outputs, *self.read))
        )


def read_state(paths: Iterable[str | Path]) -> str:
    """Changes whenever one of these files does: unlike the time of modification, ctime cannot be put back."""
    return sha256(repr([mark for path in paths for mark in _marks(str(path), ())]).encode()).hexdigest()


def program_state() -> str:
    # Installing or upgrading a library touches the folder that holds it.
    return read_state([PACKAGE, TEMPLATES]) + str(Path(sysconfig.get_path("purelib")).stat().st_mtime_ns)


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
    return read_state([*folders, *libraries, *(PACKAGE / "render" / name for name in _PRESS_CODE)])


def _marks(path: str, links: tuple[str, ...]) -> Iterator[tuple[object, ...]]:
    """`links` holds the links that led here, so that one which leads back is followed only once."""
    folder, star, suffix = path.rpartition(f"{os.sep}*")
    try:
        if star or os.path.isdir(path):  # noqa: PTH112
            for entry in sorted(os.scandir(folder if star else path), key=lambda entry: entry.name):
                link = (os.path.realpath(entry.path),) if entry.is_symlink() else ()
                wanted = entry.name.lower().endswith(suffix) if star else entry.name != "__pycache__"
                if wanted and not (link and link[0] in links):
                    yield from _marks(entry.path, links + link)
        else:
            found = os.stat(path)  # noqa: PTH116
            yield path, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino
    except (OSError, ValueError):
        yield (path,)


def read_stamp(spec_path: Path, out: Path, units: str | None) -> Stamp:
    try:
        return Stamp(*json.loads(_cache_file(spec_path.resolve(), out.resolve(), units).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Stamp()


def write_stamp(spec_path: Path, out: Path, units: str | None, stamp: Stamp) -> None:
    _write(_cache_file(spec_path.resolve(), out.resolve(), units), json.dumps(stamp).encode())


def read_spec_path(folder: Path) -> Path | None:
    """Where the spec lay that last made this output folder on this machine."""
    try:
        return Path(os.fsdecode(_cache_file(folder.resolve()).read_bytes()))
    except OSError:
        return None


def write_spec_path(folder: Path, spec_path: Path) -> None:
    _write(_cache_file(folder.resolve()), os.fsencode(spec_path))


def _cache_file(*key: Path | str | None) -> Path:
    return user_cache_path("fieldcard") / "stamps" / sha256(repr(key).encode()).hexdigest()[:24]


def _write(path: Path, content: bytes) -> None:
    # A build can do without the cache.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
