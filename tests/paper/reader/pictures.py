"""Read pictures.pdf by its shapes: the ranges beside each band, and what is drawn for each drug."""

import re
from typing import NamedTuple

import pdfplumber

from .counting import require
from .page import MM, open_pages

RANGE = re.compile(r"([\d.]+)(?:–([\d.]+))?")
TABLET_GREY = 0xE2 / 255


class Side(NamedTuple):
    text: str
    ranges: list[tuple[int, float, float, int]]  # the column, the first and last measurements, and the band
    amounts: dict[tuple[str, int], float]  # by drug and band
    needles: set[str]  # the drugs that are drawn with one


class Shape(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    grey: float
    corners: int


def read_sides(path, drugs, columns):
    """`columns` are the headings over the ranges, or none if there is a single column."""
    with pdfplumber.open(path) as pdf:
        fills = [[_shape(each) for each in (*p.curves, *p.rects) if each["fill"]] for p in pdf.pages]
    return [_read_side(*pair, drugs, columns) for pair in zip(open_pages(path), fills, strict=True)]


def _shape(found):
    box = (found[key] * MM for key in ("x0", "top", "x1", "bottom"))
    return Shape(*box, min(found["non_stroking_color"]), len(set(found["pts"])))


def _read_side(page, fills, drugs, columns):
    names = [run for run in page.runs if run.text in drugs]
    divide = names[0].y
    digits = [run for run in page.runs if run.drawn and run.bold and run.text.isdigit()]
    above = [run for run in digits if run.y < divide]
    below = [run for run in digits if run.y > divide and run.x < min(each.x for each in digits) + 1]
    require([run.text for run in above] == [run.text for run in below], "the two lists of bands differ")
    headings = [next(run.x for run in page.runs if run.text == name) for name in columns] or [0]
    ranges = [
        (
            min(range(len(headings)), key=lambda index: abs(headings[index] - run.x)),
            float(found[1]),
            float(found[2] or found[1]),
            int(min(above, key=lambda band: abs(band.y - run.y)).text),
        )
        for run in page.runs
        if run.bold and not run.drawn and above[0].y - 3 < run.y < above[-1].y + 3
        if (found := RANGE.fullmatch(run.text))
    ]
    amounts, needles = {}, set()
    for band in below:
        # The border of a table's cell is filled as a shape of the cell's size.
        around = (s for s in fills if s.left < band.x < s.right < band.x + 15 and s.top < band.y < s.bottom)
        _, top, _, bottom, *_ = min(around, key=lambda s: s.top)
        half = names[0].x - band.right if len(names) == 1 else (names[1].x - names[0].x) / 2
        for name in names:
            cell = [s for s in fills if top < s.top < s.bottom < bottom and abs(s.left - name.x) < half]
            amount = _count_tablets(cell) + sum(_read_syringe(page, s, name.x, half) for s in _stoppers(cell))
            amounts |= {(name.text, int(band.text)): round(amount, 6)} if amount else {}
            needles |= {name.text for s in cell if s.grey == 0 and s.corners == 6}
    return Side(page.text, ranges, amounts, needles)


def _count_tablets(cell):
    """A half is twice as tall as it is wide, and a quarter has one curve and two straight sides."""
    pieces = [s for s in cell if abs(s.grey - TABLET_GREY) < 0.01]
    return sum(
        0.5 if s.bottom - s.top > 1.5 * (s.right - s.left) else 0.25 if s.corners == 3 else 1 for s in pieces
    )


def _stoppers(cell):
    return [s for s in cell if s.grey == 0 and s.corners == 4 and s.bottom - s.top > 3]


def _read_syringe(page, stopper, centre, half):
    """Count the graduations up to the stopper, and take their worth from the numbers under the barrel."""
    ticks = sorted(
        s.x0
        for s in page.strokes
        if s.x0 == s.x1
        and abs(s.y0 - stopper.bottom) < 0.01
        and abs(s.x0 - centre) < half
        and s.length < 0.7 * (stopper.bottom - stopper.top)
    )

    def count(x):
        nearest = min(range(len(ticks)), key=lambda index: abs(ticks[index] - x))
        require(abs(ticks[nearest] - x) < 0.05, "something on a syringe is between two graduations")
        return nearest

    numbers = [r for r in page.runs if r.drawn and not r.bold and 0 < r.y - stopper.bottom < 4]
    (step,) = {round(float(r.text) / count(r.x), 9) for r in numbers if abs(r.x - centre) < half}
    amount = count(stopper.left) * step
    over = (r for r in page.runs if r.drawn and 0 < stopper.top - r.y < 9 and abs(r.x - centre) < half)
    label = "".join(r.text for r in over if r.bold).replace(" ", "")
    times, written = re.fullmatch(r"\+?(?:(\d+)×)?([\d.]+)mL", label).groups()
    require(abs(float(written) - amount) < 1e-9, "a syringe is not drawn to the amount over it")
    return int(times or 1) * amount
