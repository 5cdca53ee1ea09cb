"""Another population's rule, scaled to local animals by one fitted factor."""

from dataclasses import replace

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError, did_you_mean
from fieldcard.fit.build_rule import build_rule
from fieldcard.fit.descent import Unfit, descend
from fieldcard.fit.direction import with_direction
from fieldcard.fit.rounding.display_limits import shorten_numbers
from fieldcard.fit.rounding.grids import Grid
from fieldcard.fit.rounding.search import RoundingScorer
from fieldcard.fit.selection.stated_groups import assign_levels
from fieldcard.fit.terms import EXACT_DIGITS
from fieldcard.rule import Equation, Floats, Origin, Rule
from fieldcard.rule.card import read_rule
from fieldcard.rule.digits import MAX_DIGITS, plain, significant
from fieldcard.rule.expression.build import add_up, scale_by, take_out_factor
from fieldcard.rule.expression.conversion import convert_equation, rename_columns
from fieldcard.rule.expression.parser import FormulaError
from fieldcard.rule.expression.tree import evaluate
from fieldcard.rule.search import Search, Tried
from fieldcard.spec.schema import Spec

_CONVERTED_DIGITS = 5  # of a parent's numbers in other units; the factor makes up for the rest


def recalibrate_rule(spec: Spec, train: Dataset) -> tuple[Rule, Search]:
    saved = read_rule(spec.folder / str(spec.model.recalibrate))
    parent = saved.rules.get(train.system) or saved.rule()
    try:
        rule = replace(
            _localised(parent, spec, train), origin=Origin(population=saved.population, code=parent.code)
        )
        scale = _scale(rule, train)
    except FormulaError as error:
        raise InputError(f"{spec.where('model', 'recalibrate')}: that rule cannot be used: {error}") from None
    except Unfit as reason:
        raise InputError(
            f"{spec.where('model', 'recalibrate')}: that rule cannot be scaled to these animals: it {reason}."
            " Check the units and the columns, or fit a new rule."
        ) from None
    unscaled, old = take_out_factor(rule.exact.expression)
    multiplier = old * scale
    divides = multiplier < 0.1

    def with_factor(value: float) -> Equation:
        return replace(rule.exact, expression=add_up([scale_by(unscaled, value, divides=divides)]))

    refitted = replace(
        rule, exact=with_factor(significant(1 / multiplier if divides else multiplier, EXACT_DIGITS))
    )
    scorer = RoundingScorer(refitted, train, rule.groups(train.animals), spec.model.rounding)
    options = []
    for digits in range(1 if spec.model.rounding == "simpler" else 2, MAX_DIGITS + 1):
        grid = Grid(10 ** (digits - 1), -300, divides)
        either = grid.near(np.array([multiplier]), 1)[0][0]
        both = [scorer.option(with_factor(grid.factor(value).value)) for value in either]
        options.append(min(both, key=lambda option: option.loss))
        if scorer.close(options[-1].loss):
            break
    unchanged = significant(scorer.option(rule.exact).loss, 5)
    tried = (
        Tried(f"rule {parent.code}, scaled by {plain(significant(scale, 3))}", None, "chosen"),
        Tried(f"rule {parent.code}, unchanged", unchanged, "made for other animals"),
    )
    rule, roundings = scorer.verdict(options[-1], options)
    return rule, Search(tried, roundings)


def _localised(parent: Rule, spec: Spec, train: Dataset) -> Rule:
    """The parent's printed equation, with the local columns and units."""
    measures = {part.was or part.column: m for part, m in zip(spec.measure, train.measures, strict=True)}
    _check_known(spec, "measure", list(measures), [measure.column for measure in parent.measures])
    if missing := [measure.column for measure in parent.measures if measure.column not in measures]:
        raise InputError(
            f'{spec.where("model", "recalibrate")}: that rule needs "{missing[0]}". Add a [[measure]] for it,'
            f' with was = "{missing[0]}" if your column has another name.'
        )
    inherited = {a.column: (a, e) for a, e in zip(parent.adjustments, parent.printed.effects, strict=True)}
    names = [part.was or part.column for part in spec.adjust]
    _check_known(spec, "adjust", names, list(inherited))
    adjustments, effects = [], []
    for index, (name, part) in enumerate(zip(names, spec.adjust, strict=True)):
        if name in inherited:
            adjustments.append(replace(inherited[name][0], column=part.column))
            effects.append(inherited[name][1])
            assign_levels(
                adjustments[-1], train, spec.where("adjust", index), "Use the levels of the rule's own card"
            )
    local = [with_direction(measures[old.column], spec, old.direction) for old in parent.measures]
    pairs = list(zip(parent.measures, local, strict=True))
    expression = rename_columns(parent.printed.expression, {old.column: new.column for old, new in pairs})
    equation = replace(parent.printed, expression=expression, effects=tuple(effects))
    units = {new.column: (old.unit, new.unit) for old, new in pairs}
    equation = shorten_numbers(
        convert_equation(equation, (parent.target.unit, train.target.unit), units), _CONVERTED_DIGITS
    )
    return build_rule(train, spec.model.scoring, parent.form, local, adjustments, equation)


def _check_known(spec: Spec, table: str, names: list[str], known: list[str]) -> None:
    for index, (name, part) in enumerate(zip(names, getattr(spec, table), strict=False)):
        if name not in known and not part.optional:
            raise InputError(
                f'{spec.where(table, index)}: the rule being recalibrated has no "{name}". Remove this table,'
                f' or give its name in that rule with was = "...".{did_you_mean(name, known)}'
            )


def _scale(rule: Rule, train: Dataset) -> float:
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

    return float(np.exp(descend(model, np.zeros(1), train.actual, rule.loss, rule.link, 1e-14).numbers[0]))
