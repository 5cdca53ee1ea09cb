"""Read a chart of labelled curves on a grid. A point is a complex number: mm across, plus mm up times i."""

import re
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pdfplumber

from .counting import number, require
from .page import DIGIT_HEIGHT, MM
from .scales import Scale

SAME = 0.005  # mm


class Label(NamedTuple):
    text: str
    start: complex  # the ends of its middle line
    end: complex
    size: float  # mm

    @property
    def centre(self):
        return (self.start + self.end) / 2

    def distances(self, points):
        """From its box, and 0 inside it."""
        run = self.end - self.start
        turned = (points - self.centre) * abs(run) / run
        beyond = np.abs(turned.real) - abs(run) / 2, np.abs(turned.imag) - DIGIT_HEIGHT * self.size / 2
        return np.hypot(*np.maximum(beyond, 0))

    def outline(self):
        up = 0.5j * DIGIT_HEIGHT * self.size * (self.end - self.start) / abs(self.end - self.start)
        return dots([self.start + up, self.end + up, self.end - up, self.start - up, self.start + up])


def dots(line, apart=0.15):
    return np.concatenate([np.linspace(a, b, int(abs(b - a) / apart) + 2) for a, b in pairwise(line)])


def nearest_points(points, line):
    starts, runs = line[:-1], np.diff(line) + 1e-12
    feet = starts + runs * ((points[:, None] - starts) / runs).real.clip(0, 1)
    return feet[np.arange(len(points)), np.abs(feet - points[:, None]).argmin(axis=1)]


@dataclass
class Grid:
    start: complex  # its bottom left corner
    end: complex
    side: Scale
    bottom: Scale | None
    uprights: np.ndarray
    curves: list  # of (value, line)
    letters: dict  # of "side", "bottom" and "curves"

    def cross(self, value, place, upright):
        """Where a grid line meets the curve for this value, which is judged to a quarter of a gap."""
        values, lines = zip(*sorted(self.curves, key=lambda curve: curve[0]), strict=True)
        require(len(set(values)) == len(values), "two curves have one label")
        lines = [np.sort_complex(line if upright else 1j * line.conj()) for line in lines]
        crossings = [np.interp(place, line.real, line.imag) for line in lines]
        among = np.round(4 * np.interp(value, values, range(len(values)))) / 4
        return np.interp(among, range(len(values)), crossings)

    def read_curves(self, points):
        """Judge each point between the nearest curve and the nearest one that lies the other way."""
        values = np.array([value for value, _ in self.curves])
        ways = np.array([nearest_points(points, line) - points for _, line in self.curves]).T + 1e-9
        found = []
        for way in ways:
            first, *others = np.argsort(np.abs(way))
            others = [i for i in others if values[i] != values[first]][:4]
            behind = [i for i in others if (way[i] / way[first]).real > 0]
            facing = [i for i in others if i not in behind]
            near = abs(way[first])
            if facing and not (behind and abs(way[facing[0]]) > 4 * (abs(way[behind[0]]) - near)):
                other, share = facing[0], near / (near + abs(way[facing[0]]))
            else:
                other, share = behind[0], -min(2, near / (abs(way[behind[0]]) - near))
            found.append(values[first] + np.round(4 * share) / 4 * (values[other] - values[first]))
        return np.array(found)


