import shutil
import subprocess

import numpy as np
import pdfplumber
import pypdfium2
import pytest
from PIL import Image
from pypdf import PdfReader

from fieldcard import api
from tests.herd import SPEC, text, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
MM = 72 / 25.4
SIZES = {
    "a6": (105, 148),
    "4x6": (101.6, 152.4),
    "a5": (148, 210),
    "a4": (210, 297),
    "letter": (215.9, 279.4),
    "a3": (297, 420),
}


def build(tmp_path, extra="", spec=SPEC, **options):
    return api.build(write_card(tmp_path, extra, spec), out=tmp_path / "out", **options).folder / "en"


def pixels(pdf, page=0):
    with pypdfium2.PdfDocument(pdf.read_bytes()) as document:
        return np.array(document[page].render().to_pil().convert("RGB"), dtype=int)


def size(box):
    return round(box.width / MM, 1), round(box.height / MM, 1)


@pytest.mark.parametrize("paper", SIZES)
def test_each_pdf_takes_the_paper_that_suits_it(tmp_path, paper):
    folder = api.build("donkeys", out=tmp_path, paper=paper, only=["card", "sheet", "nomogram"]).folder / "en"
    pocket = paper in ("a6", "4x6", "a5")
    expected = {"card": paper if pocket else "a6", "sheet": "a4" if pocket else paper, "nomogram": paper}
    for kind, name in expected.items():
        pages = PdfReader(folder / f"{kind}.pdf").pages
        sides = 2 if kind == "card" or name in ("a6", "4x6") else 1
        assert [size(page.mediabox) for page in pages] == [SIZES[name]] * sides


def test_pdfs_are_tagged_titled_embedded_and_not_to_be_scaled(tmp_path):
    pdf = PdfReader(build(tmp_path, only="card") / "card.pdf")
    root = pdf.root_object
    assert (pdf.metadata.title, root["/Lang"], root["/ViewerPreferences"]["/PrintScaling"]) == (
        "Goat weight",
        "en",
        "/None",
    )
    assert root["/MarkInfo"]["/Marked"] and "/StructTreeRoot" in root
    fonts = [font.get_object() for font in pdf.pages[0]["/Resources"]["/Font"].values()]
    assert fonts and all("/FontFile2" in font["/DescendantFonts"][0]["/FontDescriptor"] for font in fonts)


@pytest.mark.parametrize(("sheet", "copies"), [("a4", 4), ("letter", 2)])
def test_imposed_backs_line_up_with_fronts(tmp_path, sheet, copies):
    folder = build(tmp_path, only="card", impose=sheet)

    def versions(page):
        return sorted((word["x0"], word["top"]) for word in page.extract_words() if word["text"] == "Version")

    with (
        pdfplumber.open(folder / "card.pdf") as card,
        pdfplumber.open(folder / "card-imposed.pdf") as imposed,
    ):
        ((inset, _),) = versions(card.pages[0])
        front, back = imposed.pages
        assert size(front) == SIZES[sheet] and len(versions(front)) == copies and front.lines
        flipped = sorted((back.width - (x - inset) - 105 * MM + inset, top) for x, top in versions(back))
        assert sum(flipped, ()) == pytest.approx(sum(versions(front), ()), abs=0.01)
        assert front.chars[0]["size"] == pytest.approx(card.pages[0].chars[0]["size"])


def test_bleed_adds_marks_around_the_same_card(tmp_path):
    page = PdfReader(build(tmp_path, only="card", bleed=True) / "card.pdf").pages[0]
    assert (size(page.trimbox), size(page.mediabox)) == ((105, 148), (125, 168))
    assert page.bleedbox == page.mediabox


def test_previews_show_each_side(tmp_path):
    folder = build(tmp_path, only="card", png=True)
    for side in (1, 2):
        with Image.open(folder / f"card-{side}.png") as image:
            assert image.height >= 1600 and image.convert("L").getextrema() == (0, 255)


