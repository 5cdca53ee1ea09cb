"""Draw the grid that leads from two measures to a band, cut into strips that are as wide as the page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from fieldcard.aids.band_table.band_grid import GridColumn
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.pictograms import draw_pictogram
from fieldcard.render.drawing.svg import LABEL_SIZE, Svg, SvgImage

# In ems of the grid's type.
LEAST_LINE, EASY_LINE, MOST_LINE = 1.06, 1.3, 1.75
_HEAD = 0.12  # by which a strip's head is higher than its rows
_STUB = 2.15
_PADDING = 0.29  # beside a number
_BETWEEN = 0.35  # under a strip, in lines
_LINE_COST = 60  # against the sum of the squares of the strips' widths in ems
_EDGE = 0.2  # mm round a strip, so that its outline is not clipped

GridStrip = Sequence[GridColumn]


def list_bands(strip: GridStrip) -> list[int]:
    return sorted({band for column in strip for band in column.starts})


@dataclass(frozen=True)
class BandGridDrawing:
    """Each band of a strip has a row, between the head and a last row for values that have no band."""

    width: float  # mm
    size: float  # mm, of its type
    letter: str  # of the measure that heads the columns
    fonts: tuple[str, ...]
    digits: Callable[[float], str]
    rtl: bool

    def cut(self, columns: GridStrip) -> list[GridStrip]:
        """Cut the columns into the fewest strips, with few lines in all and of about one width."""
        ends = [0, *accumulate(map(self._measure_column, columns))]
        room = (self.width - 2 * _EDGE) / self.size - _STUB
        best: list[tuple[float, float, list[GridStrip]]] = [(0, 0, [])]
        for stop in range(1, len(ends)):
            ways = []
            for start in (at for at in range(stop) if ends[stop] - ends[at] <= room or at == stop - 1):
                (lines, spread, strips), strip = best[start], columns[start:stop]
                more = len(list_bands(strip))
                ways.append((lines + more, spread + (ends[stop] - ends[start]) ** 2, [*strips, strip]))
            best.append(min(ways, key=lambda way: (len(way[2]), _LINE_COST * way[0] + way[1])))
        return best[-1][2]

    def measure_height(self, strips: Sequence[GridStrip], line: float) -> float:
        """Return the height in mm of these strips, with lines of this many ems."""
        ems = sum((len(list_bands(strip)) + 2 + _BETWEEN) * line + _HEAD for strip in strips)
        return ems * self.size

    def draw(self, strip: GridStrip, line: float, ringed: tuple[float, int] | None) -> SvgImage:
        """Draw a strip with lines of this many ems. `ringed` is the head and the band of the example."""
        size, bands = self.size, list_bands(strip)
        svg = Svg(self.width, self.measure_height([strip], line), self.fonts, self.digits, size / LABEL_SIZE)
        widths = [size * self._measure_column(column) for column in strip]
        spare = min((self.width - 2 * _EDGE - _STUB * size - sum(widths)) / len(strip), 2 * size)
        xs = list(accumulate([_EDGE, _STUB * size, *(width + spare for width in widths)]))
        xs = [self.width - x for x in xs] if self.rtl else xs
        ys = list(accumulate([_EDGE, (line + _HEAD) * size, *[line * size] * (len(bands) + 1)]))
        across, down = ([(a + b) / 2 for a, b in pairwise(edges)] for edges in (xs, ys))

        def outline(left: float, top: float, right: float, bottom: float) -> str:
            return f"M{left:.2f} {top:.2f}H{right:.2f}V{bottom:.2f}H{left:.2f}Z"

        svg.background(outline(xs[0], ys[0], xs[-1], ys[1]), 'fill="#cfcfcf"')
        for x in xs[2:]:
            svg.line((x, ys[0]), (x, ys[-1]), weight=0.15, style='stroke="#999"')
        for row, y in enumerate(ys):
            svg.line((xs[0], y), (xs[-1], y), weight=0.35 if row in (0, 1, len(bands) + 1) else 0.15)
        svg.centred_label(self.letter, across[0], down[0], size, bold=True)
        svg.ring((across[0], down[0]), 0.54 * LABEL_SIZE)
        for row, band in enumerate(bands, 1):
            draw_band(svg, band, (min(xs[:2]), ys[row], max(xs[:2]), ys[row + 1]), size)
        draw_pictogram(svg, "no", across[0], down[-1], 0.95 * size)
        for at, column in enumerate(strip, 1):
            svg.centred_label(self.digits(column.head), across[at], down[0], size, bold=True)
            for band, value in column.starts.items():
                svg.number(value, (across[at], down[1 + bands.index(band)]))
            svg.number(column.stop, (across[at], down[-1]))
            if ringed and ringed[0] == column.head and ringed[1] in bands:
                for row in (0, 1 + bands.index(ringed[1])):
                    corners = [(xs[at + x], ys[row + y]) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))]
                    svg.line(*corners, weight=0.5, style='stroke-linecap="square"')
        return svg.image()

    def _measure_column(self, column: GridColumn) -> float:
        texts = map(self.digits, (column.head, column.stop, *column.starts.values()))
        return _PADDING + max(sum(0.29 if char in ".,٫" else 0.572 for char in text) for text in texts)
