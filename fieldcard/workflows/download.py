"""Fetch a spec's data file. Nothing else in fieldcard uses the network."""

from hashlib import sha256
from pathlib import Path
from socket import gaierror
from ssl import SSLCertVerificationError
from urllib.parse import urlsplit

import requests

from fieldcard.card_files import MOST_DATA_BYTES
from fieldcard.dataset.locate import locate_download
from fieldcard.errors import InputError
from fieldcard.spec import Spec
from fieldcard.workflows.atomic_write import write_atomically

TIMEOUT = 30  # seconds of silence
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# The first that is among an error's causes explains it.
_FAILURES: tuple[tuple[type[Exception] | tuple[type[Exception], ...], str], ...] = (
    (
        SSLCertVerificationError,
        "its certificate could not be verified. Check this computer's date. If your network inspects "
        "traffic, set REQUESTS_CA_BUNDLE to its certificate file",
    ),
    (requests.exceptions.ProxyError, "the proxy could not be reached, or refused. Check HTTPS_PROXY"),
    (requests.exceptions.SSLError, "no secure connection could be agreed with the server. Check the url"),
    ((requests.Timeout, TimeoutError), "it timed out, since the server did not answer. Try again"),
    (gaierror, "the server's name could not be found. Check the url and your connection"),
    (requests.exceptions.ChunkedEncodingError, "the connection broke before the end. Try again"),
    (requests.ConnectionError, "there is no connection to it. Try again"),
)


def download_data(spec: Spec) -> tuple[Path, bool]:
    """Return the file in the cache, and whether it was fetched. A wrong or partial file is never kept."""
    path, place = locate_download(spec), spec.where("data", "url")
    if not (path and spec.data and spec.data.url and spec.data.sha256):
        raise InputError(f"{spec.where('data')}: there is nothing to download. [data] has no url and sha256.")
    url, checksum = spec.data.url, spec.data.sha256.lower()
    try:
        if path.is_file() and sha256(path.read_bytes()).hexdigest() == checksum:
            return path, False
        content = _fetch(url, place)
        if (found := sha256(content).hexdigest()) != checksum:
            raise InputError(
                f"{place}: the file at {url} has SHA-256 {found}, which is not the spec's, "
                "so it was not kept. Try again; if the file has really changed, check it and update sha256."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        raise InputError(f"{path.parent} cannot be written to: {error.strerror or error}") from None
    return path, True


def _fetch(url: str, place: str) -> bytes:
    content = bytearray()
    try:
        parts = urlsplit(url)
        if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in _THIS_MACHINE):
            raise InputError(f"{place}: the url must start with https://.")
        with requests.get(url, stream=True, timeout=TIMEOUT) as response:
            response.raise_for_status()
            for chunk in response.iter_content(2**16):
                content += chunk
                if len(content) > MOST_DATA_BYTES:
                    raise InputError(f"{place}: the file is over the limit of {MOST_DATA_BYTES // 10**6} MB.")
    except (OSError, ValueError) as error:  # every error of requests is an OSError
        causes: list[BaseException] = [error]
        while earlier := causes[-1].__cause__ or causes[-1].__context__:
            causes.append(earlier)
        known = (text for kind, text in _FAILURES if any(isinstance(cause, kind) for cause in causes))
        raise InputError(
            f"{place}: {url} could not be fetched: {next(known, f'{error}. Check the url')}, "
            "or get the file by hand and give it with --data."
        ) from None
    return bytes(content)
