from pathlib import Path

import pdfplumber
import pytest
from PIL import Image

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.errors import InputError
from tests.herd import SPEC, pages, process, run, text, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")


def with_part(tmp_path, html, part="limits", only="nomogram"):
    """The nomogram has the fewest layouts to try before it gives up."""
    card = write_card(tmp_path)
    (card / "templates/parts").mkdir(parents=True)
    (card / f"templates/parts/{part}.html").write_text(html, encoding="utf-8")
    return api.build(card, out=tmp_path / "out", only=only).folder / f"en/{only}.pdf"


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (f'<p style="height:5mm;overflow:hidden">{"word " * 60}</p>', "does not fit its box|cut off"),
        (f'<p style="height:5mm">{"word " * 900}</p>', "does not fit|cut off|overlaps|pages|leaves"),
        ('<p>under</p><p style="margin-top:-4mm">over</p>', "overlaps"),
        ('<p style="position:absolute;left:197mm">adrift</p>', '"adrift" leaves the page'),
        ('<p style="display:none">Never on foals</p>', '"Never on foals" is cut off'),
        ('<p style="font-size:4pt">tiny</p>', "smaller than 6.5 pt"),
        ('<p style="break-before:page">more</p>' * 4, "pages where 3 are allowed"),
        ("<p>\U00013000\U000f0000</p>", "no font has .* fonts-noto-core"),
    ],
)
def test_an_unsound_page_fails_the_build(tmp_path, html, cause):
    with pytest.raises(InputError, match=cause):
        with_part(tmp_path, html)
    assert not list(tmp_path.rglob("*.pdf"))


def test_no_template_can_drop_the_version_code(tmp_path):
    with pytest.raises(InputError, match="is missing from it"):
        with_part(tmp_path, "", "foot")


def test_long_text_is_reflowed_and_never_cut(tmp_path):
    cautions = [f"Caution number {n} " + "that goes on and on " * 9 + f"until end{n}." for n in range(5)]
    card = write_card(tmp_path, f"[card]\ncautions = {cautions}\n")
    folder = api.build(card, out=tmp_path / "out").folder
    for kind in ("card", "sheet", "nomogram", "table"):
        assert all(f"end{n}." in text(folder / f"en/{kind}.pdf") for n in range(5))
    code = api.read_rule(folder).rule().code
    assert all(code in page for page in pages(folder / "en/card.pdf"))


def test_text_from_a_spec_or_a_data_file_stays_text(tmp_path):
    words = ["<b>R&D</b>", "{{ 7 }}", "</style>", "Вес (%)", "<2"]
    spec = SPEC.replace("Goat weight", words[0]).replace(
        'column = "Girth"', f'column = "Girth"\nlabel = "{words[3]}"'
    )
    card = write_card(
        tmp_path, f'[card]\ncautions = {words[1:3]}\ncontact = "{words[4]}"', spec.replace("buck", "<i>x")
    )
    (card / "goats.csv").write_text((card / "goats.csv").read_text().replace("buck", "<i>x"))
    printed = text(api.build(card, out=tmp_path / "out", only="card").folder / "en/card.pdf")
    assert [word for word in [*words, "<i>x"] if word not in printed] == []


def test_the_donkey_pages_keep_to_the_legibility_rules(tmp_path, monkeypatch):
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)
    folder = api.build("donkeys", out=tmp_path, only=["card", "sheet"]).folder
    for kind, count in (("card", 2), ("sheet", 1)):
        with pdfplumber.open(folder / f"en/{kind}.pdf") as pdf:
            assert len(pdf.pages) == count and not any(page.images for page in pdf.pages)
            for page in pdf.pages:
                for char in page.chars:
                    assert min(char["x0"], page.width - char["x1"]) >= 5 * 72 / 25.4
                    assert char["size"] >= (6.49 if char["top"] > 0.9 * page.height else 8)
    assert "Healthy. Ribs can be" in text(folder / "en/sheet.pdf")


def only_fonts(tmp_path, folder):
    config = tmp_path / "fonts.conf"
    config.write_text(f"<fontconfig><dir>{folder}</dir><cachedir>{tmp_path}/cache</cachedir></fontconfig>")
    return {"FONTCONFIG_FILE": str(config), "FIELDCARD_DATA": ""}


def test_english_prints_with_dejavu_alone(tmp_path):
    result = process(
        "build",
        "donkeys",
        "penguins",
        "-o",
        tmp_path,
        env=only_fonts(tmp_path, "/usr/share/fonts/truetype/dejavu"),
    )
    assert (result.returncode, result.stderr) == (0, "")
    with pdfplumber.open(tmp_path / "donkeys/en/card.pdf") as pdf:
        assert len(pdf.pages) == 2 and all("DejaVu" in char["fontname"] for char in pdf.chars)


def test_with_no_fonts_the_package_is_named(tmp_path):
    result = process(
        "build", "donkeys", "--only", "card", "-o", tmp_path, env=only_fonts(tmp_path, tmp_path / "none")
    )
    assert result.returncode == 2 and "fonts-noto-core" in result.stderr and "Traceback" not in result.stderr


def test_without_pango_one_line_gives_the_command(tmp_path):
    (tmp_path / "weasyprint.py").write_text('print("a banner"); raise OSError("no libpango")')
    result = process(
        "build", "donkeys", "-o", tmp_path / "out", env={"PYTHONPATH": str(tmp_path), "FIELDCARD_DATA": ""}
    )
    assert result.returncode == 2 and "banner" not in result.stdout
    assert len(result.stderr.splitlines()) == 1 and "apt-get install libpango-1.0-0" in result.stderr


def test_a_spec_sets_its_own_look(tmp_path):
    look = '[card]\nlogo = "my logo.svg"\ndrawing = "goat.png"\naccent = "#c00"\n'
    look += 'fonts = ["own.ttf"]\norganisation = "Example Aid"\n'
    card = write_card(tmp_path, look)
    (card / "my logo.svg").write_bytes((CARDS / "penguins/penguin.svg").read_bytes())
    Image.new("L", (60, 40), 200).save(card / "goat.png")
    (card / "own.ttf").write_bytes(Path("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf").read_bytes())
    with pdfplumber.open(api.build(card, out=tmp_path / "out", only="card").folder / "en/card.pdf") as pdf:
        assert "Example Aid" in pdf.pages[1].extract_text()
        assert pdf.images[0]["width"] / pdf.images[0]["height"] == pytest.approx(1.5, abs=0.01)
        assert (0.8, 0, 0) in [shape["non_stroking_color"] for shape in pdf.rects + pdf.curves]
        assert not any("Noto" in char["fontname"] and "Bold" not in char["fontname"] for char in pdf.chars)


def test_a_copied_template_overrides_one_block(tmp_path):
    card = write_card(tmp_path)
    assert "parts/header.html" in run("template", card).stdout
    assert run("template", card, "header").exit_code == 0
    assert run("template", card, "header").exit_code == 2
    (card / "templates/card.html").write_text(
        '{% extends "fieldcard/card.html" %}{% block credits %}<p>Printed in Lodwar</p>{% endblock %}'
    )
    printed = text(api.build(card, out=tmp_path / "out", only="card").folder / "en/card.pdf")
    assert "Printed in Lodwar" in printed and "Goat weight" in printed and "Calculate" in printed
