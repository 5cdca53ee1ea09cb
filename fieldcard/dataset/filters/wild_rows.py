"""Find wild rows: those whose target is far from what their measures say, such as 43 mm with 101 g.

They are found by a robust fit of a flexible curve, so the answer does not depend on the rule's form or loss.
"""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import Problem
from fieldcard.rule import Floats, Mask
from fieldcard.rule.digits import plain, significant

WILD = 9  # standard deviations
SUSPECT = 4  # a row beyond this many has no say in the curve that judges it
LEAST_MISS = 0.25  # of the expected value, so that very precise data have no wild rows for a small slip
MOST_WILD = 0.1  # of the rows; more than that are another kind of animal
LEAST_ROWS = 12
ROWS_A_NUMBER = 8
FITTED_ROWS = 4_000
MOST_LEVELS = 24
NEIGHBOURS = 10  # on each side
_STEPS = 12
_LISTED = 20


@dataclass(frozen=True)
class _RobustCurve:
    misses: Floats  # on the curve's own scale, allowing for how unsure the curve is at each row
    expected: Floats
    scatter: float  # a standard deviation, on the curve's own scale
    typical_miss: float  # in the target's unit
    spare_rows: int  # few of them say little about the scatter

    def beyond(self, deviations: float) -> Mask:
        return np.abs(self.misses) > deviations * self.scatter


def find_wild_rows(rows: Dataset) -> Mask:
    if len(rows) < LEAST_ROWS or not np.ptp(rows.actual):
        return np.zeros(len(rows), bool)
    with np.errstate(all="ignore"):
        curves = [_fit_curve(rows, logs) for logs in (False, True)[: 1 + bool(rows.actual.min() > 0)]]
    curve = min(curves, key=lambda curve: curve.typical_miss)
    # On the scale that suits the data a row must be far out; and since scatter often grows with size, it
    # must be so in proportion too. On one of the two it must be wild.
    scales = (curve, curves[-1])
    wild: Mask = np.any([scale.beyond(WILD * (1 + 10 / scale.spare_rows)) for scale in scales], axis=0)
    wild &= np.all([scale.beyond(SUSPECT) for scale in scales], axis=0)
    actual, expected = rows.actual, curve.expected
    size = np.minimum(np.abs(actual), np.abs(expected)) if rows.target.positive else np.ptp(expected)
    wild &= np.abs(actual - expected) > LEAST_MISS * size
    if wild.any():
        wild[wild] = np.abs(curve.misses[wild]) > WILD / 2 * _local_scatter(curve, wild)
    return wild if wild.sum() <= MOST_WILD * len(rows) else np.zeros_like(wild)


def leave_out_wild_rows(rows: Dataset) -> Dataset:
    """Return the rows that a rule is fitted to, rounded on and checked for sense against."""
    return rows.take(~find_wild_rows(rows))


def name_wild_test_rows(dataset: Dataset, train: Dataset) -> tuple[Problem, ...]:
    """Return a note on the wild test rows. The fit's own note names only the wild training rows."""
    return name_wild_rows(dataset, find_wild_rows(dataset) & ~np.isin(dataset.rows, train.rows), "test")


def name_wild_rows(rows: Dataset, wild: Mask, kind: str) -> tuple[Problem, ...]:
    """Return a note that gives the place and the values of these rows, if there are any."""
    found = np.flatnonzero(wild)
    if not found.size:
        return ()
    columns = [(m.column, m.unit, rows.animals.measures[m.column]) for m in rows.measures]
    columns.append((rows.target.column, rows.target.unit, rows.actual))
    listed = [
        f"row {rows.rows[row]} ("
        + ", ".join(f"{name} {plain(significant(x[row], 5))} {unit}".strip() for name, unit, x in columns)
        + ")"
        for row in found[np.argsort(rows.rows[found])][:_LISTED]
    ]
    more = f"; and {found.size - _LISTED:,} more" if found.size > _LISTED else ""
    count = f"1 {kind} row is" if found.size == 1 else f"{found.size:,} {kind} rows are"
    cause = (
        f"{count} wild, far beyond the scatter of the others: {'; '.join(listed)}{more}. Wild rows do not"
        " shape the rule, but count as misses where it is judged."
    )
    cure = "Check them against the records, for a slip or another unit."
    return (Problem("wild rows", cause, cure, rows=rows.rows[found].tolist()),)


