"""The report's pictures: estimates, errors, the loss curve and confidence intervals."""

from collections.abc import Callable
from math import floor

import numpy as np

from fieldcard.render.document import TemplateData
from fieldcard.render.drawing.axes import PlotAxis, PlotFrame, draw_dot, draw_ticks
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.rule import PERCENT, ErrorUnit, Floats, Rule
from fieldcard.verify.record import Interval

NewSvg = Callable[[float, float], Svg]  # of a width and a height in mm
BAR_HEIGHT = 4.4  # mm
_BAR_MARGIN = 3  # mm at each end, for half a label


def draw_scatter_plots(
    new_svg: NewSvg,
    size: tuple[float, float],
    actual: Floats,
    estimates: Floats,
    tolerance: float,
    unit: ErrorUnit = PERCENT,
) -> TemplateData:
    drawn = np.isfinite(estimates)
    actual, estimates = actual[drawn], estimates[drawn]
    errors = np.nan_to_num(unit.measure(actual, estimates), posinf=1e9, neginf=-1e9)
    missed = (np.abs(errors).round(9) > tolerance).astype(np.float64)
    axis = _target_axis(actual, estimates)
    along = axis.points()

    against = PlotFrame(new_svg(*size), axis, axis)
    against.dots(estimates, actual, missed)
    against.curve(along, along)
    for side in (-1, 1):
        against.curve(along, unit.add(along, side * tolerance), dashed=True)

    # A few wild errors must not squeeze all the others into a line.
    usual = np.percentile(np.abs(errors), 99.5, method="higher") if errors.size else 0
    reach = float(np.clip(usual, 2 * tolerance, max(6 * tolerance, 0 if unit.absolute else 100)))
    reach = PlotAxis.around(-reach, reach).high
    lowest = -100 if not unit.absolute and (errors >= -100).all() and tolerance <= 100 < reach else -reach
    spread = PlotFrame(new_svg(*size), axis, PlotAxis(lowest, reach))
    spread.dots(estimates, errors, missed)
    for level in (0, -tolerance, tolerance):
        spread.curve(along[[0, -1]], np.full(2, float(level)), dashed=bool(level))

    beyond = (np.abs(errors) > reach) | (estimates < axis.low) | (estimates > axis.high)
    return {
        "against": against.svg.image(),
        "errors": spread.svg.image(),
        "logarithmic": axis.logarithmic,
        "beyond": int(beyond.sum()),
        "undrawn": int((~drawn).sum()),
    }


def _target_axis(actual: Floats, estimates: Floats) -> PlotAxis:
    if not actual.size:
        return PlotAxis(0, 1)
    low, high = float(actual.min()), float(actual.max())
    # A card that is far off for all the animals must still have its estimates on the scale.
    margin = max((high - low) / 4, 1.5 * abs(float(np.median(estimates - actual))))
    near = np.clip(estimates, max(low - margin, low / 2) if low > 0 else low - margin, high + margin)
    return PlotAxis.around(min(low, float(near.min())), max(high, float(near.max())))


def draw_loss_curve(svg: Svg, rule: Rule, tolerance: float, actual: Floats) -> SvgImage:
    """Plot what a miss of each size costs, as a multiple of the cheaper miss of the tolerance."""
    reach = min(PlotAxis.around(-2 * tolerance, 2 * tolerance).high, np.inf if rule.loss.absolute else 80)
    # On a link's scale, the cost of a plain difference depends on the estimate, which must stay above it.
    typical = max(float(np.median(actual)), 1.25 * reach) if rule.loss.absolute else 1.0
    marked = min(tolerance, reach)

    def cost(errors: Floats) -> Floats:
        estimates = np.full(len(errors), typical)
        return rule.loss.each(rule.error_unit.add(estimates, errors), estimates, rule.link)

    across, edges = PlotAxis(-reach, reach), np.array([-marked, marked], dtype=np.float64)
    unit = cost(edges).min()
    costs = cost(across.points()) / unit
    frame = PlotFrame(svg, across, PlotAxis.around(0, float(costs.max())))
    frame.curve(across.points(), costs, 0.5)
    heights = cost(edges) / unit
    for edge, height, x, y in zip(edges, heights, *frame.place(edges, heights), strict=True):
        frame.curve(np.full(2, edge), np.array([0, height]), dashed=True)
        draw_dot(svg, round(x, 2), round(y, 2), 1.5)
    return svg.image()


class Bars:
    """Shares with their intervals, one picture to a table row, all on one scale."""

    def __init__(self, new_svg: NewSvg, width: float, intervals: list[Interval], required: float) -> None:
        self.new_svg, self.width, self.required = new_svg, width, required
        least = min(required - 10, *(low for low, _ in intervals))
        self.axis = PlotAxis(10 * floor(least / 10), 100)

    def scale(self) -> SvgImage:
        svg = self.new_svg(self.width, 5)
        ticks = self.axis.ticks(self.width - 2 * _BAR_MARGIN, 6)
        draw_ticks(svg, ticks, (_BAR_MARGIN, 0), upright=False)
        return svg.image()

    def bar(self, share: float, interval: Interval) -> SvgImage:
        svg, middle = self.new_svg(self.width, BAR_HEIGHT), BAR_HEIGHT / 2
        shares = np.array([*interval, share, self.required])
        places = _BAR_MARGIN + (self.width - 2 * _BAR_MARGIN) * self.axis.share(shares)
        low, high, found, required = places.round(2).tolist()
        svg.line((low, middle), (high, middle), weight=0.8, style='stroke="#a0a0a0"')
        svg.line((required, 0), (required, BAR_HEIGHT), weight=0.2)
        draw_dot(svg, found, middle, 1.7)
        return svg.image()
