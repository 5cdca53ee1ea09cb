"""A card's own look: its pictures, logo, fonts and templates, all of which must lie in its folder."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self
from urllib.parse import quote
from xml.etree import ElementTree

from PIL import ExifTags, Image, ImageColor

from fieldcard.bundled import CARDS, TEMPLATES, is_bundled
from fieldcard.errors import InputError
from fieldcard.render.font_faces import FontFace, borrow_bold, read_faces
from fieldcard.rule.levels import level_key
from fieldcard.spec import Spec

SYSTEM_FONTS = (
    "Noto Sans",
    "Noto Sans Arabic",
    "Noto Sans Devanagari",
    "Noto Sans Ethiopic",
    "Noto Sans Math",
    "DejaVu Sans",
    "sans-serif",
)
MAX_BYTES = 30_000_000
MAX_LEVEL_BYTES = 5_000_000  # of all the levels' pictures, which must fit in rule.json beside the drawing
_PICTURES = (".svg", ".png", ".jpg", ".jpeg")
_FONTS = (".ttf", ".otf", ".woff", ".woff2")


class Look(NamedTuple):
    """What the templates know as `look`."""

    drawing: str  # an address in the card's folder, or empty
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
    """How a card looks, and whose it is. None of this changes what a reader does."""

    folder: Path
    templates: Path | None
    fonts: tuple[str, ...]
    look: Look
    drawing_shape: float  # width over height
    organisation: tuple[str, ...]  # its name and its contact, where they are given
    level_pictures: dict[str, dict[str, str]]  # for every adjustment's column, an address by level key

    @classmethod
    def of(cls, spec: Spec) -> Self:
        card, folder = spec.card, spec.folder

        def find(where: str, name: str, suffixes: tuple[str, ...]) -> Path:
            path = (folder / name.replace("\0", "")).resolve()
            place = f'{where}: "{name}"'
            if not path.is_relative_to(CARDS if is_bundled(spec.path) else folder):
                raise InputError(f"{place} is outside the card's folder. Copy the file beside the spec.")
            if not path.is_file() or path.suffix.lower() not in suffixes:
                endings = ", ".join(suffixes)
                raise InputError(f"{place} must be a file beside the spec that ends in {endings}.")
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{place} is over {MAX_BYTES // 10**6} MB. Use a smaller file.")
            return path

        drawing = find(spec.where("card", "drawing"), card.drawing, _PICTURES) if card.drawing else None
        if card.logo:
            find(spec.where("card", "logo"), card.logo, _PICTURES)
        shape = measure_shape(drawing, spec.where("card", "drawing")) if drawing else 1
        level_pictures: dict[str, dict[str, str]] = {}
        size = 0
        for index, adjust in enumerate(spec.adjust):
            level_pictures[adjust.column] = {level_key(k): quote(name) for k, name in adjust.pictures.items()}
            for level, name in adjust.pictures.items():
                where = spec.where("adjust", index, "pictures", level)
                measure_shape(picture := find(where, name, _PICTURES), where)
                if (size := size + picture.stat().st_size) > MAX_LEVEL_BYTES:
                    raise InputError(
                        f"{where}: the levels' pictures come to over {MAX_LEVEL_BYTES // 10**6} MB. "
                        "They are printed small, so use smaller files."
                    )
        font_files = {name: find(spec.where("card", "fonts"), name, _FONTS) for name in card.fonts}
        faces = read_faces(font_files, spec.where("card", "fonts"))
        own = folder / "templates"
        fonts = (*dict.fromkeys(face.family for face in faces), *SYSTEM_FONTS)
        look = Look(
            quote(card.drawing or ""),
            quote(card.logo or ""),
            *_colours(card.accent),
            ",".join(fonts),
            faces,
            *borrow_bold(faces, SYSTEM_FONTS, stylesheet()),
        )
        organisation = tuple(filter(None, (card.organisation, card.contact)))
        return cls(folder, own if own.is_dir() else None, fonts, look, shape, organisation, level_pictures)


def stylesheet() -> str:
    """Join the shipped styles. base.css is first by its name, so that the others can override it."""
    return "".join(path.read_text(encoding="utf-8") for path in sorted(TEMPLATES.glob("styles/*.css")))


def _colours(accent: str) -> tuple[str, str, str]:
    """Return the accent, a pale wash of it, and whichever of black and white reads on it."""
    red, green, blue = channels = ImageColor.getrgb(accent)[:3]
    tint = "#" + bytes(round(255 - 0.13 * (255 - channel)) for channel in channels).hex()
    return accent, tint, "#000" if 0.3 * red + 0.59 * green + 0.11 * blue > 140 else "#fff"


def measure_shape(picture: Path, place: str) -> float:
    """Return a picture's width over its height, so that the letters land on the right spots."""
    try:
        if picture.suffix.lower() != ".svg":
            with Image.open(picture) as image:
                # WeasyPrint turns a photograph as its EXIF tag says. Values from 5 to 8 lay it on its side.
                orientation = image.getexif().get(ExifTags.Base.Orientation) if "exif" in image.info else 1
                turned = orientation in range(5, 9)
                return image.height / image.width if turned else image.width / image.height
        root = ElementTree.parse(picture).getroot()
        box = root.get("viewBox") or f"{root.get('width')} {root.get('height')}"
        *_, width, height = map(float, re.findall(r"\d*\.?\d+(?:e[-+]?\d+)?", box))
        return width / height
    except (OSError, ValueError, ZeroDivisionError, ElementTree.ParseError, Image.DecompressionBombError):
        raise InputError(f"{place}: {picture.name} is not a picture with a size. Save it again.") from None
