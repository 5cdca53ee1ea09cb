"""The accuracy, safe-side and rounding gates. Of their limits, a spec sets only the tolerance and share."""

from bisect import bisect_left
from collections.abc import Callable
from math import ceil

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Floats, Loss, percent_error
from fieldcard.rule.digits import plain
from fieldcard.verify.counting import Errors
from fieldcard.verify.record import Gate, Score

DANGEROUS_SHARE = 5  # percent of rows that may miss on the dangerous side
ROUNDING_EXCESS = 2  # percent above the exact fit's training loss


def score_estimates(
    actual: Floats, estimates: Floats, tolerance: float, rows: Dataset | None = None
) -> Score:
    """Count the estimates within the tolerance, over it and under it. Each animal counts once."""
    return _errors(actual, estimates, rows).within(tolerance)


def count_dangerous(score: Score, danger: str | None) -> int:
    """Count the misses on the side that does more harm."""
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
    actual: Floats, estimates: Floats, loss: Loss, share: float, rows: Dataset | None = None
) -> int | None:
    """Return the least whole percent at which the accuracy and safe-side gates pass."""
    errors = _errors(actual, estimates, rows)
    return find_least_tolerance(errors, lambda found: is_accurate(found, loss.danger, share))


def find_least_tolerance(errors: Errors, passes: Callable[[Score], bool], start: int = 1) -> int | None:
    """Return the least whole percent from `start` up at which the errors' score passes."""
    if passes(errors.within(start)):
        return start
    largest = np.abs(errors.values[np.isfinite(errors.values)]).max(initial=0)
    tolerances = range(start, ceil(min(largest, 1e15)) + 1)
    index = bisect_left(tolerances, True, key=lambda tolerance: passes(errors.within(tolerance)))
    return tolerances[index] if index < len(tolerances) else None


def _errors(actual: Floats, estimates: Floats, rows: Dataset | None) -> Errors:
    values = percent_error(actual, estimates)
    return Errors.of(values, rows.individuals, rows.herds) if rows else Errors.of(values)
