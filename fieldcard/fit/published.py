"""A published formula as a Rule: nothing is fitted, and its numbers stay as they were published."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.ranges import find_instrument_step, find_stated_step, pick_typical_value
from fieldcard.dataset.unit_systems import convert_measure
from fieldcard.errors import InputError
from fieldcard.fit.algebra import CONSTANT, Form, rearranged
from fieldcard.fit.conversion import converted, is_short, shortened, with_numbers
from fieldcard.fit.descent import Unfit
from fieldcard.fit.direction import with_direction
from fieldcard.fit.rounding.display_limits import rescale_for_display
from fieldcard.fit.rounding.grids import MAX_DIGITS
from fieldcard.fit.rounding.search import RoundingScorer
from fieldcard.fit.selection.stated_groups import assign_levels, find_stated_baseline, groups_from_spec
from fieldcard.fit.syntax import FormulaError, parse
from fieldcard.fit.terms import EXACT_DIGITS, Curve, Shape
from fieldcard.rule import Adjustment, Equation, Factor, Measure, Origin, Rule, Target
from fieldcard.rule.digits import significant
from fieldcard.rule.search import Search
from fieldcard.rule.units import convert, known_unit, unit_in
from fieldcard.spec.schema import MOST_MEASURES, Spec

_FAITHFUL = 2e-4  # of the estimate: the most that shortening a long number may move it, anywhere in range


def build_formula_rule(spec: Spec, system: str | None = None) -> Rule:
    """With no data, the valid ranges are the spec's. So is the system of units, unless another is named."""
    system = system or spec.own_system
    measures = [_stated_measure(spec, index) for index in range(len(spec.measure))]
    unit = spec.target.unit
    if system != spec.own_system:
        measures, unit = [convert_measure(m, spec, system) for m in measures], unit_in(system, unit)
    rule = _exact(spec, system, Target(spec.target.column, unit, False), measures)
    # A formula that is positive for a typical animal must be so for all. A temperature need not.
    known = known_unit(unit)
    middle = rule.exact(
        [np.array([m.typical]) for m in rule.measures], [np.array([a.baseline]) for a in rule.adjustments]
    )
    positive = bool(middle[0] > 0) and not (known and known.quantity == "temperature")
    target = replace(rule.target, positive=positive and not _turns_at_zero(rule))
    return replace(rule, target=target, printed=next(_faithful(rule)))


def _turns_at_zero(rule: Rule) -> bool:
    """Say whether the formula is the square of something that changes sign, and so is meant to reach zero."""
    equation = rule.exact
    with np.errstate(all="ignore"):
        pairs = zip(equation.terms, rule.measures, strict=True)
        curves = [term(np.linspace(measure.low, measure.high, 401)) for term, measure in pairs]
        lowest = equation.constant + sum(curve.min() for curve in curves)
        if equation.link != "identity":
            return bool(equation.link == "sqrt" and lowest < 0)
        turns = any(0 < np.argmin(curve) < len(curve) - 1 for curve in curves)
        return bool(turns and abs(lowest) <= 1e-5 * sum(map(np.ptp, curves)))


def apply_formula(spec: Spec, train: Dataset) -> tuple[Rule, Search]:
    rule = _exact(spec, train.system, train.target, train.measures)
    for index, adjustment in enumerate(rule.adjustments):
        assign_levels(adjustment, train, spec.where("adjust", index, "groups"), "Add it to one")
    scorer = RoundingScorer(rule, train, rule.groups(train.animals), "finer")
    for equation in _faithful(rule):
        if scorer.close((option := scorer.option(equation)).loss):
            break
    rule, roundings = scorer.verdict(option, [option])
    return rule, Search((), roundings)


