"""A syringe with its true graduations, drawn up to a dose."""

from itertools import groupby
from math import ceil
from typing import NamedTuple, Self

from fieldcard.render.drawing.artwork import place_artwork
from fieldcard.render.drawing.route_pictures import name_tool
from fieldcard.render.drawing.svg import LABEL_SIZE, Point, Svg, write_path
from fieldcard.rule.drug import Drug

BARRELS = (0.5, 1, 2, 3, 5, 10, 20, 30, 50, 60, 100, 200, 300, 500)  # mL
MOST_MARKS = 100
MOST_DRAWN = 3  # syringefuls; more are counted in digits
MOST_PLACES_DRAWN = 12
LEAST_PITCH = 0.62  # mm between graduations
LEAST_HEIGHT = 12.5  # mm, of one syringe with its numbers
LIQUID = "#b9cbd6"  # no band's colour, or it would be taken for the colour of the drug
_GAP = 4  # mm, between syringes that stand side by side
_ENDS = 17  # mm, for the nozzle and the plunger of the smallest drawing


class Fill(NamedTuple):
    times: int  # that it is filled
    marks: int  # to which it is filled
    is_new_place: bool = False  # it goes into a place of its own on the animal


class Syringe(NamedTuple):
    """The one syringe that serves for all of a drug's bands."""

    step: float  # mL
    marks: int  # the steps in a full barrel
    tool: str  # "syringe" has a needle, "drencher" a bent nozzle, and "applicator" a spout
    most_places: int = 1  # among which any one amount is shared

    @classmethod
    def of(cls, drug: Drug) -> Self:
        """Choose the smallest usual barrel that holds one place's dose, or else the largest that suits."""
        counts = (round(size / drug.step, 6) for size in BARRELS if size <= max(60, 20 * drug.step))
        usual = [int(count) for count in counts if count % 1 == 0 and 4 <= count <= MOST_MARKS]
        most = max(ceil(round(a / drug.step) / drug.count_sites(a)) for a in drug.amounts if a)
        marks = next((n for n in usual or (10, 20) if n >= most), usual[-1] if usual else 50)
        return cls(drug.step, marks, name_tool(drug), max(map(drug.count_sites, filter(None, drug.amounts))))

    @property
    def least_width(self) -> float:
        return _ENDS + max(22, LEAST_PITCH * self.marks)

    def list_fills(self, amount: float, places: int = 1) -> list[Fill]:
        """Share an amount among its places as evenly as whole marks allow, and list the syringes to draw."""
        share, larger = divmod(round(amount / self.step), places)
        shares = [share + (place < larger) for place in range(places)]
        if places > MOST_PLACES_DRAWN and shares[0] <= self.marks:
            return [Fill(len([*same]), marks, is_new_place=True) for marks, same in groupby(shares)]
        fills = []
        for full, rest in (divmod(marks, self.marks) for marks in shares):
            is_counted = full + bool(rest) > MOST_DRAWN
            whole = [Fill(full, self.marks)] if is_counted else [Fill(1, self.marks)] * full
            first, *others = whole + [Fill(1, rest)] * bool(rest)
            fills += [first._replace(is_new_place=places > 1), *others]
        return fills

    def count_lines(self, fills: list[Fill], width: float) -> int:
        return ceil(len(fills) / self.count_across(width))

    def count_across(self, width: float) -> int:
        """Syringes for separate places stand side by side, at one size for every band."""
        most = max(1, int((width + _GAP) / (self.least_width + _GAP)))
        return min(most, ceil(self.most_places / ceil(self.most_places / most)))


