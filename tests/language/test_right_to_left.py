"""Figures keep their order on a right-to-left page."""

import re

import pytest
from markupsafe import escape

from fieldcard.language.language import Language
from fieldcard.language.words import Words


def runs(text):
    html = Words(Language("ar", rtl=True), "ar").text(text)
    return re.findall(r'<span class="ltr[^"]*" dir="ltr">(.*?)</span>', html)


@pytest.mark.parametrize(
    "figures",
    ["1/2", "1 1/2", "1½", "1:10", "08:30", "1 250", "3 - 5", "°C", "-5 °C", "1 mL/10 kg", "Oxy 10% LA"],
)
def test_figures_are_one_run(figures):
    assert runs(f"أعط {figures} للهزيل") == [figures]


def test_a_comparison_stays_between_its_sides():
    assert runs("المحيط < 60 سم") == ["60"]
    assert runs("< 60") == [escape("< 60")]


def test_a_list_is_read_from_the_right():
    assert runs("اللحم 14، 4, 3") == ["14", "4", "3"]
