"""Use printed lookup tables."""

import re
from io import BytesIO
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pdfplumber

from .counting import number, require
from .page import MM, NUMBER

STEPS = {"Find the number": "table", "Add or subtract": "net", "Multiply by one": "net"}
STEPS |= {"Find the weight, and": "doses", "How to judge": ""}
SPAN = re.compile(rf"{NUMBER.pattern}(–{NUMBER.pattern})?")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    points: float
    bold: bool
    drawn: bool
    page: int

    @property
    def x(self):
        return (self.left + self.right) / 2


class Fill(NamedTuple):
    box: tuple[float, float, float, float]
    colour: tuple
    page: int

    def holds(self, word, x=None):
        left, top, right, bottom = self.box
        return word.page == self.page and left < (x or word.x) < right and top < word.y - 0.8 < bottom


def list_words(page):
    words, joins = [], False
    for char in page.chars:
        left, right, y = char["x0"] * MM, char["x1"] * MM, (page.height - char["matrix"][5]) * MM
        bold, drawn = "Bold" in char["fontname"], char["tag"] == "Figure"
        if char["text"].isspace():
            joins = False
        elif joins and abs(words[-1].y - y) < 0.01 and -0.5 < left - words[-1].right < 0.4:
            last = words[-1]
            words[-1] = last._replace(text=last.text + char["text"], right=right, bold=bold or last.bold)
        else:
            words.append(Word(char["text"], left, right, y, char["size"], bold, drawn, page.page_number))
            joins = True
    return words


def list_lines(words):
    lines = []
    for word in sorted(words, key=lambda word: word.y):
        if not lines or word.y > lines[-1][0].y + 0.7:
            lines.append([])
        lines[-1].append(word)
    return [sorted(line, key=lambda word: word.x) for line in lines]


def list_cells(lines):
    """Yield each cell of one block of a grid, after the numbers that head its row and its column."""
    tops = [line for line in lines[:2] if all(word.bold for word in line)]
    columns = {
        top.right: tuple(number(w.text) for line in tops for w in line if abs(w.right - top.right) < 0.5)
        for top in tops[0]
    }
    for head, *cells in lines[len(tops) :]:
        require(head.bold and not any(cell.bold for cell in cells), "a row has no heading")
        require(cells, f"the row for {head.text} is empty")
        for cell in cells:
            (column,) = [values for right, values in columns.items() if abs(right - cell.right) < 0.5]
            yield tuple(map(number, head.text.split("–"))), column, cell


def _join(words):
    return " ".join(word.text for word in words)


