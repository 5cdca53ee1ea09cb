"""The files that let a phone install the page from a web host, and keep it for when there is no network."""

import json
from collections.abc import Sequence
from io import BytesIO

from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from fieldcard.exports.card_text import to_plain
from fieldcard.exports.phone_page.page import PageText, read_source, write_page
from fieldcard.fingerprint import fingerprint
from fieldcard.render.assets import PageLook

_ICON_SIZES = (192, 512)
_UNKNOWN_BUILD = "not yet known"


def write_site(texts: Sequence[PageText]) -> dict[str, bytes]:
    """Return each file by its name. Every address is relative, so the folder can be anywhere on a host."""
    look, page = texts[0].first.inputs.assets.look, write_page(texts, _UNKNOWN_BUILD)
    icons = {f"icon-{size}.png": size for size in _ICON_SIZES}
    manifest = {
        "generator": "fieldcard",
        "name": to_plain(texts[0].title),
        "start_url": "./",
        "display": "standalone",
        "theme_color": look.accent,
        "background_color": "#ffffff",
        "icons": [
            {"src": name, "sizes": f"{size}x{size}", "type": "image/png", "purpose": "any maskable"}
            for name, size in icons.items()
        ],
    }
    files = {name: _draw_icon(look, size) for name, size in icons.items()}
    files["manifest.json"] = json.dumps(manifest, indent=2).encode()
    build, worker = fingerprint(page), read_source("worker.js")
    site = json.dumps({"generator": "fieldcard", "build": build, "files": list(files)})
    return files | {
        "index.html": page.replace(_UNKNOWN_BUILD.encode(), build.encode(), 1),
        "worker.js": f"const SITE = {site};\n{worker}\n".encode(),
    }


def _draw_icon(look: PageLook, size: int) -> bytes:
    """Draw a piece of a measuring tape, within the middle that a round icon keeps."""
    icon, step = Image.new("RGB", (size, size), look.accent), size / 64
    pen = ImageDraw.Draw(icon)
    pen.rounded_rectangle((11 * step, 23 * step, 53 * step, 41 * step), 2 * step, look.on_accent)
    for tick in range(7):
        left, length = (16 + 5 * tick) * step, 10 if tick % 3 == 0 else 6
        pen.rectangle((left, 22 * step, left + 2 * step, (23 + length) * step), look.accent)
    info = PngInfo()
    info.add_text("Software", "fieldcard")
    icon.save(content := BytesIO(), "PNG", pnginfo=info)
    return content.getvalue()
