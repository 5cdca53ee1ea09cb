"""A label's instructions in pictures: who must not get the drug, its mixing, its course and its places."""

from math import ceil

from fieldcard.render.drawing.artwork import Landmarks, place_artwork
from fieldcard.render.drawing.pictograms import draw_pictogram
from fieldcard.render.drawing.svg import LABEL_SIZE, Point, Svg
from fieldcard.rule.drug import MILKING, Course, Powder

MOST_DOSES_DRAWN = 12  # more are counted in digits
DOSES_ACROSS = 4
MOST_SACHETS_DRAWN = 6
SCALE_SHAPE = 0.7  # the width of the hanging scale, over its height
# Each tool's length and the middle of its width, in the units of its artwork.
_TOOL_SIZES = {"syringe": (142, 0), "drencher": (172, -14), "applicator": (140, -32)}


def draw_exclusions(svg: Svg, exclusions: list[str], animal: Landmarks, tool: str) -> None:
    """Draw a line for a milking animal or a pregnant one, with an arrow to the drug's tool, barred."""
    line, width = svg.height / len(exclusions), svg.width
    for index, each in enumerate(exclusions):
        y = (index + 0.5) * line
        if each == MILKING:
            place_artwork(svg, "milking", (0.27 * width, y), line / 130)
        else:
            _draw_pregnant(svg, animal, (0.27 * width, y), 0.52 * width, 0.96 * line)
        draw_pictogram(svg, "right", 0.6 * width, y, 0.1 * width)
        _draw_tool(svg, tool, 0.82 * width, y, 0.25 * width)
        draw_pictogram(svg, "barred", 0.82 * width, y, 0.3 * width)


def draw_mixing(svg: Svg, powder: Powder, *, is_injected: bool) -> None:
    size, step = svg.height - 4.4, svg.width / 3
    labels = "1", f"{svg.digits(powder.water_ml)} mL", f"{svg.digits(powder.makes_ml)} mL"
    names = "sachet", "ampoule" if is_injected else "water", "mixed"
    for index, (name, label) in enumerate(zip(names, labels, strict=True)):
        place_artwork(svg, name, (step * (index + 0.5), size / 2), size / 100)
        type_size = max(LABEL_SIZE, min(3.6, step / 0.6 / max(map(len, labels))))
        svg.centred_label(label, step * (index + 0.5), size + 2.3, type_size, bold=True)
    svg.centred_label("+", step, size / 2, 0.5 * size, bold=True)
    draw_pictogram(svg, "right", 2 * step, size / 2, 0.36 * size)


def draw_sachets(svg: Svg, powder: Powder, amount: float) -> None:
    """Draw the sachets that an amount takes, so that no one makes it up with water."""
    count, size = ceil(amount / powder.makes_ml - 1e-9), svg.height
    drawn = count if count <= MOST_SACHETS_DRAWN else 1
    for index in range(drawn):
        place_artwork(svg, "sachet", (svg.width / 2 + size * (index - (drawn - 1) / 2), size / 2), size / 96)
    if drawn < count:
        svg.centred_label(f"{svg.digits(count)} ×", svg.width / 2 - 1.3 * size, size / 2, 3.4, bold=True)


def count_course_lines(course: Course) -> int:
    return ceil(course.doses / DOSES_ACROSS) if course.doses <= MOST_DOSES_DRAWN else 1


def draw_course(svg: Svg, course: Course, tool: str) -> None:
    """Draw each dose, with the days or hours between them. A long course is its count, times one dose."""
    lines = count_course_lines(course)
    size, across = svg.height / lines, ceil(course.doses / lines)
    if course.doses > MOST_DOSES_DRAWN:
        x, y = svg.width / 2, size / 2
        svg.centred_label(f"{svg.digits(course.doses)} ×", x - 0.9 * size, y, 0.45 * size, bold=True)
        _draw_tool(svg, tool, x, y, 0.92 * size)
        _draw_interval(svg, course.every_hours, (x + 0.8 * size, y), 1.6 * size, size)
        return
    steps = across - (1 if lines == 1 else 0.2)
    step = min(1.7 * size, (svg.width - 0.5 * size) / steps)
    for index in range(course.doses):
        row, column = divmod(index, across)
        x, y = (svg.width - step * steps) / 2 + column * step, (row + 0.5) * size
        _draw_tool(svg, tool, x, y, 0.92 * size)
        if index < course.doses - 1:
            _draw_interval(svg, course.every_hours, (x + step / 2, y), step, size)


def draw_places(svg: Svg) -> None:
    """Draw two needles in two places, with a tick, and two needles in one place, crossed out."""
    size, middle = svg.height, svg.width / 2
    needles = ((-1.55, -90), (-0.85, -90), (0.85, -108), (0.85, -72))
    for across, turn in needles:
        place_artwork(svg, "syringe", (middle + across * size, 0.86 * size), size / 172, turn)
    for across in dict(needles):
        place_artwork(svg, "place", (middle + across * size, 0.86 * size), size / 110)
    draw_pictogram(svg, "yes", middle - 0.35 * size, 0.66 * size, 0.5 * size)
    draw_pictogram(svg, "no", middle + 1.5 * size, 0.66 * size, 0.5 * size)


def draw_hanging_scale(svg: Svg, animal: Landmarks) -> None:
    unit, x = svg.height / 280, svg.width / 2
    scale = unit * min(0.36, 122 / (animal.ground - animal.top))
    place_artwork(svg, "scale", (x, 140 * unit), unit)
    belly_x, belly_y = animal.belly
    place_artwork(svg, animal.file, (x + 22 * unit - scale * belly_x, 204 * unit - scale * belly_y), scale)
    place_artwork(svg, "sling", (x, 140 * unit), unit)


def _draw_interval(svg: Svg, hours: int, centre: Point, width: float, size: float) -> None:
    """Draw the days with a sun, or the hours with a clock, over an arrow to the next dose."""
    (x, y), days = centre, hours / 24
    svg.centred_label(svg.digits(hours if days % 1 else days), x, y - 0.32 * size, 0.33 * size, bold=True)
    if days % 1:
        place_artwork(svg, "clock", (x, y + 0.03 * size), 0.0036 * size)
    else:
        draw_pictogram(svg, "sun", x, y + 0.03 * size, 0.4 * size)
    end, y = x + width / 2 - 0.26 * size, y + 0.35 * size
    svg.line((2 * x - end, y), (end, y))
    svg.line((end - 1, y - 0.7), (end, y), (end - 1, y + 0.7))


def _draw_pregnant(svg: Svg, animal: Landmarks, centre: Point, width: float, height: float) -> None:
    """Draw the animal with a swollen belly, and a small one of its kind inside."""
    tall = animal.ground - animal.top
    scale = min(width / 490, height / tall)
    left, top = centre[0] - 245 * scale, centre[1] - scale * (animal.top + tall / 2)
    small = scale * min(0.42, 140 / tall)
    x, y = left + scale * animal.belly[0], top + scale * (animal.belly[1] + 26)
    place_artwork(svg, animal.file, (left, top), scale)
    place_artwork(svg, "womb", (x, y), scale)
    at = x - 240 * small, y - small * (animal.ground + animal.top) / 2
    place_artwork(svg, animal.file, at, small)


def _draw_tool(svg: Svg, tool: str, x: float, y: float, height: float) -> None:
    if tool == "tablet":
        place_artwork(svg, tool, (x, y), height / 90)
        return
    length, middle = _TOOL_SIZES[tool]
    scale = height / (length + 16)
    place_artwork(svg, tool, (x - middle * scale, y + 0.46 * length * scale), scale, -90)
