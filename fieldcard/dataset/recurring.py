"""Find the rows that are of one animal, so that each animal is counted once."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from fieldcard.dataset.split import FOLDS
from fieldcard.dataset.table import Table
from fieldcard.rule import Floats, Ints


class Recurring(NamedTuple):
    individuals: Ints  # for each of the rows asked about; rows with one number are of one animal
    column: str | None  # the header of the column that names the animals; None if the rows are copies


def find_recurring(
    table: Table, rows: Ints, values: Mapping[str, Floats], used: Collection[str]
) -> Recurring | None:
    """Return None if no animal recurs among these row indices of the table.

    `values` holds the target and the measures of those rows. `used` holds the headers that the card reads.
    """
    _, copies, counts = np.unique(
        np.column_stack([*values.values()]), axis=0, return_inverse=True, return_counts=True
    )
    return Recurring(copies, None) if counts.min() > 1 and len(counts) >= 2 * FOLDS else None
