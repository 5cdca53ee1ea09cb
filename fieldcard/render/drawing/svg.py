"""Lines and digits for one SVG, in mm. Words stay out: SVG text is not shaped, so they are laid over it."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import atan2, degrees
from xml.sax.saxutils import escape, quoteattr

from fieldcard.aids.ticks import Tick

Point = tuple[float, float]
Span = tuple[float, float]  # a stretch of a line
SvgImage = dict[str, str]  # the "src" and "style" of an <img>
LabelBox = tuple[float, float, float, float]  # left, top, right, bottom
TICK_LENGTHS = (2.7, 1.9, 1.2)
TICK_WEIGHTS = (0.25, 0.2, 0.17)
CHANGE_WEIGHT = 0.55  # of a tick at which the step changes
LABEL_SIZE = 2.85  # mm, just over 8 pt
BEFORE = {"start": 0, "middle": 0.5, "end": 1}  # the share of a label that comes before its anchor
CLEAR = 0.7  # mm between a label and an example line
DIGIT_HEIGHT = 0.72  # of the type size


@dataclass
class Svg:
    width: float
    height: float
    fonts: tuple[str, ...]
    digits: Callable[[float], str]
    zoom: float = 1  # of ticks and labels
    _label_boxes: list[LabelBox] = field(default_factory=list)
    _paths: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _labels: list[str] = field(default_factory=list)
    _backgrounds: list[str] = field(default_factory=list)

    def line(self, *points: Point, weight: float = 0.3, style: str = "") -> None:
        """Draw a line with extra SVG attributes in `style`. Like lines share a path, which prints faster."""
        self._paths[f'stroke-width="{weight:.2f}" {style}'].append(write_path(points))

    def background(self, path: str, style: str) -> None:
        """Draw a path with these SVG attributes under all lines and labels, and over earlier backgrounds."""
        self._backgrounds.append(f'<path {style} d="{path}"/>')

    def group(self, shapes: str, transform: str) -> None:
        self._backgrounds.append(f'<g transform="{transform}">{shapes}</g>')

    def trim_backgrounds(self, outline: list[Point]) -> None:
        """Keep only what is inside an outline, of all the backgrounds so far."""
        clip = f'<defs><clipPath id="trim"><path d="{write_path(outline)}Z"/></clipPath></defs>'
        self._backgrounds = [clip, '<g clip-path="url(#trim)">', *self._backgrounds, "</g>"]

    def bold_label(self, text: str, x: float, y: float, size: float) -> None:
        """Write digits in bold, centred on a point, in type of this size in mm."""
        width, half = 0.572 * size * len(text), DIGIT_HEIGHT * size / 2
        self._label_boxes.append((x - width / 2, y - half, x + width / 2, y + half))
        self._write(text, x - width / 2, y, size, f'textLength="{width:.3f}" font-weight="bold"')

    def centred_label(self, text: str, x: float, y: float, size: float, *, bold: bool = False) -> None:
        """Write digits and Latin symbols at their own widths, centred on a point."""
        self._write(text, x, y, size, 'text-anchor="middle"' + ' font-weight="bold"' * bold)

    def number(self, value: float, centre: Point) -> None:
        self._figures(self.digits(value), *centre, "middle", LABEL_SIZE * self.zoom)

    def slanted_label(self, text: str, start: Point, end: Point) -> None:
        """Write a label along the middle of a line, the right way up."""
        (x0, y0), (x1, y1) = sorted((start, end))
        x, y, size = (x0 + x1) / 2, (y0 + y1) / 2, LABEL_SIZE * self.zoom
        width, turn = measure_figures(text, size), degrees(atan2(y1 - y0, x1 - x0))
        turn -= 180 * (turn > 80)  # an upright label reads upward
        self._label_boxes.append((x0 - 0.5, min(y0, y1) - 0.5, x1 + 0.5, max(y0, y1) + 0.5))
        how = f'textLength="{width:.3f}" transform="rotate({turn:.2f} {x:.3f} {y:.3f})"'
        self._write(text, x - width / 2, y, size, how)

    def _figures(self, text: str, x: float, y: float, anchor: str, size: float) -> None:
        """Write a scale's label to a known width, since WeasyPrint is slow to draw anchored text."""
        width = measure_figures(text, size)
        # A label at the very start of a level scale is moved in, or half of it would be cut off.
        left, half = max(x - width * BEFORE[anchor], 0.9 * (anchor == "middle")), DIGIT_HEIGHT * size / 2
        self._label_boxes.append((left, y - half, left + width, y + half))
        self._write(text, left, y, size, f'textLength="{width:.3f}"')

    def _write(self, text: str, x: float, y: float, size: float, how: str) -> None:
        place = f'x="{x:.3f}" y="{y + DIGIT_HEIGHT * size / 2:.3f}"'
        self._labels.append(f'<text {place} {how} font-size="{size:.3f}">{escape(text)}</text>')

    def scale(
        self, ticks: Iterable[Tick], at: Callable[[float], Point], toward: Point, reach: float = 1
    ) -> None:
        """Draw ticks, at `reach` times their usual length, and labels. `toward` is (±1, 0) or (0, ±1)."""
        dx, dy = toward
        away = self.zoom * ((TICK_LENGTHS[0] + 0.7) * reach + abs(dy) * DIGIT_HEIGHT * LABEL_SIZE / 2)
        anchor, type_size = "middle" if dy else "start" if dx > 0 else "end", LABEL_SIZE * self.zoom
        for tick in ticks:
            (x, y), length = at(tick.at), TICK_LENGTHS[tick.rank] * self.zoom * reach
            self.line((x, y), (x + dx * length, y + dy * length), weight=weigh_tick(tick) * self.zoom)
            if tick.labelled:
                self._figures(self.digits(tick.value), x + dx * away, y + dy * away, anchor, type_size)

    def dashes(self, start: Point, end: Point) -> None:
        """Draw an example line, broken wherever it would touch a label."""
        hidden = list(filter(None, (_crossing(start, end, box) for box in self._label_boxes)))
        for gap in find_gaps((0, 1), hidden):
            ends = [(start[0] + t * (end[0] - start[0]), start[1] + t * (end[1] - start[1])) for t in gap]
            self.line(*ends, weight=0.35 * self.zoom, style='stroke-dasharray="1.6 1.1"')

    def ring(self, centre: Point, radius: float = 0.75) -> None:
        self._circle(centre, radius * self.zoom, f'stroke-width="{0.28 * self.zoom:.2f}"')

    def dot(self, centre: Point) -> None:
        self._circle(centre, 0.5 * self.zoom, 'stroke-width="0.20" fill="#000"')

    def _circle(self, centre: Point, r: float, look: str) -> None:
        arcs = "".join(f"a{r:.3f} {r:.3f} 0 1 0 {across:.3f} 0" for across in (2 * r, -2 * r))
        self._paths[look].append(f"M{centre[0] - r:.3f} {centre[1]:.3f}{arcs}")

    def image(self) -> SvgImage:
        """Finish the picture as an image. Inline SVG would go through the page's CSS, which is slow."""
        paths = "".join(f'<path {look} d="{"".join(parts)}"/>' for look, parts in self._paths.items())
        width, height = f"{self.width:.3f}", f"{self.height:.3f}"
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}mm" height="{height}mm" '
            f'viewBox="0 0 {width} {height}" font-family={quoteattr(",".join(self.fonts))}>'
            f"{''.join(self._backgrounds)}"
            f'<g fill="none" stroke="#000">{paths}</g>{"".join(self._labels)}</svg>'
        )
        source = "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
        return {"src": source, "style": f"width:{width}mm;height:{height}mm"}


def weigh_tick(tick: Tick) -> float:
    return CHANGE_WEIGHT if tick.changes_step else TICK_WEIGHTS[tick.rank]


def write_path(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{x:.3f} {y:.3f}" for x, y in points)


def measure_figures(text: str, size: float) -> float:
    return size * sum(0.27 if char in ".,٫" else 0.572 for char in text)


def find_gaps(span: Span, taken: Sequence[Span]) -> list[Span]:
    """Return the parts of a span that none of the others covers."""
    gaps, start = [], span[0]
    for left, right in [*sorted(taken), (span[1], span[1])]:
        if min(left, span[1]) > start:
            gaps.append((start, min(left, span[1])))
        start = max(start, right)
    return gaps


def _crossing(start: Point, end: Point, box: LabelBox) -> Span | None:
    """Return the part of a line, as shares of its length, that runs within `CLEAR` mm of a box."""
    enter, leave = 0.0, 1.0
    for axis in (0, 1):
        run = end[axis] - start[axis] or 1e-9
        near, far = sorted((edge - start[axis]) / run for edge in (box[axis] - CLEAR, box[axis + 2] + CLEAR))
        enter, leave = max(enter, near), min(leave, far)
    return (enter, leave) if enter < leave else None
