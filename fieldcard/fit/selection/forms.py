"""The named forms of equation, as a link and a curve for each measure."""

from math import floor

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.terms import Curve
from fieldcard.rule import Link, Measure
from fieldcard.rule.digits import magnitude, significant
from fieldcard.rule.units import convert
from fieldcard.spec.schema import Spec

LINKS: dict[str, Link] = {
    "linear": "identity",
    "polynomial": "identity",
    "spline": "identity",
    "exponential": "log",
    "power": "log",
    "root-log": "sqrt",
}
LOGGED = ("power", "root-log")  # these take the log of each measure
DEFAULT_DEGREE = 2


def make_curve(form: str, measure: Measure, spec: Spec, rows: Dataset, degree: int | None = None) -> Curve:
    if form in LOGGED:
        return Curve(measure.column, 0)
    if form in ("linear", "exponential"):
        # e to the power of a calendar year is beyond any calculator.
        return Curve(measure.column, 1, _origin(measure, 1000 if form == "linear" else 10))
    degree = degree or spec.model.degree or DEFAULT_DEGREE
    knots = choose_knots(measure, spec, rows) if form == "spline" else ()
    return Curve(measure.column, degree, _origin(measure, 30 ** (1 / degree)), knots)


def choose_knots(measure: Measure, spec: Spec, rows: Dataset) -> tuple[float, ...]:
    """The spec's knots belong to its first measure. Any other gets its quartiles."""
    first, x = spec.measure[0], rows.animals.measures[measure.column]
    if spec.model.knots and measure.column == first.column:
        return tuple(
            sorted({significant(convert(k, first.unit, measure.unit), 10) for k in spec.model.knots})
        )
    quartiles = {significant(knot, 10) for knot in np.quantile(x, [0.25, 0.5, 0.75])}
    return tuple(sorted(knot for knot in quartiles if x.min() < knot < x.max()))


def _origin(measure: Measure, reach: float) -> float:
    """Zero, unless that is over `reach` spans away: then terms would cancel, and need many digits each."""
    span = measure.high - measure.low
    if max(abs(measure.low), abs(measure.high)) <= reach * span:
        return 0
    unit = 10.0 ** magnitude(span)
    return significant(floor(measure.low / unit + 1e-9) * unit, 12)
