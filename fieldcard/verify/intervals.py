"""Say how far a sample's share may be from the truth, and what a card may therefore claim."""

from math import ceil, floor

from fieldcard.rule.loss import DANGEROUS_SHARE
from fieldcard.verify.gates.accuracy import count_dangerous, is_accurate
from fieldcard.verify.record import Firmness, Interval, Score

CONFIDENCE = 95  # percent
TAIL = (100 - CONFIDENCE) / 200  # the chance beyond each end of an interval
CLAIM_MARGIN = 5  # points that a claim may lie above its one-sided lower bound


def find_claim(*scores: Score | None) -> int | None:
    """Return the figure for the card, in 100: the least of each share and the lower bound plus 5 points.

    Give it the score of the test rows and the cross-validated one. The bound comes from the score with
    the most animals. A score with no miss allows for one.
    """
    found = [score for score in scores if score]
    if not found:
        return None
    most = max(score.rows for score in found)
    shares = [100 * s.within // max(s.rows, s.within + 1) for s in found]
    bounds = [floor(find_lower_bound(s.within, s) + CLAIM_MARGIN) for s in found if s.rows == most]
    return min(shares + bounds)


def find_lower_bound(count: int, score: Score, tail: float = 2 * TAIL) -> float:
    """Return Clopper and Pearson's exact lower bound, in percent, for a count of a score's animals.

    By default it is the one-sided 95% bound. Animals that miss alike are counted at what they are worth.
    """
    from scipy.special import betaincinv  # late, since printing a saved card needs no SciPy

    animals = score.independent or score.rows
    worth = count * animals / score.rows
    return round(100 * float(betaincinv(worth, animals - worth + 1, tail)), 6) if count else 0.0


def find_share_interval(score: Score) -> Interval:
    return find_lower_bound(score.within, score, TAIL), _find_upper_bound(score.within, score)


def clearly_fails(score: Score, danger: str | None, share: float, margin: float = 0, looks: int = 1) -> bool:
    """Say whether a whole interval is over `margin` points on the wrong side of its gate's limit.

    The interval is widened for the number of `looks`, by Bonferroni's rule.
    """
    limits = ((score.rows - score.within, 100 - share), (count_dangerous(score, danger), DANGEROUS_SHARE))
    return any(find_lower_bound(missed, score, TAIL / looks) > allowed + margin for missed, allowed in limits)


def is_close(score: Score, danger: str | None, share: float) -> bool:
    """Say whether another sample of this size could well have given the other verdict."""
    clearly_passes = find_share_interval(score)[0] >= share and (
        not danger or _find_upper_bound(count_dangerous(score, danger), score) <= DANGEROUS_SHARE
    )
    return not (clearly_passes or clearly_fails(score, danger, share))


def count_allowed_misses(animals: int, share: float) -> int:
    return animals - ceil(share * animals / 100 - 1e-9)


def find_firmness(score: Score, cross_validated: Score | None, danger: str | None, share: float) -> Firmness:
    spare = count_allowed_misses(score.rows, share) - (score.rows - score.within)
    if danger:
        spare = min(spare, DANGEROUS_SHARE * score.rows // 100 - count_dangerous(score, danger))
    folds_fail = bool(cross_validated and not is_accurate(cross_validated, danger, share))
    return Firmness(is_close(score, danger, share), spare, folds_fail)


def _find_upper_bound(count: int, score: Score) -> float:
    return round(100 - find_lower_bound(score.rows - count, score, TAIL), 6)
