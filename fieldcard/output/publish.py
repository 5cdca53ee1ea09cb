"""Replace a card's files all at once.

New files are written aside first, so a full disk changes nothing. A snapshot of the folder then stands in
for it while it is changed, and one atomic exchange brings it back: a kill leaves all old files or all new.
"""

import ctypes
import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.output.manifest import FILE_NAME, Manifest, Product, read_manifest
from fieldcard.output.recognise import is_annotated, written_by_us
from fieldcard.output.whole import write_to_disk
from fieldcard.rule.saved import FORMAT, to_json


def publish(folder: Path, products: Mapping[str, Product]) -> tuple[list[Path], list[Path]]:
    """Make these the product's only files in the folder. Returns the files written, and those removed."""
    files = {path: data for product in products.values() for path, data in product.files.items()}
    entries = {name: products[name].entry for name in sorted(products)}
    real = folder.resolve()
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(real.parent / ".fieldcard.lock"):
            own = {path: mark for entry in read_manifest(real).values() for path, mark in entry.files.items()}
            removed = sorted(own.keys() - files.keys())
            files[FILE_NAME] = to_json(Manifest(FORMAT, entries))
            changed = {path: data for path, data in files.items() if not _holds(real / path, data)}
            for path in changed.keys() - own.keys() - {FILE_NAME}:
                if (real / path).exists() and not written_by_us(real / path):
                    raise InputError(
                        f"{folder / path} is in the way, and fieldcard did not write it. "
                        "Move it, or choose another folder with -o."
                    )
            changed |= _annotated(real, {p: mark for p, mark in own.items() if p in changed or p in removed})
            if changed:
                _replace(real, changed, removed)
    except OSError as error:
        raise InputError(
            f"{folder} could not be written: {error.strerror or error}. Its earlier files are as they were. "
            "Free some space, or choose another folder with -o."
        ) from None
    return [folder / path for path in changed if path != FILE_NAME], [folder / path for path in removed]


def _annotated(folder: Path, going: Mapping[str, str]) -> dict[str, bytes]:
    """A report that someone has signed on screen is theirs, and is kept under another name."""
    found = {path: (folder / path).read_bytes() for path in going if (folder / path).is_file()}
    return {
        f"{path.removesuffix('.pdf')}-annotated-{mark[:6]}.pdf": data
        for path, data in found.items()
        if (mark := fingerprint(data)) != going[path] and is_annotated(folder / path)
    }


def _holds(path: Path, data: bytes) -> bool:
    if path.is_dir():
        raise IsADirectoryError(0, f"{path.name} is a folder")
    return path.is_file() and path.read_bytes() == data


def _replace(folder: Path, changed: Mapping[str, bytes], removed: list[str]) -> None:
    scratch = folder.with_name(f".{folder.name}.writing")
    fresh, aside = scratch / "fresh", scratch / "aside"
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        for path, data in changed.items():
            (fresh / path).parent.mkdir(parents=True, exist_ok=True)
            write_to_disk(fresh / path, data)
        if not folder.exists():
            fresh.rename(folder)
        elif _stand_in(folder, aside):
            before = _contents(aside)
            _apply(aside, fresh, list(changed), removed)
            _exchange(folder, aside)
            for name in sorted(_contents(aside) - before):  # saved into the snapshot in that instant
                with suppress(OSError):
                    (aside / name).rename(folder / name)
        else:
            _apply(folder, fresh, list(changed), removed)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _contents(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*")}


def _stand_in(folder: Path, aside: Path) -> bool:
    """Move the folder aside, leaving a snapshot of hard links. Only Linux can, and not on every disk."""
    if sys.platform != "linux":
        return False
    try:
        shutil.copytree(folder, aside, symlinks=True, copy_function=os.link)
        _exchange(folder, aside)
    except OSError:
        return False
    return True


def _apply(folder: Path, fresh: Path, changed: list[str], removed: list[str]) -> None:
    """Every old file goes before any new one comes, so the two never mix even without a stand-in."""
    for path in changed:
        (folder / path).parent.mkdir(exist_ok=True)
    for path in (*removed, *changed):
        if path != FILE_NAME:
            (folder / path).unlink(missing_ok=True)
    for path in sorted(changed, key=FILE_NAME.__ne__):
        (fresh / path).replace(folder / path)
    for path in removed:
        with suppress(OSError):
            (folder / path).parent.rmdir()


def _exchange(first: Path, second: Path) -> None:
    here, swap = -100, 2  # AT_FDCWD and RENAME_EXCHANGE, in renameat2(2)
    rename = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
    if not rename or rename(here, os.fsencode(first), here, os.fsencode(second), swap):
        raise OSError(ctypes.get_errno(), "the folders could not be exchanged")
