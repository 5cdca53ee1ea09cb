"""Share the drugs and bands of pictures.pdf among its sides."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from math import ceil
from typing import NamedTuple

from fieldcard.render.drawing import tablets
from fieldcard.render.drawing.syringes import Syringe
from fieldcard.render.pictures.picture_layout import LEAST_PANEL, PictureLayout

RANGES_APART_SHARE = 0.6  # of the sides, to which ranges that stand apart must cut the document


class PictureSide(NamedTuple):
    """One side holds these drugs and bands, by index. The heights are in mm."""

    drugs: list[int]
    dose_rows: dict[int, float]  # by band
    range_rows: dict[int, float]  # by band, with -1 for no dose
    top: float  # of the drawing and the ranges


class SideContents(NamedTuple):
    drugs: list[int]
    bands: list[int]
    has_ranges: bool


def list_sides(layout: PictureLayout, allowance: float) -> list[PictureSide]:
    """Use as few sides as will do, if words take this multiple of their estimated height.

    Each side leads from the tape to the dose, unless that leaves so little room for doses that the ranges
    are better on sides of their own, before the rest.
    """
    planner = _SidePlanner(layout, allowance)
    if layout.grid and not layout.scale.cells:
        return [planner.fill(each) for each in planner.share_doses(has_ranges=False)]
    whole, apart = planner.share_doses(has_ranges=True), planner.share_bands([], has_ranges=True)
    apart += planner.share_doses(has_ranges=False)
    is_crowded = planner.count_overfull(whole) or len(apart) <= RANGES_APART_SHARE * len(whole)
    return [planner.fill(each) for each in (apart if is_crowded else whole)]


class _SidePlanner:
    def __init__(self, layout: PictureLayout, allowance: float) -> None:
        self.layout, self.allowance = layout, allowance
        self._measure_around_doses = cache(layout.measure_around_doses)

    def share_doses(self, *, has_ranges: bool) -> list[SideContents]:
        drugs = self.layout.chart.drugs
        least = [Syringe.of(d).least_width if d.unit == "mL" else tablets.LEAST_WIDTH for d in drugs]

        def rank(sides: list[SideContents]) -> tuple[int, ...]:
            """Prefer few sides, then sides that keep a drug's bands together, then evenly filled sides."""
            shown = [len(side.drugs) for side in sides]
            return self.count_overfull(sides), len(sides), sum(shown), sum(count**2 for count in shown)

        @cache
        def share_from(start: int) -> list[SideContents]:
            ways = []
            for end in range(len(drugs), start, -1):
                chosen, width = list(range(start, end)), max(LEAST_PANEL, *least[start:end])
                if len(chosen) == 1 or width <= self.layout.measure_dose_width(chosen):
                    ways.append(self.share_bands(chosen, has_ranges=has_ranges) + share_from(end))
            return min(ways, key=rank, default=[])

        return share_from(0)

    def count_overfull(self, sides: list[SideContents]) -> int:
        """Count the amounts that do not fit even on a side with one band."""
        return sum(len(s.drugs) for s in sides if len(s.bands) == 1 and self._measure_spare_height(s) < 0)

    def fill(self, side: SideContents) -> PictureSide:
        """The drawing and the ranges take a part of the spare height, and the doses grow by the rest."""
        layout, zoom, (drugs, bands, has_ranges) = self.layout, self.layout.sizes.zoom, side
        spare, top, ranges = max(0, self._measure_spare_height(side)), 0.0, {}
        if has_ranges:
            taken = min((0.4 if drugs else 0.9) * spare, (35 if drugs else 70) * zoom)
            top, spare = layout.measure_top(bands) + taken, spare - taken
            more = min((top - layout.measure_ranges(bands)) / (len(bands) + 0.5), 7 * zoom)
            ranges = {band: layout.measure_range_row(band) + more / (1 + (band < 0)) for band in (*bands, -1)}
        needs = {band: layout.measure_dose_row(drugs, band) for band in bands if drugs}
        doses = {band: need * min(2.2, 1 + spare / sum(needs.values())) for band, need in needs.items()}
        return PictureSide(drugs, doses, ranges, top)

    def share_bands(self, drugs: list[int], *, has_ranges: bool) -> list[SideContents]:
        side = partial(SideContents, drugs, has_ranges=has_ranges)
        parts = _split_evenly(self.layout.bands, lambda bands: self._measure_spare_height(side(bands)) >= 0)
        return [side(bands) for bands in parts]

    def _measure_spare_height(self, side: SideContents) -> float:
        layout, paper = self.layout, self.layout.inputs.paper
        is_full = side.has_ranges and not layout.grid
        used = self.allowance * layout.measure_small_print(is_full=is_full) + 2 * layout.sizes.gap
        if side.has_ranges:
            used += layout.measure_top(side.bands)
        if side.drugs:
            words, pictures = self._measure_around_doses(*side.drugs)
            used += self.allowance * words + pictures
            used += sum(layout.measure_dose_row(side.drugs, band) for band in side.bands)
        return paper.text_height - used - 5  # for ruled lines and padding


def _split_evenly(indices: Sequence[int], fits: Callable[[list[int]], bool]) -> list[list[int]]:
    """Split a list into the fewest parts of like length that all fit, or else into single items."""
    total = len(indices)
    for count in range(1, total):
        parts = [list(indices[ceil(i * total / count) : ceil((i + 1) * total / count)]) for i in range(count)]
        if all(map(fits, parts)):
            return parts
    return [[index] for index in indices]
