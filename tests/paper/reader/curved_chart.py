"""Read a nomogram whose three scales are curves. A point of the page is a complex number, in mm."""

from dataclasses import dataclass

import numpy as np

from .counting import number, require
from .scales import SAME, Line, Scale
from .titles import find_titles


def _ends(stroke):
    return complex(stroke.x0, stroke.y0), complex(stroke.x1, stroke.y1)


def _distance(run, points):
    left, top, right, bottom = run.box
    across = np.maximum(np.maximum(left - points.real, points.real - right), 0)
    return np.hypot(across, np.maximum(np.maximum(top - points.imag, points.imag - bottom), 0))


@dataclass
class Curve:
    vertices: np.ndarray

    def __post_init__(self):
        self.places = np.append(0, np.cumsum(np.abs(np.diff(self.vertices))))

    def at(self, places):
        return np.interp(places, self.places, self.vertices)

    def project(self, points):
        """Each point's nearest place on the curve, and how far from it the point is."""
        starts, runs = self.vertices[:-1], np.diff(self.vertices)
        shares = np.clip(((points[:, None] - starts) / runs).real, 0, 1)
        away = np.abs(points[:, None] - starts - shares * runs)
        rows, best = np.arange(len(points)), away.argmin(axis=1)
        return self.places[best] + shares[rows, best] * np.abs(runs[best]), away[rows, best]

    def cross(self, starts, ends):
        """Where each ruler crosses the curve, or else the end that it passes."""
        sides = ((self.vertices - starts[:, None]) / (ends - starts)[:, None]).imag
        crossed = np.diff(sides > 0, axis=1).sum(axis=1)
        require(crossed.max() == 1, "a ruler crosses the answer's scale twice")
        rows, before = np.arange(len(starts)), np.diff(sides > 0, axis=1).argmax(axis=1)
        near, far = sides[rows, before], sides[rows, before + 1]
        found = self.places[before] + near / (near - far) * np.diff(self.places)[before]
        return np.where(crossed, found, self.places[-1] * (np.abs(sides[:, -1]) < np.abs(sides[:, 0])))

    def graduate(self, feet, tips, labels):
        """Make the scale of the ticks that stand on this curve. A label names the tick that points at it."""
        places, away = self.project(feet)
        own = np.flatnonzero(away < SAME)
        own = own[np.argsort(places[own])]
        places, feet, ticks = places[own], feet[own], (tips - feet)[own]
        skew = np.abs(np.cos(np.angle(ticks / (self.at(places + 0.3) - self.at(places - 0.3)))))
        require(skew.max() < 0.03, "a tick is not square to its curve")
        require(np.abs(np.diff(feet)).min() > 0.8 - SAME, "two ticks are under 0.8 mm apart")
        named = [None] * len(own)
        for label in labels:
            pointed = feet + ticks / np.abs(ticks) * (np.abs(ticks).max() * 1.26)
            near = np.flatnonzero(_distance(label, pointed) < 0.4 * label.points / 2.8)
            if len(near):
                # It is level with the tick at its near end, or centred on it where the curve is nearly level.
                ways = ticks[near] / np.abs(ticks[near])
                spots = complex(label.x, label.y) - (label.right - label.left) / 2 * np.clip(
                    2 * ways.real, -1, 1
                )
                named[near[np.abs(((spots - feet[near]) / ways).imag).argmin()]] = label
        self.scale = Scale.of(places, np.abs(ticks), named)

    def place_exactly(self, values):
        """Where each value lies, by a cubic through the four nearest ticks."""
        order = np.argsort(self.scale.values)
        marked, places = self.scale.values[order], self.scale.places[order]
        near = np.clip(np.searchsorted(marked, values) - 2, 0, len(marked) - 4)[:, None] + np.arange(4)
        weights = [
            np.prod(
                [
                    (values - marked[near[:, j]]) / (marked[near[:, i]] - marked[near[:, j]])
                    for j in range(4)
                    if j != i
                ],
                axis=0,
            )
            for i in range(4)
        ]
        return (np.transpose(weights) * places[near]).sum(axis=1)


