"""Lookup tables."""

from collections.abc import Callable
from functools import partial

from fieldcard.aids.kind import AidKind, Designs, allow_between_steps
from fieldcard.aids.table.dosing_table import make_dosing_grid, make_dosing_list
from fieldcard.aids.table.lookup_table import LookupTable

GRIDS = "grids"
MOST_PAGES = 12  # that the longest set of grids fills


def _list_sizes(name: str, make: Callable[..., LookupTable], *sizes: int, **options: int) -> list[Designs]:
    """List one design in each size. `make` takes a rule and a size, which also stands in the name."""

    def design(size: int) -> Designs:
        return {name.format(size, **options): lambda rule: make(rule, size, **options)}

    return list(map(design, sizes))


# For one or two measures. A grid of up to 46 lines fits one A4 page, and each 66 more take another.
_by_lines = partial(_list_sizes, "{}-lines", LookupTable.in_lines)
# For three or four measures, and for any rule that needs more digits than a list or grid has.
_by_divisions = partial(_list_sizes, "{}-divisions", LookupTable.of)
# For three or four measures that do not split. There is no sum to do.
_grids = partial(_list_sizes, GRIDS + "-{}-lines", LookupTable.in_grids)
# For a formula that splits only in part, and for two measures whose grid would be too long.
_parts = partial(_list_sizes, "parts-{}-lines", LookupTable.in_parts)
_dosing_lists = partial(
    _list_sizes, "dosing-{}-lines-{parts}-to-a-step", make_dosing_list, 56, 110, 180, 320, 700
)
_dosing_grids = partial(_list_sizes, "dosing-grid-{}-to-a-step", make_dosing_grid)

TABLE = AidKind(
    "table",
    [
        *_by_lines(24, 34, 46, 56, 110, 180, 320, 700),
        *_by_divisions(25, 50, 100, 200, 400, 800),
        *_grids(46, 80, 110, 180),
    ],
    [
        *map(allow_between_steps, _by_lines(46, 110, 180, 320, 460, 700)),
        *_parts(46, 110, 180, 320),
        *map(allow_between_steps, _parts(110, 180, 320, 460, 700)),
        *_grids(320, 460),
        *map(allow_between_steps, _grids(700) + _by_lines(1500)),
        *map(allow_between_steps, _by_divisions(25, 50, 100, 200, 400, fine=True)),
    ],
    guards_rounding=True,
    follows_bands=True,
    with_doses=AidKind(
        "table", _dosing_lists(parts=1) + _dosing_grids(1), _dosing_lists(parts=10) + _dosing_grids(2)
    ),
)
KINDS = (TABLE,)
