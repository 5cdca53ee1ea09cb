"""Which row is the header, among titles, notes and units."""

import re
from collections.abc import Collection, Sequence

from fieldcard.dataset.numbers import is_missing, is_number
from fieldcard.dataset.table import Cell, header_key, split_unit, text_of
from fieldcard.rule.units import known_unit

Rows = Sequence[Sequence[Cell]]
_UNIT = re.compile(
    r"[(\[].*[)\]]|[%$€£]|units?|years?|yrs?|months?|weeks?|days?|hours?|mins?|s|bpm|ml|l", re.I
)


def named(row: Sequence[Cell], wanted: Collection[str]) -> int:
    """How many of the wanted columns this row names."""
    names = {header_key(split_unit(text_of(cell))[0]) for cell in row} if wanted else set()
    return sum(header_key(split_unit(name)[0]) in names for name in wanted)


def header_index(rows: Rows, wanted: Collection[str]) -> int:
    """The first row that names the most wanted columns, or else that has the most words over numbers."""
    filled = [{i for i, cell in enumerate(row) if text_of(cell)} for row in rows]
    used = set().union(*(cells for cells, row in zip(filled, rows, strict=True) if any(map(is_number, row))))

    def score(index: int) -> tuple[int, int, bool]:
        cells = [rows[index][i] for i in filled[index] if i in used or not used]
        words = sum(not (is_number(cell) or is_missing(cell)) for cell in cells)
        return named(rows[index], wanted), words, any(filled[index + 1 : index + 2])

    # No header comes after a full row of data.
    data = (
        i for i, row in enumerate(rows) if len(used) > 2 and filled[i] >= used and any(map(is_number, row))
    )
    return max(range(next(data, len(rows) - 1) + 1), key=score)


def is_unit_row(row: Sequence[Cell], below: Rows) -> bool:
    """No number, and a unit over a column of numbers. Other words there are a bad row, to be reported."""
    if any(map(is_number, row)):
        return False
    words = [
        text_of(cell)
        for i, cell in enumerate(row)
        if not is_missing(cell) and any(is_number(other[i]) for other in below if i < len(other))
    ]
    return any(known_unit(word) or _UNIT.fullmatch(word) for word in words)
