"""Record which rows are still in, and why each of the others was left out."""

from collections.abc import Sequence

from fieldcard.dataset.dataset import LISTED_ROWS, LeftOut
from fieldcard.dataset.reading.table import Table, clip_text
from fieldcard.errors import Place
from fieldcard.rule import Ints, Mask


class RowFilter:
    """A row is counted once, under the first reason that applies to it."""

    def __init__(self, rows: Ints, filled: Mask) -> None:
        self.rows = rows
        self.kept = filled.copy()  # an empty row is no animal, so it is not counted
        self.left_out: list[LeftOut] = []

    def __str__(self) -> str:
        return "; ".join(f"in {out.count:,}, {out.reason}" for out in self.left_out)

    def leave_out(self, unwanted: Mask, reason: str) -> None:
        rows = self.rows[unwanted & self.kept]
        if len(rows):
            self.left_out.append(LeftOut(reason, len(rows), tuple(rows[:LISTED_ROWS].tolist())))
            self.kept &= ~unwanted


def write_row_list(rows: Sequence[int] | Ints, count: int = 0) -> str:
    """Write "row 4", or "rows 4, 9 and 12 more". The count is needed if only the first rows are given."""
    listed, count = rows[:LISTED_ROWS], count or len(rows)
    more = f" and {count - len(listed):,} more" if count > len(listed) else ""
    return f"{'row' if count == 1 else 'rows'} {', '.join(map(str, listed))}{more}"


def list_reasons(kind: str, reasons: Sequence[LeftOut]) -> list[str]:
    """Write "2 left out: no Weight (rows 4, 9)." for each reason."""
    return [
        f"{each.count} {kind}: {each.reason} ({write_row_list(each.rows, each.count)})." for each in reasons
    ]


def name_rows(table: Table, rows: Mask, header: str = "") -> Place:
    """Write the place of these rows, such as "herd.csv, rows 4, 9"."""
    numbers = table.rows[rows]
    text = f"{table.name}, {write_row_list(numbers)}" + f', column "{clip_text(header)}"' * bool(header)
    return Place(text, row=next(map(int, numbers), None), column=header)