def test_two_a5_cards_lie_on_a4_with_each_back_the_right_way_up(tmp_path):
    folder = build(tmp_path, only="card", paper="a5", impose="a4")

    def letters(page):
        return np.array([char["matrix"][4:] for char in page.chars]) / MM

    with (
        pdfplumber.open(folder / "card.pdf") as card,
        pdfplumber.open(folder / "card-imposed.pdf") as imposed,
    ):
        assert [size(page) for page in imposed.pages] == [SIZES["a4"]] * 2
        for side, (alone, sheet) in enumerate(zip(card.pages, imposed.pages, strict=True)):
            x, y = letters(sheet).T
            # Seen through the paper from the front, both sides have their top at the left, and the
            # back reads the other way across.
            up, along = (x, 148 - (y - 0.5) % 148) if side else (210 - x, (y - 0.5) % 148)
            assert np.c_[along, up] == pytest.approx(np.tile(letters(alone), (2, 1)), abs=0.01)
            assert (y < 148.5).sum() == (y > 148.5).sum()


def test_a_turned_photograph_keeps_its_shape_and_its_marks_and_serves_as_a_logo_alone(tmp_path):
    upright = Image.new("RGB", (200, 400), "blue")
    upright.paste("red", (0, 0, 100, 100))
    exif = Image.Exif()
    exif[0x0112] = 6  # stored on its side, as a phone does
    upright.rotate(90, expand=True).save(write_card(tmp_path) / "goat.jpg", exif=exif)
    spec = SPEC.replace('column = "Girth"', 'column = "Girth"\nmark = [25, 12.5]')
    pdf = build(tmp_path, '[card]\ndrawing = "goat.jpg"\nlogo = "goat.jpg"', spec, only="card") / "card.pdf"
    with pdfplumber.open(pdf) as card:
        page = card.pages[0]
        assert [image["width"] / image["height"] for image in page.images] == pytest.approx([0.5, 0.5], 0.01)
        drawing = max(page.images, key=lambda image: image["height"])
        (letter,) = page.crop((drawing["x0"], drawing["top"], drawing["x1"], drawing["bottom"])).chars
    x, y = drawing["x0"] + drawing["width"] / 4, drawing["top"] + drawing["height"] / 8
    assert letter["x0"] < x < letter["x1"] and letter["top"] < y < letter["bottom"]
    assert pixels(pdf)[int(drawing["top"]) + 2, int(drawing["x0"]) + 2] == pytest.approx([255, 0, 0], abs=30)


@pytest.mark.parametrize(
    ("styles", "bold"),
    [(["Regular", "Bold"], "own"), (["Bold", "Italic", "Regular"], "own"), (["Regular"], "Sans")],
)
def test_bold_text_is_bold_in_a_cards_own_fonts(tmp_path, styles, bold):
    for index, style in enumerate(styles):
        command = ["fc-match", "--format=%{file}", f"Noto Serif:style={style}"]
        found = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        shutil.copy(found, write_card(tmp_path) / f"{index}.ttf")
    names = [f"{index}.ttf" for index in range(len(styles))]
    with pdfplumber.open(build(tmp_path, f"[card]\nfonts = {names}", only="card") / "card.pdf") as card:
        words = card.pages[0].extract_words(extra_attrs=["fontname"])
    fonts = {word["text"]: word["fontname"] for word in reversed(words)}
    assert all(bold in fonts[word] and "Bold" in fonts[word] for word in ("Goat", "Calculate", "Tick"))
    assert "own" in fonts["doe"] and not {"Bold", "Italic"} & set(fonts["doe"].split("-"))


def test_a_card_says_how_to_type_a_negative_number_only_if_it_must(tmp_path):
    cold = """
        title = "Feed"
        target = { column = "Feed", unit = "kg" }
        measure = [{ column = "Temp", unit = "°C", range = [-20, 25] }]
        model = { formula = "60 - 1.5 * Temp" }
    """
    folder = build(tmp_path / "cold", spec=cold, only=["card", "sheet"])
    assert all("then press +/−" in text(folder / f"{kind}.pdf") for kind in ("card", "sheet"))
    assert "+/−" not in text(build(tmp_path, only="card") / "card.pdf")
