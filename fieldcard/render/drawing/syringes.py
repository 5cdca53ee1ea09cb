"""A syringe with its true graduations, drawn up to a dose."""

from typing import NamedTuple, Self

from fieldcard.render.drawing.svg import LABEL_SIZE, Svg
from fieldcard.rule.drug import Drug
from fieldcard.rule.routes import read_route

BARRELS = (0.5, 1, 2, 3, 5, 10, 20, 30, 50, 60, 100, 200, 300, 500)  # mL
MOST_MARKS = 100
MOST_DRAWN = 3  # syringefuls; more are counted in digits
LEAST_PITCH = 0.62  # mm between graduations
LEAST_HEIGHT = 12.5  # mm, of one syringe with its numbers
LIQUID = "#b9cbd6"  # no band's colour, or it would be taken for the colour of the drug
_ENDS = 17  # mm, for the nozzle and the plunger of the smallest drawing


class Syringe(NamedTuple):
    """The one syringe that serves for all of a drug's bands."""

    step: float  # mL
    marks: int  # the steps in a full barrel
    has_needle: bool

    @classmethod
    def of(cls, drug: Drug) -> Self:
        """Choose the smallest usual barrel that holds every amount, or else the largest with these marks."""
        counts = (round(size / drug.step, 6) for size in BARRELS if size <= max(60, 20 * drug.step))
        usual = [int(count) for count in counts if count % 1 == 0 and 4 <= count <= MOST_MARKS] or [
            10,
            20,
            50,
        ]
        most = round(max(drug.amounts) / drug.step)
        return cls(
            drug.step, next((n for n in usual if n >= most), usual[-1]), read_route(drug.route).is_injected
        )

    @property
    def least_width(self) -> float:
        return _ENDS + max(30, LEAST_PITCH * self.marks)

    def list_fills(self, amount: float) -> list[tuple[int, int]]:
        """List the syringes to draw, each as how many times it is filled, and to which of its marks."""
        full, rest = divmod(round(amount / self.step), self.marks)
        fills = [(1, self.marks)] * full if full + bool(rest) <= MOST_DRAWN else [(full, self.marks)]
        return fills + [(1, rest)] * bool(rest)


def draw_syringes(svg: Svg, syringe: Syringe, amount: float) -> None:
    """Fill the picture with the syringefuls that make up an amount, one under another."""
    fills = syringe.list_fills(amount)
    height = svg.height / len(fills)
    # A narrow picture that has height to spare gets a thicker barrel and a larger amount.
    zoom = min(height / LEAST_HEIGHT, 1 + (svg.width - syringe.least_width) / 40, 2)
    tall = min(height / LEAST_HEIGHT, 1.5 * zoom, 2)
    for index, (times, marks) in enumerate(fills):
        label = f"{svg.digits(round(marks * syringe.step, 6))} mL"
        label = "+ " * bool(index) + f"{svg.digits(times)} × " * (times > 1) + label
        top = index * height + (height - LEAST_HEIGHT * tall) / 2
        _draw_syringe(svg, syringe, marks, label, top, zoom, tall)


def _draw_syringe(
    svg: Svg, syringe: Syringe, filled: int, label: str, top: float, zoom: float, tall: float
) -> None:
    length = min(svg.width - _ENDS * zoom, 120 * zoom)
    zero = (svg.width - length - _ENDS * zoom) / 2 + 9.5 * zoom
    level, back = zero + length * filled / syringe.marks, zero + length + 2.6 * zoom
    y, half, edge = top + 7.3 * tall, 2.1 * tall, f'stroke="#000" stroke-width="{0.3 * zoom:.2f}"'

    def shape(style: str, *corners: tuple[float, float]) -> None:
        """Draw the shape that has these corners on both sides of the syringe's axis."""
        points = [(x, y - up) for x, up in corners] + [(x, y + up) for x, up in reversed(corners)]
        svg.background("M" + "L".join(f"{px:.3f} {py:.3f}" for px, py in points) + "Z", style)

    neck, thumb = zero - 1.4 * zoom, back + 3.4 * zoom
    tip = (neck - 2.4 * zoom, 0.5 * zoom) if syringe.has_needle else (neck - 6 * zoom, 0.55 * tall)
    front = tip, (neck, (0.7 if syringe.has_needle else 1) * tall), (zero, half)
    shape(f'fill="{LIQUID}"', *front, (level, half))
    shape('fill="#fff" stroke="#000" stroke-width="0.2"', (level, 0.5 * tall), (thumb, 0.5 * tall))
    shape('fill="#000"', (level, half), (level + 1.2 * zoom, half))
    shape(f'fill="none" {edge} stroke-linejoin="round"', *front, (back, half))
    for x, reach in ((back, 1.35 * half), (thumb, half)):
        shape(f'fill="#fff" {edge}', (x, reach), (x + 0.7 * zoom, reach))
    if syringe.has_needle:
        shape(
            'fill="#000"', (zero - 9.4 * zoom, 0.04), (zero - 8.4 * zoom, 0.17 * zoom), (tip[0], 0.17 * zoom)
        )
    for size in (LABEL_SIZE * max(1, 0.8 * zoom), LABEL_SIZE):  # several small numbers before one large one
        if (every := _choose_numbered_marks(svg, syringe, length / size)) < syringe.marks:
            break
    for mark in range(syringe.marks + 1):
        x, is_numbered = zero + length * mark / syringe.marks, mark % every == 0
        is_fifth = every % 5 == 0 and mark % 5 == 0
        reach = 1.2 if is_numbered else 0.9 if is_fifth else 0.6
        svg.line((x, y + half), (x, y + half - reach * half), weight=0.25 if is_numbered else 0.17)
        if is_numbered and mark:
            svg.centred_label(svg.digits(round(mark * syringe.step, 6)), x, y + half + 0.62 * size, size)
    point, size = y - half - 0.2, 3.7 * tall
    svg.background(f"M{level:.3f} {point:.3f}l{-tall:.3f} {-1.4 * tall:.3f}h{2 * tall:.3f}Z", 'fill="#000"')
    size = min(size, svg.width / 0.64 / len(label))
    reach = 0.32 * size * len(label)
    svg.centred_label(label, max(reach, min(level, svg.width - reach)), top + 1.8 * tall, size, bold=True)


def _choose_numbered_marks(svg: Svg, syringe: Syringe, ems: float) -> int:
    """Return how many marks apart the barrel's numbers are, so that they are round and stand well clear."""
    for every in range(1, syringe.marks):
        values = [round(mark * syringe.step, 6) for mark in range(every, syringe.marks + 1, every)]
        is_round = f"{values[0]:e}".startswith(("1.000", "2.000", "5.000"))
        width = 0.6 * max(len(svg.digits(value)) for value in values) + 1.2
        if is_round and syringe.marks % every == 0 and width * len(values) <= ems:
            return every
    return syringe.marks
