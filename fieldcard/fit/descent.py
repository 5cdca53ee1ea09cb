"""Gauss-Newton descent on any of the losses."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fieldcard.rule import Floats, Link, Loss
from fieldcard.rule.equation import apply_link

MAX_STEPS = 200
RIDGE = 1e-11  # keeps a step finite when two adjustments say the same thing

# From numbers to each row's estimate, and its derivative by each number (one row of the matrix a number).
Model = Callable[[Floats], tuple[Floats, Floats]]


class Unfit(Exception):
    """This model cannot be fitted to these rows. The message says why, and completes "it ..."."""


@dataclass(frozen=True)
class Minimum:
    numbers: Floats
    residuals: Floats  # their mean square is the loss
    jacobian: Floats

    @property
    def loss(self) -> float:
        return float(self.residuals @ self.residuals) / len(self.residuals)

    def curvature(self) -> Floats:
        """Moving the numbers by d adds about d @ curvature @ d to the loss."""
        gram = self.jacobian @ self.jacobian.T / len(self.residuals)
        diagonal = np.diag(gram)
        return np.asarray(gram + np.diag(RIDGE * np.where(diagonal > 0, diagonal, diagonal.max())))


def negligible_loss(loss: Loss, link: Link, actual: Floats, share: float) -> float:
    """The loss of missing every row by this share of its value."""
    return loss(actual, actual * (1 + share), link) if actual.all() else float(np.mean((share * actual) ** 2))


def descend(model: Model, start: Floats, actual: Floats, loss: Loss, link: Link, precision: float) -> Minimum:
    """Stop when a step would gain less than `precision`, as a share of the loss."""

    def at(numbers: Floats) -> Minimum:
        estimate, derivatives = model(numbers)
        residuals, slope = _residuals(actual, estimate, loss, link)
        return Minimum(numbers, residuals, derivatives * slope)

    noise = negligible_loss(loss, link, actual, 1e-13)
    with np.errstate(all="ignore"):
        here = at(start)
        for _ in range(MAX_STEPS):
            gradient = here.jacobian @ here.residuals / len(actual)
            if not np.isfinite(gradient).all() or not here.jacobian.any():
                break
            step = np.linalg.solve(here.curvature(), -gradient)
            gain = -gradient @ step
            if gain <= precision * here.loss + noise:
                return here
            trials = (at(here.numbers + step / 2**halving) for halving in range(30))
            better = next((trial for trial in trials if trial.loss < here.loss), None)
            if better is None:
                if gain <= 1e-8 * here.loss + 1e8 * noise:  # only rounding error is left
                    return here
                break
            here = better
    raise Unfit("does not converge")


def _residuals(actual: Floats, estimate: Floats, loss: Loss, link: Link) -> tuple[Floats, Floats]:
    """Each row's residual, and its derivative by the estimate."""
    if loss.name == "least-squares":
        linked = apply_link(link, estimate)
        slope = 1 / estimate if link == "log" else 0.5 / linked if link == "sqrt" else np.ones_like(linked)
        return apply_link(link, actual) - linked, -slope
    # Percent error has a pole at an estimate of zero, and no step may jump across it.
    estimate = np.where(estimate > 0, estimate, np.nan)
    ratio = actual / estimate
    weight = np.where(ratio < 1, 100 * loss.over**0.5, 100 * loss.under**0.5)
    return weight * (ratio - 1), -weight * ratio / estimate
