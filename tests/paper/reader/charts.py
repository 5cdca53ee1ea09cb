"""Use a printed nomogram, by the instructions beside it."""

import re
from itertools import pairwise, product

import numpy as np
from scipy.interpolate import CubicSpline

from .counting import require
from .equation import convert
from .scales import check_legible, find_lines
from .titles import find_titles


def open_chart(pages, equation, units=None):
    """`units` are those of the measures and then the result; by default, the rule's own."""
    (page,) = [page for page in pages if any(s.length > 50 and s.x0 == s.x1 for s in page.strokes)]
    text = " ".join(page.text for page in pages)
    kind = Straightedge if "straight edge" in text else Rulers
    return kind(page, text, equation, units)


class Chart:
    def __init__(self, page, text, equation, units):
        self.page, self.text, self.equation = page, text, equation
        self.own = [*(measure["unit"] for measure in equation.measures), equation.unit]
        self.units = units or self.own
        self.lines = find_lines(page)
        self.titles = find_titles(page, self.lines)
        self.letters = "ABCD"[: len(equation.measures)]
        self.answer = re.search(r"[Rr]ead (\w) ", text)[1]

    def check_legible(self):
        check_legible(self.page, self.lines)

    def to_own(self, index, values):
        return convert(values, self.units[index], self.own[index])


class Straightedge(Chart):
    def scale(self, index):
        """The line and scale of a measure; -1 for the result."""
        (title,) = [t for t in self.titles if t.mark == (self.letters + self.answer)[index]]
        sides = re.search(r"(\S+) \| (\S+)$", title.words)
        return title.line, title.line.scales[sides.groups().index(self.units[index]) if sides else 0]

    def _cross(self, places):
        """Where the last laying crosses the result's line, and every point on the way."""
        first, second = re.search(r"from (\w) to (\w)", self.text).groups()
        joined = [
            self.letters.index(name) for name in (first, second, *re.findall(r"mark to (\w)", self.text))
        ]
        require(sorted(joined) == list(range(len(places))), "the instructions leave out a measure")
        marked = [*re.findall(r"mark line (\d)", self.text), self.answer]
        points = [(self.scale(index)[0].x, self.scale(index)[0].bottom - places[index]) for index in joined]
        (x0, y0), *others = points
        for (x1, y1), name in zip(others, marked, strict=True):
            (line,) = [title.line for title in self.titles if title.mark == name]
            require(min(x0, x1) < line.x < max(x0, x1), "a crossing is outside its two scales")
            x0, y0 = line.x, y0 + (y1 - y0) * (line.x - x0) / (x1 - x0)
            points.append((x0, y0))
        return line.bottom - y0, points

    def _lay(self, values):
        return self._cross([self.scale(index)[1].find(x) for index, x in enumerate(values)])

    def read(self, values):
        """Each answer that a careful person could give."""
        return np.array(self.scale(-1)[1].readings(self._lay(values)[0]))

    def example(self):
        return [(x, float(y[0])) for x, y in self._lay(np.reshape(self.equation.typical, (-1, 1)))[1]]

    def misalignment(self, values):
        """The most, in mm, by which the straight edge misses the true answer, or a tick misses its place."""
        errors, places, total = [], [], 0
        for index in (*range(len(values)), -1):
            scale = self.scale(index)[1]
            own = self.to_own(index, scale.values)
            effects = self.equation.to_total(own) if index < 0 else self.equation.term(index, own)
            straight = np.polynomial.Polynomial.fit(effects, scale.places, 1)
            errors.append(straight(effects) - scale.places)
            if index >= 0:
                effect = self.equation.term(index, self.to_own(index, values[index]))
                places.append(straight(effect))
                total = total + effect
        errors.append(self._cross(places)[0] - straight(total))
        return max(np.abs(error).max() for error in errors)


