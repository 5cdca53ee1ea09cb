"""Replace a card's files all at once.

New files are written aside first, so a full disk changes nothing. A snapshot of the folder then stands in
for it while it is changed, and one atomic exchange brings it back: a kill leaves all old files or all new.
"""

import ctypes
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.output import manifest
from fieldcard.output.atomic_write import write_to_disk
from fieldcard.output.manifest import MANIFEST, Maker, Manifest
from fieldcard.rule.json_files import to_saved_json
from fieldcard.workflows.pack.items import PackItem
from fieldcard.workflows.releases import FOLDER as RELEASES
from fieldcard.workflows.releases import RELEASE_NAME


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Keep other builds out while this one decides what the folder is to hold, and publishes it."""
    try:
        parent = folder.resolve().parent
        parent.mkdir(parents=True, exist_ok=True)
        with FileLock(parent / ".fieldcard.lock"):
            yield
    except OSError as error:
        cause = (
            f"{folder} could not be written: {error.strerror or error}. Its earlier files are as they were."
        )
        cure = "Free some space, or choose another folder."
        raise InputError.of("folder not written", cause, cure) from None


def publish(
    folder: Path, items: Mapping[str, PackItem], maker: Maker | None = None, inputs: Iterable[str] = ()
) -> tuple[list[Path], list[Path]]:
    """Make these the product's only files in a locked folder. Return the files written and those removed."""
    if re.search(rf"/{RELEASES}/{RELEASE_NAME.pattern}/", f"{folder.resolve().as_posix()}/"):
        raise InputError.of("folder of another rule", f"{folder} is in a release.", "Choose another folder.")
    real, entries = folder.resolve(), {name: items[name].entry for name in sorted(items)}
    earlier = manifest.read_manifest(real).entries.values()
    own = {path: mark for entry in earlier for path, mark in entry.files.items()}
    removed = sorted(own.keys() - {path for entry in entries.values() for path in entry.files})
    files = {path: data for item in items.values() for path, data in item.contents.items()}
    files[MANIFEST] = to_saved_json(Manifest(manifest.FORMAT, entries, maker))
    changed: dict[str, bytes] = {}
    read = {os.path.realpath(path).casefold() for path in inputs}  # some disks take no notice of case
    for path in (*files, *removed):
        old = _read_earlier(real / path)
        if path in files and old == files[path]:
            continue
        if os.path.realpath(real / path).casefold() in read:
            cause = f"{folder / path} is one of this card's inputs, and the build would replace it."
            raise InputError.of("input in the way", cause, "Copy it elsewhere, and name the copy.")
        if old is not None and path not in (*own, MANIFEST) and not manifest.is_own_file(real / path):
            cause = f"{folder / path} is in the way, and fieldcard did not write it."
            raise InputError.of("file in the way", cause, "Move it, or choose another folder.")
        if path in files:
            changed[path] = files[path]
        if old and (mark := fingerprint(old)) != own.get(path):
            # A PDF that someone has signed, or a workbook they have saved, is theirs. It gets another name.
            stem, suffix = os.path.splitext(path)  # noqa: PTH122
            if suffix == ".pdf" and manifest.inspect_pdf(real / path)[1]:
                changed[f"{stem}-annotated-{mark[:6]}.pdf"] = old
            elif suffix == ".xlsx" and not manifest.is_own_file(real / path):
                changed[f"{stem}-edited-{mark[:6]}.xlsx"] = old
    if changed:
        _replace(real, changed, removed)
    return [folder / path for path in changed if path != MANIFEST], [folder / path for path in removed]


def _read_earlier(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.is_file() or path.is_dir() else None
    except OSError as error:
        cure = "Move it" if path.is_dir() else "Close it if it is open"
        cause = f"{path} could not be read: {error.strerror}."
        raise InputError.of("file not read", cause, f"{cure}, and try again.") from None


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
            before = set(aside.rglob("*"))
            _apply(aside, scratch, list(changed), removed, folder)
            _exchange(folder, aside)
            for late in sorted(set(aside.rglob("*")) - before):  # saved into the snapshot in that instant
                with suppress(OSError):
                    late.rename(folder / late.relative_to(aside))
        else:
            _apply(folder, scratch, list(changed), removed, folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _stand_in(folder: Path, aside: Path) -> bool:
    """Swap the folder for a snapshot of hard links, and say whether that worked. It needs Linux."""
    if sys.platform != "linux":
        return False
    try:
        shutil.copytree(folder, aside, symlinks=True, copy_function=os.link)
        _exchange(folder, aside)
    except OSError:
        return False
    return True


def _apply(folder: Path, scratch: Path, changed: list[str], removed: list[str], shown: Path) -> None:
    """Move every old file out before any new file comes in, so that the two never mix.

    Old files are moved and not deleted, so that all can be put back if one is held open by a viewer.
    """
    going = [path for path in (*removed, *changed) if os.path.lexists(folder / path)]
    # The manifest goes last and comes first, so that a kill leaves no file that it does not list.
    moves = [(path, folder, scratch / "old") for path in sorted(going, key=MANIFEST.__eq__)]
    moves += [(path, scratch / "fresh", folder) for path in sorted(changed, key=MANIFEST.__ne__)]
    with ExitStack() as undo:
        for path, source, target in moves:
            try:
                if not (target / path).parent.exists():
                    (target / path).parent.mkdir(parents=True)
                    undo.callback((target / path).parent.rmdir)
                (source / path).replace(target / path)
            except PermissionError as error:
                cause = (
                    f"{shown / path} could not be replaced: {error.strerror or error}. Nothing was changed."
                )
                cure = "Close it if it is open in a viewer, and build again."
                raise InputError.of("file not replaced", cause, cure) from None
            undo.callback((target / path).replace, source / path)
        undo.pop_all()
    for path in removed:
        with suppress(OSError):
            (folder / path).parent.rmdir()


def _exchange(first: Path, second: Path) -> None:
    here, swap = -100, 2  # AT_FDCWD and RENAME_EXCHANGE, in renameat2(2)
    rename = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
    if not rename or rename(here, os.fsencode(first), here, os.fsencode(second), swap):
        raise OSError(ctypes.get_errno(), "the folders could not be exchanged")
