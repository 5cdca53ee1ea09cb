"""What a card asks of its user, priced as the share of the loss that it must save to earn its place."""

from fieldcard.fit.shape import Shape

MEASURE = 0.08  # another trip around the animal with the tape
SPECIAL_KEY = 0.05  # a power, log or exponential key, which a cheap calculator lacks
CURVE_NUMBER = 0.02  # each number in a curve beyond a straight line's
ADJUSTMENT = 0.02  # another thing to judge
ROW = 0.005  # another tick box
# The best of many candidates is also the luckiest. So each number must also save this many rows' loss.
LUCK = 2


def effort(shape: Shape, rows: int) -> float:
    return (
        MEASURE * len(shape.curves)
        + SPECIAL_KEY * (shape.link != "identity")
        + CURVE_NUMBER * sum(curve.size - 1 for curve in shape.curves)
        + sum(ADJUSTMENT + ROW * grouping.size for grouping in shape.groupings)
        + LUCK * shape.size / rows
    )


def row_price(rows: int) -> float:
    """For a saving measured on the fitted rows, where any new number seems to save two rows' worth."""
    return ROW + (LUCK + 2) / rows
