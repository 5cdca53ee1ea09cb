"""Know the product's own files by their content, for when the manifest does not list them."""

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from pypdf import PdfReader

_Answer = TypeVar("_Answer")
_MARKS = re.compile(rb'^\s*{\s*"format": \d+,\s*"(title|passed)"|tEXtSoftware\0fieldcard')


def is_own_file(path: Path) -> bool:
    if path.suffix == ".pdf":
        return read_own_language(path) is not None
    with path.open("rb") as file:
        return bool(_MARKS.search(file.read(200)))


def is_annotated(path: Path) -> bool:
    """The product prints no annotations, so a PDF with any has been signed or marked by someone."""
    return bool(
        path.suffix == ".pdf" and _ask(path, lambda pdf: any(page.get("/Annots") for page in pdf.pages))
    )


def read_own_language(path: Path) -> str | None:
    """A PDF's language, if the product printed it."""
    return _ask(
        path,
        lambda pdf: (
            str(pdf.root_object["/Lang"]) if pdf.metadata and pdf.metadata.creator == "fieldcard" else None
        ),
    )


def _ask(path: Path, question: "Callable[[PdfReader], _Answer]") -> _Answer | None:
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    logger = logging.getLogger("pypdf")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        return question(PdfReader(path))
    except (PyPdfError, OSError, ValueError, KeyError):
        return None
    finally:
        logger.setLevel(level)
