"""Round an exact fit to the numbers with the lowest loss on the coarsest grid that passes the gate."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.minimise import Unfit, find_negligible_loss
from fieldcard.fit.rounding.display_limits import fits_display, rescale_for_display
from fieldcard.fit.rounding.grids import BEAM, NumberGrid, find_closest_points, list_grids
from fieldcard.fit.sense import find_fit_problem
from fieldcard.fit.solving import ShapeFit, solve
from fieldcard.rule import Equation, Ints, Measure, Rule
from fieldcard.rule.digits import magnitude, plain, significant
from fieldcard.rule.expression.keys import write_keys
from fieldcard.rule.expression.text import write_expression
from fieldcard.rule.search_record import Rounding, SearchRecord

# Percent that rounding may add to the training loss. None is above the rounding gate.
ALLOWANCE = {"simpler": 2.0, "standard": 2.0, "finer": 0.2}
_RESCORED_ROWS = 100_000  # points × rows; the more rows, the better the quadratic that ranked the points
_RUNNERS_UP = 10
_FINER_SHOWN = 2


class RoundedEquation(NamedTuple):
    equation: Equation
    loss: float


class RoundingScorer:
    """This scores printed equations for one rule, exactly as the rounding gate will."""

    def __init__(self, rule: Rule, train: Dataset, groups: Sequence[Ints], rounding: str) -> None:
        self.rule, self.train, self._groups = rule, train, groups
        self._exact = self.score(rule.exact).loss
        self._allowed = self._exact * (1 + ALLOWANCE[rounding] / 100 - 1e-9)
        # Data with no scatter leave no loss to take a percentage of.
        self._perfect = find_negligible_loss(rule.loss, rule.link, train.actual, 1e-6)

    def score(self, equation: Equation) -> RoundedEquation:
        estimates = equation(self.train.animals.measures, self._groups)
        loss = self.rule.loss(self.train.actual, estimates, self.rule.link)
        return RoundedEquation(equation, loss if np.isfinite(loss) else np.inf)

    def is_close(self, loss: float) -> bool:
        """Say whether this loss is within the allowance above the exact fit's."""
        return loss <= max(self._allowed, self._perfect)

    def passes(self, option: RoundedEquation) -> bool:
        return self.is_close(option.loss) and fits_display(option.equation) and self.is_sensible(option)

    def is_sensible(self, option: RoundedEquation) -> bool:
        return not find_fit_problem(replace(self.rule, printed=option.equation), self.train, self._groups)

    def choose(
        self, chosen: RoundedEquation, options: Sequence[RoundedEquation]
    ) -> tuple[Rule, SearchRecord]:
        """Return the rule with the chosen numbers, and the trade-off that they were chosen from."""
        rule, least = replace(self.rule, printed=chosen.equation), max(self._exact, self._perfect)
        if chosen.loss <= self._perfect:
            rule, least = replace(rule, exact=chosen.equation), self._perfect
        roundings = []
        for equation, loss in dict.fromkeys(option for option in options if np.isfinite(option.loss)):
            numbers, keys = _write_numbers(equation), write_keys(equation.expression, rule.ranges).keystrokes
            keys += sum(1 + max(len(plain(abs(effect))) for effect in row) for row in equation.effects)
            excess = round(100 * (loss / least - 1), 3) if loss > self._perfect else 0
            is_chosen = equation == chosen.equation
            roundings.append(Rounding(numbers, keys, significant(loss, 6), excess, is_chosen))
        return rule, SearchRecord(roundings=tuple(roundings))


def round_rule(
    rule: Rule, fit: ShapeFit, train: Dataset, rounding: str, *, trade_off: bool = True
) -> tuple[Rule, SearchRecord, bool]:
    """Return the rule with printed numbers, the trade-off, and whether those numbers pass.

    If none do, the rule gets the coarsest that are close and make sense, or else the closest.
    """
    scorer = RoundingScorer(rule, train, fit.shape.find_groups(train), rounding)
    options: list[RoundedEquation] = []
    for refit in _move_knots(fit, scorer):
        options, chosen = [], None
        for equally_coarse in list_grids(refit, train, rounder=rounding == "simpler"):
            found = [option for grids in equally_coarse for option in _search_grids(grids, refit, scorer)]
            found.sort(key=lambda option: float(f"{option.loss:.9g}"))
            passing = None if chosen else next(filter(scorer.passes, found), None)
            options += [passing] if passing else found[:1]
            chosen = chosen or passing
            if chosen and len(options) > options.index(chosen) + _FINER_SHOWN * trade_off:
                break
            if not chosen and sum(scorer.is_close(option.loss) for option in options) > 2:
                break  # more digits will not cure whatever is wrong
        if chosen:
            return *scorer.choose(chosen, options), True
    close = [option for option in options if scorer.is_close(option.loss)]
    fallback = next(filter(scorer.is_sensible, close), None) or min(options, key=lambda option: option.loss)
    return *scorer.choose(fallback, options), False


def _search_grids(
    grids: Sequence[NumberGrid], fit: ShapeFit, scorer: RoundingScorer
) -> Iterator[RoundedEquation]:
    """Yield the best point on these grids, and the runners-up if it is close but fails another check."""
    actual = scorer.train.actual
    printed, kept, added = find_closest_points(fit, grids)
    promising = scorer.is_close(fit.minimum.loss + added[0] / 3)
    count = min(max(_RESCORED_ROWS // len(actual), 2), BEAM) if promising else 1
    with np.errstate(all="ignore"):
        estimates = fit.design.estimate(kept[:count])
        losses = scorer.rule.loss.each(actual, estimates, fit.shape.link).mean(axis=1)
        order = np.argsort(np.round(np.log(losses), 9), kind="stable")
    for index in order[:_RUNNERS_UP]:
        numbers = [grid.make_factor(value) for grid, value in zip(grids, printed[index], strict=True)]
        option = scorer.score(rescale_for_display(fit.shape.build_equation(numbers)))
        yield option
        if not scorer.is_close(option.loss) or scorer.passes(option):
            return


def _move_knots(fit: ShapeFit, scorer: RoundingScorer) -> Iterator[ShapeFit]:
    """Refit with the knots moved to round numbers, coarsest first, since long knots make long lines."""
    seen = set()
    for digits in (2, 3, 4, 6):
        pairs = zip(fit.shape.curves, scorer.rule.measures, strict=True)
        curves = tuple(replace(c, knots=_round_knots(c.knots, measure, digits)) for c, measure in pairs)
        if curves == fit.shape.curves:
            break
        if curves not in seen:
            seen.add(curves)
            with suppress(Unfit):
                moved = solve(replace(fit.shape, curves=curves), scorer.train, scorer.rule.loss)
                if scorer.is_close(moved.minimum.loss):
                    yield moved
    yield fit


def _round_knots(knots: Sequence[float], measure: Measure, digits: int) -> tuple[float, ...]:
    places = digits - 1 - magnitude((measure.high - measure.low) / 2)
    return tuple(float(plain(knot, places)) for knot in knots)


def _write_numbers(equation: Equation) -> str:
    """Write one line for the report, such as "Girth × 2 + Length − 177; adjustments −6, 0, +7"."""
    effects = "; ".join(", ".join(map(equation.write_effect, row)) for row in equation.effects)
    return write_expression(equation.expression, {}) + (f"; adjustments {effects}" if effects else "")
