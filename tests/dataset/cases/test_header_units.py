from pathlib import Path

import numpy as np
import pytest

from fieldcard.dataset.reading.table import split_unit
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
    ],
)
def test_the_same_unit_or_a_remark_is_accepted(load, header):
    assert load(*headed(header)).actual.tolist() == load(HERD).actual.tolist()


def test_a_row_of_units_counts_too(refusal):
    assert "in lb, not kg" in refusal(HERD.replace("Weight\n", "Weight\ncm,cm,,lbs.\n"))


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
