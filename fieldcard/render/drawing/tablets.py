"""The tablets to give, as wholes, halves and quarters."""

from collections.abc import Iterable
from math import modf

from fieldcard.render.drawing.svg import LABEL_SIZE, Svg

MOST_DRAWN = 10  # whole tablets; more are counted in digits
LEAST_WIDTH = 47  # mm
LARGEST_PITCH = 20.0  # mm
_LABEL_SHARE = 0.24  # of the width
_PIECES = {0: (), 0.25: (0.25,), 0.5: (0.5,), 0.75: (0.5, 0.25)}
_FRACTIONS = {0: "", 0.25: "¼", 0.5: "½", 0.75: "¾"}


def choose_pitch(width: float, cells: Iterable[tuple[float, float]]) -> float:
    """Return one spacing in mm for every amount with its height, since two sizes would be two products."""
    pitches = [LARGEST_PITCH]
    for amount, height in cells:
        rows = _arrange(amount)
        pitches += [(1 - _LABEL_SHARE) * width / len(rows[0]), (height - 1) / len(rows)]
    return min(pitches)


def draw_tablets(svg: Svg, amount: float, pitch: float) -> None:
    (part, whole), rows, left = modf(amount), _arrange(amount), _LABEL_SHARE * svg.width
    label = (svg.digits(whole) if whole else "") + (" ×" if whole > MOST_DRAWN else _FRACTIONS[part])
    size = max(LABEL_SIZE, min(0.6 * pitch + 0.5, 7.4, left / (0.6 * len(label) + 0.6)))
    svg.centred_label(label, left - size * (0.3 * len(label) + 0.4), svg.height / 2, size, bold=True)
    for row, pieces in enumerate(rows):
        y = svg.height / 2 + pitch * (row - (len(rows) - 1) / 2)
        for place, piece in enumerate(pieces):
            x = left + pitch * (place + 0.5)
            if piece:
                _draw_piece(svg, piece, x, y, 0.43 * pitch)
            else:
                svg.centred_label("+", x, y, size, bold=True)


def _arrange(amount: float) -> list[list[float]]:
    """Set the pieces in rows of five, which are easy to count, or of six where that saves a row."""
    part, whole = modf(amount)
    # A 0 stands for a plus sign, which keeps the pieces out of the multiplication.
    wholes = [1.0] * int(whole) if whole <= MOST_DRAWN else [1.0, 0] if part else [1.0]
    pieces = [*wholes, *_PIECES[part]]
    across = 5 if 6 < len(pieces) <= 10 else 6
    return [pieces[start : start + across] for start in range(0, len(pieces), across)]


def _draw_piece(svg: Svg, piece: float, x: float, y: float, r: float) -> None:
    """A piece lies in the dotted outline of a whole tablet, so that a half cannot pass for a small one."""
    arc, top = f"A{r:.3f} {r:.3f} 0 0 0", f"M{x:.3f} {y - r:.3f}"
    quarter = f"{top}{arc} {x - r:.3f} {y:.3f}"
    half = f"{quarter}{arc} {x:.3f} {y + r:.3f}"
    whole = f"{half}{arc} {x + r:.3f} {y:.3f}{arc} {x:.3f} {y - r:.3f}"
    if piece < 1:
        svg.background(whole, 'fill="none" stroke="#666" stroke-width="0.18" stroke-dasharray="0.4 0.6"')
    outline = {1: whole, 0.5: half, 0.25: f"{quarter}H{x:.3f}"}[piece]
    svg.background(f"{outline}Z", f'fill="#e2e2e2" stroke="#000" stroke-width="{0.25 + r / 16:.2f}"')
    if piece == 1:
        svg.line((x, y - 0.6 * r), (x, y + 0.6 * r), weight=0.18)
