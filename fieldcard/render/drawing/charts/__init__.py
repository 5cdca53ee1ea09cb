"""Draw each kind of chart. A new kind needs a subclass of `ChartDrawing` and a line in `_DRAWINGS`."""

from fieldcard.aids.nomogram.nomogram import Nomogram
from fieldcard.render.drawing.charts.adjusted import AdjustedDrawing
from fieldcard.render.drawing.charts.chart_drawing import ChartDrawing
from fieldcard.render.drawing.charts.curved import CurvedDrawing
from fieldcard.render.drawing.charts.curves import CurvesDrawing
from fieldcard.render.drawing.charts.rulers import RulersDrawing
from fieldcard.render.drawing.charts.straightedge import StraightedgeDrawing
from fieldcard.render.parts.page_inputs import PageInputs

_DRAWINGS: dict[str, type[ChartDrawing]] = {
    "straightedge": StraightedgeDrawing,
    "adjusted": AdjustedDrawing,
    "rulers": RulersDrawing,
    "curved": CurvedDrawing,
    "curves": CurvesDrawing,
}


def make_chart_drawing(inputs: PageInputs, *charts: Nomogram) -> ChartDrawing:
    """A second chart is the first in the other system of units, and is drawn on the same picture."""
    return _DRAWINGS[charts[0].kind](inputs, charts)
