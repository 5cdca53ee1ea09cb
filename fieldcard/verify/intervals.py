"""How far a share that was counted on a sample may be from the truth, and what a card may claim."""

from functools import lru_cache
from itertools import count as count_from
from math import exp, floor, lgamma, log, log1p

from fieldcard.verify.gates.accuracy import DANGEROUS_SHARE, dangerous
from fieldcard.verify.record import Score

CONFIDENCE = 95  # percent
TAIL = (100 - CONFIDENCE) / 200  # the chance beyond each end of an interval
CLAIM_MARGIN = 5  # points that a claim may lie above its one-sided lower bound


def printed_accuracy(*scores: Score | None) -> int | None:
    """Return the figure for the card, in 100: the least of each share and the lower bound plus 5 points.

    Give it the score of the test rows and the cross-validated one. Make each with
    `gates.score(errors, low, high, rows)`, whose `rows` lets it count animals and allow for herds.
    The bound comes from the score with the most animals. A score with no miss allows for one.
    """
    found = [score for score in scores if score]
    if not found:
        return None
    most = max(score.rows for score in found)
    shares = [100 * s.within // max(s.rows, s.within + 1) for s in found]
    bounds = [floor(lower_bound(s.within, s) + CLAIM_MARGIN) for s in found if s.rows == most]
    return min(shares + bounds)


def lower_bound(count: int, score: Score) -> float:
    """Return the one-sided 95% lower bound, in percent, for one of a score's counts."""
    return _lower_limit(*_as_independent(count, score), 2 * TAIL)


def interval(count: float, rows: float) -> tuple[float, float]:
    """Return Clopper and Pearson's exact limits, in percent."""
    return _lower_limit(count, rows, TAIL), round(100 - _lower_limit(rows - count, rows, TAIL), 6)


def share_interval(score: Score) -> tuple[float, float]:
    """Return the interval of the share within the tolerance, allowing for herds."""
    return interval(*_as_independent(score.within, score))


def clearly_fails(score: Score, danger: str | None, share: float, margin: float = 0, looks: int = 1) -> bool:
    """Say whether a whole interval is over `margin` points on the wrong side of its gate's limit.

    The interval is widened for the number of `looks`, by Bonferroni's rule.
    """
    limits = ((score.rows - score.within, 100 - share), (dangerous(score, danger), DANGEROUS_SHARE))
    return any(
        _chance_of_at_least(*_as_independent(missed, score), (allowed + margin) / 100) < TAIL / looks
        for missed, allowed in limits
    )


def is_close(score: Score, danger: str | None, share: float) -> bool:
    """Say whether another sample of this size could well have given the other verdict."""
    clearly_passes = share_interval(score)[0] >= share and (
        not danger or interval(*_as_independent(dangerous(score, danger), score))[1] <= DANGEROUS_SHARE
    )
    return not (clearly_passes or clearly_fails(score, danger, share))


def _as_independent(count: int, score: Score) -> tuple[float, float]:
    animals = score.independent or score.rows
    return count * animals / score.rows, animals


@lru_cache(maxsize=1024)
def _lower_limit(count: float, rows: float, tail: float) -> float:
    low, high = 0.0, count / rows
    for _ in range(32):
        middle = (low + high) / 2
        low, high = (middle, high) if _chance_of_at_least(count, rows, middle) < tail else (low, middle)
    return round(100 * low, 6)


def _chance_of_at_least(count: float, rows: float, chance: float) -> float:
    """Return the binomial tail. The count need not be whole."""
    if count <= 0 or not 0 < chance < 1:
        return float(count <= 0 or chance >= 1)
    return _incomplete_beta(count, rows - count + 1, chance)


def _incomplete_beta(a: float, b: float, x: float) -> float:
    """Sum the continued fraction by Lentz's method. Importing SciPy's would add 0.3 s to every build."""
    if x > (a + 1) / (a + b + 2) + 1e-12:
        return 1 - _incomplete_beta(b, a, 1 - x)
    fraction, upper, lower = 1.0, 1.0, 0.0
    for step in count_from(1):
        m = step // 2
        term = x * (-(a + m) * (a + b + m) if step % 2 else m * (b - m)) / ((a + step - 1) * (a + step))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-13:
            break
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / (a * fraction)
