import io
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from odf import number

from fieldcard.dataset.reading.header_units import find_stated_units, split_unit
from fieldcard.dataset.unit_systems import convert_dataset
from fieldcard.errors import InputError
from fieldcard.fit.published import build_formula_rule
from fieldcard.rule import Animals
from fieldcard.rule.units import convert
from fieldcard.spec.load import parse_spec
from tests.dataset.conftest import FREE_LEVELS
from tests.herd import goats

HERD = goats(40)
AGED = HERD.replace("doe", "2").replace("buck", "5")
FORMULA = """title = "T"
[model]
formula = "2 * {name}"
[[measure]]
column = "{name}"
unit = "{unit}"
range = [1, 10]
[target]
column = "Warming"
unit = "°C"
"""


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("body_mass_lb", ("body_mass", "lb")),
        ("girth_cm", ("girth", "cm")),
        ("Heart girth(cm)", ("Heart girth", "cm")),
        ("Age_months", ("Age", "months")),
        ("WeightLbs", ("Weight", "Lbs")),
        ("body_mass", ("body_mass", "")),
        ("Birth year", ("Birth year", "")),
        ("girth_min", ("girth_min", "")),
    ],
)
def test_a_header_gives_its_unit(header, parts):
    assert split_unit(header) == parts


def headed(header, old="Weight", text=HERD):
    return text.replace(old, f'"{header}"'), "", FREE_LEVELS.replace(f'"{old}"', f'"{header}"')


@pytest.mark.parametrize(
    "header",
    [
        "Weight (lbs.)",
        "Weight [t]",
        "Weight (Mg)",
        "Weight (arrobas)",
        "Weight (x100 kg)",
        "Weight (live, lb)",
        "weight_lbs",
        "WeightLbs",
        "weight_lbs_2019",
        "Weight (lb) at sale",
        "Weight in pounds",
        "Biomass_t",
        "Weight (kg/ha)",
        "Weight (st)",
        "Weight (cm)",
        "Weight (2019) (g)",
        "Weight (thousand kg)",
        "Weight/lb",
        "Weight / lbs",
        "Gewicht Pfund",
        "Poids en livres",
        "Вес в фунтах",
    ],
)
def test_another_unit_is_never_ignored(refusal, header):
    assert "not kg" in refusal(*headed(header))


@pytest.mark.parametrize(
    "header",
    [
        "Weight (Kg.)",
        "Weight (kilos)",
        "Weight (in kg)",
        "Weight (кг)",
        "Weight (live)",
        "Weight (kg, empty gut)",
        "Weight (2019)",
        "Body weight (BW)",
        "Weight (nearest 0.5 kg)",
        "Weight at 6 months",
        "Weight (day 30)",
        "weight_kgs",
        "Weight (1)",
        "Weight/kg",
    ],
)
def test_the_same_unit_or_a_remark_is_accepted(load, header):
    assert load(*headed(header)).actual.tolist() == load(HERD).actual.tolist()


def test_a_row_of_units_counts_too(refusal):
    assert "in lb, not kg" in refusal(HERD.replace("Weight\n", "Weight\ncm,cm,,lbs.\n"))


def test_a_unit_after_a_slash_is_a_unit_unless_it_makes_a_rate(load, refusal):
    assert "in mm, not cm" in refusal(HERD.replace("Girth", "Girth/mm"))
    assert "in months, not years" in refusal(AGED.replace("Sex", "Sex/months"), Sex='unit = "years"')
    assert [find_stated_units(header) for header in ("Price/kg", "Milk/day")] == [[], []]


def test_a_pound_of_several_sizes_is_converted_only_on_the_users_word(load, refusal):
    assert 'data_unit = "lb"' in refusal(*headed("Poids en livres"))
    found = load(*headed("Poids en livres"), **{"Poids en livres": 'data_unit = "lb"'})
    assert found.actual == pytest.approx(0.45359237 * load(HERD).actual)


def formatted(kind, code):
    """The herd as a workbook whose weights have this number format."""
    header, *rows = (line.split(",") for line in HERD.split())
    content = io.BytesIO()
    if kind == "xlsx":
        book = openpyxl.Workbook()
        book.active.append(header)
        for row in rows:
            book.active.append([*row[:3], float(row[3])])
            book.active.cell(book.active.max_row, 4).number_format = code
    elif kind == "xls":
        book, style = xlwt.Workbook(), xlwt.easyxf(num_format_str=code)
        sheet = book.add_sheet("herd")
        for top, row in enumerate([header, *rows]):
            for left, cell in enumerate(row):
                sheet.write(top, left, *((float(cell), style) if top and left == 3 else (cell,)))
    else:
        with pd.ExcelWriter(content, engine="odf") as writer:
            pd.DataFrame(rows, columns=header).to_excel(writer, index=False)
            writer.book.styles.addElement(style := number.NumberStyle(name="N1"))
            style.addElement(number.Number(decimalplaces=1))
            style.addElement(number.Text(text=code))
        return content.getvalue()
    book.save(content)
    return content.getvalue()


