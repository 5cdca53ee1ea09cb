"""Small pictures that stand for words: the foods and their waiting days, a tape, an arrow, and "no"."""

from fieldcard.render.drawing.artwork import place_artwork
from fieldcard.render.drawing.svg import Svg
from fieldcard.rule.drug import Food, Withdrawal

WAIT_SHAPE = 4.6  # the width of a withdrawal period's picture, over its height


def draw_pictogram(svg: Svg, name: str, x: float, y: float, size: float) -> None:
    """Draw one of the shipped signs, which are 20 units high, around a point."""
    place_artwork(svg, f"sign-{name}", (x, y), size / 20)


def draw_wait(svg: Svg, food: Food, days: Withdrawal | None) -> None:
    """Draw a food that is barred, the days that pass, and the same food as it is after them.

    After "never" the food is crossed out. An unstated period ends in a question, and never in a tick.
    """
    size, y = svg.height, svg.height / 2
    start, middle, end = size / 2, svg.width / 2 - 0.05 * size, svg.width - 0.65 * size
    draw_pictogram(svg, food, start, y, 0.78 * size)
    if days != 0:
        draw_pictogram(svg, "barred", start, y, size)
    draw_pictogram(svg, "wait", middle, y, size)
    if days == "never":
        draw_pictogram(svg, "forever", middle, y - 0.1 * size, size)
        draw_pictogram(svg, food, end, y, 0.9 * size)
        draw_pictogram(svg, "no", end, y, size)
        return
    number = "?" if days is None else svg.digits(days)
    reach = 0.17 * size * len(number)
    svg.centred_label(number, middle - 0.33 * size, y - 0.1 * size, 0.58 * size, bold=True)
    draw_pictogram(svg, "sun", middle + reach + 0.07 * size, y - 0.1 * size, 0.62 * size)
    if days is None:
        svg.centred_label("?", end, y, size, bold=True)
    else:
        draw_pictogram(svg, food, end - 0.12 * size, y, 0.85 * size)
        draw_pictogram(svg, "yes", end + 0.4 * size, y + 0.24 * size, 0.5 * size)
