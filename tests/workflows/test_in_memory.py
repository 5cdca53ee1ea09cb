"""`new`, `form` and `translate` work on values, and the API writes what they give."""

import io
import tomllib
from pathlib import Path

import pandas as pd
import pdfplumber
import pytest
from openpyxl import load_workbook

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.card_files import NamedFile
from fieldcard.spec import load_spec
from fieldcard.workflows.form import make_form
from fieldcard.workflows.new.request import NewRequest
from fieldcard.workflows.new.start import start_card
from fieldcard.workflows.pack.printable import describe_languages
from fieldcard.workflows.pack.stages import FittedCard
from fieldcard.workflows.translate import list_printed_text, update_translation
from tests.herd import goats


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_card_goes_from_bytes_to_a_translation_with_no_file():
    data = NamedFile("herd.csv", goats(200).encode())
    card = start_card(NewRequest(data, measure=["Girth", "Length"], unit={"Weight": "kg"}))
    assert card.settings == tomllib.loads(card.files["card.toml"].decode())
    assert [note.values for note in card.notes] == [{"columns": ["Girth", "Length"]}]
    spec = api.make_spec(card.settings | {"verify": {"tolerance": 20}}, card.files)
    pack = api.make_pack(spec, to="phone")
    assert start_card(NewRequest(like=spec)).files["animals.csv"] == data.content

    printed = list_printed_text(FittedCard(pack.rule, pack.verification), "so", form=True)
    book = load_workbook(io.BytesIO(update_translation(describe_languages(spec, "so"), printed).workbook))
    next(row for row in book.active if row[0].value == "Girth")[2].value = "Laab"
    book.save(sheet := io.BytesIO())
    done = update_translation(describe_languages(spec, "so"), printed, NamedFile("so.xlsx", sheet.getvalue()))
    assert b'msgid "Girth"\nmsgstr "Laab"' in done.po
    assert done.progress.untranslated == done.progress.entries - 1 and not list(Path().iterdir())


def test_a_saved_card_gives_the_form_that_its_spec_gives():
    def read(pdf):
        with pdfplumber.open(io.BytesIO(pdf)) as file:
            return [page.extract_text() for page in file.pages]

    saved, spec = api.read_rule(CARDS / "donkeys"), load_spec(CARDS / "donkeys/card.toml")
    pages = read(make_form(saved, lang="sw"))
    assert saved.rule().code in pages[0] and pages == read(api.form(spec.path, lang="sw").read_bytes())


def test_the_api_writes_a_data_frame_beside_its_new_spec():
    frame = pd.read_csv(io.StringIO(goats()))
    api.new(frame, measure="Girth", out="ours")
    assert pd.read_csv("ours/animals.csv").equals(frame)
    assert [measure.column for measure in load_spec(Path("ours/card.toml")).measure] == ["Girth"]
    api.new(formula="y = 2 * x", range={"x": (1, 5.5)}, out="twice")
    assert load_spec(Path("twice/card.toml")).measure[0].range == (1, 5.5)
    assert "goats" in [card.name for card in api.list()]
    with pytest.raises(api.InputError, match='"range" has no use'):
        api.new(frame, range={"Girth": (1, 2)})