IN_POUNDS = {
    "units above": "cm,cm,,lb\n" + HERD,
    "stacked": "Body (cm),,,Pounds\n" + HERD,
    "title": "All weights in lb\n" + HERD,
    "two clauses": '"Tape in cm, scale in pounds"\n\nGoats\n' + HERD,
    "labelled": "Units:,lbs\n" + HERD,
    "footnote": HERD + "\nWeighed to the nearest 1 lb\n",
    "xlsx": formatted("xlsx", '0.0 "lb"'),
    "xlsx with escapes": formatted("xlsx", r"0.0\ \l\b"),
    "xls": formatted("xls", '0.0 "lbs"'),
    "ods": formatted("ods", " lb"),
    "cells": re.sub(r"(\d)\n", r"\1 lb\n", HERD),
}


@pytest.mark.parametrize("name", IN_POUNDS)
def test_pounds_that_are_stated_away_from_the_header_stop_the_build_until_converted(load, refusal, name):
    said = refusal(IN_POUNDS[name])
    assert "not kg" in said and 'data_unit = "lb"' in said
    found = load(IN_POUNDS[name], Weight='data_unit = "lb"')
    assert found.actual == pytest.approx(0.45359237 * load(HERD).actual)


@pytest.mark.parametrize(
    "title", ["Weights in kg", "Foot rot survey", "Pen G", "Goats over 40 lb", "Girth in cm; weight in kilos"]
)
def test_a_title_that_states_no_other_unit_stops_nothing(load, title):
    assert load(f"{title}\n{HERD}").actual.tolist() == load(HERD).actual.tolist()


def test_a_note_yields_to_the_header_and_binds_only_the_column_that_it_names(load, refusal):
    assert len(load("Converted from lb\n" + HERD.replace("Weight", "Weight (kg)"))) == 40
    assert len(load(formatted("xlsx", '0.0 "kg"'))) == len(load(formatted("xlsx", "General"))) == 40
    said = refusal("Girth in cm and length in mm\n" + HERD)
    assert '"Length" in goats.csv is in mm' in said and '"Girth"' not in said
    assert refusal("Girth and length in inches\n" + HERD).count("is in inches") == 2
    text, _, spec = headed("BW")
    assert "is in lb" in refusal("Weights in lb\n" + text.replace('"BW"', "BW,Birth weight"), spec=spec)


def test_data_unit_converts_a_known_unit_and_answers_for_an_unknown_one(load):
    tonnes = load(HERD.replace("Weight", "Weight (t)"), Weight='data_unit = "tonnes"')
    assert tonnes.actual == pytest.approx(1000 * load(HERD).actual)
    assert len(load(HERD.replace("Weight", "Weight (kilot)"), Weight='data_unit = "kg"')) == 40


def test_an_adjustment_has_a_unit_too(load, refusal):
    for header in ("Sex (months)", "Sex_months", "Sex (wks)"):
        assert "not years" in refusal(AGED.replace("Sex", header), Sex='unit = "years"')
    for header in ("Sex (yrs)", "Sex (1-5)", "Sex (0-20 y)"):
        assert len(load(AGED.replace("Sex", header), Sex='unit = "years"')) == 40


def test_a_unit_that_only_the_header_states_is_kept(load):
    text = AGED.replace("Weight", "Weight (lbs.)").replace("Sex", "Sex (months)")
    found = load(text, spec=FREE_LEVELS.replace('unit = "kg"', ""))
    assert (found.target.unit, found.level_units) == ("lb", {"Sex": "months"})
    assert load(HERD.replace("Sex", "Sex (M/F)")).level_units == {"Sex": ""}


@pytest.mark.parametrize(("kind", "fahrenheit"), [("difference", 19.8), ("reading", 51.8)])
def test_a_temperature_target_converts_as_the_spec_says(kind, fahrenheit):
    text = FORMULA.format(name="Flow", unit="L/min")
    with pytest.raises(InputError, match="Say which it is"):
        build_formula_rule(parse_spec(text, Path("card.toml")), "imperial")
    rule = build_formula_rule(parse_spec(f'{text}temperature = "{kind}"', Path("card.toml")), "imperial")
    assert rule.estimate(Animals({"Flow": np.array([5.5])}, {})) == pytest.approx([fahrenheit])


def test_a_temperature_in_a_file_converts_as_the_spec_says(load, refusal):
    spec = FREE_LEVELS.replace('"kg"', '"°C"')
    assert "Say which it is" in refusal(HERD, spec=spec, Weight='data_unit = "°F"')
    with pytest.raises(InputError, match="Say which it is"):
        convert_dataset(load(HERD, spec=spec), parse_spec(spec, Path("card.toml")), "imperial")
    lines = 'data_unit = "°F"\ntemperature = "difference"'
    found = load(HERD.replace("Weight", "Weight (°F)"), spec=spec, Weight=lines)
    assert found.actual == pytest.approx(load(HERD).actual / 1.8)


@pytest.mark.parametrize(("name", "fahrenheit"), [("Air", 50), ("temp_rise", 18), ("DeltaT", 18)])
def test_a_measure_is_a_reading_unless_its_name_says_otherwise(name, fahrenheit):
    (measure,) = parse_spec(FORMULA.format(name=name, unit="°C"), Path("card.toml")).measure
    assert convert(10.0, measure.unit, measure.unit.replace("C", "F")) == pytest.approx(fahrenheit)
