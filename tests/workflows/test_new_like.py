"""`new --like` starts from another card."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pdfplumber
import pytest
from click.testing import CliRunner
from PIL import Image

from fieldcard.cli import cli, new
from fieldcard.spec import load_spec
from tests.herd import run

LABEL = {
    'drug = ""': 'drug = "Examplazole"',
    "ml = 0": "ml = 25",
    "kg = 0": "kg = 10",
    "[0, 0]": "[7.5, 20]",
    "step = 0": "step = 1",
    'route = ""': 'route = "By mouth"',
    'side = ""': 'side = "high"',
    '"?"': "7",
    'by = ""': 'by = "Dr Mushi"',
    "PLACE": "Kajiado, Kenya",
}


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FIELDCARD_DATA", raising=False)


def start(headers, *options, scales=(1, 1, 1), typed=None):
    """Run `new` on 45 goats, with these headers for their girth, length and weight."""
    random = np.random.RandomState(1)
    girth = random.uniform(55, 88, 45).round()
    length = (0.85 * girth + random.normal(0, 3, 45)).round()
    weight = 0.92 * girth**2 * length / 10838 * random.normal(1, 0.07, 45)
    herd = {
        h: (v * s).round(1) for h, v, s in zip(headers, (girth, length, weight), scales, strict=True) if h
    }
    pd.DataFrame({"Sex": random.choice(["M", "F"], 45), **herd}).to_excel("herd.xlsx", index=False)
    return CliRunner().invoke(
        cli, ["new", "herd.xlsx", "--like", "goats", "-o", "ours", *options], input=typed
    )


def fill_in(blanks):
    path = Path("ours/card.toml")
    text = re.sub(r"(?m)^# (?=\[\[dose|(?!credit|organisation)\w+ = )", "", path.read_text(encoding="utf-8"))
    for blank, value in blanks.items():
        text = text.replace(blank, value)
    path.write_text(text, encoding="utf-8")
    Image.new("RGB", (60, 30), "green").save("ours/logo.png")


def test_a_goat_spreadsheet_becomes_a_swahili_dosing_card_with_a_logo():
    assert start(["HG (cm)", "Body length", "Uzito (kg)"]).exit_code == 0
    assert load_spec(Path("ours/card.toml")).adjust[0].names == {"M": "Male", "F": "Female"}
    fill_in(LABEL)
    built = run("build", "ours", "--lang", "sw", "--only", "card")
    assert built.exit_code == 0 and "so the card uses it" in built.output, built.output
    with pdfplumber.open("output/ours/sw/card.pdf") as pdf:
        logos = pdf.pages[0].images
        text = " ".join(" ".join(page.extract_text() for page in pdf.pages).split())
    for words in ("mbuzi", "wanyama wa Kajiado", "Examplazole", "Dr Mushi", "Extension, imerekebishwa"):
        assert words in text
    assert logos and "Girth" not in text


@pytest.mark.usefixtures("blank_pdfs")
def test_a_copy_takes_doses_with_no_data_but_not_blank_ones():
    assert run("new", "--like", "cattle", "-o", "ours").exit_code == 0
    assert "Hereford" in load_spec(Path("ours/card.toml")).card.population
    fill_in({})
    assert run("build", "ours", "--only", "card").exit_code == 2
    fill_in(LABEL)
    built = run("build", "ours", "--only", "card")
    assert built.exit_code == 0 and "Examplazole" in built.output, built.output


INCHES = (1 / 2.54, 1 / 2.54, 1)


@pytest.mark.parametrize(
    ("headers", "scales", "message"),
    [
        (["Girth", "Length", "Weight"], INCHES, "--unit Girth=UNIT"),
        (["Girth (cm)", "Length (cm)", "Weight (kg)"], INCHES, "unlikely in cm"),
        (["Girth (cm)", "Length (cm)", "Weight"], (1, 1, 2.2), "--unit Weight=UNIT"),
        (["Girth (cm)", "Length (cm)", "Weight"], (1, 1, 1.6), "gives no unit"),
        (["Tape", "Length", "Weight"], (1, 1, 1), "--match Girth=COLUMN"),
        (["HG", "Chest girth", "Weight"], (1, 1, 1), "could each be"),
        (["Girth", "Length", "Weight (estimated)"], (1, 1, 1), "Weight"),
        (["Length (cm)", "Girth (cm)", "Weight (kg)"], (1, 1, 1), "may be swapped"),
    ],
)
def test_a_doubt_stops_it(headers, scales, message):
    result = start(headers, scales=scales)
    assert result.exit_code == 2 and message in result.output and not Path("ours").exists()


def test_every_doubtful_column_is_named_at_once():
    said = start(["Tape", "Stick", "Scale"]).output
    assert all(f"--match {name}=COLUMN" in said for name in ("Girth", "Length", "Weight"))


@pytest.mark.parametrize("weight", ["Live wt, kg", "Goat weight (kg)"])
def test_short_headers_are_known(weight):
    start(["Chest circ. (cm)", "Body Len. [cm]", weight])
    spec = load_spec(Path("ours/card.toml"))
    assert [m.column for m in (*spec.measure, spec.target)] == ["Chest circ. (cm)", "Body Len. [cm]", weight]
    assert spec.data.sources[0].file == "../herd.xlsx"


def test_columns_that_look_swapped_can_be_insisted_on():
    result = start(["Length", "Girth", "Weight"], "--match", "Girth=Girth", "--match", "Length=Length")
    assert result.exit_code == 0 and "may be swapped" in result.output


def test_a_row_that_was_typed_twice_is_named():
    rows = [f"K{g},{g},{g - 9},{g * g * (g - 9) / 10838 + g % 3:.1f}" for g in range(60, 80)]
    Path("herd.csv").write_text("\n".join(["Tag,Girth,Length,Weight", *rows, rows[3]]))
    assert "repeated, tag and all, in row 22." in run("new", "herd.csv", "--like", "goats").output


def test_it_asks_at_a_terminal(monkeypatch):
    monkeypatch.setattr(new, "_at_terminal", lambda: True)
    start(["Tape", "Urefu wa mwili (in)", "LW (kg)"], scales=INCHES, typed="tape\ninches\n")
    spec = load_spec(Path("ours/card.toml"))
    assert [(m.name, m.unit, m.data_unit) for m in spec.measure] == [
        ("Girth", "cm", "inches"),
        ("Length", "cm", "in"),
    ]
    assert spec.compare[0].formula == "Tape^2 * Urefu wa mwili (in) / 10838"


def test_a_measure_can_be_missing():
    start(["Girth (cm)", "", "Weight (kg)"], "--match", "Length=none")
    spec = load_spec(Path("ours/card.toml"))
    assert len(spec.measure) == 1 and not spec.compare


def test_donkeys_weighed_in_kg_and_headed_as_pounds_are_refused():
    rows = "".join(f"{girth},{3 * girth - 189}\n" for girth in range(95, 130))
    for unit, status in (("lb", 2), ("kg", 0)):
        Path("herd.csv").write_text(f"Girth (cm),Weight ({unit})\n{rows}")
        started = run("new", "herd.csv", "--like", "donkeys-tape", "-o", unit)
        assert started.exit_code == status and ("usual weight" in started.output) == bool(status)
