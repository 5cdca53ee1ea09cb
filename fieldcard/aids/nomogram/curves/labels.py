"""Give each curve a label that lies along it, in a gap in the curve itself."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fieldcard.aids.nomogram.curves.lines import Points, find_points, measure_along, measure_distances
from fieldcard.aids.scale import measure_width
from fieldcard.rule.digits import plain

CLEAR = 1.5  # mm from the middle line of a label to any other line
APART = 3.1  # mm between the middle lines of two labels
MARGIN = 0.5  # mm between a label and each end of its gap
STUB = 0.8  # mm of its curve, at least, on each side of a label
BEND = 0.3  # mm that a curve may stray from the middle of its label
PREFERRED = 0.72  # share of the way along a curve


class LevelCurve(NamedTuple):
    value: float
    is_bold: bool
    line: Points
    label_at: float = np.nan  # mm along the line

    @property
    def half_gap(self) -> float:
        return measure_width(plain(self.value)) / 2 + MARGIN

    @property
    def label(self) -> Points:
        """Return the two ends of the gap that holds the curve's label."""
        return find_points(self.line, self.label_at + np.array([-1, 1]) * self.half_gap)


def label_curves(curves: list[LevelCurve], corner: complex) -> list[LevelCurve]:
    """Label the curves in a frame with this far corner, and leave out any that has no room for a label."""
    kept = dict(enumerate(curves))
    # The least round go first, so that leaving one out makes room for a rounder neighbour.
    for index in sorted(kept, key=lambda i: curves[i].is_bold):
        if labelled := _place_label(kept.pop(index), list(kept.values()), corner):
            kept[index] = labelled
    return [kept[index] for index in sorted(kept)]


def move_labels(curves: list[LevelCurve], corner: complex, example: Points) -> list[LevelCurve]:
    """Move the labels that lie on the example's path, where they have somewhere else to go."""
    moved = list(curves)
    for index, curve in enumerate(curves):
        start, end = curve.label
        if measure_distances(np.linspace(start, end, 12), example).min() < APART:
            moved[index] = _place_label(curve, moved[:index] + moved[index + 1 :], corner, [example]) or curve
    return moved


def _place_label(
    curve: LevelCurve, others: list[LevelCurve], corner: complex, avoided: Sequence[Points] = ()
) -> LevelCurve | None:
    length, half = measure_along(curve.line)[-1], curve.half_gap
    spots = np.arange(half + STUB, length - half - STUB, max(1, length / 50))
    starts, middles, ends = find_points(curve.line, spots + np.array([[-half], [0], [half]]))
    probes = np.linspace(starts, ends, int(half) + 3, axis=1)
    to_frame = np.min([probes.real, probes.imag, (corner - probes).real, (corner - probes).imag], axis=0)
    # Curves never cross, so only those of the next values can be the nearest.
    lower = max((other.value for other in others if other.value < curve.value), default=curve.value)
    higher = min((other.value for other in others if other.value > curve.value), default=curve.value)
    near = [other for other in others if lower <= other.value <= higher]
    room = np.min([to_frame, *(measure_distances(probes, other.line) for other in near)], axis=(0, 2))
    fits = (room >= CLEAR) & (np.abs(middles - (starts + ends) / 2) <= BEND)
    cost = np.abs(spots / length - PREFERRED) - 0.3 * np.minimum(room, 2)
    blocked = [*avoided, *(other.label for other in near if np.isfinite(other.label_at))]
    for line in blocked:
        fits &= measure_distances(probes, line).min(axis=1) >= APART
    along = np.arange(0, length, 0.5)
    own = find_points(curve.line, along)
    for spot in sorted(np.flatnonzero(fits), key=cost.round(6).__getitem__):
        # A curve that doubles back must keep clear of its own label too.
        beyond = own[np.abs(along - spots[spot]) > half + 2 * CLEAR]
        if measure_distances(beyond, probes[spot, [0, -1]]).min(initial=CLEAR) >= CLEAR:
            return curve._replace(label_at=float(spots[spot]))
    return None
