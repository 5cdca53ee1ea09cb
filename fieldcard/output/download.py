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
from fieldcard.output.atomic_write import write_atomically
from fieldcard.spec import Spec

TIMEOUT = 30  # seconds of silence
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# The first that is among an error's causes explains it.
_FAILURES: dict[type[Exception] | tuple[type[Exception], ...], tuple[str, str]] = {
    SSLCertVerificationError: (
        "its certificate could not be verified",
        "Check this computer's date. If your network inspects traffic, "
        "set REQUESTS_CA_BUNDLE to its certificate file",
    ),
    requests.exceptions.ProxyError: ("the proxy could not be reached, or refused", "Check HTTPS_PROXY"),
    requests.exceptions.SSLError: ("no secure connection could be agreed with the server", "Check the url"),
    (requests.Timeout, TimeoutError): ("it timed out, since the server did not answer", "Try again"),
    gaierror: ("the server's name could not be found", "Check the url and your connection"),
    requests.exceptions.ChunkedEncodingError: ("the connection broke before the end", "Try again"),
    requests.ConnectionError: ("there is no connection to it", "Try again"),
}


def download_data(spec: Spec) -> tuple[Path, bool]:
    """Return the file in the cache, and whether it was fetched. A wrong or partial file is never kept."""
    path, place = locate_download(spec), spec.where("data", "url")
    if not (path and spec.data and spec.data.url and spec.data.sha256):
        raise InputError.of("no url", "there is nothing to download: [data] has no url and sha256.", at=place)
    url, checksum = spec.data.url, spec.data.sha256.lower()
    try:
        if path.is_file() and sha256(path.read_bytes()).hexdigest() == checksum:
            return path, False
        content = _fetch(url, place)
        if (found := sha256(content).hexdigest()) != checksum:
            cause = f"the file at {url} has SHA-256 {found}, which is not the spec's, so it was not kept."
            cure = "Try again; if the file has really changed, check it and update sha256."
            raise InputError.of("wrong checksum", cause, cure, place, sha256=found)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
    except OSError as error:
        raise InputError.of("no cache", f"{path.parent} cannot be written to: {error.strerror}.") from None
    return path, True


def _fetch(url: str, place: str) -> bytes:
    content = bytearray()
    try:
        parts = urlsplit(url)
        if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in _THIS_MACHINE):
            raise InputError.of("insecure url", "the url must start with https://.", at=place)
        with requests.get(url, stream=True, timeout=TIMEOUT) as response:
            response.raise_for_status()
            for chunk in response.iter_content(2**16):
                content += chunk
                if len(content) > MOST_DATA_BYTES:
                    cause = f"the file is over the limit of {MOST_DATA_BYTES // 10**6} MB."
                    raise InputError.of("large download", cause, at=place)
    except (OSError, ValueError) as error:  # every error of requests is an OSError
        causes: list[BaseException] = [error]
        while earlier := causes[-1].__cause__ or causes[-1].__context__:
            causes.append(earlier)
        known = (text for kind, text in _FAILURES.items() if any(isinstance(each, kind) for each in causes))
        reason, remedy = next(known, (str(error), "Check the url"))
        cause = f"{url} could not be fetched: {reason}."
        raise InputError.of("not fetched", cause, f"{remedy}.", place, remedy=remedy) from None
    return bytes(content)
