"""Turn a published formula into a rule. Nothing is fitted, and its numbers stay as they were published."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import build_stated_boxes
from fieldcard.dataset.ranges import find_instrument_step, find_stated_step, pick_typical_value
from fieldcard.dataset.unit_systems import convert_measure
from fieldcard.fit.directions import with_direction
from fieldcard.fit.formula_checks import avoid_negative_squares, check_angles, check_effects, check_for_gaps
from fieldcard.fit.ready_ranges import check_ready_ranges
from fieldcard.fit.rounding.display_limits import rescale_for_display, shorten_numbers
from fieldcard.fit.rounding.search import RoundingScorer
from fieldcard.fit.selection.stated_groups import assign_levels, find_stated_baseline
from fieldcard.fit.terms import EXACT_DIGITS
from fieldcard.fit.weight_for_girth import check_weight_for_girth
from fieldcard.rule import Adjustment, Equation, Measure, Origin, Rule, Target
from fieldcard.rule.digits import MAX_DIGITS, is_short, magnitude, significant
from fieldcard.rule.expression.conversion import convert_equation
from fieldcard.rule.expression.keys import write_keys
from fieldcard.rule.expression.large_powers import bring_powers_near_one, loses_digits
from fieldcard.rule.expression.parser import FormulaError, parse_formula, report_formula_errors
from fieldcard.rule.expression.simplify import factor_out, fold_numbers, simplify
from fieldcard.rule.expression.split import Split, is_straight, split_into_parts
from fieldcard.rule.expression.tree import Expression, Ranges, list_columns, list_numbers, sample_grid
from fieldcard.rule.forms import FORMS
from fieldcard.rule.search_record import SearchRecord
from fieldcard.rule.units import choose_unit, convert, known_unit
from fieldcard.spec import Spec
from fieldcard.spec.columns import MeasureSpec
from fieldcard.spec.schema import MOST_MEASURES

_KEYS_IN_A_BOX = 8  # writing a number down and typing it again is about this much work
_MAX_SHIFT = 2e-4  # of the estimate: the most that shortening a long number may move it, anywhere in range


def check_formula(spec: Spec, dataset: Dataset | None = None) -> None:
    """Refuse a spec's formula for the faults that no gate can see, since its aids would be true to it."""
    if not spec.model.formula:
        return
    with report_formula_errors(spec.where("model", "formula")):
        formula = parse_formula(spec.model.formula, [part.column for part in spec.measure])
    if dataset or not spec.data:
        check_ready_ranges(spec, formula, dataset)
    if not spec.data:
        check_weight_for_girth(spec, formula)


def build_formula_rule(spec: Spec, system: str | None = None) -> Rule:
    """Build a formula's rule with no data, from the spec's ranges and by default its system of units."""
    system = system or spec.own_system
    measures = [_read_stated_measure(part, spec.own_system) for part in spec.measure]
    unit = spec.target.unit
    if system != spec.own_system:
        measures, unit = [convert_measure(m, spec, system) for m in measures], choose_unit(system, unit)
    target = Target(spec.target.column, unit, positive=False)
    rule = _build_exact_rule(spec, system, target, measures)
    # A formula that is positive for a typical animal must be so for all. A temperature need not,
    # nor one with a tolerance in its own unit.
    known = known_unit(unit)
    typical = {measure.column: np.array(measure.typical) for measure in rule.measures}
    middle = rule.exact(typical, [np.array(adjustment.baseline) for adjustment in rule.adjustments])
    positive = bool(middle > 0) and not (rule.loss.absolute or (known and known.quantity == "temperature"))
    target = replace(rule.target, positive=positive and not (rule.splits and _turns_at_zero(rule.split)))
    return replace(rule, target=target, printed=next(_list_printed_equations(rule)))


def _turns_at_zero(split: Split) -> bool:
    """Say whether the formula is the square of something that changes sign, and so is meant to reach zero."""
    results = split.result(split.totals)
    turns = split.turns or any(0 < np.argmin(curve) < len(curve) - 1 for curve in split.curves)
    return bool(turns and abs(results.min()) <= 1e-5 * np.ptp(results))


def apply_formula(spec: Spec, train: Dataset, rival: int | None = None) -> tuple[Rule, SearchRecord]:
    """Build a formula's rule for the ranges of these rows, with enough digits to lose nothing on them."""
    rule = _build_exact_rule(spec, train.system, train.target, train.measures, rival)
    for index, adjustment in enumerate(rule.adjustments):
        assign_levels(adjustment, train, spec.where("adjust", index, "groups"), "Add it to one")
    scorer = RoundingScorer(rule, train, rule.groups(train.animals), "finer")
    for equation in _list_printed_equations(rule):
        if scorer.is_close((option := scorer.score(equation)).loss):
            break
    return scorer.choose(option, [option])


