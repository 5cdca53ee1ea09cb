"""What the finished PDF says, in each language."""

import io
import re
from functools import cache
from math import ceil

import pdfplumber
import pypdfium2
import pytest

from fieldcard.bundled import find_spec
from fieldcard.language.load import load_language
from fieldcard.language.words import PLACEHOLDER, is_symbol
from fieldcard.render.job import Job, build_document
from fieldcard.render.paper import KINDS
from fieldcard.render.pdf.printing import print_document
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.printable import describe_languages
from fieldcard.workflows.pack.stages import fit_and_verify
from tests.pages import assets_of

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
NOTICE = "Model-made translation, not reviewed."
HOW = "Pull the tape to 2.5 cm behind the legs."
MM = 72 / 25.4


@cache
def studied(card):
    spec = load_spec(find_spec(card))
    return spec, fit_and_verify(spec, Options())


@cache
def printed(code, kind="card", card="donkeys"):
    spec, study = studied(card)
    result = study.verification.systems[study.saved.system]
    pages = build_document(
        Job(
            assets_of(spec),
            study.saved.rule(),
            result,
            load_language(code, describe_languages(spec)),
            kind,
            KINDS[kind][0],
        )
    )
    pdf = print_document(pages).pdf
    pages.words.refuse_gaps(card)
    return pdf


def text_of(pdf):
    return " ".join(
        " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(pdf)).split()
    )


def words_of(pdf, page=0):
    """As they stand on the paper, each spelled from left to right."""
    with pdfplumber.open(io.BytesIO(pdf)) as opened:
        return opened.pages[page].extract_words()


def built(folder, code, *options):
    result = folder.build(code, *options)
    assert result.exit_code == 0, result.output
    return (folder.path / "output/goats" / code / "card.pdf").read_bytes()


def english_left(pdf, code):
    spec, study = studied("donkeys")
    text = text_of(pdf)
    for kept in (NOTICE, spec.card.credit, *study.saved.rule().code.split("-")):
        text = text.replace(kept, "")
    language = load_language(code, describe_languages(spec))
    own = " ".join(form for forms in language.messages.values() for form in forms)
    return set(re.findall("[a-z]{3,}", text.lower())) - set(
        re.findall("[a-z]+", PLACEHOLDER.sub("", own).lower())
    )


@pytest.mark.parametrize("code", ["sw", "fr", "es", "pt", "ar", "am", "hi"])
def test_the_card_has_two_sides_a_notice_and_no_english(folder, code):
    pdf = printed(code)
    assert len(pypdfium2.PdfDocument(pdf)) == 2
    assert NOTICE in text_of(pdf)
    assert english_left(pdf, code) == set()
    assert not re.search("Donkey weight|Girth|Measure|years", text_of(pdf))


@pytest.mark.parametrize("kind", ["sheet", "nomogram", "table"])
def test_every_other_arabic_page_prints_with_no_english(folder, kind):
    assert english_left(printed("ar", kind), "ar") == set()


def test_arabic_is_mirrored(folder):
    def centres(code):
        words = words_of(printed(code))
        title = [word for word in words if word["top"] < words[0]["top"] + 2]
        return title[0]["x0"], *(next(w["x0"] for w in words if w["text"] == t) for t in ("1.5–2", "3.5"))

    title, first, later = centres("sw")
    assert title < 10 * MM and first < later
    title, first, later = centres("ar")
    assert title > 52 * MM and first > later


def test_arabic_numbers_keys_and_scales_keep_their_order(folder):
    def figures(code, page):
        return {
            figure[1]
            for w in words_of(printed(code), page)
            if (figure := re.fullmatch(r"([\d.]*[−+–<≥][\d.]+)•?", w["text"]))
        }

    def keys(code):
        words = words_of(printed(code))
        equals = next(word for word in words if "=" in word["text"])
        row = [word for word in words if abs(word["bottom"] - equals["bottom"]) < 4]
        return re.sub("[^0-9×+−=]", "", "".join(word["text"] for word in sorted(row, key=lambda w: w["x0"])))

    for page in (0, 1):
        assert figures("ar", page) == figures("en", page) != set()
    assert re.fullmatch(r"×\d+\+.*\d=", keys("en")) and keys("ar") == keys("en")
    tops = {word["text"]: word["x0"] for word in words_of(printed("ar"), 1)}
    girth, length = studied("donkeys")[1].saved.rule().measures
    assert tops[f"{girth.high:g}"] < 20 * MM and tops[f"{length.high:g}"] > 50 * MM


def test_arabic_letters_are_joined(folder):
    """An unjoined letter has one width wherever it stands."""
    with pdfplumber.open(io.BytesIO(printed("ar"))) as pdf:
        lams = [c for c in pdf.pages[0].chars if c["text"] == "ل" and "Bold" not in c["fontname"]]
    assert len({round(char["width"] / char["size"], 2) for char in lams}) > 1
    assert "وزن" in text_of(printed("ar"))


