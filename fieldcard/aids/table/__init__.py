"""Lookup tables."""

from functools import partial

from fieldcard.aids.kind import AidKind, Designs, allow_between_steps
from fieldcard.aids.table.lookup_table import LookupTable


def _design(divisions: int, *, fine: bool = False) -> Designs:
    return {f"{divisions}-divisions": partial(LookupTable.of, divisions=divisions, fine=fine)}


TABLE = AidKind(
    "table",
    [_design(divisions) for divisions in (25, 50, 100, 200, 400, 800)],
    [allow_between_steps(_design(divisions, fine=True)) for divisions in (25, 50, 100, 200, 400)],
    guards_rounding=True,
)
KINDS = (TABLE,)
