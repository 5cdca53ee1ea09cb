"""Read the band from the front of a finished dosing card, and hold it against `predict`."""

import re
import shutil
from base64 import b64decode
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.fingerprint import fingerprint
from fieldcard.render.drawing.measured_animal import trim_drawing
from tests.herd import KIT

from .random_cards import adjustment, card
from .reader.band_tables import find_in_grid, read_grids, read_lists
from .reader.page import open_pages
from .test_same_band import DOSE


def build(folder, text, only="card", **options):
    (folder / "card.toml").write_text(text)
    built = api.build(folder / "card.toml", out=folder / "out", only=only, **options)
    return built, open_pages(next(built.folder.rglob("card.pdf")))


def predict_bands(built, animals, **options):
    return [None if np.isnan(band) else band for band in api.predict(built.folder, animals, **options).band]


def list_pairs(first, second, step=1):
    """List every pair of marks in these ranges, and one step beyond."""
    marks = (np.arange(low - step, high + 1.5 * step, step) for low, high in (first, second))
    return [each.ravel() for each in np.meshgrid(*marks)]


@pytest.mark.parametrize(("lang", "units"), [("en", "metric"), ("ar", "imperial")])
def test_the_goat_grid_gives_the_band_of_predict_at_every_mark(tmp_path, lang, units):
    shutil.copy(CARDS / "goats/goat.svg", tmp_path)
    spec = (CARDS / "goats/card.toml").read_text() + "[[dose]]" + KIT.split("[[dose]]")[1]
    built, pages = build(tmp_path, spec, ("card", "pictures"), lang=lang, units=units)
    girth, length = built.rule.rule(units).measures
    a, b = list_pairs((girth.low, girth.high), (length.low, length.high), girth.step)
    expected = predict_bands(built, {"Girth": a, "Length": b}, units=units)
    assert len(set(expected)) > 6 and 0.2 < expected.count(None) / len(a) < 0.8
    for printed in (pages, open_pages(next(built.folder.rglob("pictures.pdf")))):
        (grid,) = read_grids(printed, rtl=lang == "ar")
        assert [find_in_grid(grid, *pair) for pair in zip(a, b, strict=True)] == expected
    if lang == "en":
        front, back = pages
        assert "Calculate" not in front.text and "Give the dose for that band" in back.text
        assert all(words in front.text for words in ("Do not use", "45–105", "40–90", "nearest 1"))
        *example, band = map(float, re.search(r"Example: A (\d+) B (\d+) → Band (\d+)", front.text).groups())
        assert find_in_grid(grid, *example) == band


def test_ticked_numbers_shift_a_measure_where_that_is_exact(tmp_path):
    effects = {"thin": -14, "usual": 0, "fat": 18}
    more = DOSE + adjustment("Build", effects)
    built, pages = build(tmp_path, card("4 * a + 2 * b - 330", [(100, 120), (80, 99)], more=more))
    (grid,) = read_grids(pages)
    shifts = re.search(r"thin (\S+ ?\d) usual (\d) fat (\S+)", pages[0].text).groups()
    a, b = list_pairs((101, 119), (81, 98))
    for level, shift in zip(effects, shifts, strict=True):
        totals = b + float(shift.replace("−", "-").replace(" ", ""))
        found = [find_in_grid(grid, *pair) for pair in zip(a, totals, strict=True)]
        assert found == predict_bands(built, {"a": a, "b": b, "Build": level})


def test_boxes_choose_a_grid_where_no_shift_is_exact(tmp_path):
    effects = {"doe": 1, "buck": 1.13}
    more = f'adjust = "multiply"\n{DOSE}{adjustment("Sex", effects)}'
    built, pages = build(tmp_path, card("a^2 * b / 10840", [(100, 112), (80, 99)], more=more))
    text = " ".join(page.text for page in pages)
    assert [*dict.fromkeys(re.findall(r"Sex (doe|buck)", text.split("→ Band")[1]))] == [*effects]
    a, b = list_pairs((100, 112), (80, 99))
    for grid, level in zip(read_grids(pages), effects, strict=True):
        found = [find_in_grid(grid, *pair) for pair in zip(a, b, strict=True)]
        assert found == predict_bands(built, {"a": a, "b": b, "Sex": level})


def test_ranges_give_the_band_of_predict_at_every_tenth(tmp_path):
    ages, builds = {"young": -21, "adult": 0}, {"thin": -14, "usual": 0, "fat": 18}
    more = DOSE + adjustment("Age", ages) + adjustment("Build", builds)
    built, pages = build(tmp_path, card("4.55 * a - 409", [(128, 175)], more=more))
    assert "Tick the animal’s table" in pages[0].text
    girths = np.arange(1279, 1752) / 10
    columns = [column for table in read_lists(pages[:-1]) for column in table]
    for column, (age, level) in zip(columns, product(ages, builds), strict=True):
        found = [next((band for low, high, band in column if low <= x <= high), None) for x in girths]
        assert found == predict_bands(built, {"a": girths, "Age": age, "Build": level})


def test_the_steps_stay_on_a_card_whose_band_table_fails(tmp_path):
    built, pages = build(tmp_path, card("a^2 * b / 10840", [(100, 600), (100, 500)], more=DOSE))
    assert "over 1,200 numbers" in built.verification.systems["metric"].aids["band table"].reason
    assert "Calculate" in pages[0].text


def test_short_steps_take_one_line_and_end_with_a_round_answer(tmp_path):
    front, _ = open_pages(api.build("goats", out=tmp_path, only="card").folder / "en/card.pdf")
    assert re.search(r"33\.735467.*about 34 kg", front.text)
    assert len({round(run.baseline) for run in front.runs if run.text in ("×", "÷", "=") and run.bold}) == 1


def test_a_ready_drawing_shows_only_the_measures_that_are_used():
    drawing, marks = (CARDS / "goats/goat.svg").read_bytes(), {"Girth": (46.7, 30.6), "Length": (60.8, 50)}
    wording = SimpleNamespace(drawing=fingerprint(drawing), of=lambda name: SimpleNamespace(mark=marks[name]))
    tape, arrow = b'stroke-width="13"', b'stroke-width="5"'
    girth, length = (b64decode(trim_drawing(wording, [name]).split(",")[1]) for name in marks)
    assert (tape in girth, arrow in girth, tape in length, arrow in length) == (True, False, False, True)
    assert trim_drawing(wording, [*marks]) == ""
