"""The tables of a card with doses, in which every animal gets the same band as from the calculator steps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.marks import list_fine_marks, list_marks, make_every_animal
from fieldcard.aids.steps.steps import Steps
from fieldcard.aids.table.headings import MOST_ROWS, choose_headings
from fieldcard.aids.table.lookup_table import LookupTable, TableAxis, goes_up_at_ties
from fieldcard.rule import Floats, Rule

MOST_CELLS = 14_000  # which fill about ten A4 pages
MOST_EXTRA_PLACES = 4


def make_dosing_list(rule: Rule, lines: int, parts: int = 1) -> LookupTable:
    """Make a list of about this many round rows, at most `parts` to a step, and one where each band starts.

    The reader takes the row at or below the measurement, so a band holds from its row up to the next.
    """
    measure, *others = rule.measures
    if others:
        raise Unsuitable  # the grid's reason is the one to give
    finer = replace(rule, measures=(replace(measure, step=measure.step / parts),))
    (rows,) = choose_headings(finer, lines, 0)
    if rule.doses:
        marks = np.union1d(np.round(rows, 9), list_fine_marks(measure))
        bands = rule.doses.find_bands(Steps.of(rule).read(make_every_animal(rule, [marks])))
        starts = np.diff(bands.reshape(len(marks), -1), axis=0).any(axis=1)
        rows = np.union1d(np.round(rows, 9), marks[1:][starts])
    if len(rows) > MOST_ROWS:
        raise Unsuitable(f"it would need over {MOST_ROWS} rows")
    return _fill(rule, [TableAxis(rows, ties_up=False, rounds_down=True)], min(lines, 100))


def make_dosing_grid(rule: Rule, parts: int = 1) -> LookupTable:
    """Make a grid with this many rows and columns to each step, since a shared cell could span two bands."""
    if len(rule.measures) == 1:
        raise Unsuitable  # the list's reason is the one to give
    if len(rule.measures) > 2:
        raise Unsuitable("with three measures or more, its rounded numbers could give another dose band")
    marks = [list_marks(measure, measure.step / parts) for measure in rule.measures]
    table = _fill(rule, [TableAxis(each, goes_up_at_ties(rule)) for each in marks], 100 * parts)
    if np.isfinite(table.cells).sum() > MOST_CELLS:
        raise Unsuitable(
            f"to give every animal its dose band, it would need over {MOST_CELLS:,} cells; "
            "narrower ranges or a coarser read_to would need fewer"
        )
    return table


def _fill(rule: Rule, axes: Sequence[TableAxis], divisions: int) -> LookupTable:
    """Round each cell to the nearest number that keeps its animals in their bands, whatever their boxes."""
    animals = make_every_animal(rule, [axis.values for axis in axes])
    if not (chart := rule.doses):  # the rule of a fold, in cross-validation
        return LookupTable.on_axes(rule, tuple(axes), divisions, most_finals=np.inf)
    bands = chart.find_bands(Steps.of(rule).read(animals))

    def is_right(table: LookupTable, cells: Floats) -> Floats:
        same = chart.find_bands(replace(table, cells=cells).read(animals)) == bands
        return np.asarray(same.reshape(*cells.shape, -1).all(axis=-1) | np.isnan(cells))

    # A subtotal serves many ways to tick the boxes, and it can take more digits to suit them all.
    for extra in range(MOST_EXTRA_PLACES + 1):
        table = LookupTable.on_axes(rule, tuple(axes), divisions, most_finals=np.inf, extra_places=extra)
        choices = [np.round(table.cells + move / 10.0**table.places, 12) for move in (0, -1, 1)]
        right = np.array([is_right(table, cells) for cells in choices])
        if right.any(axis=0).all():
            return replace(table, cells=np.choose(right.argmax(axis=0), choices))
    raise Unsuitable("its rounded numbers could give another dose band")
