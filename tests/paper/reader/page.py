"""What is on a PDF's pages: strokes and runs of text, in mm from the top left corner."""

import re
from itertools import pairwise
from typing import NamedTuple

import pdfplumber

MM = 25.4 / 72
NUMBER = re.compile(r"−?\d+(\.\d+)?")
DIGIT_HEIGHT = 0.72  # of the type size


class Stroke(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float
    weight: float
    dashed: bool

    @property
    def box(self):
        return min(self.x0, self.x1), min(self.y0, self.y1), max(self.x0, self.x1), max(self.y0, self.y1)

    @property
    def length(self):
        return abs(complex(self.x1 - self.x0, self.y1 - self.y0))


class Run(NamedTuple):
    """Characters that were set in one go."""

    text: str
    left: float
    right: float
    baseline: float
    points: float  # the type size
    bold: bool
    drawn: bool  # part of a picture
    spaced: str = ""  # the text with any spaces at its ends

    @property
    def x(self):
        return (self.left + self.right) / 2

    @property
    def y(self):
        return self.baseline - DIGIT_HEIGHT * self.points * MM / 2

    @property
    def box(self):
        return self.left, 2 * self.y - self.baseline, self.right, self.baseline

    @property
    def is_number(self):
        return bool(NUMBER.fullmatch(self.text))


class Page(NamedTuple):
    width: float
    height: float
    strokes: list[Stroke]
    rings: list[tuple[float, float]]
    runs: list[Run]  # in the order in which they were set
    thinnest: float  # of the lines in pictures
    frames: list[tuple[float, float, float, float]]  # left, top, right and bottom, outside pictures

    @property
    def text(self):
        return " ".join(run.text for run in self.runs if not run.drawn)


def open_pages(path):
    with pdfplumber.open(path) as pdf:
        return [_page(page) for page in pdf.pages]


def _page(page):
    strokes, rings, weights = [], [], []
    for shape in (*page.lines, *page.curves, *page.rects):
        if not shape["stroke"] or shape["tag"] != "Figure":
            continue
        weights.append(shape["linewidth"] * MM)
        points = [(x * MM, y * MM) for x, y in shape["pts"]]
        if any(move[0] == "c" for move in shape["path"]):
            xs, ys = zip(*points, strict=True)
            rings.append(((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2))
        else:
            points += points[:1] * (shape["object_type"] == "rect")
            dashed = bool(shape["dash"] and shape["dash"][0])
            strokes += [Stroke(*a, *b, weights[-1], dashed) for a, b in pairwise(points)]
    edges = ("x0", "top", "x1", "bottom")
    frames = [tuple(round(r[edge] * MM, 2) for edge in edges) for r in page.rects if r["tag"] != "Figure"]
    size = page.width * MM, page.height * MM
    return Page(*size, strokes, rings, _runs(page), min(weights, default=1), frames)


def _runs(page):
    runs, last = [], None
    for char in page.chars:
        left, right, baseline = char["x0"] * MM, char["x1"] * MM, (page.height - char["matrix"][5]) * MM
        bold, drawn = "Bold" in char["fontname"], char["tag"] == "Figure"
        same = last and last["mcid"] == char["mcid"] and abs(runs[-1].baseline - baseline) < 0.01
        if same and -0.05 * char["size"] < left - runs[-1].right < 0.4:
            # A minus sign comes from another font, which has no bold.
            runs[-1] = runs[-1]._replace(
                text=runs[-1].text + char["text"], right=right, bold=bold or runs[-1].bold
            )
        else:
            runs.append(Run(char["text"], left, right, baseline, char["size"], bold, drawn))
        last = char
    return [
        run._replace(text=" ".join(run.text.split()), spaced=run.text) for run in runs if run.text.strip()
    ]
