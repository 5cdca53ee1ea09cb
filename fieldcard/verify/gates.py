"""The gates. Their limits are the method's; only the tolerance and the share can be set."""

from math import ceil

import numpy as np

from fieldcard.rule import Floats, Loss, percent_error
from fieldcard.rule.digits import plain
from fieldcard.verify.record import Gate, Score

DANGEROUS_SHARE = 5  # percent of rows that may miss on the dangerous side
ROUNDING_EXCESS = 2  # percent above the exact fit's training loss
_EDGE = 1e-9  # an error of exactly the tolerance is within it


def score(errors: Floats, low: float, high: float) -> Score:
    """Errors below `low` are overestimates."""
    over, under = errors < low - _EDGE, errors > high + _EDGE
    return Score(
        len(errors), int((~(over | under | np.isnan(errors))).sum()), int(over.sum()), int(under.sum())
    )


def score_estimates(actual: Floats, estimates: Floats, tolerance: float) -> Score:
    return score(percent_error(actual, estimates), -tolerance, tolerance)


def dangerous(score: Score, danger: str | None) -> int:
    """The misses on the side that does more harm."""
    return score.over if danger == "over" else score.under if danger else 0


def accuracy_gates(found: Score, danger: str | None, share: float, limit: str) -> list[Gate]:
    """`limit` says what a row must be within, such as "10%"."""
    gates = [
        Gate(
            "accuracy",
            100 * found.within >= share * found.rows,
            f"{found.within} of {found.rows} ({found.share:.1f}%) within {limit}",
            f"at least {plain(share)}%",
        )
    ]
    if danger:
        missed = dangerous(found, danger)
        gates.append(
            Gate(
                "safe side",
                100 * missed <= DANGEROUS_SHARE * found.rows,
                f"{missed} of {found.rows} ({100 * missed / found.rows:.1f}%) {danger} it",
                f"at most {DANGEROUS_SHARE}%",
            )
        )
    return gates


def loss_excess(loss: float, exact: float) -> float:
    """Percent above the exact fit's loss."""
    return 100 * (loss / exact - 1) if exact else np.inf if loss else 0


def rounding_gate(excess: float) -> Gate:
    return Gate(
        "rounding",
        bool(excess <= ROUNDING_EXCESS),
        f"{excess:+.2f}% training loss",
        f"at most +{ROUNDING_EXCESS}%",
    )


def tolerance_that_holds(actual: Floats, estimates: Floats, loss: Loss, share: float) -> int | None:
    """The least whole percent at which the accuracy and safe-side gates pass."""
    errors = percent_error(actual, estimates)
    needed = np.sort(np.abs(errors))[ceil(share * len(errors) / 100 - _EDGE) - 1]
    if loss.danger:
        harmful = np.sort(np.nan_to_num(-errors if loss.danger == "over" else errors))
        needed = np.maximum(needed, harmful[-1 - DANGEROUS_SHARE * len(errors) // 100])
    return max(1, ceil(needed - _EDGE)) if np.isfinite(needed) else None
