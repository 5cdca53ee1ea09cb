"""The record of which files the product wrote, and from what. No other file is ever deleted."""

from pathlib import Path

from msgspec import Struct

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint
from fieldcard.output.recognise import language_of_ours, written_by_us
from fieldcard.render.paper import KINDS
from fieldcard.rule.saved import read_json

FILE_NAME = ".manifest.json"


class Settings(Struct, frozen=True, omit_defaults=True):
    """Enough to print a PDF again as it was asked for."""

    kind: str
    lang: str
    units: str
    paper: str
    impose: str | None = None
    bleed: bool = False
    png: bool = False
    draft: bool = False


class Entry(Struct, frozen=True, omit_defaults=True):
    source: str  # fingerprint of what went into it; the same on any machine
    files: dict[str, str]  # by path in the card's folder: the fingerprint of its bytes
    settings: Settings | None = None


class Manifest(Struct, frozen=True):
    format: int
    entries: dict[str, Entry]  # by the path of each one's main file


class Product(Struct, frozen=True):
    """An entry, with the contents of its files."""

    source: str
    files: dict[str, bytes]
    settings: Settings | None = None
    pages: int = 0

    @property
    def entry(self) -> Entry:
        return Entry(
            self.source, {path: fingerprint(data) for path, data in self.files.items()}, self.settings
        )


def read_manifest(folder: Path) -> dict[str, Entry]:
    try:
        entries = read_json(folder / FILE_NAME, Manifest).entries
    except InputError:
        return _without_manifest(folder)
    root = folder.resolve()
    return {
        name: entry
        for name, entry in entries.items()
        if all((root / path).parent.resolve().is_relative_to(root) for path in entry.files)
    }


def _without_manifest(folder: Path) -> dict[str, Entry]:
    """A copy of the folder can lose its hidden file. Its old cards must still not outlive their rule."""
    entries = {}
    for pdf in [*folder.glob("report.pdf"), *folder.glob("*/*.pdf")]:
        kind, name = pdf.stem.removesuffix("-imposed"), pdf.relative_to(folder).as_posix()
        language = "en" if pdf.parent == folder else pdf.parent.name.replace("_", "-")
        if kind in (*KINDS, "report") and language_of_ours(pdf) == language:
            previews = filter(written_by_us, pdf.parent.glob(f"{pdf.stem}-[0-9]*.png"))
            entries[name] = Entry("", {path.relative_to(folder).as_posix(): "" for path in (pdf, *previews)})
    return entries


def as_found(folder: Path, entry: Entry) -> Product:
    """An entry's files as they are now. If any is damaged or missing, it has no source."""
    files = {path: (folder / path).read_bytes() for path in entry.files if (folder / path).is_file()}
    product = Product(entry.source, files, entry.settings)
    return product if product.entry == entry else Product("", files, entry.settings)
