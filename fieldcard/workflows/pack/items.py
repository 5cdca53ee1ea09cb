"""The files of a pack, each with a record of what went into it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fieldcard.errors import Problem
from fieldcard.file_fingerprints import Fingerprints
from fieldcard.fingerprint import fingerprint

REPORT = "report.pdf"


@dataclass(frozen=True)
class PrintSettings:
    """These settings are enough to print a PDF again as it was first asked for."""

    kind: str
    lang: str
    units: str
    paper: str
    impose: str | None = None
    bleed: bool = False
    png: bool = False
    draft: bool = False


@dataclass(frozen=True)
class FileRecord:
    source: str  # fingerprint of what went into it; the same on any machine
    files: Fingerprints  # by path in the pack
    settings: PrintSettings | None = None
    reads: Fingerprints = field(default_factory=dict)  # the pictures, styles and fonts that the page loaded


class PackItem(NamedTuple):
    """One file of a pack, with any that are made from it, such as a PDF's pictures."""

    entry: FileRecord
    contents: dict[str, bytes]  # empty if the files are in the output folder already
    pages: int = 0
    notes: tuple[Problem, ...] = ()


def make_item(source: str, files: dict[str, bytes]) -> PackItem:
    return PackItem(FileRecord(source, {path: fingerprint(data) for path, data in files.items()}), files)
