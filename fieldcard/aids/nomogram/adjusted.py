"""A straight-edge chart that ends at the answer: each adjustment is one more scale, with a dot for each box.

Adjustments add up on an even scale, or on a log scale if they multiply. Where the measures do not add up
on that same scale, the reader carries their subtotal across to a scale on which they do.
"""

import numpy as np

from fieldcard.aids.aid import SAMPLES, Unsuitable, sweep_total
from fieldcard.aids.nomogram.arrangement import (
    BAND_ROOM,
    LEAST_GAP,
    USUAL_ROOM,
    LineRooms,
    arrange,
    find_least_gap,
)
from fieldcard.aids.nomogram.nomogram import ChartSize
from fieldcard.aids.nomogram.round_ends import find_round_ends
from fieldcard.aids.nomogram.straightedge import Straightedge, has_turn, place_by_effect
from fieldcard.aids.scale import TICK_ROOM, Scale, measure_width
from fieldcard.rule import Animals, Floats, Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.units import convert

MOST_PLACINGS = 4
MOST_OF_EACH = 3  # measures, and adjustments
NAME_ROOM = 26  # mm right of the adjustments' line, for the names of their boxes
DOT_GAP = 1.5  # mm between the dots of an adjustment, on average
LETTERS_IN_LINE = 10
TITLE_ROWS = 2.5  # the height of an adjustment's title, in rows of names
TITLE_GAPS = 1, 2.2  # rows above the first scale of dots, and above each other one; names bend round titles


