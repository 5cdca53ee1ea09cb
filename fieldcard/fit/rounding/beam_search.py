"""Find the points of a grid that lie closest to the exact fit, with closeness measured in loss."""

from collections.abc import Sequence

import numpy as np

from fieldcard.fit.rounding.grids import Grid
from fieldcard.rule import Floats

BEAM = 200


def find_closest_points(
    numbers: Floats, spread: Floats, grids: Sequence[Grid]
) -> tuple[Floats, Floats, Floats]:
    """Return the best points first: as printed, as the fit keeps them, and about what each adds to the loss.

    Numbers are fixed one at a time. Each choice refits all the numbers not yet fixed, and the best
    BEAM partial choices go on to the next number.
    """
    kept, printed, added = numbers[None, :], np.zeros((1, len(numbers))), np.zeros(1)
    with np.errstate(all="ignore"):
        around = [grid.find_nearest(numbers[[i]], 2)[1][0] for i, grid in enumerate(grids)]
        gaps = np.array([np.diff(np.sort(values[np.isfinite(values)])).min() for values in around])
        free = list(range(len(numbers)))
        while free:
            # The number with the fewest good values goes first, while the others can still make up for it.
            freedom = np.linalg.norm(spread[free], axis=1)
            pick = int(np.argmin(np.round(np.log(freedom / gaps[free]), 6)))
            index, direction = free.pop(pick), freedom[pick]
            shown, values = grids[index].find_nearest(kept[:, index], min(max(2 * BEAM // len(kept), 3), 20))
            moves = (values - kept[:, [index]]) / direction
            costs = (added[:, None] + moves**2).ravel()
            best = np.argsort(costs, kind="stable")[: min(BEAM, int(np.isfinite(costs).sum()))]
            parents = best // moves.shape[1]
            axis = spread[index] / direction
            pull = spread @ axis
            kept = kept[parents] + moves.ravel()[best, None] * pull
            printed, added = printed[parents], costs[best]
            kept[:, index], printed[:, index] = values.ravel()[best], shown.ravel()[best]
            spread = spread - np.outer(pull, axis)
    return printed, kept, added
