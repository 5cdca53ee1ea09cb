"""Several files or sheets are one herd, in which each file is a level."""

import io

import numpy as np
import pandas as pd
import pytest

from fieldcard import api
from fieldcard.dataset.load import load_dataset
from fieldcard.errors import InputError, VerificationError
from fieldcard.spec import load_spec
from tests.herd import SPEC, goats, text, write_card

FILES = '["north.csv", "south.csv", { file = "book.xlsx", sheet = "East" }]'


@pytest.fixture
def card(tmp_path):
    """The usual goats, in three files that were saved in three ways."""
    card = write_card(tmp_path, spec=SPEC.replace('"goats.csv"', FILES))
    herd = pd.read_csv(io.StringIO(goats()))
    herd[:100].assign(Note="ok").to_csv(card / "north.csv", index=False)
    south = herd[100:200].iloc[:, ::-1].rename(columns={"Girth": "girth (cm)"})
    south.to_csv(card / "south.csv", index=False, sep=";", decimal=",")
    with pd.ExcelWriter(card / "book.xlsx") as book:
        herd[:50].to_excel(book, sheet_name="West", index=False)
        herd[200:].to_excel(book, sheet_name="East", index=False)
    return card


def test_the_files_give_the_same_rows_as_one_file(card):
    spec = load_spec(card / "card.toml")
    joined, whole = load_dataset(spec), load_dataset(spec, card / "goats.csv")
    assert joined.actual.tolist() == whole.actual.tolist()
    for name in ("Girth", "Length"):
        assert joined.animals.measures[name].tolist() == whole.animals.measures[name].tolist()
    assert joined.animals.levels["Sex"].codes.tolist() == whole.animals.levels["Sex"].codes.tolist()
    files = joined.animals.levels["File"]
    assert np.array(files.names)[files.codes].tolist() == ["north"] * 100 + ["south"] * 100 + ["book"] * 100


def test_a_file_whose_animals_the_rule_does_not_suit_shows(card, tmp_path):
    north = pd.read_csv(card / "north.csv")[:25]
    north.assign(Weight=north.Weight * 1.25).to_csv(card / "north.csv", index=False)
    with pytest.raises(VerificationError, match="weak spot: File north"):
        api.build(card, out=tmp_path / "out", only="report")
    assert "north" in text(next(tmp_path.rglob("report.pdf")))


@pytest.mark.parametrize(("weight", "size"), [(2.2046, 1), (2.2046, 1 / 2.54), (1, 1 / 2.54)])
def test_a_file_in_other_units_is_refused(card, weight, size):
    north = pd.read_csv(card / "north.csv")
    north[["Weight", "Girth", "Length"]] *= [weight, size, size]
    north.to_csv(card / "north.csv", index=False)
    with pytest.raises(InputError, match=r'"north" weigh .* different units'):
        load_dataset(load_spec(card / "card.toml"))


def test_a_file_with_no_rows_is_refused(card):
    pd.read_csv(card / "north.csv")[:0].to_csv(card / "north.csv", index=False)
    with pytest.raises(InputError, match='"north" has no rows'):
        load_dataset(load_spec(card / "card.toml"))


def test_a_file_of_small_animals_is_not_taken_for_other_units(card):
    north = pd.read_csv(card / "north.csv")
    north[["Weight", "Girth", "Length"]] *= [0.7**3, 0.7, 0.7]
    north.to_csv(card / "north.csv", index=False)
    assert len(load_dataset(load_spec(card / "card.toml"))) == 300


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "south.csv",
            "girth (cm)",
            "girth (in)",
            r'"girth \(in\)" in south.csv is in in, not cm. Every file',
        ),
        ("south.csv", "Length", "Height", 'no column "Length" in south.csv'),
        ("north.csv", "Note", "File", 'north.csv has a column "File"'),
        ("card.toml", "south.csv", "north.csv", 'both "north.csv"'),
        ("card.toml", "south.csv", "west.csv", '"west.csv" is not in'),
        (
            "card.toml",
            '"Girth"\nunit = "cm"',
            '"Girth"',
            "no stated unit in north.csv, but in cm in south.csv",
        ),
    ],
)
def test_a_slip_is_named_by_its_file(card, name, old, new, message):
    (card / name).write_text((card / name).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_dataset(load_spec(card / "card.toml"))
