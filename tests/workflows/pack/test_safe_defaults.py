"""Inputs that could lead to a wrong or lost card without anyone asking for it."""

import json
import re
from io import StringIO

import pandas as pd
import pytest
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import Text

from fieldcard import api
from fieldcard.dataset.load import load_dataset
from fieldcard.dataset.split import split_dataset
from fieldcard.errors import InputError
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.stages import fit_and_verify
from tests.herd import DOSE, SPEC, edit, goats, pages, run, snapshot, text, write_card

pytestmark = pytest.mark.usefixtures("one_verdict_for_each_herd")
FORMULA = (
    'title = "T"\nname = "t"\ntarget = {{ column = "y", unit = "{unit}" }}\n[model]\nformula = "{formula}"\n'
    '[[measure]]\ncolumn = "x"\nrange = [{low}, 40]\n'
)


def formula(tmp_path, formula, more="", unit="kg", low=10):
    (tmp_path / "card.toml").write_text(FORMULA.format(formula=formula, unit=unit, low=low) + more)
    return api.build(tmp_path, out=tmp_path / "out", only="card").folder / "en/card.pdf"


def test_a_square_needs_no_power_key(tmp_path):
    printed = text(formula(tmp_path, "x^2 / 12"))
    assert "× ÷ 12 =" in printed and "52.083333" in printed and "Needs a calculator" not in printed


def test_a_temperature_may_be_below_zero(tmp_path):
    assert "−30 – 40" in text(formula(tmp_path, "1.8 * x + 32", unit="°F", low=-30))


def test_a_power_formula_must_say_how_its_values_apply(tmp_path):
    with pytest.raises(InputError, match="added or multiplied"):
        formula(tmp_path, "x^2.1", '[[adjust]]\ncolumn = "s"\ngroups = [["a"], ["b"]]\nvalues = [1, 1.2]')


def test_a_weight_of_zero_stops_the_build_with_a_keep_line(tmp_path):
    card = write_card(tmp_path)
    (card / "goats.csv").write_text(goats() + "60,50,doe,0\n")
    with pytest.raises(InputError, match=r"(?s)row 302.*keep = "):
        api.fit(card, out=tmp_path / "out")


@pytest.mark.parametrize("factor", [2.2046, 1 / 2.2046])
def test_a_herd_in_the_wrong_unit_gets_no_doses_until_it_is_confirmed(tmp_path, factor):
    card, herd = write_card(tmp_path, spec=SPEC + DOSE), pd.read_csv(StringIO(goats()))
    herd.assign(Weight=herd.Weight * factor).to_csv(card / "goats.csv", index=False)
    with pytest.raises(InputError, match="pounds in place of kilograms"):
        fit_and_verify(load_spec(card / "card.toml"), Options())
    edit(card / "card.toml", "[model]", "[model]\nunusual_weight = true")
    assert fit_and_verify(load_spec(card / "card.toml"), Options()).saved.rule().doses


def test_an_initial_beside_its_word_is_questioned(tmp_path):
    card = write_card(tmp_path, spec=SPEC.replace('groups = [["doe"], ["buck"]]', ""))
    (card / "goats.csv").write_text(goats().replace("buck", "B", 40))
    with pytest.raises(InputError, match='both "B" and "buck"'):
        api.fit(card, out=tmp_path / "out")


def test_pasted_copies_of_a_row_never_test_it(tmp_path):
    card = write_card(tmp_path)
    head, *rows = goats(200).splitlines()
    (card / "goats.csv").write_text("\n".join([head, *rows * 5]))
    train, test = split_dataset(load_dataset(load_spec(card / "card.toml")), 20, 42)
    assert len(test) == 200 and not {row % 200 for row in train.rows} & {row % 200 for row in test.rows}


def test_imperial_needs_a_unit_to_convert(tmp_path):
    card = write_card(tmp_path, spec=SPEC.replace('unit = "cm"', "").replace('unit = "kg"', ""))
    with pytest.raises(InputError, match="no unit here can be converted"):
        api.fit(card, out=tmp_path / "out", units="imperial")


