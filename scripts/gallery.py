"""Redraw the manual's pictures from the PDFs in output/, and from six formulas."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2
from PIL import Image

from fieldcard import api
from fieldcard.spec.toml_writing import write_toml

GAP = 24  # pixels
PICTURES = {
    "ready": (
        520,
        [
            f"{name}/en/card.pdf:1"
            for name in ("cattle", "zebu", "calves", "sheep", "goats", "pigs", "horses")
        ],
    ),
    "pack": (700, [f"example-programme/en/pack.pdf:{page}" for page in (1, 4, 5)]),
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
# Each way to draw a chart: a title, a formula, its target and unit, and each measure's unit and range.
CHARTS: list[tuple[str, str, str, str, dict[str, tuple[str, float, float]]]] = [
    (
        "Vapour pressure",
        "6.112 * exp(17.67 * Air / (Air + 243.5))",
        "Pressure",
        "hPa",
        {"Air": ("°C", 0, 40)},
    ),
    (
        "Height of a tree",
        "Distance * tan(Angle * pi / 180) + 1.6",
        "Height",
        "m",
        {"Distance": ("m", 10, 40), "Angle": ("°", 10, 60)},
    ),
    (
        "Mass of a log",
        "Density * Length * pi * (Width / 200)^2",
        "Mass",
        "kg",
        {"Width": ("cm", 20, 80), "Length": ("m", 2, 8), "Density": ("kg/m³", 400, 1100)},
    ),
    (
        "Surface of a cone",
        "pi * Radius * (Radius + sqrt(Radius^2 + Height^2))",
        "Area",
        "m²",
        {"Radius": ("m", 1, 5), "Height": ("m", 2, 12)},
    ),
    (
        "Level of a made-up drug",
        "20 * Uptake / (Uptake - 0.15) * (exp(-0.15 * Time) - exp(-Uptake * Time))",
        "Level",
        "mg/L",
        {"Uptake": ("1/h", 0.4, 2), "Time": ("h", 1, 12)},
    ),
    (
        "Water in a channel",
        "(Width * Depth / (Width + 2 * Depth))^(2/3) * sqrt(Slope / 1000) / 0.025",
        "Speed",
        "m/s",
        {"Width": ("m", 1, 6), "Depth": ("m", 0.3, 2), "Slope": ("m/km", 0.5, 5)},
    ),
]


def print_charts(folder: Path) -> Iterator[str]:
    for number, (title, formula, target, unit, measures) in enumerate(CHARTS):
        settings = {
            "title": title,
            "target": {"column": target, "unit": unit},
            "measure": [{"column": name, "unit": m[0], "range": m[1:]} for name, m in measures.items()],
            "model": {"formula": formula},
        }
        (spec := folder / f"chart{number}.toml").write_text(write_toml(settings, {}), encoding="utf-8")
        yield f"{api.build(spec, out=folder / str(number), only='nomogram').folder}/en/nomogram.pdf:1"


def picture(page: str, height: int) -> Image.Image:
    path, number = page.rsplit(":", 1)
    found = pypdfium2.PdfDocument(Path("output", path))[int(number) - 1]
    image: Image.Image = found.render(scale=height / found.get_height()).to_pil()
    return image


def save(name: str, height: int, *rows: list[str], colours: int = 48) -> None:
    images = [[picture(page, height) for page in row] for row in rows]
    width = sum(image.width + GAP for image in images[0]) + GAP
    sheet = Image.new("RGB", (width, len(rows) * (height + GAP) + GAP), "#d5dadb")
    for down, row in enumerate(images):
        for across, image in enumerate(row):
            sheet.paste(image, (GAP + across * (image.width + GAP), GAP + down * (height + GAP)))
    sheet.quantize(colours).save(Path("docs/images", f"{name}.png"), optimize=True)


for name, (height, pages) in PICTURES.items():
    save(name, height, pages)
with TemporaryDirectory() as scratch:
    charts = list(print_charts(Path(scratch)))
    save("charts", 900, charts[:3], charts[3:], colours=32)
