"""Place the lines of a chart that takes in the adjustments, so that each has room for its labels.

The adjustments stand one above another on the right. A shorter scale pulls its crossing further from the
line before it, which makes room there but leaves less height for the answer.
"""

from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from fieldcard.rule import Floats

SLOTS = 14  # places across the page that a scale may take
SHORTENINGS = (1, 0.75, 0.55, 0.4, 0.25, 0.12, 0.05)
BAND_ROOM = 6  # mm beside the answer's line
USUAL_ROOM = 9  # mm for ticks and labels
LEAST_GAP = 2  # mm between one line's labels and the next line
# In mm more than the least, and as a share of the width that each line would have if all were evenly spaced.
AMPLE_GAP, RETIRED_AMPLE_GAP = (0.1, 0.19), (0.5, 0.25)


class Arrangement(NamedTuple):
    """Places across the page run from 0 to 1, where the adjustments stand."""

    order: tuple[int, ...]  # in which the measures are joined
    across: tuple[float, ...]  # of each measure, and then of the scale that a subtotal is carried to
    sums: tuple[float, ...]  # of each placing's crossing; the last is the answer
    heights: tuple[float, ...]  # of each adjustment's scale, as a share of the chart's


class LineRooms(NamedTuple):
    """The mm that are kept free beside the lines."""

    ticks: float  # for each measure's ticks and labels
    spare: float  # behind each scale
    bands: float  # behind the answer's


def arrange(
    spans: Floats,
    carried: float,
    effects: Floats,
    tallest: Floats,
    width: float,
    rooms: LineRooms,
    *,
    is_retired: bool,
) -> Arrangement:
    """Find the tallest adjustments with ample room. Only a retired chart joins measures out of order.

    `carried` is the span of a carried subtotal, or 0.
    """
    room, spare, band_room = rooms
    count, (margin, share) = len(spans), RETIRED_AMPLE_GAP if is_retired else AMPLE_GAP
    layouts = _list_layouts(count, bool(carried))
    heights = tallest * np.array(list(product(SHORTENINGS, repeat=len(effects))))
    heights = heights[np.argsort((effects / heights).sum(axis=1).round(9), kind="stable")]
    found = []
    orders = [order for order in permutations(range(count)) if order[:2] == tuple(sorted(order[:2]))]
    for order in orders if is_retired else orders[:1]:
        weights = spans[list(order)]
        joined = np.cumsum(layouts[:, order] * weights, axis=1) / np.cumsum(weights)
        start, weight = (layouts[:, -1], carried) if carried else (joined[:, -1], weights.sum())
        kept = weight / (weight + np.cumsum(effects / heights, axis=1))
        later = 1 - (1 - start)[None, :, None] * kept[:, None, :]
        earlier = np.hstack([layouts, joined[:, 1:]])
        lines = np.concatenate([np.broadcast_to(earlier, (len(heights), *earlier.shape)), later], axis=2)
        left, right = np.zeros((2, *lines.shape))
        right[..., : layouts.shape[1]] = room * (layouts > 0)
        left[..., : layouts.shape[1]] = spare * (layouts > 0)
        right[..., : layouts.shape[1]] += spare * (layouts == 0)
        if carried:
            left[..., earlier.shape[1] - 1], right[..., earlier.shape[1] - 1] = spare, room
        left[..., -1], right[..., -1] = max(band_room, spare), USUAL_ROOM
        gaps = find_least_gap(lines * width, left, right, width).round(6)
        best = gaps.max(axis=1)
        # Height is given up for ample room only while there is much room to gain.
        ample = max(LEAST_GAP + margin, min(share * width / lines.shape[2], 0.7 * best.max()))
        row = int(np.argmax(best >= min(ample, best.max())))
        places = lines[row, gaps[row].argmax()].tolist()
        across, sums = tuple(places[: layouts.shape[1]]), tuple(places[layouts.shape[1] :])
        found.append((best[row], Arrangement(order, across, sums, tuple(heights[row].tolist()))))
    return max(found, key=lambda each: each[0])[1]


def find_least_gap(places: Floats, left: Floats, right: Floats, end: float) -> Floats:
    """Return the least clear space between neighbours, given the room that each takes on either side."""
    order = np.argsort(places, axis=-1, kind="stable")
    starts, stops = (np.take_along_axis(edge, order, axis=-1) for edge in (places - left, places + right))
    return np.asarray(np.minimum((starts[..., 1:] - stops[..., :-1]).min(axis=-1), end - stops[..., -1]))


@cache
def _list_layouts(count: int, carries: bool) -> Floats:
    """One measure stands at the left edge, and a carried subtotal stands right of them all."""
    slots = [p for p in permutations(range(SLOTS), count + carries) if 0 in p]
    return np.asarray(np.array([p for p in slots if not carries or p[-1] == max(p)]) / SLOTS)
