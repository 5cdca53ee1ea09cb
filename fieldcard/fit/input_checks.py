"""Rows that no rule can be fitted to, refused with the cause."""

from itertools import combinations

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError
from fieldcard.fit.selection.forms import LINKS, LOGGED, choose_knots
from fieldcard.fit.solving import SPARE_ROWS
from fieldcard.rule import Floats
from fieldcard.rule.digits import plain, significant
from fieldcard.spec.schema import Spec

MAX_DEGREE = 5
MAX_KNOTS = 8


def check_rows(spec: Spec, train: Dataset) -> None:
    """What any fit needs, even of a single scale factor."""
    if len(train) < 2 + SPARE_ROWS:
        raise InputError(
            f"{spec.where('data')}: there are only {len(train)} rows to fit to, once some are set aside to"
            " judge the rule. Measure more animals; 30 is a useful least."
        )
    if spec.model.scoring.name != "least-squares" and train.actual.min() < 0:
        raise InputError(
            f"{_cell(spec, train, train.target.column, train.actual)}, and this loss is a percentage, which"
            ' means nothing below zero. Set loss = "least-squares" under [model], or correct the row.'
        )


def check_model(spec: Spec, train: Dataset) -> None:
    _check_columns(spec, train)
    _check_adjustments(spec, train)
    form = spec.model.form
    if (spec.model.degree or 0) > MAX_DEGREE:
        raise InputError(
            f"{spec.where('model', 'degree')}: a {form} of degree {spec.model.degree} follows the noise in"
            f" the data, and swings wildly at its ends. Use a degree of at most {MAX_DEGREE}, or leave"
            " the form and the degree out, and the fit will choose."
        )
    if form == "spline":
        _check_knots(spec, train)
    if form != "auto":
        _check_logs(spec, train, form)


def _check_columns(spec: Spec, train: Dataset) -> None:
    if not np.ptp(train.actual):
        raise InputError(
            f'{spec.where("target", "column")}: "{train.target.column}" is constant: it is'
            f" {plain(train.actual[0])} in every row, so there is nothing to estimate. Check the column."
        )
    varying = {}
    for index, part in enumerate(spec.measure):
        x, place = train.animals.measures[part.column], spec.where("measure", index, "column")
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
                f'{spec.where("measure", second, "column")}: "{spec.measure[second].column}" duplicates'
                f' "{spec.measure[first].column}": one follows exactly from the other. Remove one of them.'
            )


def _check_adjustments(spec: Spec, train: Dataset) -> None:
    columns = [train.animals.levels[part.column] for part in spec.adjust]
    for index, (part, levels) in enumerate(zip(spec.adjust, columns, strict=True)):
        place = spec.where("adjust", index, "column")
        if len(levels.names) == 1 and not part.optional:
            raise InputError(
                f'{place}: "{part.column}" is constant: it is "{levels.names[0]}" in every row, so there is'
                " nothing to adjust for. Remove this adjustment."
            )
        size = len(levels.names)
        for other, earlier in zip(spec.adjust[:index], columns, strict=False):
            # Columns in which nearly every value differs always pair off, and that means nothing.
            if 1 < size == len(earlier.names) <= len(train) / 2:
                pairs = np.unique(levels.codes * size + earlier.codes)
                if len(pairs) == len(set(pairs // size)) == len(set(pairs % size)) == size:
                    raise InputError(
                        f'{place}: "{part.column}" duplicates "{other.column}": they sort the animals in the'
                        " same way. Remove one of them."
                    )


def _check_knots(spec: Spec, train: Dataset) -> None:
    measure, place = train.measures[0], spec.where("model", "knots")
    knots = choose_knots(measure, spec, train)
    if len(knots) > MAX_KNOTS:
        raise InputError(f"{place}: a card has room for at most {MAX_KNOTS} knots. Remove some.")
    for knot in knots:
        if not measure.low < knot < measure.high:
            raise InputError(
                f"{place}: the knot at {plain(significant(knot, 6))} is not inside the range of"
                f' "{measure.column}", {plain(measure.low)} to {plain(measure.high)}. Move it, or remove it.'
            )


def _check_logs(spec: Spec, train: Dataset, form: str) -> None:
    cure = "Leave such rows out with `keep`, or use another form."
    link, actual = LINKS[form], train.actual
    if (link == "log" and actual.min() <= 0) or (link == "sqrt" and actual.min() < 0):
        needs = "log, and there is no log of zero or less" if link == "log" else "square root"
        raise InputError(
            f'{_cell(spec, train, train.target.column, actual)}, but the "{form}" form takes its'
            f" {needs}. {cure}"
        )
    for index, measure in enumerate(train.measures if form in LOGGED else ()):
        x = train.animals.measures[measure.column]
        if min(x.min(), measure.low) <= 0 and not spec.measure[index].optional:
            found = (
                _cell(spec, train, measure.column, x)
                if x.min() <= 0
                else f'{spec.where("measure", index)}: "{measure.column}" goes down to {plain(measure.low)}'
            )
            raise InputError(
                f'{found}, but the "{form}" form takes its log, and there is no log of zero or less. {cure}'
            )


def _cell(spec: Spec, train: Dataset, column: str, values: Floats) -> str:
    """The lowest value's place in the file."""
    row = int(np.argmin(values))
    file = spec.data.file if spec.data else spec.where()
    return (
        f'{file}, row {train.rows[row]}, column "{column}": the value is {plain(significant(values[row], 6))}'
    )
