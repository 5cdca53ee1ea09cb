"""Build, predict, validate and recalibration accept the same files, and read the same values from them."""

import re

import numpy as np
import pytest

from fieldcard.dataset.load import load_dataset
from fieldcard.errors import InputError
from fieldcard.spec.load import parse_spec
from fieldcard.workflows.predict.prediction import predict
from fieldcard.workflows.validate.local_animals import LocalAnimals
from fieldcard.workflows.validate.local_spec import write_local_files
from fieldcard.workflows.validate.request import Request
from tests.herd import run

SPEC = """title = "T"
[data]
file = "d.csv"
[target]
column = "Weight"
unit = "kg"
data_unit = "{}"
[[measure]]
column = "Girth"
unit = "cm"
data_unit = "{}"
[[adjust]]
column = "Type"
groups = [["none"], ["F"], ["Foal"]]
values = [0, 1, 2]
[[adjust]]
column = "Age"
unit = "years"
groups = [["<2"], ["2-5"], [">5"]]
values = [0, 1, 2]
[model]
formula = "Girth - 30"
"""
# A header, the unit that a spec would state for it, and how many of that unit make one of the card's.
WEIGHTS = [("Weight", "kg", 1), ("weight (Kg.)", "kg", 1), ("Weight_lbs", "lb", 1 / 0.45359237)]
GIRTHS = [("Girth", "cm", 1), ("GIRTH [cms]", "cm", 1), ("Girth (mm)", "mm", 10)]
BAD_HEADERS = [(0, "Weight (arrobas)"), (1, "Girth (kg)"), (3, "Age (months)"), (3, "Age_weeks")]
# A column, a cell, what predict says of it, and what the others say as they stop.
BAD_CELLS = [
    (1, "7o", "Girth is not a number", "is not a number"),
    (2, "Foals", 'may be "Foal"', "may be one level"),
    (3, "2-May", "Age is a date", "is a date"),
    (3, "3;9", "more cells than there are headers", "more cells than there are headers"),
]


@pytest.fixture(scope="module")
def rule(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agree") / "card"
    folder.mkdir()
    spec = SPEC.format("kg", "cm").replace('[data]\nfile = "d.csv"', "")
    (folder / "card.toml").write_text(spec.replace('data_unit = "cm"', "range = [60, 90]"))
    assert run("fit", folder, "-o", folder / "out").exit_code == 0
    return folder / "out" / "card" / "rule.json"


def readers(rule, path, units):
    """Each returns the Dataset that its command works from."""

    def validating():
        return LocalAnimals(rule, path, Request()).load()

    def recalibrating():
        files = write_local_files(LocalAnimals(rule, path, Request()), path.parent, "Made for others.")
        for name, content in files.items():
            (path.parent / name).write_bytes(content)
        return load_dataset(parse_spec(files["card.toml"].decode(), path.parent / "card.toml"))

    return (
        lambda: load_dataset(parse_spec(SPEC.format(*units), path.with_name("a.toml"))),
        validating,
        recalibrating,
    )


@pytest.mark.parametrize("seed", range(24))
def test_the_four_agree(rule, tmp_path, seed):
    random = np.random.RandomState(seed)
    girth = random.randint(60, 91, 40)
    weight = ((girth - 30) * random.normal(1, 0.04, 40)).round(2)
    kinds, ages = random.choice(["none", "F", "Foal"], 40), random.randint(0, 9, 40)
    headers, units, scales = zip(WEIGHTS[random.randint(3)], GIRTHS[random.randint(3)], strict=True)
    headers = [*headers, "type", random.choice(["Age", "Age (yrs)", "Age (0-20)"])]
    mark = random.choice([".", ","])
    rows = [
        [f"{w * scales[0]:.6f}".replace(".", mark), f"{g * scales[1]}", random.choice([k, k.upper()]), f"{a}"]
        for w, g, k, a in zip(weight, girth, kinds, ages, strict=True)
    ]
    gap, bad = random.choice(np.arange(1, 40), 2, replace=False)
    rows[gap][random.randint(1, 4)] = random.choice(["", "NA", "?"])
    if seed % 3 == 1:
        column, header = BAD_HEADERS[seed // 3 % 4]
        headers[column] = header
    if seed % 3 == 2:
        column, rows[bad][column], status, message = BAD_CELLS[seed // 3 % 4]
    path = tmp_path / "d.csv"
    path.write_text("\n".join(map(";".join, [headers, *rows])))
    if seed % 3 == 1:
        units = ({"Weight_lbs": "lb"}.get(headers[0], ""), {"Girth (mm)": "mm"}.get(headers[1], ""))
        for read in (*readers(rule, path, units), lambda: predict(rule, path)):
            with pytest.raises(InputError, match=re.escape(header)):
                read()
        return

    found = predict(rule, path)
    assert found.status[gap].endswith("is missing")
    if seed % 3 == 2:
        assert status in found.status[bad]
        assert found.status.count("ok") == 38
        for read in readers(rule, path, units):
            with pytest.raises(InputError, match=rf"row {bad + 2}\b.*{message}"):
                read()
        return

    used = np.arange(40) != gap
    effects = np.select([kinds == "F", kinds == "Foal"], [1, 2]) + (ages >= 2) + (ages > 5)
    assert found.estimate[used] == pytest.approx((girth - 30 + effects)[used])
    assert (found.estimate + found.difference)[used] == pytest.approx(weight[used])
    for read in readers(rule, path, units):
        dataset = read()
        (measured,), levels = dataset.animals.measures.values(), dataset.animals.levels.values()
        assert [(out.rows, out.reason.endswith("missing")) for out in dataset.left_out] == [
            ((gap + 2,), True)
        ]
        assert dataset.actual == pytest.approx(weight[used])
        assert measured.tolist() == girth[used].tolist()
        assert [[each.names[code] for code in each.codes] for each in levels] == [
            kinds[used].tolist(),
            list(map(str, ages[used])),
        ]


def test_two_slips_for_one_level_are_both_named(rule):
    found = predict(rule, {"Girth": 70, "Age": 3, "Type": ["Foal"] * 12 + ["Foals", "Faol"]})
    assert found.status[-2:] == ['Type has a level that is not on the card, and may be "Foal"'] * 2
