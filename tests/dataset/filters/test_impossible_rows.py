import re

import numpy as np
import pytest

from fieldcard.dataset.filters.outliers import find_impossible_values
from fieldcard.dataset.load import load_dataset
from fieldcard.errors import InputError
from fieldcard.spec import Spec
from tests.herd import goats

HERD = goats(120)


def pasted(message):
    return re.search(r"(?m)^keep = .*", message)[0]


@pytest.mark.parametrize(
    "rows",
    ["999,60,doe,40", "70,60,doe,999", "999,999,doe,999", "70,-99,doe,40", "750,600,doe,40", "7.5,6,doe,40",
     "0,60,doe,40", "70,60,doe,40000", "9012,7700,doe,5300", "75,64,Mean,44", "750,60,doe,40\n70,6,doe,40"],
)  # fmt: skip
def test_an_impossible_row_stops_the_build_until_one_line_is_pasted(load, refusal, rows):
    message = refusal(HERD + rows, "keep = { Weight = { min = 1 } }")
    assert "row 122" in message
    assert "Weight = { min = 1" in pasted(message)
    found = load(HERD + rows, pasted(message))
    assert len(found) == 120
    assert sum(out.count for out in found.left_out) == len(rows.split())


def test_a_stated_limit_vouches_for_a_value(load):
    assert len(load(HERD + "70,60,doe,400", "keep = { Weight = { max = 500 } }")) == 121


def test_a_code_in_a_numeric_adjustment(refusal):
    herd = HERD.replace("doe", "2").replace("buck", "3")
    assert pasted(refusal(herd + "70,60,99,40")) == "keep = { Sex = { max = 3 } }"


def test_a_third_of_the_rows_in_another_unit():
    random = np.random.RandomState(0)
    girth = random.normal(1170, 70, 300)
    weight = girth**2.6 / 6e5 * random.lognormal(0, 0.07, 300)
    girth[:100] /= 10
    assert np.flatnonzero(find_impossible_values(girth, weight)).tolist() == list(range(100))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [30, 300, 3000])
@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        ("lognormal", (3, 0.5)),
        ("lognormal", (3, 1.2)),
        ("gamma", (1.5,)),
        ("uniform", (0, 9)),
        ("poisson", (3,)),
    ],
)
def test_real_spread_is_not_flagged(shape, settings, rows):
    for seed in range(5):
        random = np.random.RandomState(seed)
        x = getattr(random, shape)(*settings, size=rows).astype(float)
        for y in (x**2.5 * random.lognormal(0, 0.2, rows), 5 + 2 * x + random.normal(0, x.std() / 2, rows)):
            assert not find_impossible_values(x, y).any()
            assert not find_impossible_values(y, x).any()


def real(data_dir, file, target, *measures):
    parts = {"target": {"column": target}, "measure": [{"column": name} for name in measures]}
    return load_dataset(Spec(title="T", data={"file": file}, **parts), data_dir / file)


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        (544, ("donkeys.csv", "Weight", "Girth", "Length", "Height")),
        (385, ("donkeys_morocco.csv", "Bodywt", "Heartgirth", "Length")),
        (74, ("birch_wang1996.csv", "TOTAL_ABOVE", "DBH", "HEIGHT")),
        (18330, ("children_nigeria.csv", "weight", "height", "age")),
        (50, ("cubagem.csv", "vicc", "dap", "ht")),
        (103, ("hereford103.xlsx", "live weithg", "heart girth")),
        (151, ("heartrate.csv", "hrmax", "age")),
        (104, ("afc.csv", "Price", "FoodScore")),
        (157, ("creatinine.csv", "creatclear", "age")),
        (117, ("utilities.csv", "gasbill", "temp")),
        (44, ("ebola.csv", "totalSus", "Day")),
        (116, ("milk.csv", "sales", "price")),
        (8636, ("TenMileRace.csv", "net", "age")),
    ],
)
def test_real_files_are_read_whole(data_dir, rows, columns):
    assert len(real(data_dir, *columns)) == rows


@pytest.mark.parametrize(
    ("value", "columns"),
    [
        (50, ("hereford_cows.csv", "Body weight", "heart girth")),
        (452, ("hereford103.xlsx", "live weithg", "oblique body length")),
        (46025, ("hereford103.xlsx", "live weithg", "withers height")),
    ],
)
def test_real_slips_are_found(data_dir, value, columns):
    with pytest.raises(InputError, match=rf"\b{value}\b.* cannot be right"):
        real(data_dir, *columns)