def _exact(spec: Spec, system: str, target: Target, measures: Sequence[Measure]) -> Rule:
    text, units = str(spec.model.formula), {part.column: part.unit for part in spec.measure}
    adjustments = tuple(_adjustment(spec, index) for index in range(len(spec.adjust)))
    try:
        ranges = {
            m.column: (convert(m.low, m.unit, units[m.column]), convert(m.high, m.unit, units[m.column]))
            for m in measures
        }
        shape, equation = _equation(rearranged(parse(text, list(units)), ranges), list(units))
        used = tuple(
            with_direction(m, spec)
            for m in measures
            if any(curve.column == m.column for curve in shape.curves)
        )
        if adjustments and equation.link == "log" and not spec.model.adjust:
            raise FormulaError('its `values` could be added or multiplied. Set adjust = "add" or "multiply".')
        effects = tuple(part.values or () for part in spec.adjust)
        equation = replace(equation, effects=effects, adjust=spec.model.adjust or "add")
        equation = converted(
            equation, (spec.target.unit, target.unit), [(units[m.column], m.unit) for m in used]
        )
    except (FormulaError, Unfit) as error:
        cause = f"it {error}. Leave the other units out." if isinstance(error, Unfit) else error
        raise InputError(f"{spec.where('model', 'formula')}: this formula cannot be used: {cause}") from None
    exact = with_numbers(equation, lambda number: significant(number, EXACT_DIGITS))
    origin = Origin(spec.model.citation, text)
    return Rule(system, shape.form, spec.model.scoring, target, used, adjustments, exact, exact, None, origin)


def _equation(form: Form, columns: Sequence[str]) -> tuple[Shape, Equation]:
    curves = []
    numbers: list[Factor] = []
    for column in columns:
        powers = {power: value for (name, power), value in form.total.items() if name == column}
        if 0 in powers and len(powers) > 1:
            raise FormulaError(
                f'it uses both "{column}" and its log or a power of it. A card can hold only one.'
            )
        if powers:
            curves.append(curve := Curve(column, max(powers)))
            values = [powers.get(power, 0.0) for power in range(min(curve.degree, 1), curve.degree + 1)]
            numbers += map(_as_written if curve.straight else Factor, values)
    if not 0 < len(curves) <= MOST_MEASURES:
        raise FormulaError(f"it uses {len(curves)} measures, and a card needs 1 to {MOST_MEASURES}.")
    shape, factor = Shape(form.link, tuple(curves)), _as_written(form.factor)
    if form.link != "identity" and form.factor < 0:
        raise FormulaError("it is below zero for every animal. Check its signs.")
    first = factor if form.link == "log" else Factor(form.total.get(CONSTANT, 0.0))
    return shape, replace(shape.equation([first, *numbers]), factor=factor)


def _as_written(multiplier: float) -> Factor:
    """A division, where that is the way to write it exactly or the way to write it without leading zeros."""
    small, whole = abs(multiplier) < 0.01, is_short(1 / multiplier)
    divides = small and whole if is_short(multiplier) else small or whole
    return Factor(1 / multiplier, divides=True) if divides else Factor(multiplier)


def _faithful(rule: Rule) -> Iterator[Equation]:
    """Ever longer printed forms, from the first that is true to the formula over the whole range."""
    points = np.meshgrid(*(np.linspace(measure.low, measure.high, 5) for measure in rule.measures))
    groups = [np.array(adjustment.baseline) for adjustment in rule.adjustments]
    exact = rule.exact(points, groups)
    for digits in range(3, MAX_DIGITS + 1):
        equation = rescale_for_display(shortened(rule.exact, digits))
        with np.errstate(all="ignore"):
            true = np.all(np.abs(equation(points, groups) - exact) <= _FAITHFUL * np.abs(exact))
        if true or digits == MAX_DIGITS:
            yield equation


def _adjustment(spec: Spec, index: int) -> Adjustment:
    part, groups = spec.adjust[index], groups_from_spec(spec, index)
    neutral = float(spec.model.adjust == "multiply")
    baseline = find_stated_baseline(spec, index, groups)
    nearest = int(np.argmin(np.abs(np.array(part.values or ()) - neutral)))
    return Adjustment(part.column, groups, nearest if baseline is None else baseline, unit=part.unit)


def _stated_measure(spec: Spec, index: int) -> Measure:
    part = spec.measure[index]
    assert part.range
    low, high = part.range
    step = find_stated_step(part, spec.own_system, spec.own_system) or find_instrument_step(
        part.unit, low, high
    )
    return Measure(
        part.column, part.unit, low, high, step, pick_typical_value((low + high) / 2, low, high, step)
    )
