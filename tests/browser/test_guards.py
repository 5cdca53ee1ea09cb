"""Who may use the page. Every request here goes to the server that these tests start."""

import re
import tomllib
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from fieldcard.bundled import CARDS
from fieldcard.card_files import MOST_BYTES
from tests.browser.serving import serve

SCRIPT = "<script>alert(1)</script>"
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{SCRIPT}</svg>'.encode()
SPEC = (CARDS / "goats/card.toml").read_text(encoding="utf-8").replace('drawing = "goat.svg"', "")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def address(home):
    with serve(home / "work") as printed:
        yield printed


@pytest.fixture
def site(address):
    return address.split("/?")[0]


@pytest.fixture
def user(address, site):
    with requests.Session() as session:
        session.trust_env = False
        session.get(address)
        session.headers.update({"Origin": site, "X-Asker": "test"})
        yield session


@pytest.fixture
def card(home, request):
    folder = home / "work" / re.sub(r"\W", "", request.node.name)
    folder.mkdir()
    (folder / "card.toml").write_text(SPEC, encoding="utf-8")
    return folder


def post(user, site, card, path, data=None, **more):
    revision = user.get(f"{site}/p/{card.name}/status").json()["revision"]
    return user.post(f"{site}/p/{card.name}/{path}", {"revision": revision, **(data or {})}, **more)


def test_it_prints_its_address_and_listens_only_on_this_machine(address):
    port = int(re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?key=[\w-]{32}", address)[1])
    tables = [path.read_text() for name in ("tcp", "tcp6") if (path := Path("/proc/net", name)).exists()]
    if not tables:
        pytest.skip("needs Linux's table of sockets")
    assert re.findall(rf"(\w+):{port:04X} 0+:0000 0A", "".join(tables)) == ["0100007F"]


@pytest.mark.parametrize("path", ["/", "/static/page.js", "/status", "/p/goats/look", "/no-such-page"])
def test_every_request_needs_the_key_or_its_cookie(site, user, path):
    (name,) = user.cookies.keys()
    assert user.get(site + path).status_code in (200, 404)
    user.cookies.clear()
    for given in ({}, {"params": {"key": "wrong"}}, {"params": {"key": "é"}}, {"cookies": {name: "wrong"}}):
        refused = user.get(site + path, **given)
        assert refused.status_code == 403 and not refused.cookies


def test_the_cookie_is_kept_from_scripts_and_other_sites(address, user):
    assert re.search("HttpOnly.*SameSite=Strict", user.get(address).headers["Set-Cookie"])


def test_another_host_is_refused_even_with_the_key(address, user):
    port = urlsplit(address).port
    for host, status in {"localhost": 200, "cards.example": 403, "localhost.example": 403}.items():
        assert user.get(address, headers={"Host": f"{host}:{port}"}).status_code == status


def test_a_change_from_another_origin_is_refused(site, user, card):
    for origin in ("http://cards.example", "http://127.0.0.1", "null", None):
        assert post(user, site, card, "look", {"title": "New"}, headers={"Origin": origin}).status_code == 403
    assert (card / "card.toml").read_text(encoding="utf-8") == SPEC
    assert post(user, site, card, "look", {"title": "New"}).status_code == 200
    assert 'title = "New"' in (card / "card.toml").read_text(encoding="utf-8")


def test_nothing_outside_its_folder_is_read_or_written(home, site, user, card):
    (private := home / "private").mkdir()
    (private / "card.toml").write_text(SPEC)
    (private / "logo.svg").write_bytes(SVG)
    (private / "herd.csv").write_text("Weight,Girth,Length\nsecret,2,3\n")
    (home / "work/linked").symlink_to(private)
    for name in ("linked", "%2E%2E", "..%2Fprivate"):
        assert user.get(f"{site}/p/{name}/look").status_code == 404
    (card / "logo.svg").symlink_to(private / "logo.svg")
    assert post(user, site, card, "logo", files={"file": ("logo.svg", b"new")}).status_code == 422
    assert (private / "logo.svg").read_bytes() == SVG
    (card / "card.toml").write_text(f'{SPEC}logo = "logo.svg"\n')
    assert "data:image" not in user.get(f"{site}/p/{card.name}/look").text
    (card / "card.toml").write_text(f'{SPEC}[data]\nfile = "../../private/herd.csv"\n')
    answers = [user.get(f"{site}/p/{card.name}/panel/{name}").text for name in ("verdict", "columns")]
    assert "outside the folder" in answers[0] and "secret" not in "".join(answers)


def test_an_uploads_name_never_chooses_a_path(home, site, user, card):
    before = set(home.rglob("*"))
    assert post(user, site, card, "logo", files={"file": ("../../../chosen.SVG", SVG)}).status_code == 200
    assert post(user, site, card, "logo", files={"file": ("templates/card.html", SVG)}).status_code == 422
    assert {path for path in set(home.rglob("*")) - before if ".history" not in path.parts} == {
        card / "logo.svg"
    }


def test_a_product_that_is_added_twice_is_saved_as_one(site, user, card):
    form = user.get(f"{site}/p/{card.name}/products/1").url.removeprefix(f"{site}/p/{card.name}/")
    for typed in ("O", "Ovizole"):
        post(user, site, card, form, {"dose.0.drug": typed})
    assert tomllib.loads((card / "card.toml").read_text("utf-8"))["dose"] == [{"drug": "Ovizole"}]


def test_users_files_and_text_never_become_a_page(site, user, card):
    (card / "templates").mkdir()
    (card / "templates/card.html").write_text(SCRIPT)
    post(user, site, card, "logo", files={"file": ("logo.svg", SVG)})
    post(user, site, card, "look", {"title": SCRIPT, "card.organisation": f'">{SCRIPT}'})
    for name in ("logo.svg", "templates/card.html", "card.toml"):
        for path in (f"/p/{card.name}/{name}", f"/static/{name}", f"/{card.name}/{name}"):
            assert user.get(site + path).status_code == 404
    for page in (user.get(site), user.get(f"{site}/p/{card.name}/look")):
        assert "&lt;script&gt;alert(1)" in page.text and SCRIPT not in page.text
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'; script-src 'self'" in policy and not re.search("unsafe|http|[*]", policy)


def test_an_upload_over_the_limit_is_refused_before_it_is_sent(address, site):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=30)
    headers = {"Origin": site, "Content-Length": str(MOST_BYTES + 100_000)}
    connection.request("POST", f"/start/spreadsheet?{parts.query}", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()
