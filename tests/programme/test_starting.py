"""Start a programme, and translate it."""

import re
import shutil
from dataclasses import replace

import pytest

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.language.po import read_po, write_po
from fieldcard.spec.programme.load import load_programme
from tests.herd import run
from tests.programme.examples import TEXT, write_programme


def test_a_new_programme_names_its_cards_and_its_blanks_are_no_doses(tmp_path):
    shutil.copytree(CARDS / "zebu", tmp_path / "ours")
    arguments = "new", "--programme", "--like", "goats", "--like", tmp_path / "ours", "-o", tmp_path / "kit"
    assert run(*arguments).exit_code == 0
    path = tmp_path / "kit/programme.toml"
    assert [each.card for each in load_programme(path).species] == ["goats", "../ours"]

    text = re.sub(r"^# (?=\[\[|\w+ = )(?!logo)", "", path.read_text(), flags=re.MULTILINE)
    path.write_text(text)
    with pytest.raises(api.InputError, match="mg_per_kg"):
        load_programme(path)
    assert "never overwritten" in run(*arguments).output and path.read_text() == text


def test_one_translation_covers_every_page(tmp_path):
    text = TEXT.replace('"goats"', '"zebu"').replace("title =", 'languages = ["so"]\ntitle =')
    folder = write_programme(tmp_path / "valley", text[: text.rindex("[[species]]")])
    done = api.translate(folder, "so", sheet_out=tmp_path / "so.xlsx")
    catalogue = read_po(done.file)
    assert {"Zebu weight", "Drugs in your kit", "Signature and stamp"} <= catalogue.entries.keys()
    # A check makes each page and refuses any gap in its text, but prints nothing.
    with pytest.raises(api.InputError, match="has no translation"):
        api.build(folder, out=tmp_path / "out", check=True)
    entries = {s: replace(e, forms=(e.plural or s,) * len(e.forms)) for s, e in catalogue.entries.items()}
    done.file.write_text(write_po(replace(catalogue, entries=entries)), encoding="utf-8")
    with pytest.raises(api.VerificationError, match="is out of date"):
        api.build(folder, out=tmp_path / "out", check=True)
