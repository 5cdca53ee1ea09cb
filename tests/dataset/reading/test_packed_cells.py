"""A long file is held as bytes, and must read and be written just as a short one is."""

import csv
import io
import json

import numpy as np
import pytest

from fieldcard.dataset.reading import delimited, packed_cells
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.workflows.predict.output import write_csv, write_json

PLAIN = [
    "12",
    "-1.5",
    "0.125",
    "1.234",
    "-123.456",
    "1234.567",
    "012.345",
    "",
    "NA",
    "1.2.3",
    "7.",
    "K-1",
    "1e3",
]
FILES = {
    "plain": (",", PLAIN, True),
    "thousands or decimals": (";", ["1.234", "-12.345", "999.001", "15"], True),
    "thousands beside a point": (";", ["1.234", "0.125", "15"], True),
    "quoted": (",", ['"1.5"', '"a b"', '""', " 4", "5 "], True),
    "long and alike": (",", ["1234567890123456.1", "1234567890123456.2", "2234567890123456.1"], True),
    "decimal commas": (";", ["1,5", "1.234", "2,25"], False),
    "formulas": (",", ["=1+1", "-A1", "3", "@x"], False),
    "other letters": (",", ["é", "١٢", "3", '"a""b"'], False),
    "a quoted delimiter": (",", ['"a,b"', "3", "4"], False),
    "a short row": (",", ["1", "2\nnote\nx,3", "4"], False),
}


@pytest.mark.parametrize("decimal", [None, ","])
@pytest.mark.parametrize("name", FILES)
def test_packing_changes_no_cell_number_or_output(tmp_path, monkeypatch, name, decimal):
    delimiter, cells, is_packed = FILES[name]
    lines = [f"Tag{delimiter}Girth", *(f"{row % 2}{delimiter}{cell}" for row, cell in enumerate(cells * 2))]
    (path := tmp_path / "herd.csv").write_text("\n".join(lines), encoding="utf-8")

    def read():
        table = read_table(path, ["Tag", "Girth"], decimal=decimal)
        column = table.columns[1]
        numbers = vars(read_numbers(table, column))
        written = [b"".join(write_csv(table.columns, None)), b"".join(write_json({}, table.columns, None))]
        return column.cells, [list(column.cells), column.codes, column.filled, table.rows, numbers, written]

    _, expected = read()
    monkeypatch.setattr(delimited, "_LEAST_PACKED", 0)
    monkeypatch.setattr(packed_cells, "_CHUNK", 2)
    held, found = read()
    np.testing.assert_equal(found, expected)
    assert isinstance(held, packed_cells.PackedCells) == is_packed
    as_csv, as_json = found[-1]
    assert [row["Girth"] for row in json.loads(as_json)["rows"]] == [held[code] for code in found[1]]
    assert {len(row) for row in csv.reader(io.StringIO(as_csv.decode()))} == {2}


def test_cells_with_one_key_stay_apart(monkeypatch):
    monkeypatch.setattr(packed_cells, "_MIXER", np.uint64(0))
    codes, cells = packed_cells.factorize_packed(np.array([b"7", b"8", b"7"]))
    assert (codes.tolist(), cells) == ([0, 1, 0], ["7", "8"])


@pytest.mark.parametrize(
    ("delimiter", "decimal", "value"),
    [(",", None, 1.234), (";", None, np.nan), (";", ",", 1234), (";", ".", 1.234)],
)
def test_a_point_before_three_digits_is_read_as_the_file_allows(tmp_path, delimiter, decimal, value):
    (path := tmp_path / "herd.csv").write_text(f"Tag{delimiter}Girth\n1{delimiter}1.234\n2{delimiter}15\n")
    table = read_table(path, ["Girth"], decimal=decimal)
    np.testing.assert_equal(read_numbers(table, table.columns[1]).values, [value, 15])
