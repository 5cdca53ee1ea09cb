"""Write one file, all at once."""

import os
from pathlib import Path

from fieldcard.errors import InputError


def write_to_disk(path: Path, content: bytes) -> None:
    """Write and sync, so that a full disk shows now and not after the file has taken an old one's place."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: bytes) -> bool:
    """Write aside first, so that a full disk or a kill leaves the old file whole. Say whether it changed."""
    if path.is_file() and path.read_bytes() == content:
        return False
    real = path.resolve()
    aside = real.with_name(f".{real.name}.{os.getpid()}.writing")
    try:
        write_to_disk(aside, content)
        aside.replace(real)
    except OSError as error:
        aside.unlink(missing_ok=True)
        cause, cure = f"{path} could not be written: {error.strerror}.", "Close it, and check its folder."
        raise InputError.of("file not written", cause, cure) from None
    return True
