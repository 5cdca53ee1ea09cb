"""The record of which files the product wrote, and from what. No other file is ever deleted."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from fieldcard.errors import InputError
from fieldcard.exports.registry import EXPORT_FILES, PROGRAMME_EXPORT_FILES, XLSX_MARK
from fieldcard.rule.json_files import parse_content, read_content
from fieldcard.workflows.pack.items import FileRecord
from fieldcard.workflows.pack.options import CHOICES, ONLY

MANIFEST = ".manifest.json"
FORMAT = 1
_OWN_MARKS = re.compile(
    rb'^\s*{\s*"format": \d+,\s*"(title|passed)"|tEXtSoftware\0fieldcard|"generator"(: | content=)"fieldcard"'
)


@dataclass(frozen=True)
class Maker:
    """This names the spec and the units that made a folder. It holds no path, so a project can be moved."""

    spec: str  # the file's name
    title: str
    settings: str  # fingerprint of those that shape the rule
    units: str
    default_units: bool  # whether they are the spec's own, which it gets unless others are asked for


@dataclass(frozen=True)
class Manifest:
    format: int
    entries: dict[str, FileRecord]  # by the path of each one's main file
    maker: Maker | None = None


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = parse_content(read_content(folder / MANIFEST, FORMAT), Manifest, folder)
    except InputError:
        return Manifest(FORMAT, _recognise_cards(folder))
    for name, entry in list(manifest.entries.items()):
        if not all((folder / path).parent.resolve().is_relative_to(folder.resolve()) for path in entry.files):
            del manifest.entries[name]  # a manifest has no say over files outside its folder
    return manifest


def _recognise_cards(folder: Path) -> dict[str, FileRecord]:
    """Find the product's files in a folder with no manifest, so that old cards are still removed."""
    names = {*EXPORT_FILES.values(), *PROGRAMME_EXPORT_FILES.values()}
    exports = (name for name in sorted(names) if (folder / name).is_file())
    entries = {name: FileRecord("", {name: ""}) for name in exports if is_own_file(folder / name)}
    for pdf in [*folder.glob("report.pdf"), *folder.glob("approval.pdf"), *folder.glob("*/*.pdf")]:
        kind, name = pdf.stem.removesuffix("-imposed"), pdf.relative_to(folder).as_posix()
        languages = CHOICES["report_lang"] if pdf.parent == folder else [pdf.parent.name.replace("_", "-")]
        if kind in ONLY and (own := inspect_pdf(pdf)[0]) and (own in languages or kind == "approval"):
            files = (pdf, *filter(is_own_file, pdf.parent.glob(f"{pdf.stem}-[0-9]*.png")))
            entries[name] = FileRecord("", {path.relative_to(folder).as_posix(): "" for path in files})
    return entries


def is_own_file(path: Path) -> bool:
    """Know one of the product's files by its content, for when the manifest does not list it."""
    if path.suffix == ".pdf":
        return bool(inspect_pdf(path)[0])
    if path.suffix == ".xlsx":
        return path.read_bytes().endswith(XLSX_MARK)
    with path.open("rb") as file:
        return bool(_OWN_MARKS.search(file.read(200)))


def inspect_pdf(path: Path) -> tuple[str, bool]:
    """Return a PDF's language if the product printed it, and whether someone has signed or annotated it."""
    import pypdf  # late, since few builds meet a PDF that the manifest does not vouch for

    language, annotated, logger = "", False, logging.getLogger("pypdf")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    with suppress(pypdf.errors.PyPdfError, OSError, ValueError, KeyError):
        pdf = pypdf.PdfReader(path)
        annotated = any(page.get("/Annots") for page in pdf.pages)
        if pdf.metadata and pdf.metadata.creator == "fieldcard":
            language = str(pdf.root_object["/Lang"])
    logger.setLevel(level)
    return language, annotated
