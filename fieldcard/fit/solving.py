"""The exact fit of one shape to some rows."""

from dataclasses import dataclass

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.split import make_folds
from fieldcard.fit.descent import Minimum, Unfit, descend
from fieldcard.fit.terms import Shape
from fieldcard.rule import Equation, Floats, Loss
from fieldcard.rule.links import apply_link, undo_link

SPARE_ROWS = 3  # beyond one for each number
HERD_FOLDS = 10
MAX_LOG = 100
ROUGH = 1e-7  # precise enough to compare shapes by


@dataclass(frozen=True)
class DesignMatrix:
    """A shape's columns for some rows. Each matrix has one row for each number."""

    shape: Shape
    basis: Floats  # orthonormal, so that the fit is as well conditioned in mm as in km
    ticks: Floats
    unwhiten: Floats  # from the solver's numbers to the shape's

    def base_and_effect(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        split = len(self.basis)
        total, effect = numbers[..., :split] @ self.basis, numbers[..., split:] @ self.ticks
        base = undo_link(self.shape.link, total)
        # While solving, a negative root keeps its sign: squared, it would pass for a good estimate.
        return total, np.copysign(base, total) if self.shape.link == "sqrt" else base, effect

    def estimate(self, numbers: Floats) -> Floats:
        """For many sets of the shape's numbers at once."""
        _, base, effect = self.base_and_effect(np.asarray(np.linalg.solve(self.unwhiten, numbers.T).T, float))
        return base + effect if self.shape.adjust == "add" else base * np.exp(effect)

    def __call__(self, numbers: Floats) -> tuple[Floats, Floats]:
        total, base, effect = self.base_and_effect(numbers)
        link = self.shape.link
        slope = 1.0 if link == "identity" else base if link == "log" else 2 * np.abs(total)
        if self.shape.adjust == "add":
            return base + effect, np.vstack([self.basis * slope, self.ticks])
        scale = np.exp(effect)
        return base * scale, np.vstack([self.basis * (slope * scale), self.ticks * (base * scale)])


@dataclass(frozen=True)
class Fit:
    design: DesignMatrix
    minimum: Minimum

    @property
    def shape(self) -> Shape:
        return self.design.shape

    @property
    def numbers(self) -> Floats:
        return self.design.unwhiten @ self.minimum.numbers

    @property
    def equation(self) -> Equation:
        return self.shape.exact(self.numbers)

    def spread(self) -> Floats:
        """Moving the numbers by spread @ z adds about z @ z to the loss."""
        return self.design.unwhiten @ np.linalg.inv(np.linalg.cholesky(self.minimum.curvature)).T


def solve(shape: Shape, rows: Dataset, loss: Loss, precision: float = 1e-14) -> Fit:
    if len(rows) < shape.size + SPARE_ROWS:
        raise Unfit(
            f"has {shape.size} numbers to find, which takes at least {shape.size + SPARE_ROWS} rows,"
            f" and there are only {len(rows)} to fit to"
        )
    design = _design(shape, rows)
    start = _start(design, rows.actual, loss)
    # Least squares is linear if the effects act on the link's scale. A root is not, as it must stay positive.
    on_link_scale = not shape.groupings or (shape.adjust == "multiply") == (shape.link == "log")
    linear = loss.name == "least-squares" and shape.link != "sqrt" and on_link_scale
    fit = Fit(design, descend(design, start, rows.actual, loss, shape.link, precision, linear))
    if np.abs(fit.numbers[shape.logged()]).max(initial=0) > MAX_LOG:
        raise Unfit("needs a multiplier far beyond any calculator")
    return fit


def cross_validate(fit: Fit, rows: Dataset) -> float:
    """The loss on rows left out: one at a time, or a tenth of the herds at a time.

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


def _design(shape: Shape, rows: Dataset) -> DesignMatrix:
    with np.errstate(all="ignore"):
        columns = [part for c in shape.curves for part in c.basis(rows.animals.measures[c.column])]
        raw = np.array([np.ones(len(rows)), *columns])
        sizes = np.linalg.norm(raw, axis=1)
    if not np.isfinite(sizes).all():
        raise Unfit("takes the log of zero or less, or needs numbers too large to work with")
    triangle = np.linalg.qr(raw.T, mode="r")
    if (np.abs(np.diag(triangle)) <= 1e-10 * sizes).any():
        raise Unfit("has a term that repeats the others, as when a measure has too few different values")
    unwhiten = np.eye(shape.size)
    unwhiten[: len(raw), : len(raw)] = inverse = np.linalg.inv(triangle)
    ticks = [np.empty((0, len(rows)))]
    for grouping in shape.groupings:
        slots = np.array(grouping.slots)[grouping.groups(rows)]
        ticks.append(np.arange(grouping.size)[:, None] == slots)
    return DesignMatrix(shape, inverse.T @ raw, np.vstack(ticks), unwhiten)


def _start(design: DesignMatrix, actual: Floats, loss: Loss) -> Floats:
    """Least squares on the link scale; or a flat line, if that would leave an estimate below zero."""
    link = design.shape.link
    linked = apply_link(link, actual)
    base = design.basis @ linked
    if (loss.name != "least-squares" or link != "identity") and link != "log":
        total = base @ design.basis
        if (total <= 0.2 * linked).any():
            base = design.basis.sum(axis=1) * linked.mean()
    return np.concatenate([base, np.zeros(len(design.ticks))])