class CurveChart:
    def __init__(self, path, pages):
        index, self.page = next((i, page) for i, page in enumerate(pages) if "Curves:" in page.text)
        with pdfplumber.open(path) as pdf:
            self.labels, shapes = _find_labels(pdf.pages[index]), _find_shapes(pdf.pages[index])
        self.black, self.grey, self.dashes = shapes
        frames = [line for line in self.black if len(line) == 5 and abs(line[0] - line[-1]) < SAME]
        frames.sort(key=lambda frame: -frame.imag.max())
        self.grids = [self._open_grid(frame) for frame in frames]
        require(len(self.labels) == sum(map(_count_labels, self.grids)), "a label names nothing")
        self._name_grids()

    def follow(self, known):
        """Take the value of each measure's letter. Return every letter's value, and the turning points."""
        known, turns, x = dict(known), [], None
        for grid in self.grids:
            side, bottom, curves = (grid.letters.get(place) for place in ("side", "bottom", "curves"))
            x = grid.bottom.find(known[bottom]) if bottom else x
            if side not in known:
                y = np.array([grid.cross(*each, True) for each in zip(known[curves], x, strict=True)])
                known[side] = grid.side.read(y)
            elif curves not in known:
                known[curves] = grid.read_curves(x + 1j * (y := grid.side.find(known[side])))
            else:
                y = grid.side.find(known[side])
                x = np.array([grid.cross(*each, False) for each in zip(known[curves], y, strict=True)])
                x = Scale(grid.uprights, grid.uprights, [], []).read(x)
            turns.append(x + 1j * y)
            x = None if bottom else x
        return known, turns

    def check_legible(self):
        require(self.page.thinnest >= 0.15, "a line is under 0.15 mm")
        ink = np.concatenate([dots(line) for line in (*self.black, *self.dashes)])
        for label in self.labels:
            require(label.size >= 8 * MM, "a label is under 8 pt")
            near = ink[np.abs(ink - label.centre) < 12]
            require(label.distances(near).min(initial=1) > 0.2, f"the label {label.text} touches a line")
        for one, other in combinations(self.labels, 2):
            if abs(one.centre - other.centre) < 15:
                require(one.distances(other.outline()).min() > 0.4, f"{one.text} touches {other.text}")

    def _open_grid(self, frame):
        left, right, foot, top = frame.real.min(), frame.real.max(), frame.imag.min(), frame.imag.max()

        def is_inside(points):
            across, up = np.real(points), np.imag(points)
            return np.all(
                (across > left - SAME) & (across < right + SAME) & (up > foot - SAME) & (up < top + SAME)
            )

        ticks = [
            line for line in self.black if len(line) == 2 and is_inside(line[0]) and not is_inside(line[1])
        ]
        side = self._open_scale([t for t in ticks if t[1].real < left - SAME], np.imag)
        bottom = self._open_scale([t for t in ticks if t[1].imag < foot - SAME], np.real)
        grey = [line for line in self.grey if is_inside(line[1])]
        uprights = np.sort([a.real for a, b in grey if abs(a.real - b.real) < SAME])
        levels = np.sort([a.imag for a, b in grey if abs(a.imag - b.imag) < SAME])
        for scale, lines in ((side, levels), (bottom, uprights)):
            require(not scale or np.allclose(scale.places, lines, atol=SAME), "a tick has no grid line")
            require(np.diff(lines).min() > 0.8, "two grid lines are under 0.8 mm apart")
        pieces = [line for line in self.black if is_inside(line) and line is not frame]
        curves = [_join(label, pieces) for label in self.labels if is_inside(label.centre)]
        require(not pieces, "a curve has no label")
        return Grid(complex(left, foot), complex(right, top), side, bottom, uprights, curves, {})

    def _open_scale(self, ticks, along):
        ticks, labels = sorted(ticks, key=lambda tick: along(tick[0])), []
        for start, end in ticks:
            beside = [label for label in self.labels if abs(along(label.centre - start)) < 0.3]
            outside = [label for label in beside if ((label.centre - start) / (end - start)).real > 0]
            labels.append(next((label for label in outside if label.distances(start) < 4), None))
        return Scale.of([along(tick[0]) for tick in ticks], [], labels) if ticks else None

    def _name_grids(self):
        """A grid's titles are the row of letters above it, or below the lower of two that are joined."""
        letters = [r for r in self.page.runs if not r.drawn and r.bold and re.fullmatch("[A-Z]", r.text)]
        first = self.grids[0]
        letters = [r for r in letters if first.start.real - 25 < r.x < first.end.real + 2]

        def find_row(edge, way):
            beyond = [r for r in letters if way * (-r.y - edge) > 0]
            closest = min(abs(-r.y - edge) for r in beyond)
            return [r.text for r in sorted(beyond, key=lambda r: r.x) if abs(-r.y - edge) < closest + 2]

        for grid in self.grids:
            is_lower = grid is self.grids[-1] and not grid.bottom
            row = find_row(grid.start.imag, -1) if is_lower else find_row(grid.end.imag, 1)
            grid.letters = dict(zip(("side", "curves"), row, strict=True))
            if grid.bottom:
                (grid.letters["bottom"],) = find_row(grid.start.imag, -1)
        if not self.grids[-1].bottom:
            require(np.allclose(*(grid.uprights for grid in self.grids[-2:])), "the grids do not line up")


def _count_labels(grid):
    return len(grid.curves) + sum(len(scale.labels) for scale in (grid.side, grid.bottom) if scale)


def _join(label, pieces):
    """Take out of `pieces` the two that run up to the ends of a label, and return its whole curve."""
    halves = []
    for tip in (label.start, label.end):
        ends = [(abs(piece[end] - tip), i, end) for i, piece in enumerate(pieces) for end in (0, -1)]
        away, index, end = min(ends, default=(9, 0, 0))
        require(away < 2.5, f"the label {label.text} is on no curve")
        halves.append(pieces.pop(index)[:: 1 if end else -1])
    return float(number(label.text)), np.r_[halves[0], halves[1][::-1]]


def _find_shapes(page):
    black, grey, dashes = [], [], []
    for shape in (*page.lines, *page.curves, *page.rects):
        if shape["stroke"] and shape["tag"] == "Figure" and all(move[0] != "c" for move in shape["path"]):
            line = np.array(
                [complex(x, -y) * MM for _, (x, y) in (move for move in shape["path"] if move[0] != "h")]
            )
            shade = max(np.ravel(shape["stroking_color"]))
            if shade < 1:
                (dashes if shape["dash"] and shape["dash"][0] else grey if shade else black).append(line)
    return black, grey, dashes


def _find_labels(page):
    labels = []
    for char in (char for char in page.chars if char["tag"] == "Figure"):
        a, b, _, _, x, y = char["matrix"]
        way, origin = complex(a, b) / abs(complex(a, b)), complex(x, y - page.height) * MM
        advance = char["adv"] * abs(complex(a, b)) * MM
        size = advance / (0.268 if char["text"] == "." else 0.572)  # a slanted character's box does not tell
        start = origin + 0.5j * DIGIT_HEIGHT * size * way
        if labels and abs(labels[-1].end - start) < 0.3:
            labels[-1] = labels[-1]._replace(text=labels[-1].text + char["text"], end=start + advance * way)
        else:
            labels.append(Label(char["text"], start, start + advance * way, size))
    return labels
