"""Choose which quantities are the axes of each link, and which axes are logarithmic.

Every choice is scored from the formula's slopes, by how far a reader's small slips would move the answer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations, product
from math import hypot
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from fieldcard.aids.nomogram.curves.axis import GridAxis
from fieldcard.aids.nomogram.curves.links import Chain, ChartLink, Values, list_chains
from fieldcard.aids.sample_animals import sample_between_marks
from fieldcard.rule import Floats, Rule

CLOSEST = 0.9  # mm between curves of the output where they crowd
CORNER = 3  # mm from a corner, in which a curve of the output is too short to label
LOGARITHM_COST = 1.12  # an even axis is easier to read, so a logarithmic one must gain this much
WORTH_TRYING = 1.8  # times the least score
# The shares of the height that the links of a chain may take.
SHARES: dict[int, list[Sequence[float]]] = {1: [[1]], 2: [[0.5, 0.5], [0.34, 0.66]], 3: [[0.32, 0.3, 0.38]]}
_STRETCHES = 20  # of a family of curves, each with its own spacing


class Ruling(NamedTuple):
    tick_gap: float  # mm, at least
    curve_gap: float  # mm, where the curves are labelled
    keeps_steps: bool  # no division or curve is finer than a measure's own step


@dataclass(frozen=True, eq=False)
class Survey:
    """A link's quantities and slopes for a spread of animals."""

    link: ChartLink
    values: Values
    slopes: Values  # of the output, in each quantity
    weight: Floats  # the error in the answer, as a share, for a unit of error in the output

    @cached_property
    def stretches(self) -> dict[int, np.ndarray]:
        """For each quantity, the animals in equal groups from its low end to its high end."""
        return {i: np.argsort(x, kind="stable").reshape(_STRETCHES, -1) for i, x in self.values.items()}

    def can_be_curves(self, quantity: int) -> bool:
        """The curves of an input would cross where its effect turns."""
        slopes = self.slopes[quantity]
        return bool(min(slopes.max(), -slopes.min()) <= 1e-6 * np.abs(slopes).max())


