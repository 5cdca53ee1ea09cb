"""What a page may load: the card's own files, and nothing over the network."""

import posixpath
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from weasyprint.urls import URLFetcher, URLFetcherResponse

from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.file_fingerprints import Fingerprints, fingerprint_content

# Pages see the card's folder under this name, so that its real path never shapes the PDF's bytes.
_BASE = "/card/folder/"
BASE_URL = f"file://{_BASE}"
_TYPES = {".svg": "image/svg+xml", ".css": "text/css"}


class Fetcher(URLFetcher):  # type: ignore[misc]
    """The fetcher records what it reads and refuses, since WeasyPrint only logs a refusal inside an SVG."""

    def __init__(self, files: CardFiles) -> None:
        super().__init__(allowed_protocols={"data"})
        self.files = files
        self.refused: list[str] = []
        self.reads: Fingerprints = {}

    def fetch(self, url: str, headers: Any = None) -> Any:
        parts = urlsplit(url)
        if parts.scheme == "data":
            return super().fetch(url)
        if parts.scheme == "file" and not parts.netloc:
            name = Path(url2pathname(posixpath.relpath(parts.path, _BASE))).as_posix()
            self.reads[name] = ""
            with suppress(InputError):
                kind = _TYPES.get(Path(name).suffix.lower(), "application/octet-stream")
                content = self.files.read(name)
                self.reads[name] = fingerprint_content(name, content)
                # Given a file: address for a picture, WeasyPrint would open that path itself.
                address = url if kind == "text/css" else "picture:"
                return URLFetcherResponse(address, content, {"Content-Type": kind})
        self.refused.append(url.removeprefix(BASE_URL))
        raise ValueError(url)
