"""Fetch a spec's data file. Nothing else in fieldcard uses the network."""

from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

import pooch
import requests

from fieldcard.dataset.limits import MOST_BYTES
from fieldcard.dataset.locate import cached_file
from fieldcard.errors import InputError
from fieldcard.spec import Spec

TIMEOUT = 30  # seconds of silence
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def download(spec: Spec) -> tuple[Path, bool]:
    """The file in the cache, and whether it had to be fetched. A wrong or partial file is never kept."""
    path, place = cached_file(spec), spec.where("data", "url")
    if not (path and spec.data and spec.data.url and spec.data.sha256):
        raise InputError(f"{spec.where('data')}: there is nothing to download. [data] has no url and sha256.")
    url, checksum, fetched = spec.data.url, spec.data.sha256.lower(), []

    def fetch(url: str, output: str, _: object) -> None:
        content = _content(url, place)
        if (found := sha256(content).hexdigest()) != checksum:
            raise InputError(
                f"{place}: the file at {url} has SHA-256 {found}, which is not the spec's, "
                "so it was not kept. "
                "Try again; if the file has really changed, check it and update sha256."
            )
        Path(output).write_bytes(content)
        fetched.append(url)

    pooch.get_logger().disabled = True
    try:
        pooch.retrieve(url, f"sha256:{checksum}", fname=path.name, path=path.parent, downloader=fetch)
    except (requests.RequestException, ValueError) as error:
        cause = (
            error if isinstance(error, requests.HTTPError | ValueError) else "there is no connection to it"
        )
        raise InputError(
            f"{place}: {url} could not be fetched: {cause}. Try again, "
            "or get the file by hand and give it with --data."
        ) from None
    except OSError as error:
        raise InputError(f"{path.parent} cannot be written to: {error.strerror or error}") from None
    return path, bool(fetched)


def _content(url: str, place: str) -> bytes:
    """pooch's own downloader has no limit on size."""
    parts = urlsplit(url)
    if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in _THIS_MACHINE):
        raise InputError(f"{place}: the url must start with https://.")
    content = bytearray()
    with requests.get(url, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        for chunk in response.iter_content(2**16):
            content += chunk
            if len(content) > MOST_BYTES:
                raise InputError(f"{place}: the file is over the limit of {MOST_BYTES // 10**6} MB.")
    return bytes(content)
