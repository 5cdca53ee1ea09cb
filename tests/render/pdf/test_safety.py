"""Specs and templates get passed around, so none may reach beyond its own folder."""

import socket

import pytest
from PIL import Image

from fieldcard import api
from fieldcard.errors import InputError
from tests.herd import SPEC, run, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")


@pytest.fixture
def card(tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "secret.png")
    (tmp_path / "secret.html").write_text("secret")
    card = write_card(tmp_path)
    (card / "templates/parts").mkdir(parents=True)
    return card


def refusal(card, html=None):
    if html:
        (card / "templates/parts/limits.html").write_text(html.replace("PARENT", card.parent.as_uri()))
    with pytest.raises(InputError) as error:
        api.build(card, out=card.parent / "out", only="nomogram")
    assert not list(card.parent.rglob("*.pdf"))
    return str(error.value)


@pytest.mark.parametrize(
    "html",
    [
        '<img src="../secret.png">',
        '<img src="%2e%2e/secret.png">',
        '<img src="PARENT/secret.png">',
        '<p style="background:url(../secret.png)">x</p>',
        '<style>@import "PARENT/secret.html";</style>',
        '<link rel="attachment" href="PARENT/secret.html">',
        '<svg width="9" height="9"><image href="PARENT/secret.png" width="9" height="9"/></svg>',
    ],
)
def test_a_page_reads_no_file_outside_the_folder(card, html):
    assert "only use files that are in the card's folder" in refusal(card, html)


def test_a_link_does_not_lead_out(card):
    (card / "link.png").symlink_to(card.parent / "secret.png")
    assert "card's folder" in refusal(card, '<img src="link.png">')
    (card / "templates/link.html").symlink_to(card.parent / "secret.html")
    assert "outside the card's folder" in refusal(card, '{% include "link.html" %}')


def test_a_page_never_uses_the_network(card):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        assert "card's folder" in refusal(
            card, f'<img src="http://127.0.0.1:{server.getsockname()[1]}/a.png">'
        )
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "html",
    [
        "{{ t.__self__.language }}",
        "{{ room.__globals__['fill'] }}",
        "{{ measures.clear() }}",
        '{% include "../../secret.html" %}',
        "{{ misspelt }}",
        "{% if %}",
    ],
)
def test_a_template_is_sandboxed_and_its_mistakes_are_placed(card, html):
    assert "limits.html, line 1" in refusal(card, html)


@pytest.mark.parametrize(
    "setting", ['logo = "../secret.png"', 'drawing = "../secret.png"', 'fonts = ["../secret.png"]']
)
def test_a_spec_names_no_picture_outside_the_folder(card, setting):
    (card / "card.toml").write_text(f"{SPEC}[card]\n{setting}")
    assert "outside the card's folder" in refusal(card)


@pytest.mark.parametrize("name", ["../escaped", "/tmp/escaped", "..", "a/b"])
def test_a_name_or_language_cannot_leave_the_output_folder(card, tmp_path, name):
    assert run("build", card, "-o", tmp_path / "out", "--lang", name, "--draft").exit_code == 2
    (card / "card.toml").write_text(f'name = "{name}"\n{SPEC}')
    assert run("build", card, "-o", tmp_path / "out").exit_code == 2
    assert not list(tmp_path.rglob("rule.json"))
