"""Fractions and two-part amounts are read, and nothing that only looks like one."""

import numpy as np
import pytest

from fieldcard.dataset.reading.amounts import find_cell_unit
from fieldcard.dataset.reading.numbers import parse_number


@pytest.mark.parametrize(
    ("cell", "unit", "value"),
    [
        ("23 1/2", "", 23.5),
        ("23-3/4", "in", 23.75),
        ("23 1⁄8", "in", 23.125),
        ("46½", "", 46.5),
        ("46 ¾ in", "inches", 46.75),
        ('46 1/4"', "in", 46.25),
        ("½", "", 0.5),
        ("38 lb 2 oz", "lb", 38.125),
        ("38lbs. 8oz.", "lb", 38.5),
        ("2 lb 3 oz", "oz", 35),
        ("12 oz", "lb", 0.75),
        ("5 ft 3 in", "in", 63),
        ("5 ft 3 in", "ft", 5.25),
        ("5′ 3½″", "in", 63.5),
        ("5'3\"", "in", 63),
        ("1 m 20 cm", "cm", 120),
        ("2 kg 50 g", "kg", 2.05),
        ("2 years 3 months", "months", 27),
    ],
)
def test_an_amount_is_read(cell, unit, value):
    assert parse_number(cell, None, unit) == value


@pytest.mark.parametrize(
    "cell",
    [
        *("3/4", "231/2", "23 3/2", "23 1/0", "23 1/12", "2-3/4", "23 01/02", "3/4/26", "23 1/2/26", "23.5½"),
        *(
            "2 May",
            "5'3",
            "5 ft 13 in",
            "3 in 5 ft",
            "5 ft 3 oz",
            "5.5 ft 3 in",
            "23 1/2 cm",
            "5 ft 1,250 in",
        ),
    ],
)
def test_a_doubtful_amount_is_no_number(cell):
    assert np.isnan(parse_number(cell, None, "in"))


@pytest.mark.parametrize(
    ("cells", "unit"),
    [
        (["38 lb 2 oz", "", "NA", "40 lb", "12 oz"], "lb"),
        (["5 ft 3 in", "5 ft"], "in"),
        (["55.6 kg", "60kg"], "kg"),
        (["38 lb", "40"], ""),
        (["38 lb", 40.0], ""),
        (["38 lb", "1,040.5"], ""),
        (["38 lb", "20 kg"], ""),
    ],
)
def test_cells_state_a_unit_only_if_all_agree(cells, unit):
    assert find_cell_unit(cells) == unit
