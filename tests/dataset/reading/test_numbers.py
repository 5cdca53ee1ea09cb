import numpy as np
import pytest

from fieldcard.dataset.reading.data_file import read_table
from fieldcard.dataset.reading.numbers import read_numbers


@pytest.mark.parametrize(
    ("delimiter", "decimal", "value"),
    [(",", None, 1.234), (";", None, np.nan), (";", ",", 1234), (";", ".", 1.234)],
)
def test_a_point_before_three_digits_is_read_as_the_file_allows(tmp_path, delimiter, decimal, value):
    (path := tmp_path / "herd.csv").write_text(f"Tag{delimiter}Girth\n1{delimiter}1.234\n2{delimiter}15\n")
    table = read_table(path, ["Girth"], decimal=decimal)
    np.testing.assert_equal(read_numbers(table, table.columns[1]).values, [value, 15])
