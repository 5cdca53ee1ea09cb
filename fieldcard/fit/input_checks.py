"""Refuse rows and settings that no rule can be fitted to, and name the cause."""

from collections.abc import Iterator
from typing import NoReturn

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError, Place, SettingPath
from fieldcard.fit.solving import SPARE_ROWS
from fieldcard.fit.terms import choose_knots
from fieldcard.rule import Floats
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.forms import FORMS
from fieldcard.spec import Spec

MAX_DEGREE = 5
MAX_KNOTS = 8


def check_inputs(spec: Spec, train: Dataset) -> None:
    """Check that the rows suit the loss, that the columns vary and differ, and that the form suits them."""
    if len(train) < 2 + SPARE_ROWS:
        cause = f"there are only {len(train)} rows to fit to, once some are set aside to judge the rule."
        cure = "Measure more animals; 30 is a useful least."
        raise InputError.of("too few rows", cause, cure, spec.where("data"))
    if spec.loss.is_in_percent and train.actual.min() < 0:
        found, place = _find_lowest(spec, train, train.target.column, train.actual)
        cause = f"{found}, and this loss is a percentage, which means nothing below zero."
        cure = "Correct the row; or, if it is right, state a tolerance in the target's own unit."
        raise InputError.of("negative target", cause, cure, place)
    if spec.model.recalibrate:  # a single scale factor needs no more
        return
    for keys, cause, cure in _list_useless_columns(spec, train):
        raise InputError.of("useless column", cause, cure, spec.where(*keys, "column"))
    form, degree = spec.model.form, spec.model.degree
    if (degree or 0) > MAX_DEGREE:
        cause = f"a {form} of degree {degree} follows the noise in the data, and swings wildly at its ends."
        cure = f"Use a degree of at most {MAX_DEGREE}, or let the fit choose the form and the degree."
        raise InputError.of("high degree", cause, cure, spec.where("model", "degree"))
    if form == "spline":
        _check_knots(spec, train)
    if form != "auto":
        _check_logs(spec, train, form)


def _list_useless_columns(spec: Spec, train: Dataset) -> Iterator[tuple[SettingPath, str, str]]:
    """Yield the path, the cause and the cure for each column that is constant, or that repeats another."""
    target = train.target.column
    varying: dict[str, Floats] = {}
    if not np.ptp(train.actual):
        cause = f'"{target}" is constant: it is {plain(train.actual[0])} in every row'
        yield ("target",), f"{cause}, so there is nothing to estimate.", "Check the column."
    for index, measure in enumerate(spec.measure):
        x, name, keys = train.animals.measures[measure.column], measure.column, ("measure", index)
        if np.array_equal(x, train.actual):
            yield keys, f'"{name}" duplicates the target "{target}".', "Remove it."
        if np.ptp(x):
            x = (x - x.mean()) / np.ptp(x)
            for other, y in varying.items():
                if min(np.abs(x - y).max(), np.abs(x + y).max()) < 1e-9:
                    cause = f'"{name}" duplicates "{other}": one follows exactly from the other.'
                    yield keys, cause, "Remove one of them."
            varying[name] = x
        elif not measure.optional:
            cause = f'"{name}" is constant: it is {plain(x[0])} in every row'
            yield keys, f"{cause}, so it cannot tell one animal from another.", "Remove this measure."
    for index, part in enumerate(spec.adjust):
        levels, name, keys = train.animals.levels[part.column], part.column, ("adjust", index)
        if (size := len(levels.names)) == 1 and not part.optional:
            cause = f'"{name}" is constant: it is "{levels.names[0]}" in every row'
            yield keys, f"{cause}, so there is nothing to adjust for.", "Remove this adjustment."
        for other in (each.column for each in spec.adjust[:index]):
            # Columns in which nearly every value differs always pair off, and that means nothing.
            if 1 < size == len(train.animals.levels[other].names) <= len(train) / 2:
                pairs = np.unique(levels.codes * size + train.animals.levels[other].codes)
                if len(pairs) == len(set(pairs // size)) == len(set(pairs % size)) == size:
                    cause = f'"{name}" duplicates "{other}": they sort the animals in the same way.'
                    yield keys, cause, "Remove one of them."


def _check_knots(spec: Spec, train: Dataset) -> None:
    measure, place = train.measures[0], spec.where("model", "knots")
    knots = choose_knots(measure, spec, train)
    if len(knots) > MAX_KNOTS:
        raise InputError.of("knots", f"a card has room for at most {MAX_KNOTS} knots.", "Remove some.", place)
    for knot in knots:
        if not measure.low < knot < measure.high:
            span = f'"{measure.column}", {plain(measure.low)} to {plain(measure.high)}'
            cause = f"the knot at {plain(significant(knot, 6))} is not inside the range of {span}."
            raise InputError.of("knots", cause, "Move it, or remove it.", place)


def _check_logs(spec: Spec, train: Dataset, form: str) -> None:
    def refuse(found: str, place: Place, needs: str = "log, and there is no log of zero or less") -> NoReturn:
        cure = "Leave such rows out with `keep`, or use another form."
        raise InputError.of("no log", f'{found}, but the "{form}" form takes its {needs}.', cure, place)

    link, actual = FORMS[form].link, train.actual
    if link == "log" and actual.min() <= 0:
        refuse(*_find_lowest(spec, train, train.target.column, actual))
    if link == "sqrt" and actual.min() < 0:
        refuse(*_find_lowest(spec, train, train.target.column, actual), "square root")
    for index, measure in enumerate(train.measures if FORMS[form].logs_measures else ()):
        column, x = measure.column, train.animals.measures[measure.column]
        if x.min() <= 0 and not spec.measure[index].optional:
            refuse(*_find_lowest(spec, train, column, x))
        if measure.low <= 0 and not spec.measure[index].optional:
            refuse(f'"{column}" goes down to {plain(measure.low)}', spec.where("measure", index))


def _find_lowest(spec: Spec, train: Dataset, column: str, values: Floats) -> tuple[str, Place]:
    """Quote the lowest value, and give its place in the data."""
    row, value = int(train.rows[np.argmin(values)]), plain(significant(values.min(), 6))
    files = (
        " and ".join(dict.fromkeys(each.file for each in spec.data.sources)) if spec.data else spec.where()
    )
    return f"the value is {value}", Place(f'{files}, row {row}, column "{column}"', row=row, column=column)
