"""A measure that could be a difference in temperature is not converted as a reading."""

from pathlib import Path

import pytest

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
