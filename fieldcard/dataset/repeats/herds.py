"""Find the rows that must stay on one side of any split."""

import numpy as np

from fieldcard.dataset.cases.cases import require_column
from fieldcard.dataset.reading.levels import read_levels
from fieldcard.dataset.reading.table import Table
from fieldcard.dataset.repeats.copied_rows import join_pairs
from fieldcard.errors import InputError
from fieldcard.rule import Ints


def find_herds(
    table: Table, rows: Ints, individuals: Ints | None, together: str | None, place: str
) -> tuple[Ints | None, tuple[str, ...]]:
    """Number the rows by their herd, with a note if herds had to be joined. No animal is in two herds."""
    if not together:
        return individuals, ()
    levels = read_levels(table, require_column(table, together, place))
    codes = levels.codes[rows]
    # A row with no value is a herd of its own.
    codes = np.where(codes < 0, len(levels.names) + np.arange(len(rows)), codes)
    herds = np.unique(codes, return_inverse=True)[1]
    if not herds.any():
        raise InputError(
            f"{place}: every row has the same value there, so none could be set aside to test the rule. "
            "Name another column, or remove the line."
        )
    if individuals is None:
        return herds, ()
    count = herds.max() + 1
    joined = join_pairs(count + individuals.max() + 1, herds, count + individuals)[herds]
    if joined.max() == herds.max():
        return herds, ()
    if not joined.any():
        return individuals, (f'Animals recur under every "{together}", so rows are kept together by animal.',)
    return joined, (f'Values of "{together}" that share an animal are kept together.',)
