"""The accuracy, safe-side and rounding gates. Of their limits, a spec sets only the tolerance and share."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from fieldcard.rule import ErrorUnit
from fieldcard.rule.digits import plain
from fieldcard.rule.loss import DANGEROUS_SHARE
from fieldcard.verify.counting import EDGE, Errors
from fieldcard.verify.record import Gate, Score

ROUNDING_EXCESS = 2  # percent above the exact fit's training loss


def count_dangerous(score: Score, danger: str | None) -> int:
    return score.over if danger == "over" else score.under if danger else 0


def apply_accuracy_gates(found: Score, danger: str | None, share: float, limit: str) -> list[Gate]:
    """Apply the accuracy and safe-side gates. `limit` says what a row must be within, such as "10%"."""
    figure = f"{found.within} of {found.rows} ({found.share:.1f}%) within {limit}"
    gates = [Gate("accuracy", 100 * found.within >= share * found.rows, figure, f"at least {plain(share)}%")]
    if danger:
        missed = count_dangerous(found, danger)
        figure = f"{missed} of {found.rows} ({100 * missed / found.rows:.1f}%) {danger} it"
        passed = 100 * missed <= DANGEROUS_SHARE * found.rows
        gates.append(Gate("safe side", passed, figure, f"at most {DANGEROUS_SHARE}%"))
    return gates


def is_accurate(found: Score, danger: str | None, share: float) -> bool:
    return all(gate.passed for gate in apply_accuracy_gates(found, danger, share, ""))


def apply_rounding_gate(excess: float) -> Gate:
    passed = bool(excess <= ROUNDING_EXCESS)
    return Gate("rounding", passed, f"{excess:+.2f}% training loss", f"at most +{ROUNDING_EXCESS}%")


def find_tolerance_that_holds(
    errors: Errors, unit: ErrorUnit, danger: str | None, share: float
) -> float | None:
    """Return the least round tolerance at which the accuracy and safe-side gates pass."""
    return find_least_tolerance(errors, unit, lambda found: is_accurate(found, danger, share))


def find_least_tolerance(
    errors: Errors, unit: ErrorUnit, passes: Callable[[Score], bool], start: float = EDGE
) -> float | None:
    """Return the least round tolerance from `start` up at which the errors' score passes."""
    if passes(errors.within(start := unit.round_up(start))):
        return start
    sizes = np.abs(errors.values) - EDGE
    sizes = np.unique(sizes[(sizes > start) & (sizes < 1e15)])
    index = bisect_left(sizes, True, key=lambda size: passes(errors.within(unit.round_up(size))))
    return unit.round_up(sizes[index]) if index < len(sizes) else None
