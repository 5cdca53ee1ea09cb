"""Cut out a printed tape's strips, glue them together, and read it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from .counting import require
from .scales import SAME, Scale, check_clear

MM_IN = {"mm": 1, "cm": 10, "in": 25.4}
START_LINE, BAND_END = 0.6, 0.5  # the weights of these lines


class Strip(NamedTuple):
    """What is on one strip, moved to its place on the whole tape, with the tape's top edge at 0."""

    start: float
    stop: float
    width: float
    uprights: list  # (x, top, bottom, weight)
    lines: list  # the heights of those from which ticks hang
    runs: list

    @property
    def text(self):
        return " ".join(run.text for run in self.runs if not run.drawn)


@dataclass
class Lane:
    ticks: list = field(default_factory=list)
    band_ends: set = field(default_factory=set)
    band_numbers: list = field(default_factory=list)
    names: list = field(default_factory=list)  # for each strip that it is on, the bold words of its name

    @property
    def scale(self):
        return Scale.of(*zip(*self.ticks, strict=True))

    def find_bands(self, places):
        """The number that is printed between the same two ends of a band as each place."""
        ends = sorted(self.band_ends)[1:-1]
        found = defaultdict(set)
        for run in self.band_numbers:
            found[np.searchsorted(ends, run.x)].add(int(run.text))
        require(
            [len(found[i]) for i in range(len(ends) + 1)] == [1] * (len(ends) + 1), "a band has no number"
        )
        return np.array([min(found[i]) for i in np.searchsorted(ends, places)])


def check_ruler(page):
    """The check ruler is as long as the sentence beside it says."""
    stated = re.search(r"must measure (\d+)\smm", page.text)
    ticks = [s for s in page.strokes if abs(s.x0 - s.x1) < SAME]
    foot = [s.x0 for s in ticks if abs(s.box[3] - max(t.box[3] for t in ticks)) < SAME]
    require(stated and len(foot) == 11, "a page has no check ruler")
    require(abs(np.ptp(foot) - int(stated[1])) < 0.01, "the check ruler is not as long as it says")