def _build_exact_rule(
    spec: Spec, system: str, target: Target, measures: Sequence[Measure], rival: int | None = None
) -> Rule:
    """Parse and check a formula, and convert it to the units of this target and these measures.

    `rival` is the index of a [[compare]], whose formula is then taken in place of the model's.
    """
    text, place, adjust = str(spec.model.formula), spec.where("model", "formula"), spec.adjust
    if rival is not None:
        text, place, adjust = spec.compare[rival].formula, spec.where("compare", rival), ()
    units = {part.column: part.unit for part in spec.measure}
    adjustments = tuple(_read_stated_adjustment(spec, index) for index in range(len(adjust)))
    with report_formula_errors(place):
        written = parse_formula(text, list(units))
        effects = tuple(part.values or () for part in adjust)
        equation = Equation(_simplify(written), effects, spec.model.adjust or "add")
        columns = list_columns(equation.expression)
        used = tuple(with_direction(measure, spec) for measure in measures if measure.column in columns)
        if not 0 < len(used) <= MOST_MEASURES:
            raise FormulaError(f"it uses {len(used)} measures, and a card needs 1 to {MOST_MEASURES}.")
        # Simplifying can hide a gap, as in a ÷ a, so the formula is also checked as it was written.
        ends = {m.column: convert(np.array([m.low, m.high]), m.unit, units[m.column]) for m in measures}
        stated = {c: (ends[c][0], ends[c][1]) for c in units if c in list_columns(written)}
        check_angles(written, units, stated)
        check_for_gaps(written, stated)
        check_effects(written, stated)
        changes = {m.column: (units[m.column], m.unit) for m in measures}
        conversion = (spec.target.unit, target.unit), changes
        equation = convert_equation(equation, *conversion)
        ranges = {m.column: (m.low, m.high) for m in used}
        check_for_gaps(equation.expression, ranges)
        as_written = convert_equation(replace(equation, expression=fold_numbers(written)), *conversion)
        expression = _choose_fewest_keys([equation.expression, as_written.expression], ranges)
        split = split_into_parts(expression, ranges)
        if adjustments and not (split and split.link != "log") and not spec.model.adjust:
            raise FormulaError('its `values` could be added or multiplied. Set adjust = "add" or "multiply".')
    exact = replace(equation, expression=expression).change_numbers(lambda n: significant(n, EXACT_DIGITS))
    origin, form = Origin(spec.model.citation, text), _name_form(split) if split else "formula"
    return Rule(system, form, spec.loss, target, used, adjustments, exact, exact, None, origin)


def _simplify(written: Expression) -> Expression:
    with suppress(ArithmeticError, ValueError):
        expression = simplify(written)
        if all(not number or 1e-60 < abs(number) < 1e60 for number in list_numbers(expression)):
            return expression
    raise FormulaError("it divides by zero, takes an impossible log or root, or has a wild number. Check it.")


def _choose_fewest_keys(shapes: list[Expression], ranges: Ranges) -> Expression:
    """Choose the way to write a formula that takes fewest keys, among those that lose no digits."""
    shapes = [shape for shape in (*shapes, factor_out(shapes[0])) if list_columns(shape) == set(ranges)]
    if all(loses_digits(shape, ranges) for shape in shapes):
        with suppress(ArithmeticError, ValueError):
            shapes.append(bring_powers_near_one(shapes[0], ranges))
    shapes = [avoid_negative_squares(shape, ranges) for shape in shapes]

    def count_keys(shape: Expression) -> float:
        working = write_keys(shorten_numbers(Equation(shape), 4).expression, ranges)
        return np.inf if working.is_too_long else working.keystrokes + _KEYS_IN_A_BOX * len(working.work)

    return min(shapes, key=lambda shape: (loses_digits(shape, ranges), count_keys(shape)))


def _name_form(split: Split) -> str:
    """Name the fitted form that has the formula's link and curves, if one does."""
    curve = "line"
    for x, added in zip(split.samples.values(), split.curves, strict=True):
        if not is_straight(x, added):
            with np.errstate(divide="ignore"):
                if not is_straight(np.log(abs(x)), added):
                    return "formula"
            curve = "log"
    return next((name for name, parts in FORMS.items() if parts == (split.link, curve)), "formula")


def _list_printed_equations(rule: Rule) -> Iterator[Equation]:
    """Yield ever longer printed equations, from the first that is true to the formula over its ranges."""
    points = sample_grid(rule.ranges)
    groups = [np.array(adjustment.baseline) for adjustment in rule.adjustments]
    exact = rule.exact(points, groups)
    for digits in range(3, MAX_DIGITS + 1):
        equation = rescale_for_display(rule.exact.change_numbers(partial(_shorten, digits=digits)))
        with np.errstate(all="ignore"):
            true = np.all(np.abs(equation(points, groups) - exact) <= _MAX_SHIFT * np.abs(exact))
        if true or digits == MAX_DIGITS:
            yield equation


def _shorten(number: float, digits: int) -> float:
    """Cut a long number. Three decimals are printed as four, so the fourth is kept: π is never 3.1420."""
    if is_short(number):
        return significant(number, MAX_DIGITS)
    cut = significant(number, digits)
    if 1 <= abs(cut) < 1000 and cut == round(cut, 3) != round(cut, 2):
        return significant(number, magnitude(number) + 5)
    return cut


def _read_stated_adjustment(spec: Spec, index: int) -> Adjustment:
    part, boxes = spec.adjust[index], build_stated_boxes(spec.adjust[index])
    assert boxes
    neutral = float(spec.model.adjust == "multiply")
    baseline = find_stated_baseline(spec, index, boxes)
    nearest = int(np.argmin(np.abs(np.array(part.values or ()) - neutral)))
    return replace(boxes, baseline=nearest if baseline is None else baseline)


def _read_stated_measure(part: MeasureSpec, system: str) -> Measure:
    assert part.range
    low, high = part.range
    step = find_stated_step(part, system, system) or find_instrument_step(part.unit, low, high)
    typical = pick_typical_value((low + high) / 2, low, high, step)
    return Measure(part.column, part.unit, low, high, step, typical)
