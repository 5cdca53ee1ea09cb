"""Scale another population's rule to local animals by one fitted factor, or shift one that may cross zero."""

from collections.abc import Iterator
from dataclasses import replace
from math import exp
from typing import NamedTuple

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError, did_you_mean
from fieldcard.fit.directions import with_direction
from fieldcard.fit.minimise import EXACT, Unfit, minimise_loss
from fieldcard.fit.rounding.display_limits import shorten_numbers
from fieldcard.fit.rounding.grids import NumberGrid
from fieldcard.fit.rounding.search import RoundingScorer
from fieldcard.fit.selection.stated_groups import assign_levels
from fieldcard.fit.terms import EXACT_DIGITS
from fieldcard.rule import Equation, Floats, Origin, Rule
from fieldcard.rule.card import read_rule
from fieldcard.rule.digits import MAX_DIGITS, magnitude, plain, significant
from fieldcard.rule.expression.build import add_up, list_addends, scale_by, take_out_factor
from fieldcard.rule.expression.conversion import convert_equation, rename_columns
from fieldcard.rule.expression.parser import report_formula_errors
from fieldcard.rule.expression.tree import evaluate
from fieldcard.rule.search_record import SearchRecord, Tried
from fieldcard.spec import Spec

_CONVERTED_DIGITS = 5  # of a parent's numbers in other units; the factor makes up for the rest


class _Rescaling(NamedTuple):
    name: str
    exact: Equation
    rounded: Iterator[list[Equation]]  # ever finer: the nearest ones on either side


def recalibrate_rule(spec: Spec, train: Dataset) -> tuple[Rule, SearchRecord]:
    """Keep the parent rule's printed numbers, and fit and round one more for these rows."""
    place, rounding = spec.where("model", "recalibrate"), spec.model.rounding
    saved = read_rule(str(spec.model.recalibrate), spec.source.files)
    parent = saved.rules.get(train.system) or saved.rule()
    with report_formula_errors(place, "that rule"):
        rule = replace(
            _localise(parent, spec, train), origin=Origin(population=saved.population, code=parent.code)
        )
    try:
        return rescale_rule(rule, train, rounding, f"rule {parent.code}")
    except Unfit as reason:
        cause = f"that rule cannot be scaled to these animals: it {reason}."
        cure = "Check the units and the columns, or fit a new rule."
        raise InputError.of("unscalable rule", cause, cure, place) from None


def rescale_rule(rule: Rule, train: Dataset, rounding: str, name: str) -> tuple[Rule, SearchRecord]:
    """Fit and round one number for these rows. `name` is what the record calls the rule."""
    # A factor would hold the estimate still at zero, which is no special place on such a scale.
    shifts = rule.loss.absolute and not rule.target.positive
    if shifts and rule.link != "identity":
        rule = replace(rule, form="formula")
    change = _shift(rule, train) if shifts else _scale(rule, train, rounding)
    scorer = RoundingScorer(replace(rule, exact=change.exact), train, rule.groups(train.animals), rounding)
    options = []
    for nearest in change.rounded:
        options.append(min(map(scorer.score, nearest), key=lambda option: option.loss))
        if scorer.is_close(options[-1].loss):
            break
    unchanged = significant(scorer.score(rule.exact).loss, 5)
    tried = (
        Tried(f"{name}, {change.name}", None, "chosen"),
        Tried(f"{name}, unchanged", unchanged, "made for other animals"),
    )
    rule, search = scorer.choose(options[-1], options)
    return rule, replace(search, tried=tried)


def _scale(rule: Rule, train: Dataset, rounding: str) -> _Rescaling:
    scale = _fit_scale(rule, train)
    unscaled, old = take_out_factor(rule.exact.expression)
    multiplier = old * scale
    divides = multiplier < 0.1

    def with_factor(value: float) -> Equation:
        return replace(rule.exact, expression=add_up([scale_by(unscaled, value, divides=divides)]))

    def round_factor(digits: int) -> list[Equation]:
        grid = NumberGrid(10 ** (digits - 1), -300, divides)
        either = grid.find_nearest(np.array([multiplier]), 1)[0][0]
        return [with_factor(grid.make_factor(value).value) for value in either]

    exact = with_factor(significant(1 / multiplier if divides else multiplier, EXACT_DIGITS))
    rounded = map(round_factor, range(1 if rounding == "simpler" else 2, MAX_DIGITS + 1))
    return _Rescaling(f"scaled by {plain(significant(scale, 3))}", exact, rounded)


