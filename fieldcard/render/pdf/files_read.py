"""Tell whether the files that a page read are still as it found them."""

from collections.abc import Mapping
from pathlib import Path

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint

Reads = Mapping[str, str]  # the fingerprint of each file, by its path from the spec's folder


class PageError(InputError):
    """A page could not be printed. A change to one of the files that it asked for may cure that."""

    def __init__(self, message: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.names = names


def content_fingerprint(name: str, content: bytes) -> str:
    """Fingerprint a file. A text file gives the same whichever line endings it was saved with."""
    is_text = name.lower().endswith((".svg", ".css"))
    return fingerprint(content.replace(b"\r\n", b"\n") if is_text else content)


def are_unchanged(reads: Reads, folder: Path) -> bool:
    try:
        return all(
            (folder / name).is_file() and content_fingerprint(name, (folder / name).read_bytes()) == mark
            for name, mark in reads.items()
        )
    except (OSError, ValueError):
        return False
