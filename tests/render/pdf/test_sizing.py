"""A page is sized without its chart and its cells, and must come out as if it had been measured whole."""

from dataclasses import replace
from io import BytesIO
from unittest.mock import patch
from xml.etree.ElementTree import fromstring

import pdfplumber
import pytest
from weasyprint import HTML

from fieldcard.bundled import find_spec
from fieldcard.render.assets import read_styles
from fieldcard.render.document import Document
from fieldcard.render.job import build_document
from fieldcard.render.pdf import printing, style_choice
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.items import PrintSettings
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.printable import PrintableCard
from fieldcard.workflows.pack.stages import fit_and_verify

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")


@pytest.fixture(scope="module")
def cards():
    specs = {name: load_spec(find_spec(name)) for name in ("pigs", "calves")}
    return {name: PrintableCard(*fit_and_verify(spec, Options())[:2]) for name, spec in specs.items()}


def make_document(card, kind, lang="en", paper="a4"):
    return build_document(card.make_job(PrintSettings(kind, lang, "metric", paper)))


def print_and_count(document):
    with patch.object(HTML, "render", autospec=True, side_effect=HTML.render) as render:
        return printing.print_document(document).pdf, render.call_count


def read_words(pdf):
    with pdfplumber.open(BytesIO(pdf)) as opened:
        words = [word for page in opened.pages for word in page.extract_words()]
    return [word["text"] for word in words], [word["top"] for word in words]


@pytest.mark.parametrize(
    ("name", "kind", "lang", "paper"),
    [
        ("pigs", "table", "en", "a4"),
        ("calves", "table", "hi", "a4"),
        ("pigs", "nomogram", "ar", "a4"),
        ("pigs", "card", "am", "a6"),
    ],
)
def test_a_sized_page_is_the_page_that_whole_layouts_and_every_style_give(cards, name, kind, lang, paper):
    document, html = make_document(cards[name], kind, lang, paper), Document.html
    pdf, layouts = print_and_count(document)
    with (
        patch.object(Document, "html", lambda *given, sizing=False: html(*given)),
        patch.object(printing, "choose_styles", lambda page: read_styles()),
    ):
        whole, whole_layouts = print_and_count(document)
    (words, tops), (whole_words, whole_tops) = read_words(pdf), read_words(whole)
    assert sorted(words) == sorted(whole_words)
    assert sorted(tops) == pytest.approx(sorted(whole_tops), abs=1.5)  # pt
    assert layouts <= whole_layouts


def test_a_page_with_nothing_to_share_out_is_laid_out_once(cards):
    document = make_document(cards["calves"], "card", paper="a6")
    with patch.object(printing, "share_spare_height", lambda *given: {}):
        plain = replace(document, context=document.context | {"chart": None, "short_table": None})
        assert print_and_count(plain)[1] == 1


@pytest.mark.parametrize(
    ("style", "is_used"),
    [
        (".a .b { top: 0.5mm }", True),
        (".a .c { top: 0 }", False),
        (".c { top: 0.5mm } /* .a, p { */ .d, .e > p { top: 0 }", False),
        (".c, .b > p { top: 0 }", True),
        (".a:not(.c, .d) { top: 0 }", True),
        ('img[src$=".svg"] { top: 0 }', True),
        ("@page { margin: 0.5mm }", True),
    ],
)
def test_a_stylesheet_is_left_out_only_if_no_rule_can_match(style, is_used):
    with patch.object(style_choice, "read_styles", lambda: [style]):
        assert style_choice.choose_styles(fromstring('<p class="a"><b class="b"/></p>')) == [style] * is_used
