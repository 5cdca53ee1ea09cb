"""A measure that could be a difference in temperature is not converted as a reading."""

from pathlib import Path

import pandas as pd
import pytest

from fieldcard import api
from fieldcard.errors import InputError
from fieldcard.spec.load import parse_spec

SPEC = """
title = "Goat weight"
data = { file = "goats.csv" }
target = { column = "Weight", unit = "kg" }
[[measure]]
unit = "°C"
"""


@pytest.mark.parametrize(
    ("settings", "span", "unclear"),
    [
        ('column = "Fever"\nlabel = "Degrees above normal"', (0, 40), True),
        ('column = "Temp"\nhow = "Subtract the air\'s from the skin\'s."', (5, 30), True),
        ('column = "Fever"', (0, 4), True),
        ('column = "Body temperature"\nrange = [-1, 4]', None, True),
        ('column = "Fever"\ntemperature = "difference"', (0, 4), False),
        ('column = "Fever"', (37, 42), False),
        ('column = "Temp"', (-5, 30), False),
        ('column = "air_temp"\nhow = "In shade, 2 m above the ground."', (0, 10), False),
    ],
)
def test_words_and_range_decide(settings, span, unclear):
    (measure,) = parse_spec(SPEC + settings, Path("card.toml")).measure
    assert measure.is_unclear(measure.unit, span) == unclear


def test_a_file_in_other_degrees_is_not_converted_on_a_guess():
    with pytest.raises(InputError, match="Say which it is"):
        parse_spec(SPEC + 'column = "Fever"\ndata_unit = "°F"\nrange = [0, 4]', Path("card.toml"))


def saved_rule(folder, settings):
    (folder / "card.toml").write_text(
        'title = "T"\ntarget = { column = "Loss", unit = "kg" }\nmodel = { formula = "2 * Fever + 10" }\n'
        f'[[measure]]\ncolumn = "Fever"\nunit = "°C"\n{settings}',
        encoding="utf-8",
    )
    assert not api.fit(folder, out=folder / "out").error
    return folder / "out" / folder.name


@pytest.mark.parametrize("span", ["[0, 30]", "[18, 42]"])
def test_a_saved_rule_converts_no_degrees_on_a_guess(tmp_path, span):
    rule = saved_rule(tmp_path, f"range = {span}")
    herd = pd.DataFrame({"Fever": [36, 45], "Loss": [50, 60]})
    headed = herd.rename(columns={"Fever": "Fever (°F)"})
    for attempt in (
        lambda: api.predict(rule, headed),
        lambda: api.validate(rule, headed),
        lambda: api.validate(rule, herd, unit={"Fever": "°F"}),
    ):
        with pytest.raises(InputError, match=r"A reading and a difference.*Convert the column"):
            attempt()
    assert api.predict(rule, {"Fever (°C)": 20}).estimate == [50]


@pytest.mark.parametrize(
    ("settings", "fahrenheit", "estimate"),
    [
        ('range = [0, 30]\ntemperature = "difference"', 36, 50),
        ('range = [0, 42]\ntemperature = "reading"', 104, 90),
    ],
)
def test_a_saved_rule_converts_degrees_that_are_beyond_doubt(tmp_path, settings, fahrenheit, estimate):
    assert api.predict(saved_rule(tmp_path, settings), {"Fever (°F)": fahrenheit}).estimate == [estimate]
