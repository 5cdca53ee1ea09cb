"""Know the product's own files by their content, for when the manifest does not list them."""

import logging
import re
from pathlib import Path


def written_by_us(path: Path) -> bool:
    if path.suffix == ".json":
        with path.open("rb") as file:
            return bool(re.match(rb'\s*{\s*"format": \d+,\s*"(title|passed)"', file.read(100)))
    # A preview is ours if the PDF that it shows is.
    return language_of_ours(path.with_name(re.sub(r"-\d+\.png$", ".pdf", path.name))) is not None


def language_of_ours(pdf: Path) -> str | None:
    """A PDF's language, if the product printed it."""
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        reader = PdfReader(pdf)
        ours = reader.metadata and reader.metadata.creator == "fieldcard"
        return str(reader.root_object["/Lang"]) if ours else None
    except (PyPdfError, OSError, ValueError, KeyError):
        return None
