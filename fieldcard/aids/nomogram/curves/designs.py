"""The designs of a chart of curves, from coarse to fine."""

from functools import partial

from fieldcard.aids.kind import Designs
from fieldcard.aids.nomogram.curves.curve_chart import CurveChart
from fieldcard.aids.nomogram.curves.plans import Grid
from fieldcard.aids.nomogram.nomogram import ChartSize

FINE = Grid(1.0, 2.1, keeps_steps=False)


def _define(name: str, size: ChartSize, grid: Grid) -> Designs:
    return {f"{name}-{size.length}x{size.width}": partial(CurveChart, size=size, grid=grid)}


# With its titles and instructions, each fine chart just fills one side of A6 or of Letter.
POCKET_CURVES = (
    _define("curves", ChartSize(76, 90, 3.7), Grid(1.6, 2.1, keeps_steps=True)),
    _define("fine-curves", ChartSize(96, 90, 3.7), FINE),
)
PAGE_CURVES = (
    _define("curves", ChartSize(190, 128, 5.5), Grid(1.6, 3.0, keeps_steps=True)),
    _define("fine-curves", ChartSize(194, 146, 5.5), FINE),
)
