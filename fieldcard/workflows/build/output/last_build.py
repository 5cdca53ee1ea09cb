"""Remember each card's last build, so that the next can tell at once that there is nothing to do.

The record names files on this machine, so it lives in the user's cache and not among the cards.
"""

import json
import os
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from fieldcard.bundled import PACKAGE, TEMPLATES
from fieldcard.file_fingerprints import Fingerprints, are_unchanged, fingerprint_content
from fieldcard.workflows.build.options import Options

_FONT_FOLDERS = (
    *("/etc/fonts", "/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "C:/Windows/Fonts"),
    *("~/.fonts", "~/.local/share/fonts", "~/.config/fontconfig", "~/Library/Fonts"),
    *("$FONTCONFIG_FILE", "$FONTCONFIG_PATH", "$XDG_DATA_HOME/fonts", "$XDG_CONFIG_HOME/fontconfig"),
)


class LastBuild(NamedTuple):
    request: str  # the options, and where they were given
    installation: str
    folder: str
    inputs: Fingerprints
    outputs: Fingerprints  # by path in the folder
    review_by: str  # this day can pass while no file changes

    def holds(self, request: str, installation: str) -> bool:
        """Say whether a build would give the same files again."""
        same = (self.request, self.installation) == (request, installation)
        return same and are_unchanged(self.inputs) and are_unchanged(self.outputs, Path(self.folder))


def describe_installation() -> str:
    """Fingerprint the dates of the program, its libraries and the fonts, which are too large to read."""
    roots = [Path(os.path.expandvars(root)).expanduser() for root in (PACKAGE, TEMPLATES, *_FONT_FOLDERS)]
    paths = [f"{folder}/{name}" for root in roots for folder, _, names in os.walk(root) for name in names]
    paths += [str(root) for root in roots if root.is_file()]
    paths.append(sysconfig.get_path("purelib"))  # installing a library touches the folder that holds it
    dates = [(path, os.lstat(path).st_ctime_ns) for path in paths if "__pycache__" not in path]
    return fingerprint_content("", repr(dates).encode())


def read_last_build(spec_path: Path, options: Options) -> LastBuild | None:
    try:
        return LastBuild(*json.loads(_cache_file(spec_path, options.out, options.units).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def write_last_build(spec_path: Path, options: Options, build: LastBuild) -> None:
    _write(_cache_file(spec_path, options.out, options.units), json.dumps(build).encode())


def read_spec_path(folder: Path) -> Path | None:
    """Return the path of the spec that last made this output folder on this machine."""
    try:
        return Path(os.fsdecode(_cache_file(folder).read_bytes()))
    except OSError:
        return None


def write_spec_path(folder: Path, spec_path: Path) -> None:
    _write(_cache_file(folder), os.fsencode(spec_path))


def _cache_file(*key: Path | str | None) -> Path:
    key = tuple(part.resolve() if isinstance(part, Path) else part for part in key)
    return user_cache_path("fieldcard") / "builds" / fingerprint_content("", repr(key).encode())


def _write(path: Path, content: bytes) -> None:
    # A build can do without the cache.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
