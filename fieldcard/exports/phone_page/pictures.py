"""A card's pictures as data: addresses, small enough for a page that is passed on by Bluetooth."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

from fieldcard.render.assets import Assets, measure_shape
from fieldcard.render.drawing.measured_animal import trim_drawing
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.pdf.system_libraries import load_weasyprint

# The most bytes for the drawing, the logo and each level's picture. Each set is tried in turn.
PICTURE_BYTES = ((40_000, 10_000, 4_000), (20_000, 4_000, 1_500), (8_000, 2_000, 0))
_TYPES = {".svg": "svg+xml", ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"}
_PIXELS = 640  # across; more than a phone shows


def embed_pictures(inputs: PageInputs, most_bytes: tuple[int, int, int]) -> dict[str, str]:
    """Return each of a card's pictures, by its address in the card's folder."""
    assets, (drawing, logo, level) = inputs.assets, most_bytes
    pictures = {assets.look.logo: _embed_picture(assets, assets.look.logo, logo)}
    trimmed = trim_drawing(inputs.wording, list(inputs.rule.ranges))
    pictures[assets.look.drawing] = trimmed or _embed_picture(assets, assets.look.drawing, drawing)
    for row in inputs.rule.adjustments if level else ():
        shown = assets.level_pictures[row.column].values()
        pictures |= {each: _embed_picture(assets, each, level) for each in shown}
    return pictures


def _embed_picture(assets: Assets, address: str, most_bytes: int) -> str:
    """Return the picture as it is, or else a JPEG of it. An SVG in an <img> can run and load nothing."""
    if not address:
        return ""
    name = unquote(address)
    content, kind = assets.files.read(name), _TYPES[Path(name).suffix.lower()]
    if len(content) > most_bytes or (kind == "svg+xml" and b"<image" in content):
        content, kind = _draw_as_jpeg(assets, address, measure_shape(name, content), most_bytes), "jpeg"
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _draw_as_jpeg(assets: Assets, address: str, shape: float, most_bytes: int) -> bytes:
    """Draw the picture as the paper card does, so that the measures' letters land on the same spots."""
    load_weasyprint()
    import pypdfium2
    import weasyprint

    from fieldcard.render.pdf.fetcher import BASE_URL, Fetcher

    page = f"@page {{size: {_PIXELS}pt {_PIXELS / shape}pt; margin: 0}}"
    fill = "img {position: fixed; left: 0; top: 0; width: 100%; height: 100%}"
    html = f'<style>{page} {fill}</style><img src="{address}">'
    pdf = weasyprint.HTML(string=html, base_url=BASE_URL, url_fetcher=Fetcher(assets.files)).write_pdf()
    with pypdfium2.PdfDocument(pdf) as document:
        picture = document[0].render(scale=min(shape, 1)).to_pil()
    while True:
        picture.save(content := BytesIO(), "JPEG", quality=70, optimize=True)
        if content.tell() <= most_bytes or max(picture.size) < 40:
            return content.getvalue()
        picture.thumbnail((0.8 * max(picture.size),) * 2)
