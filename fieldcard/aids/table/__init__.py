"""Lookup tables."""

from functools import partial

from fieldcard.aids.kind import AidKind, Designs, allow_between_steps
from fieldcard.aids.table.dosing_table import make_dosing_grid, make_dosing_list
from fieldcard.aids.table.lookup_table import LookupTable

GRIDS, PARTS = "grids", "parts"
MOST_LINES, MOST_PAGES = 700, 12  # for a formula that does not split


def _size_by_lines(lines: int) -> Designs:
    """For one or two measures. A grid of up to 46 lines fits one A4 page, and each 66 more take another."""
    return {f"{lines}-lines": partial(LookupTable.in_lines, lines=lines)}


def _size_by_divisions(divisions: int, *, fine: bool = False) -> Designs:
    """For three or four measures, and for any rule that needs more digits than a list or grid has."""
    return {f"{divisions}-divisions": partial(LookupTable.of, divisions=divisions, fine=fine)}


def _size_grids(lines: int) -> Designs:
    """For three or four measures that do not split. There is no sum to do."""
    return {f"{GRIDS}-{lines}-lines": partial(LookupTable.in_grids, lines=lines)}


def _size_parts(lines: int) -> Designs:
    """For a formula that splits only in part, and for two measures whose grid would be too long."""
    return {f"{PARTS}-{lines}-lines": partial(LookupTable.in_parts, lines=lines)}


def _size_dosing_list(lines: int, parts: int = 1) -> Designs:
    return {f"dosing-{lines}-lines-{parts}-to-a-step": partial(make_dosing_list, lines=lines, parts=parts)}


def _size_dosing_grid(parts: int) -> Designs:
    return {f"dosing-grid-{parts}-to-a-step": partial(make_dosing_grid, parts=parts)}


_DOSING_TABLE = AidKind(
    "table",
    [*map(_size_dosing_list, (56, 110, 180, 320, 700)), _size_dosing_grid(1)],
    [*(_size_dosing_list(lines, 10) for lines in (56, 110, 180, 320, 700)), _size_dosing_grid(2)],
)
TABLE = AidKind(
    "table",
    [
        *map(_size_by_lines, (24, 34, 46, 56, 110, 180, 320, 700)),
        *map(_size_by_divisions, (25, 50, 100, 200, 400, 800)),
        *map(_size_grids, (46, 80, 110, 180)),
    ],
    [
        *(allow_between_steps(_size_by_lines(lines)) for lines in (46, 110, 180, 320, 460, 700)),
        *(_size_parts(lines) for lines in (46, 110, 180, 320)),
        *(allow_between_steps(_size_parts(lines)) for lines in (110, 180, 320, 460, MOST_LINES)),
        *map(_size_grids, (320, 460)),
        allow_between_steps(_size_grids(MOST_LINES)),
        allow_between_steps(_size_by_lines(1500)),
        *(allow_between_steps(_size_by_divisions(count, fine=True)) for count in (25, 50, 100, 200, 400)),
    ],
    guards_rounding=True,
    follows_bands=True,
    with_doses=_DOSING_TABLE,
)
KINDS = (TABLE,)
