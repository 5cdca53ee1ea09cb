"""Find the numbers that minimise a loss, with SciPy's Levenberg-Marquardt solver."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from fieldcard.rule import Floats, Link, Loss
from fieldcard.rule.forms import apply_link

# A fit stops when a step gains less than this share of the loss.
EXACT = 1e-14
ROUGH = 1e-5  # precise enough to compare shapes by
MAX_EVALUATIONS = 400
RIDGE = 1e-11  # keeps a step finite when two adjustments say the same thing

# From numbers to each row's estimate, and its derivative by each number (one row of the matrix a number).
Model = Callable[[Floats], tuple[Floats, Floats]]


class Unfit(Exception):
    """This model cannot be fitted to these rows. The message says why, and completes "it ..."."""


@dataclass(frozen=True)
class Minimum:
    """This holds a model's numbers, each row's residual, and the residuals' derivatives."""

    numbers: Floats
    residuals: Floats  # their mean square is the loss
    jacobian: Floats

    @property
    def loss(self) -> float:
        return float(self.residuals @ self.residuals) / len(self.residuals)

    @cached_property
    def curvature(self) -> Floats:
        """Moving the numbers by d adds about d @ curvature @ d to the loss."""
        gram = self.jacobian @ self.jacobian.T / len(self.residuals)
        diagonal = np.diag(gram)
        return np.asarray(gram + np.diag(RIDGE * np.where(diagonal > 0, diagonal, diagonal.max())))

    @cached_property
    def condensed(self) -> tuple[Floats, Floats]:
        """Return a few residuals, and their Jacobian, with the same loss, gradient and curvature.

        The solver takes the same steps on them, and is twice as quick on a large herd. The last residual
        is the part of the loss that no step can remove.
        """
        root = np.linalg.cholesky(self.curvature)
        removable = np.linalg.solve(root, self.jacobian @ self.residuals / len(self.residuals))
        rest = np.sqrt(max(self.loss - removable @ removable, 0))
        return np.append(removable, rest), np.vstack([root.T, np.zeros(len(root))])


def find_negligible_loss(loss: Loss, link: Link, actual: Floats, share: float) -> float:
    """Return the loss of missing every row by this share of its value."""
    return loss(actual, actual * (1 + share), link) if actual.all() else float(np.mean((share * actual) ** 2))


def minimise_loss(
    model: Model, start: Floats, actual: Floats, loss: Loss, link: Link, precision: float, linear: bool
) -> Minimum:
    """Improve the numbers until a step gains less than `precision`, as a share of the loss.

    If the residuals are `linear` in the numbers, the normal equations give the answer with no iteration.
    """

    @lru_cache(maxsize=2)  # the solver asks for a point's residuals and its Jacobian separately
    def evaluate(*numbers: float) -> Minimum:
        estimate, derivatives = model(np.array(numbers))
        residuals, slope = _compare_rows(actual, estimate, loss, link)
        return Minimum(np.array(numbers), residuals, derivatives * slope)

    def find_residuals(numbers: Floats) -> Floats:
        point = evaluate(*numbers)
        return point.condensed[0] if np.isfinite(point.loss) else np.full(len(numbers) + 1, np.inf)

    def find_jacobian(numbers: Floats) -> Floats:
        return evaluate(*numbers).condensed[1]

    # NumPy and SciPy raise ValueError where the model gives no number, or no number has any effect.
    with np.errstate(all="ignore"), suppress(ValueError):
        if linear:
            residuals, jacobian = evaluate(*start).condensed
            found = start - np.linalg.solve(jacobian[:-1], residuals[:-1])
        else:
            from scipy.optimize import least_squares  # late, as the import takes longer than most fits

            found = least_squares(
                find_residuals,
                start,
                find_jacobian,
                method="lm",
                x_scale="jac",
                ftol=precision,
                xtol=1e-15,
                gtol=1e-15,
                max_nfev=MAX_EVALUATIONS,
            ).x
        # The solver also stops where it is stuck, so the proof of a minimum is that no step would gain.
        best = evaluate(*found)
        allowed = max(10 * precision, 1e-8) * best.loss + find_negligible_loss(loss, link, actual, 1e-9)
        if np.sum(best.condensed[0][:-1] ** 2) <= allowed < np.inf:
            return best
    raise Unfit("does not converge")


def _compare_rows(actual: Floats, estimate: Floats, loss: Loss, link: Link) -> tuple[Floats, Floats]:
    """Return each row's residual, and its derivative by the estimate."""
    if loss.name == "least-squares":
        linked = apply_link(link, estimate)
        slope = 1 / estimate if link == "log" else 0.5 / linked if link == "sqrt" else np.ones_like(linked)
        return apply_link(link, actual) - linked, -slope
    if loss.absolute:
        weight = np.where(actual < estimate, loss.over**0.5, loss.under**0.5)
        return weight * (actual - estimate), -weight
    # Percent error has a pole at an estimate of zero, and no step may jump across it.
    estimate = np.where(estimate > 0, estimate, np.nan)
    ratio = actual / estimate
    weight = np.where(ratio < 1, 100 * loss.over**0.5, 100 * loss.under**0.5)
    return weight * (ratio - 1), -weight * ratio / estimate
