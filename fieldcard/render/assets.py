"""A card's look, ready for its pages: its pictures, colours, fonts and templates."""

import re
from dataclasses import dataclass, replace
from io import BytesIO
from typing import NamedTuple, Self
from urllib.parse import quote
from xml.etree import ElementTree

from PIL import ExifTags, Image, ImageColor

from fieldcard.bundled import TEMPLATES
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError
from fieldcard.render.font_faces import FontFace, borrow_bold, read_faces
from fieldcard.rule.card import Look

SYSTEM_FONTS = (
    "Noto Sans",
    "Noto Sans Arabic",
    "Noto Sans Devanagari",
    "Noto Sans Ethiopic",
    "Noto Sans Math",
    "DejaVu Sans",
    "sans-serif",
)


class PageLook(NamedTuple):
    """The templates know this as `look`."""

    drawing: str  # an address among the card's files, or empty
    logo: str
    accent: str
    tint: str
    on_accent: str
    fonts: str
    faces: list[FontFace]
    bold_fonts: str
    bold_parts: str
    regular_parts: str


@dataclass(frozen=True)
class Assets:
    """These are a card's pictures, fonts and colours, none of which changes what a reader does."""

    files: CardFiles
    has_templates: bool
    fonts: tuple[str, ...]
    look: PageLook
    drawing_shape: float  # width over height
    organisation: tuple[str, ...]  # its name and its contact, where they are given
    level_pictures: dict[str, dict[str, str]]  # by an adjustment's column, an address for each level key
    is_draft: bool = False

    @classmethod
    def of(cls, look: Look, held: dict[str, bytes], others: CardFiles | None = None) -> Self:
        """`held` are the card's saved files. A template can also name a file among `others`."""
        files = replace(others, held={**others.held, **held}) if others else CardFiles(held)
        faces = read_faces({name: files.read(name) for name in look.fonts})
        fonts = (*dict.fromkeys(face.family for face in faces), *SYSTEM_FONTS)
        bold = borrow_bold(faces, SYSTEM_FONTS, stylesheet())
        colours = _colours(look.accent)
        page = PageLook(quote(look.drawing), quote(look.logo), *colours, ",".join(fonts), faces, *bold)
        shape = measure_shape(look.drawing, files.read(look.drawing)) if look.drawing else 1
        pictures = {c: {key: quote(name) for key, name in each.items()} for c, each in look.pictures.items()}
        has_templates = any(name.startswith("templates/") for name in held)
        organisation = tuple(filter(None, (look.organisation, look.contact)))
        return cls(files, has_templates, fonts, page, shape, organisation, pictures, look.is_draft)


def read_styles() -> list[str]:
    """Read the shipped stylesheets. They go in the order of their names, so a later one overrides."""
    return [path.read_text(encoding="utf-8") for path in sorted(TEMPLATES.glob("styles/*.css"))]


def stylesheet() -> str:
    return "".join(read_styles())


def _colours(accent: str) -> tuple[str, str, str]:
    """Return the accent, a pale wash of it, and whichever of black and white reads on it."""
    red, green, blue = channels = ImageColor.getrgb(accent)[:3]
    tint = "#" + bytes(round(255 - 0.13 * (255 - channel)) for channel in channels).hex()
    is_light = 0.3 * red + 0.59 * green + 0.11 * blue > 140
    return "#" + bytes(channels).hex(), tint, "#000" if is_light else "#fff"


def measure_shape(name: str, content: bytes, at: str = "") -> float:
    """Return a picture's width over its height, so that the letters land on the right spots."""
    try:
        if not name.lower().endswith(".svg"):
            with Image.open(BytesIO(content)) as image:
                # WeasyPrint turns a photograph as its EXIF tag says. Values from 5 to 8 lay it on its side.
                orientation = image.getexif().get(ExifTags.Base.Orientation) if "exif" in image.info else 1
                turned = orientation in range(5, 9)
                return image.height / image.width if turned else image.width / image.height
        root = ElementTree.fromstring(content)
        box = root.get("viewBox") or f"{root.get('width')} {root.get('height')}"
        *_, width, height = map(float, re.findall(r"\d*\.?\d+(?:e[-+]?\d+)?", box))
        return width / height
    except (OSError, ValueError, ZeroDivisionError, ElementTree.ParseError, Image.DecompressionBombError):
        cause = f"{name} is not a picture with a size."
        raise InputError.of("bad picture", cause, "Save it again.", at) from None
