import numpy as np
import pytest

from fieldcard.errors import InputError
from fieldcard.rule import Adjustment, Group, Levels
from fieldcard.rule.card import read_rule
from fieldcard.rule.digits import plain
from fieldcard.rule.levels import level_key, level_span
from fieldcard.rule.units import convert


@pytest.mark.parametrize(
    "spellings", [("3", "3.0", "3,0", " 3 ", 3.0), ("2-5", "2–5", "2 - 5"), ("Male", "male ")]
)
def test_spellings_of_a_level_agree(spellings):
    assert len({level_key(spelling) for spelling in spellings}) == 1


def test_levels_sort_by_their_numbers():
    assert sorted([">20", "10-15", "<2", "5-10", "2-5"], key=level_span) == [
        "<2",
        "2-5",
        "5-10",
        "10-15",
        ">20",
    ]


def test_a_number_finds_its_band():
    age = Adjustment("Age", (Group(("<2",)), Group(("2-5",)), Group(("5-20", ">20"))), 2)
    names = ("1.9", "2", "4.9", "5", "20", "31", "old")
    assert age.group_of(Levels(names, np.array([*range(7), -1]))).tolist() == [0, 1, 1, 1, 2, 2, -1, -1]


@pytest.mark.parametrize(
    ("value", "places", "text"),
    [
        (2.5, 0, "3"),
        (-0.2, 0, "0"),
        (0.00012, None, "0.00012"),
        (0.1 + 0.2, None, "0.3"),
        (1234, -2, "1200"),
        (1e15, None, "1" + "0" * 15),
    ],
)
def test_digits_are_as_people_write_them(value, places, text):
    assert plain(value, places) == text


def test_units_follow_their_definitions():
    assert convert(1.0, "inches", "cm") == pytest.approx(2.54)
    assert convert(1.0, "lb", "g") == pytest.approx(453.59237)
    assert convert(100.0, "°C", "°F") == pytest.approx(212)
    with pytest.raises(InputError, match="cannot be converted"):
        convert(1.0, "kg", "cm")


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "damaged"), ("[]", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 9}', "newer")],
)
def test_a_bad_rule_file_is_named(tmp_path, content, message):
    (tmp_path / "rule.json").write_text(content)
    with pytest.raises(InputError, match=rf"rule\.json.*{message}"):
        read_rule(tmp_path)


@pytest.mark.parametrize("number", ["0", "0.0", "100", "100.00", "-2.50", "1.000", "007", "0.125", "-0.0"])
def test_a_plain_number_has_the_key_of_its_padded_spelling(number):
    assert level_key(number) == level_key(f" {number} ")
    assert level_span(number) == (float(number), float(number))