class Rulers(Chart):
    def line(self, index):
        """The ruler of a measure; -1 for the result. With two systems, each has a full set."""
        titles = [t for t in self.titles if t.mark == (self.letters + self.answer)[index]]
        title = titles[0 if self.units == self.own else 1]
        require(self.units[index] in title.words or "Subtotal" in title.words, f"{title.mark} lacks its unit")
        if len(self.letters) == 1:
            require(title.side == (1 if index < 0 else -1), f"{title.mark} is on the wrong side")
        return title.line

    @property
    def pieces(self):
        """The lines of a lone measure, which may be cut into pieces. Each starts where the last one stops."""
        titles = [title for title in self.titles if title.mark == "A"]
        if len({title.words for title in titles}) > 1:  # two systems of units
            return [self.line(0)]
        lines = [title.line for title in titles]
        require(self.line(0) is lines[0], "the first piece is not on the left")
        require(all(a.left.values[-1] == b.left.values[0] for a, b in pairwise(lines)), "pieces do not meet")
        return lines

    def _find_piece(self, values):
        return sum(np.asarray(values) >= line.left.values[0] for line in self.pieces[1:]) + 0 * np.isnan(
            values
        )

    def found(self, values):
        if len(values) == 1:
            each = [line.right.readings(line.left.find(values[0])) for line in self.pieces]
            return [np.choose(self._find_piece(values[0]), each)]
        return [self.line(i).right.readings(self.line(i).left.find(x)) for i, x in enumerate(values)]

    def read(self, values):
        """Each answer that a careful person could give."""
        if len(values) == 1:
            return np.array(self.found(values)[0])
        last = self.line(-1)
        totals = [sum(points) for points in product(*self.found(values))]
        return np.concatenate([last.right.readings(last.left.find(total)) for total in totals])

    def example(self):
        lines = [self.line(index) for index in range(len(self.letters))]
        if len(lines) == 1:
            lines = [self.pieces[self._find_piece(self.equation.typical[0])]]
        pairs = zip(lines, self.equation.typical, strict=True)
        return [(line.x, line.bottom - line.left.find(typical)) for line, typical in pairs]

    def misalignment(self, values):
        """The most, in mm, by which any tick misses its place. That covers every animal."""
        equation, count = self.equation, len(self.letters)
        if count == 1:
            return max(
                _ruler_error(line, lambda x: self._shown(equation.base([self.to_own(0, x)])))
                for line in self.pieces
            )
        ranges = [equation.term_range(index) for index in range(count)]
        # How many points stand for one unit is not printed, but it is a round number.
        strongest = int(np.argmax(np.ptp(ranges, axis=1)))
        rate = float(f"{self.line(strongest).right.values.max() / np.ptp(ranges[strongest]):.1g}")
        errors = [
            _ruler_error(
                self.line(i), lambda x, i=i: rate * (equation.term(i, self.to_own(i, x)) - ranges[i][0])
            )
            for i in range(count)
        ]
        least = sum(low for low, _ in ranges)
        return max(
            *errors, _ruler_error(self.line(-1), lambda p: self._shown(equation.of_total(least + p / rate)))
        )

    def _shown(self, base):
        return convert(base, self.own[-1], self.units[-1])


def _ruler_error(line, truth):
    given, fits = line.left, []
    for spread, undo in [(np.asarray, np.asarray), (np.log, np.exp)][: 1 + (given.values.min() > 0)]:
        slope, start = np.polyfit(spread(given.values) - spread(given.values[0]), given.places, 1)
        origin = spread(given.values[0]) - start / slope
        error = np.abs(slope * (spread(given.values) - origin) - given.places).max()
        fits.append((error, slope, origin, undo))
    error, slope, origin, undo = min(fits, key=lambda fit: fit[0])
    # The answers may run on to a round number, past the last place that can be reached.
    reached = (line.right.places > given.places[0] - 0.01) & (line.right.places < given.places[-1] + 0.01)
    if error > 1:  # it is spaced neither evenly nor by logs, so only its own ticks say where a value stands
        return tick_errors(line.right, lambda at: truth(CubicSpline(given.places, given.values)(at)))[
            reached
        ].max()
    return max(error, tick_errors(line.right, lambda at: truth(undo(origin + at / slope)))[reached].max())


def tick_errors(scale, truth):
    """How far in mm each tick is from a place whose true value it bears. `truth` takes places."""
    offsets = np.concatenate(
        [np.linspace(-2, -0.2, 19), np.linspace(-0.1, 0.1, 201), np.linspace(0.2, 2, 19)]
    )
    with np.errstate(invalid="ignore"):
        true = truth(scale.places[:, None] + offsets)
    above = np.sign(true - scale.values[:, None])
    errors = np.where(above[:, 1:] * above[:, :-1] <= 0, np.abs(offsets[1:]), 2).min(axis=1)
    # At a turn the tick stands on the peak, and bears its value to within a fiftieth of the climb.
    turns = np.flatnonzero(np.diff(scale.values)[1:] * np.diff(scale.values)[:-1] < 0) + 1
    for tick in (0, *turns, len(errors) - 1):
        peak = next((i for i in (true[tick].argmax(), true[tick].argmin()) if abs(offsets[i]) <= 0.1), None)
        if peak is not None and abs(true[tick, peak] - scale.values[tick]) <= np.ptp(scale.values) / 50:
            errors[tick] = 0
    return errors