class Tape:
    def __init__(self, pages):
        self.strips = []
        for page in pages:
            require(page.thinnest >= 0.15, "a line is under 0.15 mm")
            check_ruler(page)
            check_clear(page, [run for run in page.runs if run.drawn and not run.bold], clear=0.15)
            self._cut(page)
        self.text = " ".join(strip.text for strip in self.strips)
        lanes = defaultdict(Lane)
        for count, strip in enumerate(self.strips, 1):
            numbered = any(run.text == str(count) and run.y < 3.6 for run in strip.runs)
            require(numbered or len(self.strips) == 1, f"strip {count} is not numbered")
            for line in strip.lines:
                _read_lane(strip, line, lanes[round(line, 1)])
        self.lanes = [lanes[line] for line in sorted(lanes)]

    def _cut(self, page):
        uprights = [(s.x0, s.box[1], s.box[3], s.weight) for s in page.strokes if abs(s.x0 - s.x1) < SAME]
        sides = [each for each in uprights if each[2] - each[1] > 39 and abs(each[3] - 0.3) < SAME]
        for top in sorted({round(side[1], 3) for side in sides}):
            (left, _, bottom, _), (join, *_), *_ = sorted(side for side in sides if abs(side[1] - top) < SAME)
            done = self.strips[-1].stop if self.strips else 0
            move, width = done - left, bottom - top
            runs = [
                run._replace(left=run.left + move, right=run.right + move, baseline=run.baseline - top)
                for run in page.runs
                if top < run.y < bottom
            ]
            for run in runs:
                require(done < run.left and run.right < join + move, f"{run.text} would be cut or glued over")
            own = [(x + move, a - top, b - top, w) for x, a, b, w in uprights if top - SAME < a < bottom]
            level = [s for s in page.strokes if abs(s.y0 - s.y1) < SAME and abs(s.weight - 0.3) < SAME]
            lines = [s.y0 - top for s in level if top + 4.2 < s.y0 < bottom - 1]
            self.strips.append(Strip(done, join + move, width, own, lines, runs))

    def find_lane(self, names):
        found = [lane for lane in self.lanes if all(set(names) <= words for words in lane.names)]
        require(len(found) == 1, f"{len(found)} lanes are named {names} on every strip")
        return found[0]

    def find_start(self, name):
        """The place of the line whose arrow has this name."""
        first = self.strips[0]
        (level,) = [run for run in first.runs if run.text == name and run.bold and run.points > 9.9]
        (word,) = [run for run in first.runs if run.text == "Start" and abs(run.y - level.y) < 1]
        lines = [0, *(x for x, _, _, weight in first.uprights if abs(weight - START_LINE) < SAME)]
        return max(x for x in lines if x < word.left)

    def find_limits(self, name):
        """The two marks that bear the letter of this start line."""
        first = self.strips[0]
        (level,) = [run for run in first.runs if run.text == name and run.bold and run.points > 9.9]
        letter = next(r.text for r in first.runs if r.text in "ABCDE" and abs(r.y - level.y) < 1)
        return [
            min((x for x, top, _, _ in strip.uprights if 3.6 < top < 4), key=lambda x: abs(x - run.x))
            for strip in self.strips
            for run in strip.runs
            if run.drawn and run.text == letter
        ]

    def check_edge(self):
        """Every number on the edge has its unit, and a tick at its true distance. Returns the units."""
        units = set()
        for strip in self.strips:
            ticks = np.array([x for x, top, _, _ in strip.uprights if 2 < strip.width - top < 5])
            for run in (run for run in strip.runs if run.y > strip.width - 5):
                require(found := re.fullmatch(r"(\d+) (mm|cm|in)", run.text), f"{run.text} has no unit")
                true = int(found[1]) * MM_IN[found[2]]
                require(np.abs(ticks - true).min() < 0.02 and 0 < true - run.right < 1, f"{run.text} is out")
                units.add(found[2])
        return units

    def find_dose(self, drug, band):
        """The amount in a drug's row, under a band's mark, and the text of the strip that holds it."""
        for strip in self.strips:
            for name in (run for run in strip.runs if run.text == drug and run.points < 8.1):
                marks = [r for r in strip.runs if r.drawn and r.text == str(band) and r.y < name.y]
                row = [r for r in strip.runs if r.bold and -0.5 < r.y - name.y < 6 and r.left > name.right]
                if found := [cell for cell in row for mark in marks if abs(cell.x - mark.x) < 0.5]:
                    return found[0].text, strip.text
        return None, ""


def _read_lane(strip, line, lane):
    hanging = sorted(
        (x, b - a) for x, a, b, weight in strip.uprights if abs(a - line) < SAME and weight < 0.4
    )
    require(all(x < strip.stop + SAME for x, _ in hanging), "a tick would be glued over")
    longest = max((length for _, length in hanging), default=0)
    below = min([y for y in strip.lines if y > line], default=strip.width)
    labels = {}
    for run in (run for run in strip.runs if run.drawn and not run.bold and line < run.y < below):
        x = min((x for x, length in hanging if length > longest - SAME), key=lambda x: abs(x - run.x))
        # Only at a join does a label stand aside from its tick.
        aside = min(run.left - strip.start, strip.stop - run.right) < 1.8
        require(abs(x - run.x) < (run.right - run.x + 1.6 if aside else 0.2), f"{run.text} has no tick")
        require(run.points >= 8, "a label is under 8 pt")
        labels[x] = run
    lane.ticks += [(x, round(length, 2), labels.get(x)) for x, length in hanging]
    ends = [(x, a) for x, a, b, weight in strip.uprights if abs(b - line) < SAME and weight > BAND_END - SAME]
    lane.band_ends |= {round(x, 3) for x, _ in ends}
    above = max([y for y in strip.lines if y < line], default=0)
    near = [
        run for run in strip.runs if run.bold and hanging and hanging[0][0] - 9 < run.x < hanging[-1][0] + 9
    ]
    lane.band_numbers += [run for run in near if run.drawn and run.is_number and above < run.y < line]
    words = [run for run in strip.runs if run.bold and not run.drawn and run.y > 3.6 and run.points < 8.1]
    lane.names.append({run.text for run in words if min(strip.lines, key=lambda y: abs(y - run.y)) == line})