class AdjustedStraightedge(Straightedge):
    """A chart on which a straight-edge alone gives the final estimate."""

    kind, ends_at_answer = "adjusted", True
    spare: float = 0  # mm kept free behind each scale
    band_room: float = 0  # mm kept free behind the answer's scale

    def _lay_out(self, rule: Rule, size: ChartSize, curves: list[Floats]) -> None:
        count = len(rule.adjustments)
        if not count or max(count, len(curves)) > MOST_OF_EACH or len(curves) - 1 + count > MOST_PLACINGS:
            raise Unsuitable("it has no adjustments, or would take too many placings of a straight-edge")
        totals = sweep_total(rule)
        linked = self._link(rule.split.result(totals))
        effects = [self._link(np.array(row)) for row in rule.printed.effects]
        if any(map(has_turn, (*curves, linked))) or linked[0] > linked[-1]:
            raise Unsuitable("a straight-edge needs effects that never turn")
        if not all(np.ptp(row) for row in effects):
            raise Unsuitable("an adjustment has no effect that can be drawn")
        low, span = float(linked[0]), float(np.ptp(linked))
        is_even = np.abs(linked - np.linspace(low, low + span, SAMPLES)).max() < 1e-6 * span

        places = [place_by_effect(p, c, size.length) for p, c in zip(rule.split.parts, curves, strict=True)]
        if carries := len(curves) > 1 and not is_even:
            totals, places = self._place_measures(curves)
            linked = self._link(rule.split.result(totals))
            low, span = float(linked[0]), float(np.ptp(linked))
        if len(curves) == 1:
            split = rule.split
            places = [lambda x: size.length * (self._link(split.result(split.parts[0](x))) - low) / span]
        self.scales = list(map(self._graduate_measure, rule.measures, places))
        if carries:
            self.carry = self._graduate_result(totals), self._graduate(0, size.length, low, low + span)

        spans, moves = np.array([np.ptp(c) for c in curves]), np.array([np.ptp(row) for row in effects])
        tops, tallest = self._share_height(moves)
        # Both systems of units must get the same arrangement, so only the rule's own labels have a say.
        ends = [] if size.is_retired else [end for m in rule.measures for end in (m.low, m.high)]
        room = max([USUAL_ROOM, *(TICK_ROOM + measure_width(plain(end)) for end in ends)])
        width, rooms = size.width - NAME_ROOM - room, LineRooms(room, self.spare, self.band_room)
        strongest_last = np.argsort((moves / tallest / span).round(9), kind="stable").tolist()
        self.turns = turns = strongest_last if size.is_retired else list(range(count))
        shares, most = moves[turns] / span, tallest[turns] / size.length
        self.order, self.across, self.sums, joined = arrange(
            spans / spans.sum(),
            float(bool(self.carry)),
            shares,
            most,
            width,
            rooms,
            is_retired=size.is_retired,
        )
        heights = np.array(joined)[np.argsort(self.turns)]
        lengths = size.length * heights
        if not size.is_retired and (lengths < DOT_GAP * np.array([len(row) - 1 for row in effects])).any():
            raise Unsuitable("its dots would stand too close together")
        feet = tops - (tallest + lengths) / 2
        self.dots = [
            foot + length * (row - row.min()) / np.ptp(row)
            for foot, length, row in zip(feet, lengths, effects, strict=True)
        ]
        weights = np.array([span, *(moves / heights)])
        foot, top = (
            np.average(ends, weights=weights) for ends in ([0, *feet], [size.length, *feet + lengths])
        )
        least = low + sum(row.min() for row in effects)
        self.result = self._graduate(foot, top, least, least + span + moves.sum())
        self.room = max(scale.room for scale in (*self.scales, *(self.carry or ()), self.result))
        if not self._fits(size.width):
            raise Unsuitable("its scales would stand too close together")

    @property
    def least_width(self) -> float:
        return next((w for w in range(60, int(self.size.width), 2) if self._fits(w)), self.size.width)

    def read(self, animals: Animals, slip: float = 0) -> Floats:
        return self._to_own_unit(self.result.value_at(self._reach(animals, slip)))

    def _link(self, values: Floats) -> Floats:
        """Put values on the scale on which the adjustments add up."""
        if self.rule.printed.adjust == "add":
            return values
        if not (values > 0).all():
            raise Unsuitable("its adjustments multiply a number that is not above zero")
        return np.log(values)

    def _graduate(self, foot: float, top: float, least: float, most: float) -> Scale:
        """Graduate estimates between two heights, given their ends on the adjustments' scale."""
        own, per_mm = self.rule.target.unit, (most - least) / (top - foot)

        def find_estimates(linked: Floats) -> Floats:
            return convert(
                linked if self.rule.printed.adjust == "add" else np.exp(linked), own, self.unit(own)
            )

        if not self.size.is_retired:
            rooms = max(foot, 0), max(self.size.length - top, 0)
            start, stop = find_round_ends(find_estimates, (least, most), top - foot, rooms)
            foot, top = foot - (least - start) / per_mm, top + (stop - most) / per_mm
            least, most = start, stop
        values = find_estimates(np.linspace(least, most, SAMPLES))
        return Scale.of_curve(np.linspace(foot, top, SAMPLES), values, self.spacing)

    def _share_height(self, moves: Floats) -> tuple[Floats, Floats]:
        """Return the top, and the greatest length, of each adjustment's scale in mm."""
        rows = np.array([len(each.groups) - 1 for each in self.rule.adjustments])
        title = (TITLE_ROWS + 1) * self.size.label_gap
        tallest = (self.size.length - len(rows) * title) * rows / rows.sum()
        names = ["".join(group.levels) for each in self.rule.adjustments for group in each.groups]
        lines = sum(1 + sum(map(str.isalpha, name)) // LETTERS_IN_LINE for name in names)
        if (tallest < rows * self.size.label_gap).any() or lines * self.size.label_gap > self.size.length:
            raise Unsuitable("its adjustments have too many boxes to name on a scale")
        if self.size.is_retired:
            return self.size.length + self.size.label_gap / 2 - np.cumsum(tallest + title) + tallest, tallest
        # Lengths in the ratio of the effects' square roots leave the answer's scale longest.
        gaps = self.size.label_gap * np.array([TITLE_GAPS[bool(i)] for i in range(len(rows))])
        room, least = self.size.length - gaps.sum(), rows * self.size.label_gap
        above = np.maximum(room * np.sqrt(moves) / np.sqrt(moves).sum() - least, 0)
        tallest = least + above * (room - least.sum()) / above.sum()
        return self.size.length - np.cumsum(tallest + gaps) + tallest, tallest

    def _fits(self, whole_width: float) -> bool:
        """Ticks stand right of each line but the first. Second scales take the other side too."""
        is_second = self.system != self.rule.system
        first = type(self)(self.rule, self.size, self.rule.system) if is_second else self
        width = whole_width - NAME_ROOM - max(self.room, first.room)
        own, other = first.room, self.room * is_second
        answer = own if self.size.is_retired else first.result.room
        rooms = [(other, own) if x else (own, other) for x in self.across]
        rooms += [(0, 0)] * (len(self.sums) - 1) + [(max(other, self.band_room), answer)]
        if self.carry:
            rooms[len(self.across) + len(self.scales) - 2] = other, own
        left, right = np.array(rooms).T
        gap = find_least_gap(width * np.array(self.across + self.sums), left, right, width)
        return bool(gap >= (1 if is_second else LEAST_GAP))


class BandedStraightedge(AdjustedStraightedge):
    """The same chart, with room for the dose bands beside its answer."""

    band_room = BAND_ROOM


class TwoSidedStraightedge(BandedStraightedge):
    """The same chart, with room on the other side of each line for the other system of units."""

    spare = 12
