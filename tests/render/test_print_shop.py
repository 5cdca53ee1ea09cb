import pdfplumber
import pytest
from PIL import Image
from pypdf import PdfReader

from fieldcard import api
from tests.herd import write_card

MM = 72 / 25.4
SIZES = {
    "a6": (105, 148),
    "4x6": (101.6, 152.4),
    "a5": (148, 210),
    "a4": (210, 297),
    "letter": (215.9, 279.4),
    "a3": (297, 420),
}


def build(tmp_path, **options):
    return api.build(write_card(tmp_path), out=tmp_path / "out", **options).folder / "en"


def size(box):
    return round(box.width / MM, 1), round(box.height / MM, 1)


@pytest.mark.parametrize("paper", SIZES)
def test_each_pdf_takes_the_paper_that_suits_it(tmp_path, paper):
    folder = build(tmp_path, paper=paper, only=["card", "sheet", "nomogram"])
    pocket = paper in ("a6", "4x6", "a5")
    expected = {"card": paper if pocket else "a6", "sheet": "a4" if pocket else paper, "nomogram": paper}
    for kind, name in expected.items():
        pages = PdfReader(folder / f"{kind}.pdf").pages
        assert [size(page.mediabox) for page in pages] == [SIZES[name]] * (2 if kind == "card" else 1)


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


def test_previews_show_each_side(tmp_path):
    folder = build(tmp_path, only="card", png=True)
    for side in (1, 2):
        with Image.open(folder / f"card-{side}.png") as image:
            assert image.height >= 1600 and image.convert("L").getextrema() == (0, 255)
