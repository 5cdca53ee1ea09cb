"""Read pictures.pdf by its shapes: the ranges beside each band, and what is drawn for each drug."""

import re
from collections import defaultdict
from typing import NamedTuple

import pdfplumber

from .counting import require
from .page import MM, open_pages

RANGE = re.compile(r"([\d.]+)(?:–([\d.]+))?")
TABLET, LIQUID, POURED = "e2e2e2", "b9cbd6", "1f4e6b"
ANIMAL, WOMB = "efefef", "fff4ee"
# What only one route's picture holds, in the order in which to look for it.
ROUTES = {"e0b878": "under_skin", "1d3a8a": "vein", "d99a84": "muscle", POURED: "on_skin"}


class Side(NamedTuple):
    text: str
    ranges: list[tuple[int, float, float, int]]  # the column, the first and last measurements, and the band
    weights: dict[int, tuple[float, float]]  # on a scale, by band
    syringes: dict[tuple[str, int], list[float]]  # each syringeful, by drug and band
    amounts: dict[tuple[str, int], float]
    places: dict[tuple[str, int], int]  # the targets that needles point at
    tools: dict[str, set[str]]  # beside each drug's amounts
    routes: dict[str, str]


class Shape(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    colour: str
    corners: int
    is_curved: bool
    figure: int | None  # the picture that it is part of


def read_sides(path, drugs, columns):
    """`columns` are the headings over the ranges, or none if there is a single column."""
    with pdfplumber.open(path) as pdf:
        fills = [[_shape(each) for each in (*p.curves, *p.rects) if each["fill"]] for p in pdf.pages]
    return [_read_side(*pair, drugs, columns) for pair in zip(open_pages(path), fills, strict=True)]


def _shape(found):
    box = (found[key] * MM for key in ("x0", "top", "x1", "bottom"))
    colour = bytes(round(255 * channel) for channel in found["non_stroking_color"]).hex()
    is_curved = any(move[0] == "c" for move in found["path"])
    figure = found["mcid"] if found["tag"] == "Figure" else None
    return Shape(*box, colour, len(set(found["pts"])), is_curved, figure)


def _read_side(page, fills, drugs, columns):
    names = [run for run in page.runs if run.text in drugs]
    divide = names[0].y if names else page.height
    digits = [run for run in page.runs if run.drawn and run.bold and run.text.isdigit()]
    above = [run for run in digits if run.y < divide]
    below = [run for run in digits if run.y > divide and run.x < min(each.x for each in digits) + 1]
    is_same = [run.text for run in above] == [run.text for run in below]
    require(is_same or not above or not below, "the two lists of bands differ")
    ranges, weights = _read_ranges(page, above, columns) if above else ([], {})
    side = Side(page.text, ranges, weights, {}, {}, {}, defaultdict(set), {})
    if not names:
        return side
    figures = defaultdict(list)
    for shape in fills:
        figures[shape.figure].append(shape)
    borders = figures.pop(None)
    half = names[0].x - below[0].right if len(names) == 1 else (names[1].x - names[0].x) / 2

    def find_row(band):
        """The border of a table's cell is filled as a shape of the cell's size."""
        around = (s for s in borders if s.left < band.x < s.right < band.x + 15 and s.top < band.y < s.bottom)
        return max(around, key=lambda s: s.top)

    def find_figures(name, top, bottom):
        """A picture is placed by its last shape, since the frame cuts off parts of an animal."""
        return [f for f in figures.values() if top < f[-1].top < bottom and abs(f[-1].left - name.x) < half]

    for name in names:
        # The one other animal under a drug's name is a pregnant one.
        (route,) = (
            {s.colour for s in figure}
            for figure in find_figures(name, divide, find_row(below[0]).top)
            if any(s.colour == ANIMAL for s in figure) and not any(s.colour == WOMB for s in figure)
        )
        side.routes[name.text] = next((ROUTES[each] for each in ROUTES if each in route), "mouth")
        for band in below:
            row, key = find_row(band), (name.text, int(band.text))
            cell = [shape for figure in find_figures(name, row.top, row.bottom) for shape in figure]
            syringes = [ml for stopper in _stoppers(cell) for ml in _read_syringe(page, stopper, cell)]
            if amount := round(_count_tablets(cell) + sum(syringes), 6):
                side.amounts[key], side.syringes[key] = amount, syringes
                side.places[key] = sum(s.colour == "000000" and s.is_curved for s in cell)
                side.tools[name.text].add(_name_tool(cell) if syringes else "tablet")
    return side


def _read_ranges(page, bands, columns):
    ranges, weights = [], {}
    headings = [run.x for name in columns for run in page.runs if run.text == name and run.y < bands[0].y]
    for run, after in zip(page.runs, page.runs[1:], strict=False):
        number, _, unit = run.text.partition(" ")
        found = RANGE.fullmatch(number)
        if found and run.bold and not run.drawn and bands[0].y - 3 < run.y < bands[-1].y + 3:
            span = float(found[1]), float(found[2] or found[1])
            band = int(min(bands, key=lambda band: abs(band.y - run.y)).text)
            if (unit or after.text) in ("kg", "lb"):
                weights[band] = span
            else:
                column = min(range(len(headings)), key=lambda index: abs(headings[index] - run.x), default=0)
                ranges.append((column, *span, band))
    return ranges, weights


def _name_tool(cell):
    if any(s.colour == "000000" and s.corners == 6 and s.bottom - s.top < 1 for s in cell):
        return "needle"
    return "spout" if any(s.colour == POURED for s in cell) else "nozzle"


def _count_tablets(cell):
    """A half is twice as tall as it is wide, and a quarter has one curve and two straight sides."""
    pieces = [s for s in cell if s.colour == TABLET]
    return sum(
        0.5 if s.bottom - s.top > 1.5 * (s.right - s.left) else 0.25 if s.corners == 3 else 1 for s in pieces
    )


def _stoppers(cell):
    return [s for s in cell if s.colour == "000000" and s.corners == 4 and s.bottom - s.top > 3]


def _read_syringe(page, stopper, cell):
    """Count the graduations up to the stopper, and take their worth from the numbers under the barrel."""
    level = [s for s in cell if s.colour == LIQUID and abs(s.top - stopper.top) < 0.01]
    (left,) = (s.left for s in level if abs(s.right - stopper.left) < 0.01)
    right = min((s.left for s in level if s.left > stopper.left), default=max(s.right for s in cell))
    ticks = sorted(
        s.x0
        for s in page.strokes
        if s.x0 == s.x1
        and abs(s.y0 - stopper.bottom) < 0.01
        and left < s.x0 < right
        and s.length < 0.7 * (stopper.bottom - stopper.top)
    )

    def count(x):
        nearest = min(range(len(ticks)), key=lambda index: abs(ticks[index] - x))
        require(abs(ticks[nearest] - x) < 0.05, "something on a syringe is between two graduations")
        return nearest

    numbers = [r for r in page.runs if r.drawn and not r.bold and 0 < r.y - stopper.bottom < 4]
    (step,) = {round(float(r.text) / count(r.x), 9) for r in numbers if left < r.x < right}
    amount = count(stopper.left) * step
    over = (r for r in page.runs if r.drawn and 0 < stopper.top - r.y < 9 and left < r.x < right)
    label = "".join(r.text for r in over if r.bold).replace(" ", "")
    times, written = re.fullmatch(r"\+?(?:(\d+)×)?([\d.]+)mL", label).groups()
    require(abs(float(written) - amount) < 1e-9, "a syringe is not drawn to the amount over it")
    return [round(amount, 6)] * int(times or 1)
