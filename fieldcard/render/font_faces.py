"""Sort a card's own font files into families, so that bold text is printed in a bold font."""

import re
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import NamedTuple
from urllib.parse import quote

from fieldcard.errors import InputError
from fieldcard.fingerprint import fingerprint

_LEAST_BOLD = 600


class FontFace(NamedTuple):
    family: str
    url: str
    weight: int | None  # a variable font has every weight
    style: str


def read_faces(files: Mapping[str, bytes], at: str = "") -> list[FontFace]:
    faces = {name: _read_face(name, content, at) for name, content in files.items()}
    contents: dict[str, list[str]] = {}
    for name, face in faces.items():
        contents.setdefault(face.family, []).append(fingerprint(files[name]))
    # A family is named after its content, since a process keeps every font that it has loaded.
    return [face._replace(family=f"own-{fingerprint(contents[face.family])}") for face in faces.values()]


def borrow_bold(faces: Sequence[FontFace], system: Sequence[str], css: str) -> tuple[str, str, str]:
    """Return the fonts for bold text, and the selectors of bold and of regular text, if a family has no bold.

    WeasyPrint cannot thicken a letter, so such a family gives way to the first of the system's fonts.
    """
    upright = [face for face in faces if face.style == "normal"]
    with_bold = [face.family for face in upright if face.weight is None or face.weight >= _LEAST_BOLD]
    without = [face.family for face in faces if face.family not in with_bold]
    if not without:
        return "", "", ""
    style = re.sub(r"(?s)/\*.*?\*/", "", css)
    bold, regular = (
        ", ".join(map(str.strip, re.findall(r"([^{}]+)\{[^{}]*font-weight: " + weight, style)))
        for weight in ("bold", "normal")
    )
    fonts = dict.fromkeys([*with_bold, system[0], *without, *system])
    return ",".join(fonts), f"b, strong, th, h1, h2, h3, {bold}", regular


def _read_face(name: str, content: bytes, at: str) -> FontFace:
    from fontTools.ttLib import TTFont

    try:
        with TTFont(BytesIO(content), lazy=True) as font:
            family, traits = font["name"].getBestFamilyName(), font["head"].macStyle
            variable = "fvar" in font and any(axis.axisTag == "wght" for axis in font["fvar"].axes)
            weight = font["OS/2"].usWeightClass if "OS/2" in font else 700 if traits & 1 else 400
    except Exception:  # fontTools raises many kinds for a damaged file
        cause = f'"{name}" cannot be loaded as a font.'
        raise InputError.of("bad font", cause, "Copy the file again.", at) from None
    weight = None if variable else min(max(round(weight, -2), 100), 900)
    return FontFace(family or name, quote(name), weight, "italic" if traits & 2 else "normal")
