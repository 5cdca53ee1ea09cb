"""What a card asks of its user, priced as the share of the loss that it must save to earn its place."""

from fieldcard.fit.terms import Shape

MEASURE = 0.08  # another trip around the animal with the tape
SPECIAL_KEY = 0.05  # a power, log or exponential key, which a cheap calculator lacks
CURVE_NUMBER = 0.02  # each number in a curve beyond a straight line's
ADJUSTMENT = 0.02  # another thing to judge
GROUP = 0.0025  # another tick box on the card
# The best of many candidates is also the luckiest. So each number that was free to follow the noise must
# also save this many rows' loss, as in Akaike's criterion.
LUCK = 2


def price_effort(shape: Shape, rows: int) -> float:
    """Return the share of the loss that this shape must save."""
    return (
        MEASURE * len(shape.curves)
        + SPECIAL_KEY * (shape.link != "identity")
        + CURVE_NUMBER * sum(curve.size - 1 for curve in shape.curves)
        + sum(ADJUSTMENT + GROUP * grouping.size for grouping in shape.groupings)
        + LUCK * (shape.base_size + sum(grouping.hidden_numbers for grouping in shape.groupings)) / rows
    )


def price_group(rows: int) -> float:
    """Return the share that one more group must save, on the very rows that were fitted."""
    return max(GROUP + LUCK / rows, (LUCK + 1) / rows)
