"""Find the upright lines of a chart, and the scales on either side of each."""

from dataclasses import dataclass

import numpy as np

from .counting import count_ticks, number, require

SAME = 0.005  # mm
LONGEST_TICK = 5


@dataclass
class Scale:
    places: np.ndarray  # rising
    values: np.ndarray
    lengths: list[float]
    labels: list

    @classmethod
    def of(cls, places, lengths, labels):
        """`labels` holds a run or None for each tick."""
        values = count_ticks(places, [label and number(label.text) for label in labels])
        return cls(np.array(places), values, lengths, [label for label in labels if label])

    def find(self, values):
        """The tick, or the point halfway between two, that is nearest to each value."""
        order = np.argsort(self.values)
        return _nearest_half(values, self.values[order], self.places[order])

    def read(self, places):
        return _nearest_half(places, self.places, self.values)

    def readings(self, places, doubt=0.004):
        """The two answers that are each right where a place is on the very border between them."""
        return self.read(places - doubt), self.read(places + doubt)


def _nearest_half(sought, along, across):
    # On an exact tie, a whole division is taken before a half.
    halves = np.round(np.round(2 * np.interp(sought, along, range(len(along))), 6))
    return np.interp(halves / 2, range(len(along)), across)


@dataclass
class Line:
    x: float
    top: float
    bottom: float
    left: Scale | None
    right: Scale | None

    @property
    def scales(self):
        return [scale for scale in (self.left, self.right) if scale]

    @property
    def length(self):
        return self.bottom - self.top


def find_lines(page):
    """From left to right. Places are in mm up from the foot of the line."""
    solid = [stroke for stroke in page.strokes if not stroke.dashed]
    upright = sorted(s.box for s in solid if abs(s.x0 - s.x1) < SAME and s.length > 50)
    # The side of a dose band is shorter than the chart's lines.
    upright = [box for box in upright if box[3] - box[1] > max(b[3] - b[1] for b in upright) - 1]
    ticks = [s.box for s in solid if abs(s.y0 - s.y1) < SAME and s.length < LONGEST_TICK]
    lines = []
    for x, top, _, bottom in upright:
        labels = [run for run in page.runs if run.drawn and not run.bold and top - 3 < run.y < bottom + 3]
        sides = [_side(x, bottom, ticks, labels, side) for side in (-1, 1)]
        lines.append(Line(x, top, bottom, *sides))
    claimed = sorted(label for line in lines for scale in line.scales for label in scale.labels)
    drawn = sorted(run for run in page.runs if run.drawn and not run.bold)  # a band's number is bold
    require(not lines or claimed == drawn, "a label has no tick, or two")
    return lines


def _side(x, bottom, ticks, labels, side):
    own = sorted((bottom - t[1], t[2] - t[0]) for t in ticks if abs(t[0 if side > 0 else 2] - x) < SAME)
    if not own:
        return None
    places, lengths = zip(*own, strict=True)
    away = {label: label.left - x if side > 0 else x - label.right for label in labels}
    beside = [label for label in labels if 0 < away[label] < max(lengths) + 1.5]
    found = [next((run for run in beside if abs(bottom - run.y - up) < 0.15), None) for up in places]
    return Scale.of(places, [round(length, 2) for length in lengths], found)


def check_legible(page, lines):
    scales = [scale for line in lines for scale in line.scales]
    require(page.thinnest >= 0.15, "a line is under 0.15 mm")
    lengths = sorted(length for scale in scales for length in scale.lengths)
    require((np.diff(lengths) > 0.3).sum() == 2, "ticks need three lengths")
    for scale in scales:
        require(np.diff(scale.places).min() > 0.8 - SAME, "two ticks are under 0.8 mm apart")
        require(all(label.points >= 8 for label in scale.labels), "a label is under 8 pt")
    labels = [label for scale in scales for label in scale.labels]
    height = max(label.box[3] for label in labels) - min(label.box[1] for label in labels)
    for line in lines:
        reach = max((np.ptp(scale.places) for scale in line.scales), default=line.length)
        require(reach >= 0.9 * height, "a scale fills under 90% of the drawing's height")
    check_clear(page, labels)


def check_clear(page, labels, clear=0.2):
    """No label comes near another, other text, a tick, a line or the example's dashes."""
    boxes = [s.box for s in page.strokes if not s.dashed and min(abs(s.x0 - s.x1), abs(s.y0 - s.y1)) < SAME]
    for stroke in page.strokes:
        if stroke.dashed:
            dots = np.linspace(stroke[:2], stroke[2:4], int(stroke.length / 0.2) + 2)
            boxes += [(*dot, *dot) for dot in dots]
    left, top, right, bottom = np.array([*boxes, *(run.box for run in page.runs)]).T
    for label in labels:
        x0, y0, x1, y1 = label.box
        near = (left < x1 + clear) & (right > x0 - clear) & (top < y1 + clear) & (bottom > y0 - clear)
        require(near.sum() == 1, f"the label {label.text} touches something")
        require(x0 > 4.9 and x1 < page.width - 4.9, f"the label {label.text} is in the margin")
