"""The column of pictures.pdf that leads from a hanging scale to a band."""

from typing import NamedTuple, Self

from markupsafe import Markup

from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.range_table import LEAST_TYPE, POINT
from fieldcard.render.parts.text_width import measure_longest_word
from fieldcard.rule.dose_chart import DoseChart


class ScaleColumn(NamedTuple):
    """It has no cells and no width on a card without `scale_from`."""

    cells: dict[int, list[Markup]]  # by band, its lines; -1 is for no dose
    width: float  # mm
    type_size: float  # pt

    @classmethod
    def of(cls, inputs: PageInputs, chart: DoseChart, type_size: float) -> Self:
        words, least, type_size = inputs.words, chart.scale_from, max(LEAST_TYPE, type_size)
        spans = {
            band: (max(low, least), high)
            for band, (low, high) in enumerate(chart.spans)
            if least and high >= least
        }
        if not spans:
            return cls({}, 0, type_size)
        numbers = {b: [words.span(*s) if s[0] < s[1] else words.number(s[0])] for b, s in spans.items()}
        ends = f"<{words.digits(spans[min(spans)][0])}", f">{words.digits(spans[max(spans)][1])}"
        numbers[-1] = [words.unmirrored(end) for end in ends]
        unit = inputs.rule.target.unit
        cells = {band: [words.with_unit(each, unit) for each in lines] for band, lines in numbers.items()}
        ems = measure_longest_word(*(line for lines in cells.values() for line in lines))
        return cls(cells, ems * type_size * POINT + 3, type_size)

    def measure_row(self, band: int) -> float:
        """Return the least height in mm of a band's row."""
        return max(5.6, len(self.cells.get(band, ())) * 1.15 * self.type_size * POINT + 1.2)
