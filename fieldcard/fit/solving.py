"""Fit one shape to some rows exactly, and cross-validate it."""

from dataclasses import dataclass
from functools import cached_property
from math import exp

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.split import make_folds
from fieldcard.fit.minimise import EXACT, Minimum, Unfit, minimise_loss
from fieldcard.fit.terms import EXACT_DIGITS, Factor, Shape
from fieldcard.rule import Floats, Loss, Rule
from fieldcard.rule.digits import significant
from fieldcard.rule.forms import apply_link

SPARE_ROWS = 3  # beyond one for each number
HERD_FOLDS = 10
MAX_LOG = 100


@dataclass(frozen=True)
class DesignMatrix:
    """This holds a shape's columns for some rows. Each matrix has one row for each number."""

    shape: Shape
    basis: Floats  # orthonormal, so that the fit is as well conditioned in mm as in km
    indicators: Floats  # 1 where an effect applies to an animal, and 0 elsewhere
    to_shape: Floats  # from the solver's numbers to the shape's

    def _find_parts(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        split = len(self.basis)
        total, effect = numbers[..., :split] @ self.basis, numbers[..., split:] @ self.indicators
        if self.shape.link == "sqrt":
            # While solving, a negative root keeps its sign: squared, it would pass for a good estimate.
            return total, total * np.abs(total), effect
        return total, np.exp(total) if self.shape.link == "log" else total, effect

    def estimate(self, numbers: Floats) -> Floats:
        """Return every row's estimate, for many sets of the shape's numbers at once."""
        _, base, effect = self._find_parts(np.asarray(np.linalg.solve(self.to_shape, numbers.T).T, float))
        return base + effect if self.shape.adjust == "add" else base * np.exp(effect)

    def differentiate(self, numbers: Floats) -> tuple[Floats, Floats]:
        """Return every row's estimate, and its derivative by each of the solver's numbers."""
        total, base, effect = self._find_parts(numbers)
        link = self.shape.link
        slope = 1.0 if link == "identity" else base if link == "log" else 2 * np.abs(total)
        if self.shape.adjust == "add":
            return base + effect, np.vstack([self.basis * slope, self.indicators])
        scale = np.exp(effect)
        return base * scale, np.vstack([self.basis * (slope * scale), self.indicators * (base * scale)])


@dataclass(frozen=True)
class ShapeFit:
    design: DesignMatrix
    minimum: Minimum

    @property
    def shape(self) -> Shape:
        return self.design.shape

    @property
    def numbers(self) -> Floats:
        return self.design.to_shape @ self.minimum.numbers

    @cached_property
    def spread(self) -> Floats:
        """Moving the numbers by spread @ z adds about z @ z to the loss."""
        return self.design.to_shape @ np.linalg.inv(np.linalg.cholesky(self.minimum.curvature)).T

    def build_rule(self, train: Dataset, loss: Loss) -> Rule:
        """Build a rule that is not rounded yet, and so prints its exact numbers."""
        by_column = {measure.column: measure for measure in train.measures}
        measures = tuple(by_column[curve.column] for curve in self.shape.curves)
        adjustments = tuple(grouping.adjustment for grouping in self.shape.groupings)
        values = [exp(v) if log else v for v, log in zip(self.numbers, self.shape.logged, strict=True)]
        exact = self.shape.build_equation([Factor(significant(value, EXACT_DIGITS)) for value in values])
        return Rule(train.system, self.shape.form, loss, train.target, measures, adjustments, exact, exact)


def solve(shape: Shape, rows: Dataset, loss: Loss, precision: float = EXACT) -> ShapeFit:
    """Find the shape's best numbers for these rows, or raise Unfit."""
    if len(rows) < shape.size + SPARE_ROWS:
        raise Unfit(
            f"has {shape.size} numbers to find, which takes at least {shape.size + SPARE_ROWS} rows,"
            f" and there are only {len(rows)} to fit to"
        )
    design = _build_design(shape, rows)
    start = _choose_start(design, rows.actual, loss)
    # Least squares is linear if the effects act on the link's scale. A root is not, as it must stay positive.
    on_link_scale = not shape.groupings or (shape.adjust == "multiply") == (shape.link == "log")
    linear = loss.name == "least-squares" and shape.link != "sqrt" and on_link_scale
    minimum = minimise_loss(design.differentiate, start, rows.actual, loss, shape.link, precision, linear)
    fit = ShapeFit(design, minimum)
    if np.abs(fit.numbers[shape.logged]).max(initial=0) > MAX_LOG:
        raise Unfit("needs a multiplier far beyond any calculator")
    return fit


def cross_validate(fit: ShapeFit, rows: Dataset) -> float:
    """Return the loss on rows left out: one at a time, or a tenth of the herds at a time.

    Each refit is one Gauss-Newton step from the full fit, which for least squares is exact.
    """
    residuals, jacobian = fit.minimum.residuals, fit.minimum.jacobian
    gram = fit.minimum.curvature * len(rows)
    if rows.herds is None or np.ptp(rows.herds) == 0:
        leverage = np.einsum("ij,ij->j", jacobian, np.linalg.inv(gram) @ jacobian)
        return float(np.mean((residuals / np.maximum(1 - leverage, 1e-3)) ** 2))
    total = 0.0
    for _, held in make_folds(rows, HERD_FOLDS):
        part = jacobian[:, held]
        step = np.linalg.solve(gram - (1 - 1e-6) * part @ part.T, part @ residuals[held])
        total += float(np.sum((residuals[held] + step @ part) ** 2))
    return total / len(rows)


def _build_design(shape: Shape, rows: Dataset) -> DesignMatrix:
    with np.errstate(all="ignore"):
        raw = np.array([np.ones(len(rows)), *shape.expand(rows)])
        sizes = np.linalg.norm(raw, axis=1)
    if not np.isfinite(sizes).all():
        raise Unfit("takes the log of zero or less, or needs numbers too large to work with")
    triangle = np.linalg.qr(raw.T, mode="r")
    if (np.abs(np.diag(triangle)) <= 1e-10 * sizes).any():
        raise Unfit("has a term that repeats the others, as when a measure has too few different values")
    to_shape = np.eye(shape.size)
    to_shape[: len(raw), : len(raw)] = inverse = np.linalg.inv(triangle)
    effects = (grouping.effect_matrix.T[:, grouping.find_groups(rows)] for grouping in shape.groupings)
    return DesignMatrix(shape, inverse.T @ raw, np.vstack([raw[:0], *effects]), to_shape)


def _choose_start(design: DesignMatrix, actual: Floats, loss: Loss) -> Floats:
    """Start from least squares on the link scale, or a flat line if that leaves an estimate near zero."""
    link = design.shape.link
    linked = apply_link(link, actual)
    base = design.basis @ linked
    must_be_positive = link == "sqrt" or (link == "identity" and loss.is_in_percent)
    if must_be_positive and (base @ design.basis <= 0.2 * linked).any():
        base = design.basis.sum(axis=1) * linked.mean()
    return np.concatenate([base, np.zeros(len(design.indicators))])
