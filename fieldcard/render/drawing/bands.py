"""A dose band's number, colour and pattern, which are the same on every aid."""

from collections.abc import Iterator

import numpy as np

from fieldcard.render.drawing.svg import DIGIT_HEIGHT, LABEL_SIZE, LabelBox, Svg

# Pale, so that a pattern shows on each in grey, and unlike for the colour-blind too.
COLOURS = ("#ffe66e", "#8fd0f5", "#ffb27a", "#96dfb4", "#e9b3e6", "#d9c7a0", "#b8bdf7")
# The slopes of its lines, in degrees. The pattern with none is dots. Seven colours by six make 42 pairs.
PATTERNS = ((45,), (), (135,), (0, 90), (90,), (45, 135))
PITCH = 1.5  # mm between lines or dots


def draw_band(svg: Svg, index: int, box: LabelBox, type_size: float = LABEL_SIZE) -> None:
    """Fill a box with the band of this index, and write its number in the middle if `type_size` is not 0."""
    left, top, right, bottom = box
    svg.background(_outline(box), f'fill="{COLOURS[index % len(COLOURS)]}" stroke="#000" stroke-width="0.2"')
    if slopes := PATTERNS[index % len(PATTERNS)]:
        lines = "".join(line for slope in slopes for line in _hatch(box, slope))
        svg.background(lines, 'fill="none" stroke="#333" stroke-width="0.17"')
    else:
        dots = "".join(f"M{x:.2f} {y:.2f}h0.01" for x in _space(left, right) for y in _space(top, bottom))
        svg.background(dots, 'fill="none" stroke="#333" stroke-width="0.55" stroke-linecap="round"')
    if type_size:
        number, x, y = svg.digits(index + 1), (left + right) / 2, (top + bottom) / 2
        across, down = type_size * (0.286 * len(number) + 0.3), type_size * (DIGIT_HEIGHT / 2 + 0.17)
        svg.background(_outline((x - across, y - down, x + across, y + down)), 'fill="#fff"')
        svg.bold_label(number, x, y, type_size)


def _outline(box: LabelBox) -> str:
    left, top, right, bottom = box
    return f"M{left:.3f} {top:.3f}H{right:.3f}V{bottom:.3f}H{left:.3f}Z"


def _space(start: float, end: float) -> list[float]:
    """Return evenly spaced places that are centred between the two."""
    count = max(1, int((end - start - 0.8) / PITCH) + 1)
    return [(start + end) / 2 + PITCH * (place - (count - 1) / 2) for place in range(count)]


def _hatch(box: LabelBox, slope: int) -> Iterator[str]:
    left, top, right, bottom = box
    if slope == 0:
        yield from (f"M{left:.2f} {y:.2f}H{right:.2f}" for y in _space(top, bottom))
    elif slope == 90:
        yield from (f"M{x:.2f} {top:.2f}V{bottom:.2f}" for x in _space(left, right))
    else:
        height, (base, way) = bottom - top, (bottom, -1) if slope == 45 else (top, 1)
        for start in np.arange(left - height + PITCH, right, PITCH * np.sqrt(2)):
            ends = max(start, left), min(start + height, right)
            yield "M" + "L".join(f"{x:.2f} {base + way * (x - start):.2f}" for x in ends)
