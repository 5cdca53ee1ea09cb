"""Redraw the README's pictures from the PDFs in output/."""

from pathlib import Path

import pypdfium2
from PIL import Image

GAP = 24  # pixels
PICTURES = {
    "ready": (
        520,
        [f"{name}/en/card.pdf:1" for name in ("cattle", "zebu", "sheep", "goats", "pigs", "horses")],
    ),
    "dosing": (700, [f"donkeys-dosing/en/{page}" for page in ("card.pdf:1", "card.pdf:2", "pictures.pdf:1")]),
    "card": (1000, ["donkeys/en/card.pdf:1", "donkeys/en/card.pdf:2"]),
    "pages": (
        760,
        [
            "donkeys/en/sheet.pdf:1",
            "donkeys/en/nomogram.pdf:1",
            "donkeys/en/table.pdf:1",
            "donkeys/report.pdf:1",
        ],
    ),
    "languages": (700, [f"donkeys/{lang}/card.pdf:1" for lang in ("sw", "ar", "am", "hi")]),
}


def picture(page: str, height: int) -> Image.Image:
    path, number = page.split(":")
    found = pypdfium2.PdfDocument(Path("output", path))[int(number) - 1]
    image: Image.Image = found.render(scale=height / found.get_height()).to_pil()
    return image


for name, (height, pages) in PICTURES.items():
    images = [picture(page, height) for page in pages]
    strip = Image.new("RGB", (sum(image.width + GAP for image in images) + GAP, height + 2 * GAP), "#d5dadb")
    for index, image in enumerate(images):
        strip.paste(image, (GAP + index * (image.width + GAP), GAP))
    strip.quantize(48).save(Path("docs/images", f"{name}.png"), optimize=True)
