"""Make the curves that a form gives its measures, and name the form of a shape."""

from math import floor

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.settings import FitSettings
from fieldcard.fit.terms import Curve, Shape
from fieldcard.rule import Measure
from fieldcard.rule.digits import magnitude, significant
from fieldcard.rule.forms import FORMS
from fieldcard.rule.units import convert

DEFAULT_DEGREE = 2


def name_form(shape: Shape) -> str:
    """Name a shape by its link, and by the least simple of its curves."""
    kinds = {curve.kind for curve in shape.curves}
    names = [name for name, parts in FORMS.items() if parts.link == shape.link]
    return next((name for name in reversed(names) if FORMS[name].curve in kinds), names[0])


def make_curve(
    form: str, measure: Measure, settings: FitSettings, rows: Dataset, degree: int | None = None
) -> Curve:
    link, kind = FORMS[form]
    if kind == "log":
        return Curve(measure.column, 0)
    if kind == "line":
        # e to the power of a calendar year is beyond any calculator.
        return Curve(measure.column, 1, _choose_origin(measure, 10 if link == "log" else 1000))
    degree = degree or settings.model.degree or DEFAULT_DEGREE
    knots = choose_knots(measure, settings, rows) if kind == "spline" else ()
    return Curve(measure.column, degree, _choose_origin(measure, 30 ** (1 / degree)), knots)


def choose_knots(measure: Measure, settings: FitSettings, rows: Dataset) -> tuple[float, ...]:
    """Give the first measure the stated knots, and any other its quartiles."""
    first, stated, x = settings.measure[0], settings.model.knots, rows.animals.measures[measure.column]
    if stated and measure.column == first.column:
        return tuple(sorted({significant(convert(knot, first.unit, measure.unit), 10) for knot in stated}))
    quartiles = {significant(knot, 10) for knot in np.quantile(x, [0.25, 0.5, 0.75])}
    return tuple(sorted(knot for knot in quartiles if x.min() < knot < x.max()))


def _choose_origin(measure: Measure, reach: float) -> float:
    """Count from zero, unless that is over `reach` spans away: terms would cancel, and need many digits."""
    span = measure.high - measure.low
    if max(abs(measure.low), abs(measure.high)) <= reach * span:
        return 0
    unit = 10.0 ** magnitude(span)
    return significant(floor(measure.low / unit + 1e-9) * unit, 12)
