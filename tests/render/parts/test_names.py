"""A tick box's label must take in just the values that the rule gives to that box."""

import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.parts.names import Names
from fieldcard.rule import Adjustment, Group
from fieldcard.rule.wording import ColumnWording


def names(column, unit=""):
    return Names(Words(Language()), {column: ColumnWording(column, column)}, {column: unit})


def labels(*groups):
    adjustment = Adjustment("Sex", tuple(Group(tuple(levels)) for levels in groups), 0)
    return adjustment, [names("Sex").group(adjustment, group).striptags() for group in adjustment.groups]


@pytest.mark.parametrize(
    ("groups", "printed"),
    [
        ([["<2"], ["2-5"], ["5-10", ">10"]], ["<2", "2–5", ">5"]),
        ([["2-5"], ["5-10"]], ["2–5", ">5–10"]),
        ([["<1", "1", "2"], ["3", "4"]], ["≤2", "3–4"]),
        ([["1", "3"], ["2", "unknown"]], ["1 / 3", "2 / unknown"]),
        ([["1.5", "2", "2.5"], ["3"]], ["1.5–2.5", "3"]),
        ([["0-2", "10-15"], ["15-20"]], ["0–2 / 10–15", ">15–20"]),
        ([["1,000-2,000"], ["2.000-3.000"]], ["1,000-2,000", "2.000-3.000"]),
        ([["<-5"], [">=7"], ["9+"]], ["<−5", "≥7", "9+"]),
    ],
)
def test_labels(groups, printed):
    assert labels(*groups)[1] == printed


def takes_in(label, value):
    tests = {"<": value.__lt__, "≤": value.__le__, ">": value.__gt__, "≥": value.__ge__, "": value.__eq__}
    for part in label.split(" / "):
        sign, low, high = re.fullmatch(r"([<≤>≥]?)(\d+)(?:–(\d+))?", part).groups()
        if tests[sign or "≥"](int(low)) and value <= int(high) if high else tests[sign](int(low)):
            return True
    return False


@given(
    st.sampled_from(
        [["<2", "2-5", "5-10", "10-15", ">15"], ["<1", "1", "2", "3", ">3"], ["1", "2", "3", "4", "6"]]
    ),
    st.sets(st.integers(1, 4), min_size=1),
)
def test_every_value_falls_under_the_label_of_its_own_box_and_no_other(levels, cuts):
    edges = [0, *sorted(cuts), 5]
    adjustment, printed = labels(*(levels[a:b] for a, b in pairwise(edges)))
    for value, box in enumerate(adjustment.groups_of([str(n) for n in range(20)])):
        assert box < 0 or [i for i, label in enumerate(printed) if takes_in(label, value)] == [box]


@pytest.mark.parametrize(
    ("column", "printed"),
    [("Girth (mm)", "Girth (in)"), ("girth_cm", "Girth (in)"), ("Girth (%)", "Girth (%) (in)")],
)
def test_a_heading_names_one_unit(column, printed):
    assert names(column, "in").heading(column).striptags() == printed


@pytest.mark.parametrize(
    ("header", "printed"),
    [
        ("body.weight", "Body weight"),
        ("heart_girth_cm", "Heart girth"),
        ("bodyLength", "Body length"),
        ("Body.Length.2.5", "Body length 2.5"),
        ("MUACLeft", "MUAC left"),
        ("left_muac", "Left MUAC"),
        ("soil_pH", "Soil pH"),
        ("poids_à_jeun", "Poids à jeun"),
        *((same, same) for same in ("BCS", "pH", "h", "x1", "Wt. of Jersey calf", "محيط الصدر", "_")),
    ],
)
def test_a_raw_header_is_tidied(header, printed):
    assert names(header, "cm").column(header) == printed


def test_a_label_is_printed_as_it_was_written():
    named = Names(Words(Language()), {"w": ColumnWording("w", "eGFR.adj")}, {"w": ""})
    assert named.column("w") == "eGFR.adj"


@pytest.mark.parametrize("source", ["body.weight", "Body weight"])
def test_a_translation_of_the_header_or_of_its_tidy_form_is_used(source):
    words = Words(Language("fr", messages={source: ("Poids vif",)}))
    assert replace(names("body.weight"), words=words).column("body.weight") == "Poids vif"
    assert list(words.used) == [source] and not words.missing
