"""Remember each card's last build, so that the next can tell at once that there is nothing to do.

The record names files on this machine, so it lives in the user's cache and not among the cards.
"""

import json
import os
import sys
import sysconfig
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from fieldcard.bundled import PACKAGE, TEMPLATES
from fieldcard.file_fingerprints import Fingerprints, are_unchanged, fingerprint_content
from fieldcard.output.options import BuildOptions
from fieldcard.output.outcome import Outcome

_FONT_FOLDERS = (
    *("/etc/fonts", "/usr/share/fonts", "/usr/local/share/fonts", "/Library/Fonts", "C:/Windows/Fonts"),
    *("~/.fonts", "~/.local/share/fonts", "~/.config/fontconfig", "~/Library/Fonts"),
    *("$FONTCONFIG_FILE", "$FONTCONFIG_PATH", "$XDG_DATA_HOME/fonts", "$XDG_CONFIG_HOME/fontconfig"),
    f"{sys.prefix}/fonts",
)


class LastBuild:
    """The record of what a spec's last build read and wrote, in one output folder and system of units."""

    def __init__(self, source: Path, options: BuildOptions, installation: str) -> None:
        self.source, self.options, self.installation = source, options, installation
        self.key = (source.resolve(), options.out.resolve(), options.units)
        chosen = replace(options, force=False, workers=1)  # these two change no file
        self.request = repr((chosen, os.environ.get("FIELDCARD_DATA"), Path.cwd()))
        self.record = recall(self.key) or {}
        self.is_reinstalled = self.record.get("installation", installation) != installation

    def restore(self, outcome: Outcome) -> bool:
        """Say whether a build would give the same files again, and if so, fill in its outcome."""
        record, options = self.record, self.options
        if options.force or options.check or self.is_reinstalled or not isinstance(options.data, Path | None):
            return False
        if record.get("request") != self.request or not are_unchanged(record["inputs"] | record["outputs"]):
            return False
        outcome.folder, outcome.inputs = Path(record["folder"]), record["inputs"]
        outcome.note_overdue_review(record["review_by"])  # this day can pass while no file changes
        return True

    def save(self, outcome: Outcome, outputs: Fingerprints, review_by: str) -> None:
        record = {"request": self.request, "installation": self.installation, "review_by": review_by}
        files = {"folder": str(outcome.folder), "inputs": outcome.inputs, "outputs": outputs}
        remember(self.key, record | files)


def describe_installation() -> str:
    """Fingerprint the dates of the program, its libraries and the fonts, which are too large to read."""
    roots = [Path(os.path.expandvars(root)).expanduser() for root in (PACKAGE, TEMPLATES, *_FONT_FOLDERS)]
    paths = [f"{folder}/{name}" for root in roots for folder, _, names in os.walk(root) for name in names]
    cache = user_cache_path("fieldcard")  # printing may point FONTCONFIG_FILE at a file of its own in there
    paths += [str(root) for root in roots if root.is_file() and not root.is_relative_to(cache)]
    paths.append(sysconfig.get_path("purelib"))  # installing a library touches the folder that holds it
    dates = [(path, os.lstat(path).st_ctime_ns) for path in paths if "__pycache__" not in path]
    return fingerprint_content("", repr(dates).encode())


def recall(key: object) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(_locate(key).read_bytes())


def remember(key: object, value: object) -> None:
    with suppress(OSError):  # a build can do without the cache
        _locate(key).parent.mkdir(parents=True, exist_ok=True)
        _locate(key).write_text(json.dumps(value), encoding="ascii")


def _locate(key: object) -> Path:
    return user_cache_path("fieldcard") / "builds" / f"{fingerprint_content('', repr(key).encode())}.json"
