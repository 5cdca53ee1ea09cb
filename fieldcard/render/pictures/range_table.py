"""The table of pictures.pdf that leads from a tape, or from a hanging scale, to a band."""

from typing import NamedTuple, Self

from markupsafe import Markup

from fieldcard.aids.band_table.measure_ranges import Range
from fieldcard.render.doses.dose_text import write_span
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.text_size import POINT, measure_longest_word
from fieldcard.rule import Adjustment
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.units import known_unit

LEAST_TYPE = 8  # pt
HEADING_TYPE = 9  # as styles/pictures.css sets it
MOST_PICTURES = 2  # over one column
_PADDING = 1.2  # mm, of a cell


class BoxHeading(NamedTuple):
    name: Markup
    pictures: list[str]
    picture_width: float  # mm


class RangeTable(NamedTuple):
    """The table has a column for each tick box, or a single column if there are none."""

    headings: list[BoxHeading]  # none without an adjustment
    cells: dict[int, list[list[Markup]]]  # by band, each column's lines; -1 is for no dose
    column_width: float  # mm
    type_size: float  # pt

    @classmethod
    def of(
        cls, inputs: PageInputs, columns: list[list[Range]], widths: tuple[float, float], most_type: float
    ) -> Self:
        """Fit the columns into the first of the `widths` in mm, or the second, or else wrap their cells."""
        usual, most = (width / len(columns) for width in widths)
        for lines in (1, 2, 3):
            cells = _write_cells(inputs, columns, lines)
            texts = [line for band, row in cells.items() for cell in row for line in cell if band >= 0]
            per_point = POINT * measure_longest_word(*texts or [Markup("0")])
            if (least := LEAST_TYPE * per_point + _PADDING) <= most:
                break
        names = (inputs.names.group(each, group) for each in inputs.rule.adjustments for group in each.groups)
        width = max(usual, least, min(most, HEADING_TYPE * POINT * measure_longest_word(*names) + _PADDING))
        size = max(LEAST_TYPE, min(most_type, 0.9 * (width - _PADDING) / per_point))
        headings = [
            h for a in inputs.rule.adjustments for h in list_box_headings(inputs, a, width - _PADDING)
        ]
        return cls(headings, cells, width, size)

    def measure_row(self, band: int) -> float:
        """Return the least height in mm of a band's row."""
        return max(5.6, max(map(len, self.cells[band])) * 1.15 * self.type_size * POINT + _PADDING)


class ScaleColumn(NamedTuple):
    """This column is for animals that are weighed. It is empty on a card without `scale_from`."""

    cells: dict[int, list[Markup]]  # by band, its lines; -1 is for no dose
    width: float  # mm
    type_size: float  # pt

    @classmethod
    def of(cls, inputs: PageInputs, chart: DoseChart, type_size: float) -> Self:
        words, least, type_size = inputs.words, chart.scale_from, max(LEAST_TYPE, type_size)
        weighed = enumerate(chart.spans if least else ())
        spans = {band: (max(low, least or 0), high) for band, (low, high) in weighed if high >= (least or 0)}
        if not spans:
            return cls({}, 0, type_size)
        numbers = {b: [write_span(words, *s)] for b, s in spans.items()}
        ends = f"<{words.digits(spans[min(spans)][0])}", f">{words.digits(spans[max(spans)][1])}"
        numbers[-1] = [words.unmirrored(end) for end in ends]
        unit = inputs.rule.target.unit
        cells = {band: [words.with_unit(each, unit) for each in lines] for band, lines in numbers.items()}
        ems = measure_longest_word(*(line for lines in cells.values() for line in lines))
        return cls(cells, ems * type_size * POINT + 3, type_size)

    def measure_row(self, band: int) -> float:
        """Return the least height in mm of a band's row."""
        return max(5.6, len(self.cells.get(band, ())) * 1.15 * self.type_size * POINT + 1.2)


def _write_cells(inputs: PageInputs, columns: list[list[Range]], lines: int) -> dict[int, list[list[Markup]]]:
    words, known = inputs.words, known_unit(inputs.rule.measures[0].unit)
    assert known
    unit = Markup('<span class="unit">{}</span>').format(words.unit(known.symbol))

    def write(text: str, start: str = "") -> list[Markup]:
        parts = [words.unmirrored(part) for part in ([start, text] if lines > 1 else [start + text]) if part]
        return [*parts, unit] if lines > 2 else [*parts[:-1], parts[-1] + "\N{NO-BREAK SPACE}" + unit]

    def write_range(run: Range) -> list[Markup]:
        return write(words.digits(run.last), f"{words.digits(run.first)}–" if run.first < run.last else "")

    cells: dict[int, list[list[Markup]]] = {-1: [[] for _ in columns]}
    for index, runs in enumerate(columns):
        dosed = [run for run in runs if run.band >= 0] or runs
        low, high = dosed[0].first, dosed[-1].last
        cells[-1][index] += write(f"<{words.digits(low)}")
        for run in (run for run in runs if low <= run.first <= high):
            cells.setdefault(run.band, [[] for _ in columns])[index] += write_range(run)
        cells[-1][index] += write(f">{words.digits(high)}")
    if all(cell == cells[-1][0] for cell in cells[-1]) and lines < 3 and len(cells[-1][0]) == 2:
        cells[-1] = [[Markup("\N{EM SPACE} ").join(cells[-1][0])]]
    return cells


def list_box_headings(inputs: PageInputs, adjustment: Adjustment, width: float) -> list[BoxHeading]:
    """Name each box of an adjustment, with pictures of its first and last level in this width in mm."""
    headings, pictures = [], inputs.assets.level_pictures[adjustment.column]
    boxes = adjustment.groups_of(list(pictures))
    for index, group in enumerate(adjustment.groups):
        own = [address for address, box in zip(pictures.values(), boxes, strict=True) if box == index]
        shown = own if len(own) <= MOST_PICTURES else [own[0], own[-1]]
        headings.append(BoxHeading(inputs.names.group(adjustment, group), shown, width / max(1, len(shown))))
    return headings