def _shift(rule: Rule, train: Dataset) -> _Rescaling:
    equation, groups = rule.exact, rule.groups(train.animals)
    estimates = equation(train.animals.measures, groups)
    slopes = equation.adjusted(np.ones(len(train)), groups) - equation.adjusted(np.zeros(len(train)), groups)

    def model(shift: Floats) -> tuple[Floats, Floats]:
        return estimates + slopes * shift[0], slopes[None, :]

    shift = minimise_loss(model, np.zeros(1), train.actual, rule.loss, "identity", EXACT, False).numbers[0]
    addends = list_addends(equation.expression)
    constant = shift + sum(sign * each for sign, each in addends if isinstance(each, float))

    def with_constant(value: float) -> Equation:
        varying = (addend for addend in addends if not isinstance(addend[1], float))
        return replace(equation, expression=add_up(varying, significant(value, EXACT_DIGITS)))

    steps = 10.0 ** (magnitude(constant) - np.arange(MAX_DIGITS))
    rounded = ([with_constant(step * (constant // step + side)) for side in (0, 1)] for step in steps)
    return _Rescaling(f"shifted by {plain(significant(shift, 3))}", with_constant(constant), rounded)


def _localise(parent: Rule, spec: Spec, train: Dataset) -> Rule:
    """Make a rule of the parent's printed equation, with the local columns and units."""
    measures = {part.was or part.column: m for part, m in zip(spec.measure, train.measures, strict=True)}
    _check_known(spec, "measure", list(measures), [measure.column for measure in parent.measures])
    if missing := [measure.column for measure in parent.measures if measure.column not in measures]:
        cure = f'Add a [[measure]] for it, with was = "{missing[0]}" if your column has another name.'
        place = spec.where("model", "recalibrate")
        raise InputError.of("measure of parent", f'that rule needs "{missing[0]}".', cure, place)
    inherited = {a.column: (a, e) for a, e in zip(parent.adjustments, parent.printed.effects, strict=True)}
    names = [part.was or part.column for part in spec.adjust]
    _check_known(spec, "adjust", names, list(inherited))
    adjustments, effects = [], []
    for index, (name, part) in enumerate(zip(names, spec.adjust, strict=True)):
        if name in inherited:
            adjustments.append(replace(inherited[name][0], column=part.column))
            effects.append(inherited[name][1])
            place = spec.where("adjust", index)
            assign_levels(adjustments[-1], train, place, "Use the levels of the rule's own card")
    local = tuple(with_direction(measures[old.column], spec, old.direction) for old in parent.measures)
    pairs = list(zip(parent.measures, local, strict=True))
    expression = rename_columns(parent.printed.expression, {old.column: new.column for old, new in pairs})
    equation = replace(parent.printed, expression=expression, effects=tuple(effects))
    units = {new.column: (old.unit, new.unit) for old, new in pairs}
    equation = convert_equation(equation, (parent.target.unit, train.target.unit), units)
    exact, loss = shorten_numbers(equation, _CONVERTED_DIGITS), spec.loss
    return Rule(train.system, parent.form, loss, train.target, local, tuple(adjustments), exact, exact)


def _check_known(spec: Spec, table: str, names: list[str], known: list[str]) -> None:
    for index, (name, part) in enumerate(zip(names, getattr(spec, table), strict=False)):
        if name not in known and not part.optional:
            cause = f'the rule being recalibrated has no "{name}".'
            cure = f'Remove it, or give its name in that rule with was = "...".{did_you_mean(name, known)}'
            raise InputError.of("not in parent", cause, cure, spec.where(table, index))


def _fit_scale(rule: Rule, train: Dataset) -> float:
    equation, groups = rule.exact, rule.groups(train.animals)
    with np.errstate(all="ignore"):
        base = evaluate(equation.expression, train.animals.measures)
        fixed = equation.adjusted(np.zeros(len(train)), groups)
        scaling = equation.adjusted(base, groups) - fixed
    wrong = ~np.isfinite(scaling) | ((scaling + fixed <= 0) & train.target.positive)
    if wrong.any():
        raise Unfit(f"gives no usable estimate for row {train.rows[wrong].min()}")

    def model(logs: Floats) -> tuple[Floats, Floats]:
        scaled = scaling * np.exp(logs[0])
        return scaled + fixed, scaled[None, :]

    best = minimise_loss(model, np.zeros(1), train.actual, rule.loss, rule.link, EXACT, linear=False)
    return exp(best.numbers[0])