def draw_syringes(svg: Svg, syringe: Syringe, fills: list[Fill], height: float) -> None:
    """Draw the syringefuls that make up an amount, in lines of this height in mm."""
    across = syringe.count_across(svg.width)
    lines = [fills[start : start + across] for start in range(0, len(fills), across)]
    width, top = (svg.width + _GAP) / across - _GAP, (svg.height - height * len(lines)) / 2
    # A narrow picture that has height to spare gets a thicker barrel and a larger amount.
    zoom = min(height / LEAST_HEIGHT, max(1, 1 + (width - syringe.least_width - 8) / 40), 2)
    tall = min(height / LEAST_HEIGHT, 1.3 * zoom, 2)
    for row, line in enumerate(lines):
        for column, fill in enumerate(line):
            label = f"{svg.digits(fill.times)} × " * (fill.times > 1)
            label += f"{svg.digits(round(fill.marks * syringe.step, 6))} mL"
            label = "+ " * (row + column > 0 and not fill.is_new_place) + label
            left = (column + (across - len(line)) / 2) * (width + _GAP)
            corner = left, top + row * height + (height - LEAST_HEIGHT * tall) / 2
            _draw_syringe(svg, syringe, fill, label, corner, width, zoom, tall)


def _draw_syringe(
    svg: Svg, syringe: Syringe, fill: Fill, label: str, corner: Point, width: float, zoom: float, tall: float
) -> None:
    left, top = corner
    length = min(width - _ENDS * zoom, 120 * zoom)
    zero = left + (width - length - _ENDS * zoom) / 2 + 9.5 * zoom
    level, back = zero + length * fill.marks / syringe.marks, zero + length + 2.6 * zoom
    y, half, edge = top + 7.3 * tall, 2.1 * tall, f'stroke="#000" stroke-width="{0.3 * zoom:.2f}"'

    def shape(style: str, *corners: tuple[float, float]) -> None:
        """Draw the shape that has these corners on both sides of the syringe's axis."""
        points = [(x, y - up) for x, up in corners] + [(x, y + up) for x, up in reversed(corners)]
        svg.background(write_path(points) + "Z", style)

    neck, thumb = zero - 1.4 * zoom, back + 3.4 * zoom
    tip = neck - 2.4 * zoom, 0.5 * zoom
    front = [tip, (neck, 0.7 * tall)] if syringe.tool == "syringe" else [(neck, 0.8 * tall)]
    front.append((zero, half))
    if syringe.tool != "syringe":
        place_artwork(svg, f"{syringe.tool}-nozzle", (neck, y), min(zoom, tall) / 10)
    shape(f'fill="{LIQUID}"', *front, (level, half))
    shape('fill="#fff" stroke="#000" stroke-width="0.2"', (level, 0.5 * tall), (thumb, 0.5 * tall))
    shape('fill="#000"', (level, half), (level + 1.2 * zoom, half))
    shape(f'fill="none" {edge} stroke-linejoin="round"', *front, (back, half))
    for x, reach in ((back, 1.35 * half), (thumb, half)):
        shape(f'fill="#fff" {edge}', (x, reach), (x + 0.7 * zoom, reach))
    if fill.is_new_place:
        place_artwork(svg, "place", (zero - 7.9 * zoom, y), 0.115 * zoom)
    if syringe.tool == "syringe":
        point = zero - (7.9 if fill.is_new_place else 9.4) * zoom
        shape('fill="#000"', (point, 0.04), (point + zoom, 0.17 * zoom), (tip[0], 0.17 * zoom))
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
    size = min(size, width / 0.64 / len(label))
    reach = 0.32 * size * len(label)
    middle = max(left + reach, min(level, left + width - reach))
    svg.centred_label(label, middle, top + 1.8 * tall, size, bold=True)


def _choose_numbered_marks(svg: Svg, syringe: Syringe, ems: float) -> int:
    """Return how many marks apart the barrel's numbers are, so that they are round and stand well clear."""
    for every in range(1, syringe.marks):
        values = [round(mark * syringe.step, 6) for mark in range(every, syringe.marks + 1, every)]
        is_round = f"{values[0]:e}".startswith(("1.000", "2.000", "5.000"))
        width = 0.6 * max(len(svg.digits(value)) for value in values) + 1.2
        if is_round and syringe.marks % every == 0 and width * len(values) <= ems:
            return every
    return syringe.marks
