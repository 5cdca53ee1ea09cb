"""What the pocket card and the wall sheet share."""

from functools import cache, partial

from fieldcard.aids.nomogram.nomogram import Nomogram
from fieldcard.aids.table import TABLE
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.render.document import TemplateData
from fieldcard.render.doses.dose_text import describe_doses
from fieldcard.render.drawing.charts import make_chart_drawing
from fieldcard.render.paper import Paper
from fieldcard.render.parts.notes import write_aid_accuracy, write_likely_range, write_trends
from fieldcard.render.parts.page_inputs import PageInputs

MOST_SIDES = 120  # enough for twelve drugs with long instructions, in the finest bands
ROW_HEIGHT = 7.5  # mm, of a write-in row


def describe_steps_page(
    inputs: PageInputs, paper: Paper, drawing_width: float, dose_height: float
) -> TemplateData:
    """Describe all but the chart. The sizes, in mm, are the most for the drawing and for the doses' rows."""
    assets, steps, uses = inputs.assets, inputs.steps, inputs.wording.uses
    worked = (2 if steps.work else 1) + (2 if steps.total else 0)
    doses = describe_doses(inputs)
    heading = 11 * paper.zoom  # of the write-in rows

    def drawing_room(narrow: bool, dense: bool = False) -> tuple[float, float]:
        width = drawing_width * (0.82 if narrow else 1)
        tallest = min(width / assets.drawing_shape, 0.85 * width)
        return min((17 if dense else 24 if narrow else 28) * paper.zoom, tallest), tallest

    def dose_room(roomy: bool) -> tuple[float, float, float, float]:
        largest = (1.25 if roomy else 1.1) * (1 if paper.width < 200 else 1.36)
        return paper.text_width, dose_height, 0.9 * paper.type_size, largest * paper.type_size

    def rows_in(height: float) -> range:
        rows = int((height - heading + 0.1) / ROW_HEIGHT)
        return range(rows if rows > 1 else 0)

    return {
        # A function, since it may make the whole table, and few cards ask.
        "has_table_without_calculator": cache(partial(_has_table_without_calculator, inputs)),
        "compare": "compare" in uses,
        "insights": [
            *(write_trends(inputs.rule, inputs.names) if "trend" in uses else []),
            *(write_likely_range(inputs.result, inputs.words) if "range" in uses else []),
        ],
        "step_numbers": {
            "tick": worked - 1,
            "total": worked,
            "compare": worked + 1,
            "dose": worked + 1 + ("compare" in uses),
        },
        "dose_room": dose_room,
        "dose_sides": doses.arrange(*dose_room(True), side=paper.text_height).sides if doses else 0,
        "drawing_room": drawing_room,
        "drawing_size": lambda height: f"height:{height}mm;width:{height * assets.drawing_shape:.2f}mm",
        "rows_room": lambda least: (heading + least * ROW_HEIGHT if least else 0, paper.height),
        "rows_in": rows_in,
    }


def _has_table_without_calculator(inputs: PageInputs) -> bool:
    """A table whose subtotals must be multiplied still needs a calculator."""
    if not inputs.result.allows(TABLE.id):
        return False
    multiplies = inputs.rule.adjustments and inputs.rule.printed.adjust == "multiply"
    return not multiplies or inputs.make_aid(TABLE.id, LookupTable).is_final


def describe_chart(
    inputs: PageInputs, kind: str, paper: Paper, width: float, *, slim: bool = False
) -> TemplateData | None:
    """Describe this kind of chart, if it passed. A slim chart takes about half the width."""
    if not inputs.result.allows(kind):
        return None
    chart = inputs.make_aid(kind, Nomogram)  # type: ignore[type-abstract]
    width = max(width / 2, chart.least_width) if slim else width
    drawing = make_chart_drawing(inputs, chart).describe(width, paper.height)
    return drawing | {"slim": slim, "accuracy": write_aid_accuracy(inputs, kind, "chart")}
