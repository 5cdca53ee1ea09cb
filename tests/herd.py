"""A made-up herd of goats, and ways to run the product on it."""

import os
import subprocess
import sys

import numpy as np
import pypdfium2
from click.testing import CliRunner

from fieldcard.cli import cli

GIRTH_SPEC = """title = "Goats"
[data]
file = "goats.csv"
[target]
column = "Weight"
unit = "kg"
[[measure]]
column = "Girth"
unit = "cm"
"""
SPEC = """\
title = "Goat weight"

[data]
file = "goats.csv"

[target]
column = "Weight"
unit = "kg"

[[measure]]
column = "Girth"
unit = "cm"

[[measure]]
column = "Length"
unit = "cm"

[[adjust]]
column = "Sex"
groups = [["doe"], ["buck"]]
baseline = "doe"

[model]
form = "linear"
loss = "anaesthetic"
"""

DOSE = """
[dose]
drug = "Fictazine"
mg_per_kg = 2
mg_per_ml = 20
route = "By mouth"
syringe_step = 0.1
approved_by = "Example Veterinary Board"
"""

DRUGS = """
[[dose]]
drug = "Examplazole 10%"
percent = 10
mg_per_kg = 10
syringe_step = 0.5
safe_range = [6, 15]
withdrawal = { meat = 14, milk = 4 }
route = "By mouth"
approved_by = "Example Animal Aid"

[[dose]]
drug = "Fictamycin"
mg_per_ml = 200
per_weight = "1 mL per 10 kg"
syringe_step = 0.2
safe_range = [12, 30]
withdrawal = { meat = 28, milk = "never" }
route = "Into a muscle"
approved_by = "Example Animal Aid"

[[dose]]
drug = "Samplectin"
mg_per_tablet = 200
per_weight = "1 tablet per 40 kg"
tablet_step = 0.5
safe_range = [4, 12]
withdrawal = { meat = 1 }
route = "By mouth"
approved_by = "Example Animal Aid"
"""

KIT = "".join(
    f'[[dose]]\n{settings}\napproved_by = "Example Animal Aid"\n'
    for settings in (
        """drug = "Examplazole 10%"
percent = 10
mg_per_kg = 7.5
syringe_step = 0.5
safe_range = [6, 15]
safe_side = "high"
route = "Oral"
not_for = ["pregnant"]
withdrawal = { meat = 14, milk = "60 hours" }""",
        """drug = "Samplamisole 3%"
mg_per_ml = 30
per_weight = "2.5 mL per 10 kg"
syringe_step = 1
safe_range = ["65%", "135%"]
route = "By mouth"
withdrawal = { meat = 7, milk = "never" }
note = "Shake well.\"""",
        """drug = "Pouramectin"
percent = 0.5
mg_per_kg = 0.5
syringe_step = 1
safe_range = [0.4, 1]
route = "Pour-on"
withdrawal = { meat = 28 }
not_for = ["milking", "Animals with wet skin"]""",
        """drug = "Bolusan 600 mg"
mg_per_tablet = 600
mg_per_kg = 10
tablet_step = 0.5
safe_range = [7.5, 20]
route = "By mouth"
to_kg = 350
withdrawal = { meat = 10, milk = 3 }""",
        """drug = "Fictamycin 200 LA"
mg_per_ml = 200
mg_per_kg = 20
syringe_step = 0.5
safe_range = [15, 30]
route = "IM"
max_ml_per_site = 10
withdrawal = { meat = 28, milk = 7 }""",
        """drug = "Fictacillin"
units_per_ml = 300000
units_per_kg = 12000
syringe_step = 0.2
safe_range = [9000, 20000]
route = "Into a muscle"
max_ml_per_site = 10
course = { doses = 3, every = "24 hours" }
withdrawal = { meat = 10, milk = "48 hours" }""",
        """drug = "Fictazene 2.36 g sachet"
powder = { mg = 1050, water_ml = 12.5, makes_ml = 15 }
mg_per_kg = 3.5
syringe_step = 0.5
safe_range = [2.5, 7]
route = "Into a muscle"
max_ml_per_site = 10
from_kg = 15
withdrawal = { meat = 21, milk = 3 }""",
        """drug = "Duofict"
strength = "200 + 250 mg/mL"
per_weight = "1 mL per 25 kg"
syringe_step = 0.2
safe_range = ["75%", "160%"]
route = "Under the skin"
course = { doses = 2, every = "2 days" }
withdrawal = { meat = 23, milk = "60 hours" }""",
    )
)


def goats(rows=300, noise=0.04, seed=1):
    random = np.random.RandomState(seed)
    girth = random.randint(60, 91, rows)
    length = np.round(0.6 * girth + random.uniform(10, 28, rows))
    buck = random.randint(2, size=rows)
    weight = (girth + 0.5 * length - 65 + 4 * buck) * random.normal(1, noise, rows)
    lines = [
        f"{g},{n:.0f},{'buck' if b else 'doe'},{w:.1f}"
        for g, n, b, w in zip(girth, length, buck, weight, strict=True)
    ]
    return "\n".join(["Girth,Length,Sex,Weight", *lines, ""])


def write_card(parent, extra="", spec=SPEC, **herd):
    folder = parent / "goats"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "card.toml").write_text(spec + extra, encoding="utf-8")
    (folder / "goats.csv").write_text(goats(**herd))
    return folder


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def run(*arguments):
    """In this process, which is quick."""
    stage = arguments[0] in ("build", "fit", "verify", "render", "export")
    return CliRunner().invoke(
        cli, [*map(str, arguments), *["--workers", "1"] * stage], catch_exceptions=False
    )


def process(*arguments, env=None, **options):
    """As a user would."""
    command = [sys.executable, "-m", "fieldcard", *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | (env or {}), capture_output=True, text=True, check=False, **options
    )


def pages(pdf):
    with pypdfium2.PdfDocument(pdf.read_bytes()) as document:
        return [" ".join(page.get_textpage().get_text_bounded().split()) for page in document]


def text(pdf):
    return " ".join(pages(pdf))


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
