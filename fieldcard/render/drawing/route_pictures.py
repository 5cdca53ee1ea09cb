"""Where on the animal a drug goes, and with what tool."""

from math import atan2, degrees, hypot

from fieldcard.render.drawing.artwork import Landmarks, place_artwork
from fieldcard.render.drawing.svg import Point, Svg
from fieldcard.rule.drug import Drug
from fieldcard.rule.routes import RouteKind, read_route

WIDTH, HEIGHT = 480, 290  # the units in which every route is drawn
POURED = "#1f4e6b"
_CLOSE_UP = 392, 202
_TOOLS: dict[RouteKind, str] = {"mouth": "drencher", "on_skin": "applicator"}


def name_tool(drug: Drug) -> str:
    return "tablet" if drug.unit == "tablet" else _TOOLS.get(read_route(drug.route).kinds[0], "syringe")


def draw_route(svg: Svg, drug: Drug, animal: Landmarks) -> None:
    """Draw the animal and the tool. Each kind of injection comes from its own side, with a close-up."""
    (kind,), tool, unit = read_route(drug.route).kinds, name_tool(drug), svg.width / WIDTH

    def put(name: str, x: float, y: float, scale: float = 1, turn: float = 0) -> None:
        place_artwork(svg, name, (unit * x, unit * y), unit * scale, turn)

    def stroke(path: str, colour: str, weight: float, fill: str = "none") -> None:
        look = f'stroke="{colour}" stroke-width="{weight}" stroke-linecap="round" stroke-linejoin="round"'
        svg.background(path, f'transform="scale({unit:.4f})" fill="{fill}" {look}')

    landmark, (x, y), scale = {
        "mouth": (animal.mouth, (222, 176), 1.3),
        "on_skin": ((240, animal.ground), (232, 284), 176 / (animal.ground - animal.back[1][1] + 10)),
        "vein": (animal.neck, (196, 102), 1.2),
    }.get(kind, (animal.neck, (204, 178), 1.35))

    def locate(point: Point) -> Point:
        return x + scale * (point[0] - landmark[0]), y + scale * (point[1] - landmark[1])

    left, top = locate((0, 0))
    place_artwork(svg, animal.file, (unit * left, unit * top), unit * scale)
    if kind == "mouth" and tool == "tablet":
        put(tool, 130, 240, 1.35)
        put("hand", 108, 224, 1.15, -52)
        arrow = f"M166 219L{x - 24} {y + 19}M{x - 4} {y + 4}l-28 8l15 19Z"
        stroke(arrow, "#fff", 16)
        stroke(arrow, "#000", 8, "#000")
    elif kind == "mouth":
        put(tool, x, y, 1.15, 166)
    elif kind == "on_skin":
        (x0, y0), (x1, y1), (x2, y2) = map(locate, animal.back)
        line = f"M{x0:.1f} {y0:.1f}Q{x1:.1f} {2 * y1 - (y0 + y2) / 2:.1f} {x2:.1f} {y2:.1f}"
        stroke(line, POURED, 14)
        put(tool, x0 + 22, y0 - 44)
        put("drops", x0 + 22, y0 - 42)
        stroke(f"M{x0 + 66:.1f} {y0 - 28:.1f}H{x2 + 8:.1f}m-14 -10l14 10l-14 10", "#000", 5)
    elif kind == "muscle":
        put("muscle", x, y, 1, 35)
        put("place", x, y, 0.8)
        put(tool, x, y, 1.12, -90)
    elif kind == "under_skin":
        put("hand", x + 1, y - 42, 1, 4)
        put("fold", x, y + 6, 1.15)
        put(tool, x + 2, y + 2, 1.05, -30)
    else:
        (x0, y0), (x1, y1) = map(locate, animal.jugular)
        turn, middle = degrees(atan2(y1 - y0, x1 - x0)), ((x0 + x1) / 2, (y0 + y1) / 2)
        put("vein", *middle, hypot(x1 - x0, y1 - y0) / 80, turn)
        put(tool, *middle, 0.95, max(turn + 45, 75))
    if tool == "syringe":
        start = middle if kind == "vein" else (x, y + 6)
        for dot in range(3, 14):  # they lead from the needle to its close-up
            at = (a + (b - a) * dot / 16 for a, b in zip(start, _CLOSE_UP, strict=True))
            stroke("M{:.1f} {:.1f}h0.1".format(*at), "#000", 5)
        put(f"close-{kind}", *_CLOSE_UP)
    frame = [(0.15, 0.15), (svg.width - 0.15, 0.15), (svg.width - 0.15, svg.height - 0.15)]
    frame.append((0.15, svg.height - 0.15))
    svg.trim_backgrounds(frame)
    svg.line(*frame, *frame[:2], weight=0.2)
