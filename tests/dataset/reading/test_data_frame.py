import io

import numpy as np
import pandas as pd
import pytest

from fieldcard.dataset.load import load_dataset
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.errors import InputError
from fieldcard.spec.load import parse_spec
from tests.dataset.conftest import FREE_LEVELS
from tests.herd import goats

FRAME = pd.read_csv(io.StringIO(goats(40)))
FRAME.loc[3, "Weight"] = FRAME.loc[5, "Sex"] = np.nan


@pytest.fixture
def spec(tmp_path):
    return parse_spec(FREE_LEVELS, tmp_path / "card.toml")


def essence(dataset):
    levels = dataset.animals.levels["Sex"]
    columns = [dataset.actual, *dataset.animals.measures.values(), levels.codes]
    left_out = [(each.reason, each.count) for each in dataset.left_out]
    return dataset.measures, left_out, levels.names, [column.tolist() for column in columns]


FRAMES = {
    "NaN": FRAME,
    "None": FRAME.astype(object).where(FRAME.notna(), None),
    "NA": FRAME.convert_dtypes(),
    "categories": FRAME.astype("category"),
    "float32": FRAME.astype({"Weight": "float32"}),
    "a column as the index": FRAME.set_index("Girth"),
    "two columns as the index": FRAME.set_index(["Sex", "Girth"]),
    "an index that recurs": FRAME.set_axis([7] * 40),
    "odd columns": FRAME.join(pd.DataFrame({2024: [[1]] * 40, None: pd.Timestamp(0), (1, 2): True})),
    "stacked headers": FRAME.set_axis(
        pd.MultiIndex.from_arrays([["cm", "cm", "", "kg"], FRAME.columns]), axis=1
    ),
}


@pytest.mark.parametrize("name", FRAMES)
def test_a_frame_gives_the_same_animals_as_its_file(spec, load, name):
    assert essence(load_dataset(spec, FRAMES[name])) == essence(load(FRAME.to_csv(index=False)))


@pytest.mark.parametrize(
    ("index", "place"),
    [
        (range(40), "the DataFrame, row 9,"),
        (range(100, 140), "the DataFrame, row 109,"),
        ([f"G{n}" for n in range(40)], r"the DataFrame \(counting rows from 0\), row 9,"),
    ],
)
def test_a_bad_cell_is_named_by_the_index(spec, index, place):
    frame = FRAME.astype(object).set_axis(index)
    frame.iloc[9, 0] = "1l6"
    with pytest.raises(InputError, match=f'{place} column "Girth": "1l6" is not a number'):
        load_dataset(spec, frame)


@pytest.mark.parametrize(
    ("frame", "said"),
    [
        (FRAME.rename(columns={"Weight": "Weight (lb)"}), "in lb, not kg"),
        (FRAME.rename(columns={"Length": "Girth"}), "more than one column"),
        (FRAME[:0], "no rows"),
        (pd.DataFrame(), "is empty"),
    ],
)
def test_a_frame_is_checked_as_a_file_is(spec, frame, said):
    with pytest.raises(InputError, match=said):
        load_dataset(spec, frame)


def test_true_numbers_are_never_in_doubt_and_long_ids_keep_their_digits():
    table = read_table(pd.DataFrame({1: [1.234], "chip": [982000123456789]}), ["1"], decimal=",")
    assert [(column.header, column.cell(0)) for column in table.columns] == [
        ("1", 1.234),
        ("chip", "982000123456789"),
    ]
