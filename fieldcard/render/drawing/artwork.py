"""Set the shipped SVG drawings into a picture, and find the places on an animal where drugs are given."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from fieldcard.bundled import CARDS, TEMPLATES
from fieldcard.fingerprint import fingerprint
from fieldcard.render.drawing.svg import Point, Svg

THINNEST = 0.16  # mm, of a line
_TAPE = re.compile(r'<path [^>]*stroke-width="13".*(?=</g>)', re.DOTALL)  # and the arrows, which follow it


class Landmarks(NamedTuple):
    """Places on a drawing of an animal that faces left, in the units of its file."""

    file: Path
    mouth: Point  # its corner
    neck: Point  # the muscle in front of the shoulder, above the bones of the neck
    jugular: tuple[Point, Point]  # from the jaw to the chest
    back: tuple[Point, Point, Point]  # behind the withers, midway, and before the tail
    belly: Point
    top: float
    ground: float


def _find_artwork(name: str) -> Path:
    return TEMPLATES / "drawings" / f"{name}.svg"


# fmt: off
ANY_ANIMAL = Landmarks(_find_artwork("animal"), (48, 160), (152, 136), ((110, 142), (158, 196)),
                       ((205, 122), (290, 128), (385, 124)), (284, 190), 42, 361)
_DONKEY = Landmarks(CARDS / "donkeys-tape/donkey.svg", (52, 194), (166, 140), ((124, 158), (166, 204)),
                    ((225, 141), (300, 145), (390, 140)), (296, 210), 8, 392)
READY_ANIMALS = (
    _DONKEY,
    _DONKEY._replace(file=CARDS / "donkeys/donkey.svg"),
    Landmarks(CARDS / "calves/calf.svg", (50, 157), (150, 130), ((112, 140), (146, 186)),
              ((200, 120), (275, 125), (350, 121)), (262, 176), 54, 361),
    Landmarks(CARDS / "cattle/cow.svg", (44, 156), (146, 126), ((100, 142), (140, 186)),
              ((195, 98), (295, 102), (395, 96)), (288, 170), 40, 331),
    Landmarks(CARDS / "goats/goat.svg", (54, 146), (152, 164), ((114, 146), (152, 206)),
              ((215, 156), (290, 162), (365, 156)), (288, 216), 12, 392),
    Landmarks(CARDS / "horses/horse.svg", (38, 140), (148, 106), ((110, 106), (146, 168)),
              ((215, 122), (295, 134), (375, 127)), (292, 192), 8, 392),
    Landmarks(CARDS / "pigs/pig.svg", (48, 208), (134, 160), ((106, 216), (146, 222)),
              ((170, 102), (280, 94), (390, 110)), (280, 180), 92, 312),
    Landmarks(CARDS / "sheep/sheep.svg", (38, 150), (146, 142), ((106, 150), (134, 196)),
              ((195, 119), (300, 110), (400, 112)), (284, 192), 58, 360),
    Landmarks(CARDS / "zebu/zebu.svg", (46, 183), (160, 148), ((108, 168), (158, 210)),
              ((232, 123), (305, 127), (385, 124)), (284, 194), 60, 361),
)
# fmt: on


@cache
def find_landmarks(drawing: str) -> Landmarks:
    """Recognise a ready drawing by its fingerprint. Any other gives way to the generic animal."""
    return next((a for a in READY_ANIMALS if fingerprint(a.file.read_bytes()) == drawing), ANY_ANIMAL)


def place_artwork(svg: Svg, artwork: str | Path, at: Point, scale: float, turn: float = 0) -> None:
    """Draw a file with its origin at a point, at this many mm to its unit, turned clockwise in degrees."""
    shapes = re.sub(
        r'(?<=stroke-width=")[\d.]+',
        lambda width: f"{max(float(width[0]), THINNEST / scale):.2f}",
        _read_shapes(_find_artwork(artwork) if isinstance(artwork, str) else artwork),
    )
    svg.group(shapes, f"translate({at[0]:.3f} {at[1]:.3f}) rotate({turn:.1f}) scale({scale:.4f})")


@cache
def _read_shapes(file: Path) -> str:
    """An animal loses its measuring tape, which would draw the eye from the place of the dose."""
    text = file.read_text(encoding="utf-8")
    return _TAPE.sub("", text[text.index("<g") : text.rindex("</svg>")])
