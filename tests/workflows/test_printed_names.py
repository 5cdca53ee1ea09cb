import html
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from fieldcard.api import fit as fit_card
from fieldcard.api import predict, recalibrate, validate, verify
from fieldcard.bundled import CARDS, find_spec
from fieldcard.errors import InputError
from fieldcard.language.load import load_language
from fieldcard.output.form import form as print_form
from fieldcard.render.pages.form import FormColumns, build_form
from fieldcard.rule.card import read_rule
from fieldcard.spec import load_spec
from fieldcard.workflows.pack.printable import describe_languages
from tests.pages import assets_of

KENYA = CARDS / "donkeys" / "rule.json"
RULE = Path("output/goats/rule.json")
SPEC = """title = "Goats"
[target]
column = "live_weight"
unit = "kg"
[[measure]]
column = "hg"
label = "Heart girth"
unit = "cm"
range = [60, 100]
[[adjust]]
column = "Kind"
groups = [["A"], ["B"]]
names = { A = "Dairy", B = "Meat" }
values = [0, 10]
[model]
formula = "hg - 30"
adjust = "add"
citation = "A handbook"
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make_goats(**somali):
    Path("goats").mkdir()
    Path("goats/card.toml").write_text(SPEC)
    Path("goats/so.po").write_text("".join(f'msgid "{a}"\nmsgstr "{b}"\n\n' for a, b in somali.items()))
    fit_card("goats")


@pytest.mark.parametrize("units", ["metric", "imperial"])
@pytest.mark.parametrize("code", ["am", "ar", "en", "es", "fr", "hi", "pt", "sw"])
def test_a_form_in_any_language_is_read_back(code, units):
    spec = load_spec(find_spec("donkeys"))
    form = build_form(
        FormColumns.of(read_rule(KENYA).rule(units)),
        assets_of(spec),
        "a4",
        load_language(code, describe_languages(spec)),
    )
    headings = [html.unescape(h) for h in re.findall("<th(?: [^>]*)?>([^<]*)", form.html(form.layouts[0]))]
    assert not form.words.missing
    cm, kg = (1, 1) if units == "metric" else (2.54, 0.45359237)
    rows = [
        f"{n},x,{(100 + n) / cm:.2f},{(80 + n) / cm:.2f},3,5-10,{(103 + 3 * n) / kg:.1f}"
        for n in range(1, 31)
    ]
    Path("typed.csv").write_text("\n".join([",".join(headings), *rows]), encoding="utf-8")
    found = validate(KENYA, "typed.csv")
    assert (found.score.within, found.score.over, found.score.under) == (30, 0, 0)


def test_labels_and_names_are_read_in_the_specs_own_translations():
    make_goats(Kind="Nooc", Dairy="Caano", Meat="Hilib")
    animals = {"Mzingo wa kifua (cm)": 80, "Nooc": ["hilib", "Caano", "Meat", "A"], "Live weight (kg)": 60}
    assert predict(RULE, animals).difference.tolist() == [0, 10, 0, 10]
    with pytest.raises(InputError, match='"so" translation is not ready'):
        print_form("goats", Path("output"), "a4", "so")


@pytest.mark.usefixtures("blank_pdfs")
def test_a_local_card_keeps_the_spellings_of_its_file():
    make_goats(Dairy="Caano", Meat="Hilib")
    verify("goats")
    rows = [f"{1.1 * (g - 30 + g % 2 * 10):.1f},{g},{('Caano', 'Hilib')[g % 2]}" for g in range(60, 100)]
    Path("typed.csv").write_text("\n".join(["Live weight (kg),Heart girth (cm),Kind", *rows]))
    assert not recalibrate(RULE, "typed.csv", "local", "Made for ours.").error
    assert tomllib.loads(Path("local/card.toml").read_text())["adjust"][0]["spellings"]["Hilib"] == "B"


def test_spellings_that_share_a_box_can_share_a_name():
    Path("card.toml").write_text(
        SPEC.replace('["B"]', '["B", "Beef"]').replace("B = ", 'Beef = "Meat", B = ')
    )
    fit_card("card.toml")
    rule = next(Path("output").rglob("rule.json"))
    assert predict(rule, {"hg": 80, "Kind": "Meat", "live_weight": 60}).difference.tolist() == [0]


def test_options_take_the_printed_labels():
    make_goats()
    Path("ours.csv").write_text(
        "Tape,Kind,live_weight\n" + "".join(f"{g},A,{g * 2.54 - 30}\n" for g in range(25, 39))
    )
    found = validate(RULE, "ours.csv", column={"heart girth": "Tape"}, unit={"Heart girth": "in"})
    assert found.columns["hg"] == "Tape" and found.score.within == 14


def test_a_doubt_is_named():
    make_goats(Dairy="Ri", Meat="Ri")
    with pytest.raises(InputError, match='"Ri" is the name of more than one level: "A", "B"'):
        predict(RULE, {"hg": 80, "Kind": "Ri"})
    with pytest.raises(InputError, match='more than one column for "hg": "Heart girth", "Tour de poitrine"'):
        predict(RULE, {"Heart girth": 80, "Tour de poitrine": 90, "Kind": "A"})


def test_the_usual_animal_needs_no_translations():
    animal = {"Girth": "116", "Length": "96", "BCS": "3", "Age": "7"}
    code = f"from fieldcard.api import predict; predict({str(KENYA)!r}, {animal})"
    code += "; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"polib", "markupsafe"} & set(loaded)
