"""Notice that a file has changed, by its content. An unchanged build runs this, so it imports little."""

import glob
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

Fingerprints = dict[str, str]  # by the path of a file or a folder; empty for one that is not there


def fingerprint_content(name: str, content: bytes) -> str:
    """Fingerprint a file's bytes. The line endings of an SVG or a style sheet make no difference."""
    is_text = name.lower().endswith((".svg", ".css"))
    return sha256(content.replace(b"\r\n", b"\n") if is_text else content).hexdigest()[:24]


def fingerprint_files(paths: Iterable[str | Path], folder: Path = Path()) -> Fingerprints:
    """Fingerprint each file, or all that is in each folder, or all that match a pattern such as /*.po."""
    return {str(path): _fingerprint_path(folder / path) for path in paths}


def are_unchanged(earlier: Fingerprints, folder: Path = Path()) -> bool:
    return fingerprint_files(earlier, folder) == earlier


def _fingerprint_path(path: Path) -> str:
    try:
        if path.is_file():
            return fingerprint_content(path.name, path.read_bytes())
        start, star, rest = path.as_posix().partition("/*")
        folder, pattern = (Path(start), f"*{rest}") if star else (path, "**")
        # Unlike Path.glob, this goes into linked folders.
        found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
        names = sorted(name for name in found if (folder / name).is_file())
    except (OSError, ValueError):
        return ""
    return fingerprint_content("", repr(fingerprint_files(names, folder)).encode()) if names else ""
