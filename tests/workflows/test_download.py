import json
import socket
import ssl
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest
import requests

from fieldcard.dataset.load import load_dataset
from fieldcard.spec import load_spec
from tests.herd import SPEC, goats, run

CONTENT = goats(50).encode()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "goats.csv").write_bytes(CONTENT)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def card(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("fieldcard.dataset.locate.user_cache_path", lambda _: tmp_path / "cache")

    def card(url, content=CONTENT):
        pinned = f'url = "{url}"\nsha256 = "{sha256(content).hexdigest()}"\n[target]'
        (tmp_path / "card.toml").write_text(SPEC.replace("[target]", pinned))
        return tmp_path / "card.toml"

    return card


def refused(card):
    result = run("download", card)
    assert result.exit_code == 2
    assert not any(path.is_file() for path in (card.parent / "cache").rglob("*"))
    return result.stderr


def test_a_download_is_made_once_and_then_found(card, address):
    spec = card(f"{address}/goats.csv")
    assert [json.loads(run("download", spec, "--json").stdout)["downloaded"] for _ in "12"] == [True, False]
    assert len(load_dataset(load_spec(spec))) == 50


def test_a_wrong_absent_or_huge_file_is_not_kept(card, address, monkeypatch):
    assert "not the spec's" in refused(card(f"{address}/goats.csv", b"other"))
    assert "404" in refused(card(f"{address}/absent.csv"))
    monkeypatch.setattr("fieldcard.output.download.MOST_DATA_BYTES", 100)
    assert "over the limit" in refused(card(f"{address}/goats.csv"))


@pytest.mark.parametrize(
    ("failure", "cause", "said"),
    [
        (requests.exceptions.SSLError, ssl.SSLCertVerificationError, "certificate could not be verified"),
        (requests.exceptions.ProxyError, socket.gaierror, "the proxy"),
        (requests.ConnectionError, socket.gaierror, "name could not be found"),
        (requests.ConnectionError, TimeoutError, "timed out"),
        (requests.ConnectTimeout, OSError, "timed out"),
    ],
)
def test_a_failure_is_reported_as_what_it_is(card, monkeypatch, failure, cause, said):
    def fail(*_, **__):
        raise failure from cause()

    monkeypatch.setattr(requests, "get", fail)
    assert said in refused(card("https://example.invalid/a"))


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("https://example.invalid/a", "no connection"),
        ("http://example.invalid/a", "https://"),
        ("", "nothing to"),
    ],
)
def test_with_no_network(card, monkeypatch, url, said):
    def offline(*_, **__):
        raise requests.ConnectionError

    monkeypatch.setattr(requests, "get", offline)
    assert said in refused(card(url))
