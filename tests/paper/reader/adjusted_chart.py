"""Use a printed nomogram that takes in the adjustments, by the instructions beside it."""

import re

import numpy as np

from .counting import require
from .scales import SAME, check_clear, find_lines
from .titles import find_titles

MOVE = re.compile(
    r"(?:from (\w) to|mark to) (\w) ?\. (?:Mark line (\d) ?\.|Read (\w) where it crosses\.( Find the same)?)"
)


def is_adjusted(pages):
    """Only such a chart has a line from a dot to a name."""
    return any(_find_leaders(page) for page in pages)


def _find_leaders(page):
    """Each leader as (its dot, its other end), from the top down."""
    return sorted(
        ((a.x0, a.y0), (b.x1, b.y1))
        for a, b in zip(page.strokes, page.strokes[1:], strict=False)
        if (a.x1, a.y1) == (b.x0, b.y0) and abs(b.y0 - b.y1) < SAME and 1 < b.x1 - b.x0 < 2 < a.x1 - a.x0
    )


class AdjustedChart:
    """`units` are those of the measures and then the answer, where each line has two scales."""

    def __init__(self, pages, units=None):
        (page,) = [page for page in pages if _find_leaders(page)]
        self.page, self.units, leaders = page, units, _find_leaders(page)
        self.x = leaders[0][0][0]
        scales = page._replace(strokes=[s for s in page.strokes if s.box[0] < self.x - SAME])
        self.lines = find_lines(scales)
        self.titles = find_titles(scales, self.lines, self.x)
        check_clear(page, [label for line in self.lines for scale in line.scales for label in scale.labels])
        self.moves = MOVE.findall(" ".join(page.text for page in pages))
        self.dots = self._name_dots(leaders)

    def _name_dots(self, leaders):
        """For each adjustment's letter, the height of each dot by the name at the end of its leader."""
        left, top, bottom = leaders[0][1][0], self.lines[0].top - 3, self.lines[0].bottom + 3
        runs = [r for r in self.page.runs if left < r.left < left + 4 and top < r.y < bottom and not r.drawn]
        letters = [run for run in runs if run.bold and re.fullmatch("[A-Z]", run.text)]
        dots = {letter.text: {} for letter in letters}
        for (_, y), (_, end) in leaders:
            (name,) = [run.text for run in runs if abs(run.y - end) < 1]
            dots[max((run for run in letters if run.y < end), key=lambda run: run.y).text][name] = y
        return dots

    def scale(self, letter, which=0, unit=None):
        title = [title for title in self.titles if title.mark == letter][which]
        sides = re.search(r"(\S+) \| (\S+)$", title.words)
        return title.line, title.line.scales[sides.groups().index(unit) if sides else 0]

    def _turning_line(self, number):
        blank = [line for line in self.lines if not line.scales]
        near = [run for run in self.page.runs if 0 < max(run.y - blank[0].bottom, blank[0].top - run.y) < 8]
        marks = [run for run in near if run.text == number]
        (line,) = [line for line in blank for run in marks if abs(run.x - line.x) < 1.5]
        return line

    def follow(self, values, boxes):
        """Return the answer's line and scale, and every point on the way. The last is on that line."""
        units = dict(zip("ABCD", self.units[:-1], strict=False)) if self.units else {}
        answer_unit = self.units and self.units[-1]
        stops = {}
        for letter, x in zip("ABCD", values, strict=False):
            line, scale = self.scale(letter, unit=units.get(letter))
            stops[letter] = line.x, line.bottom - scale.find(x)
        for letter, names in zip(sorted(self.dots), boxes, strict=True):
            stops[letter] = self.x, np.array([self.dots[letter][name] for name in names])
        points, start = [], None
        for first, second, number, read, carries in self.moves:
            (x0, y0), (x1, y1) = stops.pop(first) if first else start, stops.pop(second)
            line, scale = self.scale(read, unit=answer_unit) if read else (self._turning_line(number), None)
            require(min(x0, x1) < line.x < max(x0, x1), "a crossing is outside its two scales")
            start = line.x, y0 + (y1 - y0) * (line.x - x0) / (x1 - x0)
            points += [(x0, y0), (x1, y1), start]
            if carries:
                other, again = self.scale(read, 1, answer_unit)
                stops[read] = other.x, other.bottom - again.find(scale.read(line.bottom - start[1]))
        require(not stops, "the instructions leave out a scale")
        return line, scale, points

    def find_bands(self, line):
        """Each band's number, top and bottom, from the boxes that touch the line."""
        sides = [s.box for s in self.page.strokes if abs(s.x0 - line.x) + abs(s.x1 - line.x) < SAME]
        numbers = [run for run in self.page.runs if run.drawn and run.bold and 0 < line.x - run.x < 6]
        return [
            (int(run.text), top, bottom)
            for run in numbers
            for _, top, _, bottom in sides
            if abs((top + bottom) / 2 - run.y) < 0.1
        ]
