"""The record of which files the product wrote, and from what. No other file is ever deleted."""

from dataclasses import dataclass, field
from pathlib import Path

from fieldcard.errors import InputError
from fieldcard.file_fingerprints import Fingerprints
from fieldcard.fingerprint import fingerprint
from fieldcard.render.paper import KINDS
from fieldcard.rule.json_files import parse_content, read_content
from fieldcard.workflows.build.output.own_files import is_own_file, read_own_language

FILE_NAME = ".manifest.json"
FORMAT = 1


@dataclass(frozen=True)
class PrintSettings:
    """Enough to print a PDF again as it was asked for."""

    kind: str
    lang: str
    units: str
    paper: str
    impose: str | None = None
    bleed: bool = False
    png: bool = False
    draft: bool = False


@dataclass(frozen=True)
class ManifestEntry:
    source: str  # fingerprint of what went into it; the same on any machine
    files: Fingerprints  # by path in the card's folder
    settings: PrintSettings | None = None
    reads: Fingerprints = field(default_factory=dict)  # the pictures, styles and fonts that the page loaded


@dataclass(frozen=True)
class Maker:
    """The spec and the units that made a folder. It holds no path, so it is the same wherever they lie."""

    spec: str  # the file's name
    title: str
    settings: str  # fingerprint of those that shape the rule
    units: str
    default_units: bool  # whether they are the spec's own, which it gets without --units


@dataclass(frozen=True)
class Manifest:
    format: int
    entries: dict[str, ManifestEntry]  # by the path of each one's main file
    maker: Maker | None = None


@dataclass(frozen=True)
class Product:
    """An entry, with the contents of its files."""

    source: str
    files: dict[str, bytes]
    settings: PrintSettings | None = None
    pages: int = 0
    reads: Fingerprints = field(default_factory=dict)

    @property
    def entry(self) -> ManifestEntry:
        marks = {path: fingerprint(data) for path, data in self.files.items()}
        return ManifestEntry(self.source, marks, self.settings, dict(sorted(self.reads.items())))


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = parse_content(read_content(folder / FILE_NAME, FORMAT), Manifest, folder)
    except InputError:
        return Manifest(FORMAT, _without_manifest(folder))
    root = folder.resolve()
    entries = {
        name: entry
        for name, entry in manifest.entries.items()
        if all((root / path).parent.resolve().is_relative_to(root) for path in entry.files)
    }
    return Manifest(FORMAT, entries, manifest.maker)


def _without_manifest(folder: Path) -> dict[str, ManifestEntry]:
    """A copy of the folder can lose its hidden file. Its old cards must still not outlive their rule."""
    entries = {}
    for pdf in [*folder.glob("report.pdf"), *folder.glob("*/*.pdf")]:
        kind, name = pdf.stem.removesuffix("-imposed"), pdf.relative_to(folder).as_posix()
        language = "en" if pdf.parent == folder else pdf.parent.name.replace("_", "-")
        if kind in (*KINDS, "report") and read_own_language(pdf) == language:
            previews = filter(is_own_file, pdf.parent.glob(f"{pdf.stem}-[0-9]*.png"))
            entries[name] = ManifestEntry(
                "", {path.relative_to(folder).as_posix(): "" for path in (pdf, *previews)}
            )
    return entries


def read_product(folder: Path, entry: ManifestEntry) -> Product:
    """An entry's files as they are now. If any is damaged or missing, it has no source."""
    try:
        files = {path: (folder / path).read_bytes() for path in entry.files if (folder / path).is_file()}
    except OSError as error:
        raise InputError(
            f"{error.filename} could not be read: {error.strerror}. Close it if it is open, and try again."
        ) from None
    product = Product(entry.source, files, entry.settings, reads=entry.reads)
    return product if product.entry == entry else Product("", files, entry.settings)
