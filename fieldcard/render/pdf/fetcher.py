"""What a page may load: the card's own files, and nothing over the network."""

import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import DataHandler, Request, url2pathname

from weasyprint.urls import URLFetcher, URLFetcherResponse

from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.file_fingerprints import Fingerprints, fingerprint_content

# Pages see the card's folder under this name, so that its real path never shapes the PDF's bytes.
_BASE = "/card/folder/"
BASE_URL = f"file://{_BASE}"
_DRAWING = re.compile(r'(?<=<img )([^<>]*?\bsrc=")(data:image/svg\+xml;base64,[^"]*)')
_TYPES = {".svg": "image/svg+xml", ".css": "text/css"}


class Fetcher(URLFetcher):  # type: ignore[misc]
    """Records what it reads, and what it refuses: WeasyPrint only logs a refusal from inside an SVG."""

    def __init__(self, files: CardFiles) -> None:
        # The parent's set-up builds network handlers, which are slow and unwanted.
        self._fail_on_errors = False
        self.files = files
        self.refused: list[str] = []
        self.reads: Fingerprints = {}
        self._drawings: dict[str, str] = {}

    def hold_drawings(self, html: str) -> str:
        """Give each embedded drawing a short address, since HTML is parsed one character at a time."""

        def hold(match: re.Match[str]) -> str:
            address = f"drawing:{fingerprint_content('', match[2].encode())}"
            self._drawings[address] = match[2]
            return match[1] + address

        return _DRAWING.sub(hold, html)

    def fetch(self, url: str, headers: Any = None) -> Any:
        url = self._drawings.get(url, url)
        parts = urlsplit(url)
        if parts.scheme == "data":
            response = DataHandler().data_open(Request(url))
            return URLFetcherResponse(url, response.read(), response.headers)
        if parts.scheme == "file" and not parts.netloc:
            name = Path(url2pathname(posixpath.relpath(parts.path, _BASE))).as_posix()
            self.reads[name] = ""
            with suppress(InputError):
                kind, content = (
                    _TYPES.get(Path(name).suffix.lower(), "application/octet-stream"),
                    self.files.read(name),
                )
                self.reads[name] = fingerprint_content(name, content)
                # Given a file: address for a picture, WeasyPrint would open that path itself.
                address = url if kind == "text/css" else "picture:"
                return URLFetcherResponse(address, content, {"Content-Type": kind})
        self.refused.append(url.removeprefix(BASE_URL))
        raise ValueError(url)
