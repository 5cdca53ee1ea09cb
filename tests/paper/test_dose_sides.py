"""Read doses back from finished PDFs."""

import re
from itertools import pairwise
from random import Random

import pytest

from fieldcard import api
from tests.herd import pages

TITLE = "Weight of working animals in the northern highlands"
ROW = re.compile(r"([\d.]+)(?:–([\d.]+))? ([\d.]+) mL")


def dose_sides(folder, dose, paper, units="metric", girths=(50, 190), drug="Fictazine"):
    (folder / "card.toml").write_text(
        f'title = "{TITLE}"\ntarget = {{ column = "Weight", unit = "kg" }}\n'
        f'[[measure]]\ncolumn = "Girth"\nunit = "cm"\nrange = {list(girths)}\n'
        '[model]\nformula = "Girth^2 / 100"\n'
        f'[dose]\ndrug = "{drug}"\nroute = "By mouth"\napproved_by = "Nobody"\n{dose}'
    )
    kind = "sheet" if paper == "letter" else "card"
    outcome = api.build(folder, out=folder / "out", only=kind, paper=paper, units=units)
    texts = [" ".join(page.split()) for page in pages(next(outcome.folder.rglob(f"{kind}.pdf")))]
    sides = [text for text in texts if ROW.search(text)]
    code = outcome.verification.systems[units].code
    for side in sides:
        assert all(words in side for words in (drug, "By mouth", "g/mL", TITLE, code))
        assert not re.search(r"\.\d*0 m|(?<!\d)\.\d|\dm", side.replace(code, ""))
    rows = sorted((float(a), float(b or a), float(ml)) for side in sides for a, b, ml in ROW.findall(side))
    return sides, rows


@pytest.mark.parametrize(
    ("seed", "paper", "units"), [(1, "a6", "metric"), (2, "a5", "imperial"), (3, "letter", "imperial")]
)
def test_every_printed_row_is_within_the_safe_range(tmp_path, seed, paper, units):
    random = Random(seed)
    dose, strength = random.choice([1.125, 2, 7.5]), random.choice([10, 25])
    low, high = round(dose * random.uniform(0.85, 0.97), 3), round(dose * random.uniform(1.03, 1.2), 3)
    spec = f"mg_per_kg = {dose}\nmg_per_ml = {strength}\nsyringe_step = 0.05\nsafe_range = [{low}, {high}]"
    _, rows = dose_sides(tmp_path, spec, paper, units)
    kg = 1 if units == "metric" else 0.45359237
    assert rows[0][0] * kg <= 26 and rows[-1][1] * kg >= 355
    assert len({round(b[0] - a[1], 6) for a, b in pairwise(rows)}) == 1
    # A weight between two rows takes the lighter, so each row serves up to the next.
    for (first, _, ml), end in zip(rows, [*(row[0] for row in rows[1:]), rows[-1][1]], strict=True):
        assert low - 1e-9 <= ml * strength / (end * kg) and ml * strength / (first * kg) <= high + 1e-9


def test_a_long_table_names_its_drug_on_every_side(tmp_path):
    # Wide letters take more lines than the first layouts allow for.
    drug = " ".join(["WWMMWW"] * 14)
    spec = "mg_per_kg = 1.125\nmg_per_ml = 5\nsyringe_step = 0.01"
    sides, rows = dose_sides(tmp_path, spec, "4x6", girths=(30, 300), drug=drug)
    assert len(sides) > 2 and all("1125 mcg/kg" in side for side in sides)
    assert all(0 < b[0] - a[1] <= 1 for a, b in pairwise(rows))
    assert all(1.125 * first - 0.05 <= 5 * ml <= 1.125 * (last + 1) + 0.05 for first, last, ml in rows)


@pytest.mark.parametrize("side", ["low", "high"])
def test_the_maximum_is_named_and_ends_a_table_that_must_err_high(tmp_path, side):
    spec = f'mg_per_kg = 20\nmg_per_ml = 200\nsyringe_step = 0.5\nmax_mg = 2000\nsafe_side = "{side}"'
    (page,), rows = dose_sides(tmp_path, spec, "a6", girths=(70, 150))
    assert "10 mL Maximum dose" in page
    assert (rows[-1][1] == 99) == ("no dose above 99 kg" in page) == (side == "high")
