"""Refuse rows and settings that no rule can be fitted to, and name the cause."""

from itertools import combinations

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError
from fieldcard.fit.settings import FitSettings
from fieldcard.fit.solving import SPARE_ROWS
from fieldcard.fit.terms import choose_knots
from fieldcard.rule import Floats
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.forms import FORMS

MAX_DEGREE = 5
MAX_KNOTS = 8


def check_inputs(settings: FitSettings, train: Dataset) -> None:
    """Check that the rows suit the loss, that the columns vary and differ, and that the form suits them."""
    if len(train) < 2 + SPARE_ROWS:
        raise InputError(
            f"{settings.where('data')}: there are only {len(train)} rows to fit to, once some are set aside"
            " to judge the rule. Measure more animals; 30 is a useful least."
        )
    if settings.loss.is_in_percent and train.actual.min() < 0:
        raise InputError(
            f"{_describe_lowest(settings, train, train.target.column, train.actual)}, and this loss is a"
            " percentage, which means nothing below zero. Correct the row; or, if it is right, state"
            " a tolerance in the target's own unit under [verify], such as `within = 2`. To keep"
            ' one in percent, set loss = "least-squares" under [model].'
        )
    if settings.model.recalibrate:  # a single scale factor needs no more
        return
    _check_columns(settings, train)
    _check_adjustments(settings, train)
    form, degree = settings.model.form, settings.model.degree
    if (degree or 0) > MAX_DEGREE:
        raise InputError(
            f"{settings.where('model', 'degree')}: a {form} of degree {degree} follows the noise in"
            f" the data, and swings wildly at its ends. Use a degree of at most {MAX_DEGREE}, or leave"
            " the form and the degree out, and the fit will choose."
        )
    if form == "spline":
        _check_knots(settings, train)
    if form != "auto":
        _check_logs(settings, train, form)


def _check_columns(settings: FitSettings, train: Dataset) -> None:
    if not np.ptp(train.actual):
        raise InputError(
            f'{settings.where("target", "column")}: "{train.target.column}" is constant: it is'
            f" {plain(train.actual[0])} in every row, so there is nothing to estimate. Check the column."
        )
    varying = {}
    for index, part in enumerate(settings.measure):
        x, place = train.animals.measures[part.column], settings.where("measure", index, "column")
        if np.array_equal(x, train.actual):
            raise InputError(
                f'{place}: "{part.column}" duplicates the target "{train.target.column}". Remove it.'
            )
        if np.ptp(x):
            varying[index] = (x - x.mean()) / np.ptp(x)
        elif not part.optional:
            raise InputError(
                f'{place}: "{part.column}" is constant: it is {plain(x[0])} in every row, so it cannot tell'
                " one animal from another. Remove this measure."
            )
    for (first, x), (second, y) in combinations(varying.items(), 2):
        if min(np.abs(x - y).max(), np.abs(x + y).max()) < 1e-9:
            raise InputError(
                f'{settings.where("measure", second, "column")}: "{train.measures[second].column}" duplicates'
                f' "{train.measures[first].column}": one follows exactly from the other. Remove one of them.'
            )


def _check_adjustments(settings: FitSettings, train: Dataset) -> None:
    columns = [train.animals.levels[part.column] for part in settings.adjust]
    for index, (part, levels) in enumerate(zip(settings.adjust, columns, strict=True)):
        place = settings.where("adjust", index, "column")
        if len(levels.names) == 1 and not part.optional:
            raise InputError(
                f'{place}: "{part.column}" is constant: it is "{levels.names[0]}" in every row, so there is'
                " nothing to adjust for. Remove this adjustment."
            )
        size = len(levels.names)
        for other, earlier in zip(settings.adjust[:index], columns, strict=False):
            # Columns in which nearly every value differs always pair off, and that means nothing.
            if 1 < size == len(earlier.names) <= len(train) / 2:
                pairs = np.unique(levels.codes * size + earlier.codes)
                if len(pairs) == len(set(pairs // size)) == len(set(pairs % size)) == size:
                    raise InputError(
                        f'{place}: "{part.column}" duplicates "{other.column}": they sort the animals in the'
                        " same way. Remove one of them."
                    )


def _check_knots(settings: FitSettings, train: Dataset) -> None:
    measure, place = train.measures[0], settings.where("model", "knots")
    knots = choose_knots(measure, settings, train)
    if len(knots) > MAX_KNOTS:
        raise InputError(f"{place}: a card has room for at most {MAX_KNOTS} knots. Remove some.")
    for knot in knots:
        if not measure.low < knot < measure.high:
            raise InputError(
                f"{place}: the knot at {plain(significant(knot, 6))} is not inside the range of"
                f' "{measure.column}", {plain(measure.low)} to {plain(measure.high)}. Move it, or remove it.'
            )


def _check_logs(settings: FitSettings, train: Dataset, form: str) -> None:
    cure = "Leave such rows out with `keep`, or use another form."
    link, actual = FORMS[form].link, train.actual
    if (link == "log" and actual.min() <= 0) or (link == "sqrt" and actual.min() < 0):
        needs = "log, and there is no log of zero or less" if link == "log" else "square root"
        raise InputError(
            f'{_describe_lowest(settings, train, train.target.column, actual)}, but the "{form}" form'
            f" takes its {needs}. {cure}"
        )
    for index, measure in enumerate(train.measures if FORMS[form].logs_measures else ()):
        column, x = measure.column, train.animals.measures[measure.column]
        if min(x.min(), measure.low) <= 0 and not settings.measure[index].optional:
            found = f'{settings.where("measure", index)}: "{column}" goes down to {plain(measure.low)}'
            if x.min() <= 0:
                found = _describe_lowest(settings, train, column, x)
            raise InputError(
                f'{found}, but the "{form}" form takes its log, and there is no log of zero or less. {cure}'
            )


def _describe_lowest(settings: FitSettings, train: Dataset, column: str, values: Floats) -> str:
    """Name the lowest value and its place in the file."""
    row, value = train.rows[np.argmin(values)], plain(significant(values.min(), 6))
    return f'{settings.data_file}, row {row}, column "{column}": the value is {value}'
