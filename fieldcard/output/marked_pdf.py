"""Write a lone PDF, and never over one that somebody has filled in or signed."""

from pathlib import Path

from fieldcard.card_files import MOST_BYTES
from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.output.atomic_write import write_atomically


def write_marked_pdf(path: Path, pdf: bytes, kind: str, replaceable: str) -> None:
    """The PDF gets a last line, with its kind and the fingerprint of all that is before it."""
    mark = f"%fieldcard {kind} ".encode()

    def add_mark(content: bytes) -> bytes:
        return content + mark + fingerprint(content).encode() + b"\n"

    found = path.read_bytes() if path.is_file() and path.stat().st_size < 3 * MOST_BYTES else b""
    if path.is_symlink() or (path.exists() and found != add_mark(found.rpartition(mark)[0])):
        cause = f"{path} is there already, and is not {replaceable}."
        raise InputError.of("pdf in the way", cause, "Move it, or write the new one elsewhere.")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, add_mark(pdf))
