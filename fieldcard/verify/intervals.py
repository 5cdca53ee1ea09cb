"""How far a share that was counted on a sample may be from the truth."""

from fieldcard.verify.gates import DANGEROUS_SHARE, dangerous
from fieldcard.verify.record import Score

CONFIDENCE = 95  # percent


def interval(count: int, rows: int) -> tuple[float, float]:
    """Clopper and Pearson's exact limits, in percent."""
    from scipy.special import betaincinv

    tail = (100 - CONFIDENCE) / 200
    low = betaincinv(count, rows - count + 1, tail) if count else 0
    high = betaincinv(count + 1, rows - count, 1 - tail) if count < rows else 1
    return round(100 * float(low), 6), round(100 * float(high), 6)


def clearly_fails(score: Score, danger: str | None, share: float) -> bool:
    """Whether a whole interval is on the wrong side of its gate's limit."""
    return (
        interval(score.within, score.rows)[1] < share
        or interval(dangerous(score, danger), score.rows)[0] > DANGEROUS_SHARE
    )


def is_close(score: Score, danger: str | None, share: float) -> bool:
    """Whether another sample of this size could well have given the other verdict."""
    clearly_passes = interval(score.within, score.rows)[0] >= share and (
        not danger or interval(dangerous(score, danger), score.rows)[1] <= DANGEROUS_SHARE
    )
    return not (clearly_passes or clearly_fails(score, danger, share))
