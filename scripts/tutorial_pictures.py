"""Make up the tutorial's goats, follow docs/tutorial.md as its reader would, and draw its cards."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pypdfium2
from click.testing import CliRunner
from PIL import Image

from fieldcard.cli import cli

DOCS = Path(__file__).resolve().parent.parent / "docs"
GAP = 24  # pixels


def make_up_herd(goats: int = 150) -> str:
    random = np.random.RandomState(1)
    girth = random.randint(55, 91, goats)
    length = (0.85 * girth + random.normal(0, 4, goats)).round().astype(int)
    weight = (girth**2 * length / 12000 * random.normal(1, 0.06, goats)).round(1)
    tags = [f"G{number + 1:03}" for number in range(goats)]
    herd = pd.DataFrame({"Tag": tags, "Girth (cm)": girth, "Length (cm)": length, "Weight (kg)": weight})
    return herd.to_csv(index=False, lineterminator="\n")


def follow_tutorial() -> list[tuple[str, str]]:
    """Work in the current folder. Return each text that the page quotes, and what the terminal said."""
    shutil.copytree(DOCS / "tutorial", ".", dirs_exist_ok=True)
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    quotes, said = [], ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "text":
            quotes.append((block, said))
        elif language == "toml":
            with Path("my-goats/card.toml").open("a", encoding="utf-8") as spec:
                spec.write(block)
        else:
            said = "".join(map(run_command, block.splitlines()))
    return quotes


def run_command(line: str) -> str:
    program, *arguments = shlex.split(line)
    if program == "cp":
        shutil.copy(arguments[0], arguments[1])
        return ""
    if arguments[0] == "build":  # Every aid is verified, but the tutorial shows only the card.
        arguments += ["--only", "card", "--workers", "1"]
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(f"{line}\n{result.output}")
    return result.output


def draw_sides(pdf: Path, picture: Path) -> None:
    with pypdfium2.PdfDocument(pdf) as card:
        sides = [side.render(scale=2).to_pil() for side in card]
    width, height = sides[0].size
    sheet = Image.new("RGB", (len(sides) * (width + GAP) + GAP, height + 2 * GAP), "#d5dadb")
    for index, side in enumerate(sides):
        sheet.paste(side, (GAP + index * (width + GAP), GAP))
    sheet.quantize(128, Image.Quantize.FASTOCTREE).save(picture, optimize=True)


if __name__ == "__main__":
    (DOCS / "tutorial/goats.csv").write_text(make_up_herd(), encoding="utf-8")
    with TemporaryDirectory() as scratch, chdir(scratch):
        follow_tutorial()
        draw_sides(Path("output/my-goats/en/card.pdf"), DOCS / "images/tutorial-en.png")
