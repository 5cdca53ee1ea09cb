"""Pictures of a finished PDF's pages, for a phone."""

from io import BytesIO

from PIL.PngImagePlugin import PngInfo

PREVIEW_PIXELS = 1600  # on the longer side


def draw_previews(pdf: bytes, pixels: int = PREVIEW_PIXELS) -> list[bytes]:
    import pypdfium2  # late, since few builds need it

    images, mark = [], PngInfo()
    mark.add_text("Software", "fieldcard")
    with pypdfium2.PdfDocument(pdf) as document:
        for page in document:
            picture = page.render(scale=pixels / max(page.get_size())).to_pil()
            picture.save(output := BytesIO(), "PNG", pnginfo=mark)
            images.append(output.getvalue())
    return images