class PanelPlan(NamedTuple):
    survey: Survey
    ruling: Ruling
    across: int
    up: int
    curves: int
    axes: tuple[GridAxis, GridAxis]
    is_shared: bool  # the axis that runs across has no numbers, and leads from one link to the next

    def estimate_steps(self) -> tuple[Floats, Floats]:
        """Return values of the curves' quantity, and the least step from curve to curve at each."""
        values, slopes, groups = self.survey.values, self.survey.slopes, self.survey.stretches[self.curves]
        in_a_mm = self._measure_steepness() / (np.abs(slopes[self.curves]) + 1e-300)
        usual, crowded = np.sort(in_a_mm[groups])[:, [groups.shape[1] // 2, -groups.shape[1] // 10]].T
        middles, steps = groups[:, groups.shape[1] // 2], self.ruling.curve_gap * usual
        if self.curves == self.survey.link.output:
            # The output's first and last curves are short, so one animal's slopes serve for each.
            first, last = groups[0, 0], groups[-1, -1]
            middles = np.r_[first, middles, last]
            at_ends = self.ruling.curve_gap * in_a_mm[[first, last]]
            steps = np.r_[at_ends[0], np.maximum(steps, CLOSEST * crowded), at_ends[1]]
        low, high = self.survey.link.spans[self.curves]
        return values[self.curves][middles], steps.clip((high - low) / 1e7, high - low)

    def estimate_error(self) -> float:
        survey, steepness = self.survey, self._measure_steepness()
        steps = np.interp(survey.values[self.curves], *self.estimate_steps())
        # Half divisions on the axes, and quarters between two curves.
        quarters = np.abs(survey.slopes[self.curves]) * steps / 4
        between = np.maximum(quarters, steepness * self.ruling.curve_gap / 5)
        if self.curves == survey.link.output:
            (low, high), outputs = survey.link.spans[self.curves], survey.values[self.curves]
            between = np.maximum(between, CORNER * steepness - np.minimum(outputs - low, high - outputs))
        errors = np.sort(survey.weight * np.hypot(steepness * self.ruling.tick_gap / 2, between))
        usual = np.sqrt(np.mean(errors[len(errors) // 2 : -len(errors) // 100] ** 2))
        cost = LOGARITHM_COST ** sum(axis.logarithmic for axis in self.axes[self.is_shared :])
        return float(f"{max(usual, errors[-2] / 4) * cost:.6g}")

    def _measure_steepness(self) -> Floats:
        """Return how much the output changes in a mm straight across the curves."""
        values, slopes = self.survey.values, self.survey.slopes
        pairs = zip((self.across, self.up), self.axes, strict=True)
        across, up = (slopes[i] * axis.measure_rate(values[i]) for i, axis in pairs)
        return np.asarray(np.hypot(across, up))


def rank_plans(
    rule: Rule, width: float, height: float, ruling: Ruling, joined: bool
) -> list[tuple[PanelPlan, ...]]:
    """List the ways to draw a rule, best first. Two joined links share the axis that runs across."""
    ranked: list[tuple[float, tuple[PanelPlan, ...]]] = []
    for surveys in _survey_chains(rule, joined):
        shared = surveys[-2].link.output if joined else None
        for shares in SHARES[len(surveys)]:
            scored = []
            for survey, share in zip(surveys, shares, strict=True):
                ways = _list_plans(survey, ruling, width, height * share, shared)
                scored.append(sorted(((plan.estimate_error(), plan) for plan in ways), key=itemgetter(0)))
            for choice in product(*(each[:6] for each in scored)):
                errors, plans = [error for error, _ in choice], tuple(plan for _, plan in choice)
                if not joined or plans[-1].axes[0] == plans[-2].axes[0]:
                    ranked.append((hypot(*errors), plans))
    # Of those that differ only in their axes, the best stands for all.
    unlike: dict[object, tuple[PanelPlan, ...]] = {}
    ranked.sort(key=itemgetter(0))
    for error, plans in ranked:
        if error <= WORTH_TRYING * ranked[0][0]:
            unlike.setdefault(tuple((plan.survey, plan.curves) for plan in plans), plans)
    return list(unlike.values())


def list_other_axes(plan: PanelPlan) -> list[PanelPlan]:
    """List a lone link's plan with each other choice of even and logarithmic axes."""
    across, up = plan.axes
    ways = _list_plans(plan.survey, plan.ruling, across.length, up.length, None)
    return [way for way in ways if (way.across, way.up) == (plan.across, plan.up) and way.axes != plan.axes]


def _list_plans(
    survey: Survey, ruling: Ruling, width: float, height: float, shared: int | None
) -> Iterator[PanelPlan]:
    link = survey.link

    def list_axes(quantity: int, length: float) -> list[GridAxis]:
        low, high = link.spans[quantity]
        return [GridAxis(low, high, length, log) for log in (False, True) if not log or high > 2 * low > 0]

    for across, up, curves in permutations(link.spans):
        # A reader starts at the bottom and ends at the side, unless the grid leads on to another link.
        is_placed = across == shared if shared in link.spans else across != link.output
        if is_placed and survey.can_be_curves(curves):
            for axes in product(list_axes(across, width), list_axes(up, height)):
                yield PanelPlan(survey, ruling, across, up, curves, axes, across == shared)


@lru_cache(maxsize=4)
def _survey_chains(rule: Rule, joined: bool) -> list[list[Survey]]:
    samples = sample_between_marks(rule, 20 * _STRETCHES)
    measures = {i: np.concatenate([s.measures[c] for s in samples]) for i, c in enumerate(rule.ranges)}
    corners = np.array(list(product(*rule.ranges.values())))
    for i, x in measures.items():
        x[: len(corners)] = corners[:, i]  # where curves are fewest, and readings often worst
    surveys = (_survey(rule, chain, measures) for chain in list_chains(rule, joined))
    return [each for each in surveys if all(np.isfinite(survey.weight).all() for survey in each)]


@np.errstate(all="ignore")
def _survey(rule: Rule, chain: Chain, measures: Values) -> list[Survey]:
    values = dict(measures)
    for link in chain:
        outputs = link.function({i: values[i] for i in link.inputs})
        values[link.output] = outputs.clip(*link.spans[link.output])
    answers = np.abs(values[chain[-1].output])
    low, high = chain[-1].spans[chain[-1].output]
    is_clear_of_zero = low * high > 0 and (rule.target.positive or answers.min() > (high - low) / 100)
    sizes = np.maximum(answers, 0 if is_clear_of_zero else (high - low) / 10)
    weight = np.full(len(sizes), 1 / (high - low)) if rule.error_unit.absolute else 1 / sizes
    weights = {chain[-1].output: weight}
    surveys: list[Survey] = []
    for link in reversed(chain):
        slopes = {i: _find_slope(link, values, i) for i in link.inputs} | {link.output: np.ones(len(answers))}
        weights |= {i: weights[link.output] * np.abs(slopes[i]) for i in link.inputs}
        surveys.insert(0, Survey(link, {i: values[i] for i in link.spans}, slopes, weights[link.output]))
    return surveys


def _find_slope(link: ChartLink, values: Values, quantity: int) -> Floats:
    (low, high), x = link.spans[quantity], values[quantity]
    reach = 1e-3 * (np.minimum(x, high - low) if low > 0 else high - low)
    ends = np.maximum(x - reach, low), np.minimum(x + reach, high)
    before, after = (link.function({i: values[i] for i in link.inputs} | {quantity: end}) for end in ends)
    return np.asarray((after - before) / (ends[1] - ends[0]))