@pytest.mark.parametrize("header", ["Girth (hands)", "Girth (kg)", "Sex (in)"])
def test_predict_refuses_a_unit_that_it_cannot_convert(tmp_path, header):
    card = write_card(tmp_path, spec=SPEC.replace('column = "Sex"', 'column = "Sex"\nunit = "cm"'))
    animal = {"Girth": 70, "Length": 60, "Sex": "doe"}
    animal[header] = animal.pop(header.split()[0])
    with pytest.raises(InputError, match='the card needs "cm"'):
        api.predict(api.fit(card, out=tmp_path / "out").folder, animal)


def test_a_dose_table_stops_where_the_cap_would_underdose(tmp_path):
    card = write_card(tmp_path, DOSE + "max_mg = 110\nsafe_range = [1.6, 2.4]")
    page = pages(api.build(card, out=tmp_path / "out", only="card").folder / "en/card.pdf")[-1]
    assert 55 < float(re.search(r"Give no dose above ([\d.]+) kg", page)[1]) <= 110 / 1.6


def test_no_translation_changes_the_units_of_a_dose(tmp_path):
    card = write_card(tmp_path, DOSE)
    (card / "fr.po").write_text('msgid "mL"\nmsgstr "L"\n\nmsgid "mg/kg"\nmsgstr "mg/lb"\n')
    outcome = api.build(card, out=tmp_path / "out", only="card", lang="fr", draft=True)
    page = pages(outcome.folder / "fr/card.pdf")[-1]
    assert "2 mg/kg" in page and " mL" in page and "mg/lb" not in page and " L " not in page


def test_a_new_translation_prints_as_a_draft_and_borrowed_words_need_work(tmp_path):
    card = write_card(tmp_path, spec=SPEC.replace("Goat weight", "Log weight"))
    for lang in ("so", "fr"):
        assert run("translate", card, "--lang", lang).exit_code == 0
        assert (
            run("build", card, "-o", tmp_path / "out", "--only", "card", "--lang", lang, "--draft").exit_code
            == 0
        )
    assert '#, fuzzy\nmsgid "Girth"' in (card / "fr.po").read_text(encoding="utf-8")


def test_a_signed_report_is_kept(tmp_path):
    card = write_card(tmp_path)
    report = api.build(card, out=tmp_path / "out", only="report").folder / "report.pdf"
    writer = PdfWriter(clone_from=report)
    writer.add_annotation(0, Text(rect=(9, 9, 99, 99), text="Approved"))
    writer.write(report)
    signed = report.read_bytes()
    api.build(card, out=tmp_path / "out", only="report")
    assert signed in snapshot(report.parent).values() and report.read_bytes() != signed


def test_previews_are_ours_only_if_we_made_them(tmp_path):
    card = write_card(tmp_path)
    folder = api.build(card, out=tmp_path / "out", only="card", png=True).folder
    (folder / ".manifest.json").unlink()
    (folder / "en/card-2.png").write_text("mine")
    edit(card / "card.toml", "anaesthetic", "relative")
    api.build(card, out=tmp_path / "out", only="card")
    assert [path.name for path in folder.rglob("*.png")] == ["card-2.png"]
    with pytest.raises(InputError, match="did not write it"):
        api.build(card, out=tmp_path / "out", only="card", png=True)


def test_a_paper_is_used_or_refused(tmp_path):
    card = write_card(tmp_path)
    outcome = api.build(card, out=tmp_path / "out", only="card", paper="a4")
    assert [round(page.mediabox.width) for page in PdfReader(outcome.folder / "en/card.pdf").pages] == [
        595
    ] * 2
    for paper in ("a6", "b5"):
        result = run("build", card, "--only", "sheet", "--paper", paper, "--json")
        assert result.exit_code == 2 and paper in json.loads(result.stdout)["error"]
