"""Small pictures that stand for words: the foods and their waiting days, a tape, an arrow, and "no"."""

from math import cos, pi, sin

from fieldcard.render.drawing.svg import Svg
from fieldcard.rule.drug import Food, Withdrawal

WAIT_SHAPE = 4.6  # the width of a withdrawal period's picture, over its height
# Each is a list of paths with their fills, in a square from −10 to 10.
_PICTOGRAMS = {
    "meat": (
        ("M1 -3L4.6 -6.4A1.9 1.9 0 1 1 7.7 -7.7A1.9 1.9 0 1 1 6.4 -4.6L3 -1Z", "#fff"),
        (
            "M0.6 -4.2L4.2 -0.6C3 2 2.6 5.4 0 7.6"
            "C-2.6 9.8 -6 9 -7.5 7.5S-9.8 2.6 -7.6 0C-5.4 -2.6 -2 -3 0.6 -4.2Z",
            "#d99a84",
        ),
        ("M-6 2C-7 3.4 -6.6 5 -5.8 5.8", "none"),
    ),
    "milk": (
        ("M4.6 -4C10 -5 10 4 5.6 4", "none"),
        (
            "M-7.6 -8.6H4C2.6 -4 6 -1 6 4C6 7 5 8.6 3.4 8.6"
            "H-3.8C-5.4 8.6 -6.4 7 -6.4 4C-6.4 -1 -2.4 -4.6 -7.6 -8.6Z",
            "#fff",
        ),
        ("M-4.7 -3C-2 -4.6 1 -1.6 4.1 -3.2", "none"),
        ("M-0.2 -0.6C1 1.6 2.2 2.8 2.2 4.2A2.4 2.4 0 0 1 -2.6 4.2C-2.6 2.8 -1.4 1.6 -0.2 -0.6Z", "#fff"),
    ),
    "eggs": (
        ("M3.6 -8.4C6.6 -8.4 9 -3.4 9 0A5.4 5.4 0 0 1 -1.8 0C-1.8 -3.4 0.6 -8.4 3.6 -8.4Z", "#f0d9b5"),
        ("M-3.2 -6C0 -6 2.6 -0.8 2.6 2.8A5.8 5.8 0 0 1 -9 2.8C-9 -0.8 -6.4 -6 -3.2 -6Z", "#fff"),
    ),
    "tape": (
        ("M-4 1H9.4V7H-4Z", "#fff"),
        ("M2.4 7V4.6M4.2 7V3.2M6 7V4.6M7.8 7V3.2", "none"),
        ("M-4 -4.4A5.7 5.7 0 0 0 -4 7A5.7 5.7 0 0 0 -4 -4.4Z", "#e2e2e2"),
        ("M-4 -0.6A1.9 1.9 0 0 0 -4 3.2A1.9 1.9 0 0 0 -4 -0.6Z", "#fff"),
    ),
    "right": (("M-8 -2.6H0V-7L8 0L0 7V2.6H-8Z", "#000"),),
    "left": (("M8 -2.6H0V-7L-8 0L0 7V2.6H8Z", "#000"),),
    "down": (("M-2.6 -8V0H-7L0 8L7 0H2.6V-8Z", "#000"),),
}
RED, GREEN = "#b3121b", "#0b6b2e"
_SIGNS = {  # a line, its colour and its weight
    "no": ("M-7.5 -7.5L7.5 7.5M7.5 -7.5L-7.5 7.5", RED, 2.6),
    "yes": ("M-7 0L-2 6L7 -7", GREEN, 3.2),
    "barred": ("M0 -9.4A9.4 9.4 0 0 0 0 9.4A9.4 9.4 0 0 0 0 -9.4M-6.6 -6.6L6.6 6.6", RED, 1.1),
}


def draw_pictogram(svg: Svg, name: str, x: float, y: float, size: float) -> None:
    """Draw a pictogram or a sign around a point."""
    if name in _SIGNS:
        path, colour, weight = _SIGNS[name]
        _draw_path(svg, path, x, y, size, "none", colour, weight)
    if name == "sun":
        _draw_sun(svg, x, y, size)
    for path, fill in _PICTOGRAMS.get(name, ()):
        _draw_path(svg, path, x, y, size, fill, "#000", max(0.75, 4 / size))


def draw_wait(svg: Svg, food: Food, days: Withdrawal | None) -> None:
    """Draw a food that is barred, the days that pass, and the same food as it is after them.

    After "never" it is crossed out. A period that was not stated ends in a question, and never in a tick.
    """
    size, y = svg.height, svg.height / 2
    start, middle, end = size / 2, svg.width / 2 - 0.05 * size, svg.width - 0.65 * size
    draw_pictogram(svg, food, start, y, 0.78 * size)
    if days != 0:
        draw_pictogram(svg, "barred", start, y, size)
    _draw_path(svg, "M-21 7H21M18 4.8L21 7L18 9.2", middle, y, size, "none", "#000", 0.7)
    if days == "never":
        loop = "M0 0C-3 -5 -9 -5 -9 0S-3 5 0 0S9 -5 9 0S3 5 0 0Z"
        _draw_path(svg, loop, middle, y - 0.1 * size, size, "none", "#000", 1.5)
        draw_pictogram(svg, food, end, y, 0.9 * size)
        draw_pictogram(svg, "no", end, y, size)
        return
    number = "?" if days is None else svg.digits(days)
    reach = 0.17 * size * len(number)
    svg.centred_label(number, middle - 0.33 * size, y - 0.1 * size, 0.58 * size, bold=True)
    _draw_sun(svg, middle + reach + 0.07 * size, y - 0.1 * size, 0.62 * size)
    if days is None:
        svg.centred_label("?", end, y, size, bold=True)
    else:
        draw_pictogram(svg, food, end - 0.12 * size, y, 0.85 * size)
        draw_pictogram(svg, "yes", end + 0.4 * size, y + 0.24 * size, 0.5 * size)


def _draw_sun(svg: Svg, x: float, y: float, size: float) -> None:
    turns = [(cos(ray * pi / 4), sin(ray * pi / 4)) for ray in range(8)]
    rays = "".join(f"M{6.6 * c:.2f} {6.6 * s:.2f}L{9.2 * c:.2f} {9.2 * s:.2f}" for c, s in turns)
    disc = "M0 -4.4A4.4 4.4 0 0 0 0 4.4A4.4 4.4 0 0 0 0 -4.4Z"
    _draw_path(svg, disc + rays, x, y, size, "#ffe66e", "#000", 1.1)


def _draw_path(
    svg: Svg, path: str, x: float, y: float, size: float, fill: str, stroke: str, weight: float
) -> None:
    svg.background(
        path,
        f'transform="translate({x:.3f} {y:.3f}) scale({size / 20:.4f})" fill="{fill}" stroke="{stroke}" '
        f'stroke-width="{weight:.2f}" stroke-linecap="round" stroke-linejoin="round"',
    )