class Tables:
    """`names` are those of the measures, and `boxes` a word that names each box of each adjustment."""

    def __init__(self, pdf, equation, names, boxes):
        self.equation, self.boxes = equation, boxes
        self.names = [name.lower().replace("_", " ") for name in names]
        self.steps, self.marks, self.fills, self.outlines = {}, [], [], []
        with pdfplumber.open(BytesIO(pdf)) as opened:
            self._divide(opened.pages)
        text = _join(word for line in self.steps["table"] for word in line)
        self.ties_up = {"larger": True, "smaller": False}[re.search(r"use the (larger|smaller)", text)[1]]
        self.rounds_down, self.has_doses = "Between two numbers" in text, "doses" in self.steps
        self.grid, self.heads, self.lists = {}, [set(), set()], {}
        if "In the cells" in text:
            self._read_grid()
        else:
            self._read_lists(self._list_blocks())
        self.net = self._read_net()

    def _divide(self, pages):
        """Sort the lines of words by the step that they are under."""
        step = ""
        for page in pages:
            words = list_words(page)
            self.marks += [word for word in words if word.drawn]
            # The limits at the head of a later page are in type of just 8 pt.
            for line in list_lines(word for word in words if not word.drawn and word.points > 8.005):
                bold = _join(word for word in line if word.bold)
                step = next((name for start, name in STEPS.items() if start in bold), step)
                self.steps.setdefault(step, []).append(line)
            for shape in (*page.rects, *page.curves):
                if shape["fill"]:
                    box = tuple(shape[side] * MM for side in ("x0", "top", "x1", "bottom"))
                    kept = (
                        self.outlines if shape["stroke"] else self.fills if shape["tag"] != "Figure" else []
                    )
                    kept.append(Fill(box, tuple(shape["non_stroking_color"]), page.page_number))

    def _list_blocks(self):
        """Yield the words above each run of lines that hold only numbers, and those lines."""
        heading, body = [], []
        for line in self.steps["table"]:
            if all(SPAN.fullmatch(word.text) for word in line) and any(word.bold for word in line):
                require(min(word.points for word in line) >= 8, "a cell is under 8 pt")
                require(all(b.left - a.right > 1 for a, b in pairwise(line)), "two cells run together")
                require(heading and heading[-1].page == line[0].page, "a page of the table has no heading")
                body.append(line)
            else:
                if body:
                    yield heading, body
                    heading, body = [], []
                heading += line
        if body:
            yield heading, body

    def _read_grid(self):
        for heading, lines in self._list_blocks():
            words = _join(heading).lower()
            turned = words.rfind(self.names[0]) > words.rfind(self.names[1])
            for row, column, cell in list_cells(lines):
                self.heads[turned].add(row)
                self.heads[not turned].add(column)
                key = (column, row) if turned else (row, column)
                require(key not in self.grid, f"{key} is printed twice")
                self.grid[key] = cell

    def _read_lists(self, blocks):
        for heading, lines in blocks:
            first = [
                word for word in heading if word.page == lines[0][0].page and word.y > lines[0][0].y - 22
            ]
            words = {word.text.lower() for word in first}
            index = len(self.names) if "total" in words and "points" not in words else 0
            if "points" in words:
                index = max(
                    range(len(self.names)),
                    key=lambda at: np.mean([w in words for w in self.names[at].split()]),
                )
            found, rows = self.lists.setdefault(index, {}), []
            for line in lines:
                require(not line[0].bold, "a row has no heading")
                starts = [at for at, word in enumerate(line) if not word.bold]
                rows += [(side, line[a:b]) for side, (a, b) in enumerate(pairwise([*starts, None]))]
            for _, (key, *cells) in sorted(rows, key=lambda row: row[0]):
                require(not found or (number(key.text),) > max(found), f"{key.text} is out of order")
                ways = [self._find_boxes(cell, first) if cells[1:] else () for cell in cells]
                require(len(set(ways)) == len(cells), "two columns have the same heading")
                found[number(key.text),] = dict(zip(ways, cells, strict=True))

    def _find_boxes(self, cell, words):
        """Return the box of each adjustment that heads a cell's column, or else its row."""
        found = []
        for boxes in self.boxes:
            named = [word for word in words if word.text in boxes and not word.bold]
            across = np.ptp([word.y for word in named]) < 1
            nearest = min(named, key=lambda word: abs(word.x - cell.x if across else word.y - cell.y))
            found.append(boxes.index(nearest.text))
        return tuple(found)

    def _read_net(self):
        lines = self.steps.get("net", [])
        ends = (at for at, line in enumerate(lines) if re.search("are within|accuracy of", _join(line)))
        words = [word for line in lines[: next(ends, None)] for word in line]
        words = [word for word in words if word.points < lines[0][0].points]  # less the step's heading
        cells = [word for word in words if word.bold and NUMBER.fullmatch(word.text.lstrip("+×"))]
        return {self._find_boxes(cell, words): float(number(cell.text.lstrip("+×"))) for cell in cells}

    def read_example(self):
        """Return the words in the example's tinted panel."""
        words = [word for line in self.steps[""] for word in line]
        heading = next(a for a, b in pairwise(words) if a.text == "Example" and a.bold and b.text != "only.")
        panel = [fill for fill in self.fills if fill.holds(heading)][-1]
        return _join(filter(panel.holds, words))

    def _nearest(self, heads, value):
        sign, value = -1 if self.ties_up else 1, number(f"{value:.12g}")
        if self.rounds_down:
            return max(head for head in heads if head[0] <= value)
        return min(heads, key=lambda head: (min(abs(each - value) for each in head), sign * head[0]))

    def find_cell(self, values, boxes):
        """For one animal; None at an empty cell."""
        if self.grid:
            return self.grid.get(tuple(map(self._nearest, self.heads, values)))
        rows = [self.lists[at][self._nearest(self.lists[at], x)] for at, x in enumerate(values)]
        if totals := self.lists.get(len(values)):
            rows = [totals[self._nearest(totals, sum(number(row[()].text) for row in rows))]]
        return rows[0][() if () in rows[0] else tuple(boxes)]

    def read(self, values, boxes):
        """Return the final estimate, after one sum at most."""
        cell = self.find_cell(values, boxes)
        found = float(number(cell.text)) if cell else np.nan
        if not self.net:
            return found
        return found + self.net[tuple(boxes)] if self.equation.adds else found * self.net[tuple(boxes)]

    def find_band(self, cell):
        """Return the number of the mark beside a list's cell, or of the marks on a grid's cell's colour."""
        if self.grid:
            tints = {self._find_tint(mark): mark.text for mark in self.marks if self._find_tint(mark)}
            return tints.get(self._find_tint(cell))
        beside = [box for box in self.outlines if box.box[0] > cell.x and box.holds(cell, box.box[0] + 1)]
        outline = min(beside, key=lambda box: box.box[0], default=None)
        return next((mark.text for mark in self.marks if outline and outline.holds(mark)), None)

    def _find_tint(self, word):
        return next(
            (fill.colour for fill in self.fills if fill.holds(word) and len({*fill.colour}) > 1), None
        )

    def find_band_in_chart(self, weight):
        """Return the number of the dose chart's band for a weight."""
        for line in self.steps["doses"]:
            for word in line:
                if "–" in word.text and SPAN.fullmatch(word.text):
                    first, last = map(number, word.text.split("–"))
                    if first <= int(weight) <= last:
                        beside = [m for m in self.marks if m.page == word.page and abs(m.y - word.y) < 1.5]
                        return max((mark for mark in beside if mark.x < word.x), key=lambda m: m.x).text
        return None

    def check_cells(self):
        """Each is the equation's value in the middle of its headings, rounded to the digits that it shows."""
        equation, count = self.equation, len(self.equation.measures)
        for index, measure in enumerate(equation.measures):
            heads = self.lists.get(index) or self.heads[index]
            reach = float(min(heads)[0]), float(max(heads)[-1])
            require(
                reach == (measure["low"], measure["high"]) or "blank" in self.shape, "a range is cut short"
            )
        if self.grid:
            middles = np.array([[float(sum(head) / len(head)) for head in key] for key in self.grid])
            return check_rounding(self.grid.values(), equation.base(middles.T), self.has_doses)
        keys = [np.array(list(self.lists[index]), dtype=float)[:, 0] for index in sorted(self.lists)]
        if count == 1:
            rows, base = list(self.lists[0].values()), equation.base(keys)
            cells, true = [], []
            for way in rows[0]:
                effects = [row[box] for row, box in zip(equation.effects, way, strict=False)]
                cells += [row[way] for row in rows]
                true += list(base + sum(effects) if equation.adds else base * np.prod(effects))
            return check_rounding(cells, true, self.has_doses)
        ranges = [equation.term_range(index) for index in range(count)]
        printed = [[float(number(row[()].text)) for row in self.lists[at].values()] for at in range(count)]
        rate = float(f"{max(map(max, printed)) / np.ptp(ranges, axis=1).max():.1g}")
        for index in range(count):
            points = rate * (equation.term(index, keys[index]) - ranges[index][0])
            require(np.abs(points - printed[index]).max() < 0.52, "wrong points")
        totals = equation.of_total(sum(low for low, _ in ranges) + keys[-1] / rate)
        return check_rounding([row[()] for row in self.lists[count].values()], totals)

    @property
    def shape(self):
        if not self.grid:
            return "list" if len(self.lists) == 1 else "points"
        return "grid" if len(self.grid) == len(self.heads[0]) * len(self.heads[1]) else "grid with blanks"


def check_rounding(cells, true, has_doses=False):
    """To stay in its dose band, a cell may be rounded away from the nearest."""
    span = np.ptp(true)
    for word, value in zip(cells, true, strict=True):
        cell = number(word.text)
        digit = cell.as_tuple().exponent or cell.normalize().as_tuple().exponent
        # Noughts at the end may be rounding, but never of more than a hundredth.
        slack = min((1.001 if has_doses else 0.51) * 10.0**digit, max(abs(value), span / 10) / 100 * 1.001)
        require(abs(float(cell) - value) <= slack, f"a cell says {cell} for {value}")