def _fit_curve(rows: Dataset, logs: bool) -> _RobustCurve:
    y = np.log(rows.actual) if logs else rows.actual
    design = _design(rows, logs)
    # The sample goes by the target's rank, so the order of the rows has no say in it.
    sample = np.argsort(y, kind="stable")[:: -(-len(y) // FITTED_ROWS)]
    x, seen, weights = design[sample], y[sample], np.ones(len(sample))
    floor = 1e-9 * np.ptp(y)
    for step in range(_STEPS):
        misses = seen - x @ _inverse_gram(x, weights) @ (x.T @ (weights * seen))
        scatter = max(1.48 * float(np.median(np.abs(misses))), floor)
        # Least absolute misses first, which need no start; then weights that let go of far rows.
        far = np.abs(misses) / scatter
        weights = 1 / np.maximum(far, 0.3) if step < _STEPS / 2 else 1 / (1 + (far / 2.4) ** 2)
    weights = (far <= SUSPECT).astype(float)
    inverse = _inverse_gram(x, weights)
    fitted = design @ (inverse @ (x.T @ (weights * seen)))
    spare = max(int(weights.sum()) - design.shape[1], 1)
    scatter = max(float(np.sqrt(weights @ (seen - fitted[sample]) ** 2 / spare)), floor)
    misses = (y - fitted) / np.sqrt(1 + np.einsum("ij,ij->i", design @ inverse, design))
    expected = np.exp(fitted) if logs else fitted
    # By the tail as well as the middle, or a skewed target's ordinary tail would seem wild.
    ordinary = np.abs(misses)[np.abs(misses) <= WILD * scatter]
    scatter = max(scatter, float(np.percentile(ordinary, 98)) / 2.33)
    # The factor of Box and Cox puts a scatter of logs into the target's unit.
    return _RobustCurve(misses, expected, scatter, scatter * (float(np.exp(y.mean())) if logs else 1), spare)


def _inverse_gram(x: Floats, weights: Floats) -> Floats:
    """Invert with a slight ridge, so that a row unlike any other has a wide margin and is not called wild."""
    return np.asarray(np.linalg.inv(x.T @ (x * weights[:, None]) + 1e-8 * np.eye(x.shape[1])), float)


def _design(rows: Dataset, logs: bool) -> Floats:
    """Return a constant, a polynomial in each measure, and an effect for each level that is not rare."""
    measures = [np.log(x) if logs and x.min() > 0 else x for x in rows.animals.measures.values() if np.ptp(x)]
    degree = int(np.clip(len(rows) // (ROWS_A_NUMBER * 2 * max(len(measures), 1)), 1, 3))
    columns = [np.ones(len(rows))]
    for x in measures:
        columns += accumulate([(x - x.mean()) / x.std()] * degree, np.multiply)
    for levels in rows.animals.levels.values():
        counts = np.bincount(levels.codes)
        if np.count_nonzero(counts) <= MOST_LEVELS:
            others = (level for level in np.flatnonzero(counts >= 3) if level != np.argmax(counts))
            columns += [(levels.codes == level).astype(float) for level in others]
    return np.column_stack(columns)


def _local_scatter(curve: _RobustCurve, suspects: Mask) -> Floats:
    """Return the scatter of each suspect's neighbours in size. A row is not wild if they miss as much."""
    order = np.argsort(curve.expected, kind="stable")
    place = np.argsort(order)[suspects]
    width = min(2 * NEIGHBOURS + 1, len(order))
    window = np.clip(place - NEIGHBOURS, 0, len(order) - width)[:, None] + np.arange(width)
    return np.asarray(np.percentile(np.abs(curve.misses[order[window]]), 70, axis=1, method="lower"))
