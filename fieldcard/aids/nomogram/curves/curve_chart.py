"""A chart of labelled curves on a grid, with one panel for two measures and a chain of panels for more.

The panels stand one above another. The last two are joined if they can be: they share their upright grid
lines, so a reader goes straight down from one to the other. Any other panel gives points for the next.
"""

from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.nomogram.curves.axis import GridAxis
from fieldcard.aids.nomogram.curves.links import Values
from fieldcard.aids.nomogram.curves.panel import CurvePanel
from fieldcard.aids.nomogram.curves.plans import PanelPlan, Ruling, list_other_axes, rank_plans
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram, draw_slips
from fieldcard.aids.scale import Scale, measure_width
from fieldcard.rule import Floats, Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.forms import FORMS

# In mm.
TICK_ROOM = 2.6  # between an axis and its labels
FOOT = 4.8  # under a panel, for its labels
BETWEEN = 5  # two panels that share their grid lines
TITLES = 17  # between two panels that do not
LABEL_SPACE = 2  # between two labels that stand side by side
SHORTEST = 22  # side of a panel
TRIES = 4
BAD_CORNER = 2  # the worst error, over what the usual one would allow, past which other axes are tried


class _TriedPlans(NamedTuple):
    error: float  # the usual error and the worst, weighed as the reading gate does
    has_bad_corner: bool
    plans: tuple[PanelPlan, ...]


class CurveChart(Nomogram):
    """This chart can show any function of two measures, and any formula that is a chain of such functions."""

    kind = "curves"
    panels: list[CurvePanel]
    left: float  # mm beside the panels, for labels
    right: float

    def __init__(self, rule: Rule, size: ChartSize, system: str, ruling: Ruling) -> None:
        super().__init__(rule, size, system)
        self.ruling, count = ruling, len(rule.measures)
        if count < 2 or rule.form in FORMS:  # a fitted rule splits, and reads better on parallel scales
            raise Unsuitable
        self._made: dict[tuple[PanelPlan, float], CurvePanel] = {}  # rival chains have panels in common
        self.is_joined = count > 2
        try:
            self._choose_panels()
        except Unsuitable:
            if not self.is_joined:
                raise
            self.is_joined = False
            self._choose_panels()

    def follow(self, readings: list[Floats], slip: float = 0) -> Values:
        """Return the measures, and what is read from each panel."""
        values = dict(enumerate(readings))
        for seed, panel in enumerate(self.panels):
            values[panel.link.output] = panel.read(values, draw_slips(len(readings[0]), slip, seed))
        return values

    def base(self, readings: list[Floats], slip: float) -> Floats:
        return self.follow(readings, slip)[self.panels[-1].link.output]

    def _choose_panels(self) -> None:
        """Lay out the plans that score best, and keep the one that reads best."""
        links = len(self.rule.measures) - 1
        apart = links - 1 - self.is_joined
        height = self.size.length - apart * (FOOT + TITLES) - (BETWEEN if self.is_joined else FOOT)
        if height < SHORTEST * links:
            raise Unsuitable("its chain of charts does not fit")
        ranked = rank_plans(self.rule, self.size.width - 14, height, self.ruling, self.is_joined)
        if not ranked:
            raise Unsuitable("its formula cannot be worked out two quantities at a time")
        best = self._find_best(ranked[:TRIES])
        # No score foresees a steep corner whose curves are too short to label. Other axes may spread it out.
        if links == 1 and best.has_bad_corner:
            best = self._find_best([best.plans, *((plan,) for plan in list_other_axes(best.plans[0]))])
        self._lay_out(best.plans)

    def _find_best(self, rivals: list[tuple[PanelPlan, ...]]) -> _TriedPlans:
        tried = []
        for plans in rivals:
            with suppress(Unsuitable):
                tried.append(self._try(plans))
        if not tried:
            raise Unsuitable("its curves would be too close together to label")
        return min(tried, key=attrgetter("error"))

    def _try(self, plans: tuple[PanelPlan, ...]) -> _TriedPlans:
        """Lay the plans out, and read the surveyed animals."""
        self._lay_out(plans)
        values, last = {i: x for plan in plans for i, x in plan.survey.values.items()}, plans[-1].survey
        found = self.base([values[i] for i in range(len(self.rule.measures))], 0)
        errors = last.weight * np.abs(found - values[last.link.output])
        usual, worst = (round(float(error), 6) for error in (3 * np.percentile(errors, 95), errors.max()))
        return _TriedPlans(max(usual, worst), worst > BAD_CORNER * usual, plans)

    def _lay_out(self, plans: tuple[PanelPlan, ...]) -> None:
        ups = [self._graduate(plan.up, plan.axes[1], self.size.label_gap)[1] for plan in plans]
        ends = [self._widen(p.across, p.axes[0]) for p in plans if not p.is_shared]
        overhang = max((measure_width(plain(end)) / 2 for a in ends for end in (a.low, a.high)), default=0)
        self.left = max(overhang + 1, *(scale.widest + TICK_ROOM for scale in ups))
        self.right = overhang + 1
        width = self.size.width - self.left - self.right
        for plan in plans:
            if (plan, width) not in self._made:
                self._made[plan, width] = self._make_panel(plan, width)
        self.panels = [self._made[plan, width] for plan in plans]

    def _make_panel(self, plan: PanelPlan, width: float) -> CurvePanel:
        across = replace(plan.axes[0], length=width)
        if plan.is_shared:
            across = across.widen()
            scale = across.divide_evenly(1.25 * self.ruling.tick_gap)
        else:
            across, scale = self._graduate_across(plan.across, across)
        up, up_scale = self._graduate(plan.up, plan.axes[1], self.size.label_gap)
        axes, scales = {plan.across: across, plan.up: up}, {plan.across: scale, plan.up: up_scale}
        return CurvePanel(plan, axes, scales, self._find_finest(plan.curves))

    def _find_finest(self, quantity: int) -> float:
        if quantity >= len(self.rule.measures):
            return 0
        return self.rule.measures[quantity].step / (1 if self.ruling.keeps_steps else 100)

    def _widen(self, quantity: int, axis: GridAxis) -> GridAxis:
        """Give the result's axis round ends, which the other axes already have."""
        return axis.widen() if quantity == 2 * len(self.rule.measures) - 2 else axis

    def _graduate(self, quantity: int, axis: GridAxis, label_gap: float) -> tuple[GridAxis, Scale]:
        axis = self._widen(quantity, axis)
        label_gap = max(label_gap, 5.1 * self.ruling.tick_gap)  # so that five divisions always fit
        spacing = self.size.space_ticks(label_gap, self._find_finest(quantity), self.ruling.tick_gap)
        return axis, Scale.between(axis.low, axis.high, axis.place, spacing)

    def _graduate_across(self, quantity: int, axis: GridAxis) -> tuple[GridAxis, Scale]:
        """Labels that stand side by side need a gap that depends on how wide they turn out."""
        gap = self.size.label_gap + LABEL_SPACE
        while (found := self._graduate(quantity, axis, gap))[1].widest + LABEL_SPACE > gap:
            gap = found[1].widest + LABEL_SPACE
        return found