class CurvedChart:
    def __init__(self, page):
        self.page, chains = page, []
        for stroke in (each for each in page.strokes if not each.dashed):
            start, end = _ends(stroke)
            if chains and chains[-1][1][-1] == start:
                chains[-1][1].append(end)
            else:
                chains.append((stroke.weight, [start, end]))
        curves = [Curve(np.array(points)) for weight, points in chains if len(points) > 50 and weight > 0.3]
        require(len(curves) == 3, f"there are {len(curves)} curves")
        self.first, self.answer, self.second = self.curves = sorted(
            curves, key=lambda c: c.vertices.real.mean()
        )
        self.feet, self.tips = np.array([points for _, points in chains if len(points) == 2]).T
        self.labels = [run for run in page.runs if run.drawn and not run.bold]
        is_tick = np.zeros(len(self.feet), bool)
        for curve in curves:
            is_tick |= curve.project(self.feet)[1] < SAME / 2
        self.feet, self.tips = self.feet[is_tick], self.tips[is_tick]
        for curve in curves:
            curve.graduate(self.feet, self.tips, self.labels)
        claimed = sorted(label for curve in curves for label in curve.scale.labels)
        require(claimed == sorted(self.labels), "a label has no tick, or two")

    def lay(self, first, second):
        """The ruler's two ends, and its place on the answer's scale."""
        start, end = (c.at(c.scale.find(x)) for c, x in ((self.first, first), (self.second, second)))
        return start, end, self.answer.cross(start, end)

    def readings(self, first, second):
        return self.answer.scale.readings(self.lay(first, second)[2], doubt=0.03)

    def misalignment(self, formula):
        """How far along the answer's scale, in mm, a ruler between any two ticks is from the formula."""
        (first, starts), (second, ends) = (
            (c.scale.values, c.at(c.scale.places)) for c in (self.first, self.second)
        )
        worst = 0
        for value, start in zip(first, starts, strict=True):
            answers = formula(value, second)
            marked = (answers >= self.answer.scale.values.min()) & (answers <= self.answer.scale.values.max())
            errors = self.answer.cross(np.full(len(ends), start), ends) - self.answer.place_exactly(answers)
            worst = max(worst, np.abs(errors[marked]).max(initial=0))
        return worst

    def check_legible(self):
        require(self.page.thinnest >= 0.15, "a line is under 0.15 mm")
        require(
            (np.diff(np.sort(np.abs(self.tips - self.feet))) > 0.3).sum() == 2, "ticks need three lengths"
        )
        lines = [*zip(self.feet, self.tips, strict=True), *(_ends(s) for s in self.page.strokes if s.dashed)]
        ink = [np.linspace(start, end, int(abs(end - start) / 0.2) + 2) for start, end in lines]
        ink = np.concatenate([*ink, *(c.at(np.arange(0, c.places[-1], 0.2)) for c in self.curves)])
        left, top, right, bottom = np.array([run.box for run in self.page.runs]).T
        for label in self.labels:
            x0, y0, x1, y1 = label.box
            near = (left < x1 + 0.2) & (right > x0 - 0.2) & (top < y1 + 0.2) & (bottom > y0 - 0.2)
            require(near.sum() == 1 and _distance(label, ink).min() > 0.2, f"{label.text} touches something")
            require(label.points >= 8, "a label is under 8 pt")
            require(x0 > 4.9 and x1 < self.page.width - 4.9, f"the label {label.text} is in the margin")

    def read_titles(self):
        """The title over the top of each curve, from left to right."""
        tops = [curve.vertices[curve.vertices.imag.argmin()] for curve in self.curves]
        lines = [Line(top.real, min(each.imag for each in tops), 0, None, None) for top in tops]
        return sorted(find_titles(self.page, lines), key=lambda title: title.line.x)

    def read_bands(self):
        """Each band's number, and the value on the answer's scale that is level with it."""
        heights = self.answer.at(self.answer.scale.places).imag
        runs = [run for run in self.page.runs if run.drawn and run.bold]
        return {int(number(r.text)): np.interp(-r.y, -heights, self.answer.scale.values) for r in runs}
