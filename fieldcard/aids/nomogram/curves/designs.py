"""The designs of a chart of curves, from coarse to fine."""

from functools import partial

from fieldcard.aids.kind import Designs
from fieldcard.aids.nomogram.curves.curve_chart import CurveChart, Grid
from fieldcard.aids.nomogram.nomogram import ChartSize

OPEN, FINE = Grid(1.6, keeps_steps=True), Grid(1.0, keeps_steps=False)


def _list_designs(smaller: ChartSize, larger: ChartSize) -> list[Designs]:
    designs = ("curves", smaller, OPEN), ("fine-curves", smaller, FINE), ("fine-curves", larger, FINE)
    return [
        {f"{name}-{size.length}x{size.width}": partial(CurveChart, size=size, grid=grid)}
        for name, size, grid in designs
    ]


# With its titles and instructions, the larger pocket chart just fills one side of a card.
POCKET_CURVES = _list_designs(ChartSize(76, 90, 3.7), ChartSize(96, 90, 3.7))
PAGE_CURVES = _list_designs(ChartSize(190, 128, 5.5), ChartSize(216, 146, 5.5))
