"""Read doses back from finished PDFs."""

from itertools import pairwise
from random import Random

import pytest

from benchmarks import layouts
from fieldcard import api
from tests.herd import DRUGS, SPEC, write_card

from .reader.doses import read_chart, read_rows
from .reader.page import open_pages

TITLE = "Weight of working animals in the northern highlands"


def print_sides(folder, doses, paper, units="metric", girths=(50, 190)):
    (folder / "card.toml").write_text(
        f'title = "{TITLE}"\ntarget = {{ column = "Weight", unit = "kg" }}\n'
        f'[[measure]]\ncolumn = "Girth"\nunit = "cm"\nrange = {list(girths)}\n'
        '[model]\nformula = "Girth^2 / 100"\n[card]\nnot_for_use = true\n'
        + "".join(
            f'[[dose]]\ndrug = "{name}"\nroute = "By mouth"\napproved_by = "Nobody"\n'
            f"withdrawal = {{ milk = {index + 2} }}\n{dose}\n"
            for index, (name, dose) in enumerate(doses.items())
        )
    )
    kind = "sheet" if paper == "letter" else "card"
    outcome = api.build(folder, out=folder / "out", only=kind, paper=paper, units=units)
    pages = open_pages(next(outcome.folder.rglob(f"{kind}.pdf")))
    for page in pages:
        assert "Not for use" in page.text
        for index, name in enumerate(doses):
            if rows := read_rows([page], name):
                # A weight in a gap would get the lighter band's dose.
                assert rows[-1].band - rows[0].band == len(rows) - 1
                assert all(
                    words in page.text for words in ("By mouth", "g/mL", TITLE, outcome.rule.rule().code)
                )
                assert read_chart([page])[name].withdrawal == {"Milk": f"{index + 2} days"}
    return pages


def check_range(rows, strength, low, high, kg=1):
    assert [row.band for row in rows] == list(range(1, len(rows) + 1))
    assert {round(b.first - a.last, 6) for a, b in pairwise(rows)} <= {0.1, 1}
    # A weight between two bands takes the lighter, so each serves up to the next.
    for row, end in zip(rows, [*(row.first for row in rows[1:]), rows[-1].last], strict=True):
        if row.amount is None:  # a tablet is too coarse for the lightest bands
            assert not any(lighter.amount for lighter in rows[: row.band])
            continue
        assert low - 1e-9 <= row.amount * strength / (end * kg)
        assert row.amount * strength / (row.first * kg) <= high + 1e-9


@pytest.mark.parametrize(("seed", "paper", "units"), [(2, "a5", "imperial"), (3, "letter", "imperial")])
def test_every_printed_row_is_within_the_safe_range(tmp_path, seed, paper, units):
    random = Random(seed)
    dose, strength = random.choice([1.125, 2, 7.5]), random.choice([10, 25])
    low, high = round(dose * random.uniform(0.7, 0.8), 3), round(dose * random.uniform(1.3, 1.4), 3)
    spec = f"mg_per_kg = {dose}\nmg_per_ml = {strength}\nsyringe_step = 0.05\nsafe_range = [{low}, {high}]"
    rows = read_rows(print_sides(tmp_path, {"Fictazine": spec}, paper, units), "Fictazine")
    kg = 1 if units == "metric" else 0.45359237
    assert rows[0].first * kg <= 26 and rows[-1].last * kg >= 355
    check_range(rows, strength, low, high, kg)


def test_three_drugs_are_on_the_back_of_the_card_and_on_the_sheet(tmp_path):
    card = write_card(tmp_path, DRUGS, SPEC.replace("anaesthetic", "antibiotic"))
    folder = api.build(card, out=tmp_path / "out", only=("card", "sheet")).folder
    (front, back), (sheet,) = (open_pages(folder / f"en/{kind}.pdf") for kind in ("card", "sheet"))
    assert "Do not use" in front.text and "antibiotic" not in front.text and "kept high" in front.text
    drugs = {
        "Examplazole 10%": (100, 6, 15, "14 days", "4 days"),
        "Fictamycin": (200, 12, 30, "28 days", "Never use"),
        "Samplectin": (200, 4, 12, "1 day", "See the label"),
    }
    found = api.predict(folder, {"Girth": range(62, 90), "Length": 66, "Sex": "doe"})
    for name, (strength, low, high, *periods) in drugs.items():
        for page in (back, sheet):
            rows = read_rows([page], name)
            check_range(rows, strength, low, high)
            assert [*read_chart([page])[name].withdrawal.values()] == periods
            for weight, band, amount in zip(found.estimate, found.band, found.doses[name], strict=True):
                if read := [row for row in rows if row.first <= weight]:
                    assert (read[-1].band, read[-1].amount) == (band, amount if amount > 0 else None)


def test_a_long_chart_names_its_drugs_on_every_side(tmp_path):
    names = [f"{letter}WMMWWMMWW" for letter in "ABCD"]
    spec = "mg_per_kg = 1.125\nmg_per_ml = 5\nsyringe_step = 0.01"
    pages = print_sides(tmp_path, dict.fromkeys(names, spec), "4x6", girths=(25, 150))
    assert len(pages) > 3 and all("1125 mcg/kg" in page.text for page in pages if " mL " in page.text)
    for name in names:
        rows = read_rows(pages, name)
        assert rows[0].first <= 25 and rows[-1].last >= 225
        check_range(rows, 5, 1.125 / 1.1, 1.125 * 1.1)


def test_a_chart_in_two_columns_has_no_gap_on_either_of_its_sides(tmp_path):
    doses = {"Fictazine": "mg_per_kg = 2\nmg_per_ml = 1\nsyringe_step = 0.01"}
    pages = print_sides(tmp_path, doses, "a6", girths=(11, 330))
    assert sum(bool(read_rows([page], "Fictazine")) for page in pages) > 1


@pytest.mark.parametrize("side", ["low", "high"])
def test_the_maximum_is_named_and_ends_a_drug_that_must_err_high(tmp_path, side):
    other = "mg_per_kg = 20\nmg_per_ml = 200\nsyringe_step = 0.5\nsafe_range = [8, 30]"
    doses = {"Capped": f'{other}\nmax_mg = 2000\nsafe_side = "{side}"', "Other": other}
    _, back = print_sides(tmp_path, doses, "a6", girths=(70, 150))
    dosed = [row for row in read_rows([back], "Capped") if row.amount]
    assert "10 mL Maximum dose" in back.text and read_rows([back], "Other")[-1].amount > 10
    assert (dosed[-1].last == 99) == ("no dose above 99 kg" in back.text) == (side == "high")


@pytest.mark.parametrize(
    ("seed", "kind", "sides"),
    [(214, "card", 3), (228, "card", 3), (213, "sheet", 1)],
    ids=["two grids", "many bands and sites", "three drugs"],
)
def test_crowded_dosing_cards_keep_to_their_sides(tmp_path, seed, kind, sides):
    layouts.write_card(tmp_path, seed)
    assert [*api.build(tmp_path, out=tmp_path / "out", only=kind).pages.values()] == [sides]


def test_one_drug_for_calves_and_bulls_fits_the_back_and_keeps_near_its_dose(tmp_path):
    doses = {"Fictazine": "mg_per_kg = 2\nmg_per_ml = 10\nsyringe_step = 0.1"}
    _, back = print_sides(tmp_path, doses, "a6", girths=(53, 295))
    check_range(read_rows([back], "Fictazine"), 10, 2 / 1.08, 2 * 1.08)