def test_the_decimal_mark_is_local(folder):
    french, swahili = text_of(printed("fr")), text_of(printed("sw"))
    assert "1,5–2" in french and not re.search(r"\d\.\d", french)
    assert "1.5–2" in swahili and not re.search(r"\d,\d", swahili)


def test_keys_show_a_calculators_digits_and_nothing_reads_as_thousands(folder):
    folder.write_spec(card='digits = "native"')
    folder.translate("ar")
    folder.fill(
        "ar",
        {"Goat weight": "وزن الماعز", HOW: "خلف القوائم 2.5 سم", "Kids under 3 months": "دون 3 أشهر"},
        rest=str,
    )
    with pdfplumber.open(io.BytesIO(built(folder, "ar"))) as pdf:
        chars = [char for page in pdf.pages for char in page.chars]

    def line_of(mark):
        """The figures on the first line that has this mark, from left to right."""
        first = next(char for char in chars if mark in char["text"])
        near = [c for c in chars if c["page_number"] == first["page_number"]]
        near = sorted(
            (c for c in near if abs(c["matrix"][5] - first["matrix"][5]) < 2), key=lambda c: c["x0"]
        )
        return re.sub(r"[^\d.–×−]", "", "".join(char["text"] for char in near))

    assert "٥٠–٩٠" in line_of("–")
    assert "×1.1250−40" in line_of("×")


def test_a_translation_stays_text(folder):
    folder.translate("so")
    texts = {"Goat weight": "<b>R&D</b> &amp;", "Measure": '<img src="x.png">', "Girth": "{% x %s"}
    folder.fill("so", texts, rest=str)
    text = text_of(built(folder, "so"))
    assert [typed for typed in texts.values() if typed not in text] == []


def test_the_notice_goes_with_review_and_returns_with_an_edit(folder):
    folder.translate("sw")
    folder.fill("sw", rest=str)
    assert f"Tafsiri ya AI, haijahakikiwa. {NOTICE}" in text_of(built(folder, "sw"))
    folder.translate("sw", "--reviewed-by", "A vet")
    assert not re.search("haijahakikiwa|reviewed", text_of(built(folder, "sw")))
    folder.fill("sw", {"Girth": "Kifua"})
    assert NOTICE in text_of(built(folder, "sw"))


def test_a_draft_prints_fuzzy_text_but_no_changed_number(folder):
    fuzzy = '#, fuzzy\nmsgid "Goat weight"\nmsgstr "Uzito wa mbuzi"\n'
    folder.write_po("sw", fuzzy + 'msgid "Kids under 3 months"\nmsgstr "Chini ya miezi 8"')
    refused = folder.build("sw")
    assert refused.exit_code == 2 and not (folder.path / "output/goats").exists()
    for said in ('line 5: "Goat weight" is fuzzy', 'line 7: "Kids under 3 months" has a number', HOW):
        assert said in refused.stderr
    refused = folder.build("sw", "--draft")
    assert refused.exit_code == 2 and "has a number" in refused.stderr and "is fuzzy" not in refused.stderr
    folder.write_po("sw", fuzzy)
    text = text_of(built(folder, "sw", "--draft"))
    assert "Uzito wa mbuzi" in text and "Kids under 3 months" in text and "miezi" not in text
    assert "RASIMU" in text.replace(" ", "")


def test_a_script_with_no_font_is_refused(folder):
    folder.translate("so")
    folder.fill("so", {"Goat weight": "\U0001e5d0\U0001e5d1"}, rest=str)  # Ol Onal, which no Noto package has
    result = folder.build("so")
    assert result.exit_code == 2 and "fonts-noto" in result.stderr
    assert not (folder.path / "output/goats").exists()


def longer(text):
    """Each word 40% longer, and accented. A unit's symbol must stay as it is."""
    if is_symbol(text):
        return text

    def stretch(word):
        return word[0] + ("ëñ" * len(word[0]))[: ceil(0.4 * len(word[0]))] if word[1] else word[0]

    stretched = re.sub(r"\{\w+\}|([A-Za-z]+)", stretch, text)
    return stretched + "ë" * (
        ceil(1.4 * len(PLACEHOLDER.sub("", text))) - len(PLACEHOLDER.sub("", stretched))
    )


@pytest.mark.parametrize("kind", list(KINDS))
def test_layouts_hold_with_text_40_percent_longer(folder, kind):
    card = {"tape": "donkeys-tape", "tape-roll": "donkeys-tape", "pictures": "donkeys-dosing"}.get(
        kind, "donkeys"
    )
    folder.translate("qps", card=card)
    folder.fill("qps", rest=longer)
    pdf = printed("qps", kind, card)
    assert ("Donkeyëñë doses" if kind == "pictures" else "Donkeyëñë weigh") in text_of(pdf)
    if kind == "card":
        sizes = [tuple(round(side / MM) for side in page.get_size()) for page in pypdfium2.PdfDocument(pdf)]
        assert sizes == [(105, 148)] * 2
