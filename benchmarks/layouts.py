"""Print made-up but plausible dosing cards, and count those that are refused or need more than two sides.

Usage: python benchmarks/layouts.py [COUNT [FIRST_SEED [KIND ...]]]. The kinds are those of `--only`.
"""

import json
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

import pypdf

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.errors import FieldcardError, PageError

# The range of girths in cm, and the weight in kg of an animal in the middle of it.
SPECIES = {
    "Goat": (55, 90, 32),
    "Sheep": (60, 100, 42),
    "Zebu cattle": (110, 180, 250),
    "Pig": (60, 130, 70),
    "Donkey": (90, 134, 140),
    "Calf": (65, 115, 65),
    "Working horse": (140, 195, 380),
    "Camel": (150, 220, 400),
}
MEASURES = {
    "Heart girth": "Around the chest, just behind the front legs.",
    "Body length": "From the point of the shoulder to the pin bone.",
    "Height": "From the ground to the top of the withers.",
}
ADJUSTMENTS: dict[str, dict[object, float]] = {
    "Body condition": {1: 0.88, 2: 0.94, 3: 1, 4: 1.06, 5: 1.13},
    "Sex": {"Female": 1, "Male": 1.07, "Castrated": 1.03},
    "Age": {"Young": 0.92, "Adult": 1},
    "Breed": {"Local": 1, "Crossbred": 1.08},
}
DRUGS = ("Examplazole", "Oxyfictacycline LA", "Samplectin", "Pretendamisole", "Mockantel", "Notarealophen")
ROUTES = ("By mouth", "Under the skin", "Into a muscle", "Deep into the neck muscle")
CAUTIONS = ("Pregnant animals", "Very sick or weak animals", "Animals under 3 months old")


def write_table(name: str, **settings: object) -> str:
    return "\n".join([name, *(f"{key} = {json.dumps(value)}" for key, value in settings.items()), ""])


def write_drug(random: Random, name: str, weight: float, *, ranged: bool) -> str:
    """Choose a strength and a step that suit an animal of this weight, as a maker of drugs would."""
    dose = random.choice([0.2, 2.5, 5, 7.5, 10, 20])
    amount = random.choice([4, 6, 10]) * (weight / 40) ** 0.5
    settings: dict[str, object]
    if ranged and random.random() < 0.3:
        settings = {
            "mg_per_tablet": float(f"{dose * weight / 2:.1g}"),
            "tablet_step": 0.25,
            "route": ROUTES[0],
        }
    else:
        step = next(step for step in (1, 0.5, 0.2, 0.1, 0.05) if step <= amount / 20)
        strength = float(f"{dose * weight / amount:.1g}")
        settings = {"mg_per_ml": strength, "syringe_step": step, "route": random.choice(ROUTES)}
        if settings["route"] != ROUTES[0] and amount > 5:
            settings["max_ml_per_site"] = 20
    if ranged:
        settings["safe_range"] = [dose * random.choice([0.75, 0.9, 1]), dose * random.choice([2, 2.5, 3])]
    foods = random.sample(["meat = 14", "milk = 4"], random.randint(0, 2))
    table = write_table("[[dose]]", drug=name, mg_per_kg=dose, approved_by="Example Animal Aid", **settings)
    return table + f"withdrawal = {{ {', '.join(foods)} }}\n"


def write_card(folder: Path, seed: int) -> tuple[bool, bool]:
    """Write a spec and its herd. Return whether it is small enough for two sides, and has fine bands."""
    random = Random(seed)
    species, (low, high, weight) = random.choice(list(SPECIES.items()))
    measures = list(MEASURES)[: random.choice([1, 1, 2, 2, 2, 3])]
    adjustments = random.sample(list(ADJUSTMENTS), random.choice([0, 0, 1, 1, 2, 2, 3]))
    drugs, ranged = random.sample(DRUGS, random.choice([1, 2, 2, 3, 3, 3, 4, 6])), random.random() < 0.85
    lines = [",".join(["Weight", *measures, *adjustments])]
    for _ in range(250):
        girth = random.uniform(low, high)
        sizes = [girth, *(share * girth * random.gauss(1, 0.04) for share in (0.85, 0.8))]
        true = weight * girth**1.8 * sizes[1] / 0.85 / ((low + high) / 2) ** 2.8 * random.gauss(1, 0.05)
        levels = [random.choice(list(ADJUSTMENTS[name].items())) for name in adjustments]
        for _, effect in levels:
            true *= effect
        cells = [round(true, 1), *map(round, sizes[: len(measures)]), *(level for level, _ in levels)]
        lines.append(",".join(map(str, cells)))
    (folder / "herd.csv").write_text("\n".join(lines))
    card = {"population": f"Made for the local {species.lower()} breeds of one district."}
    if random.random() < 0.7:
        card["drawing"] = Path(shutil.copy(CARDS / "donkeys/donkey.svg", folder)).name
    if random.random() < 0.4:
        card |= {"logo": card.get("drawing", ""), "organisation": "Example Animal Aid"}
    tables = [
        f'title = "{species} weight and doses"',
        write_table("[data]", file="herd.csv"),
        write_table("[target]", column="Weight", unit="kg"),
        *(write_table("[[measure]]", column=name, unit="cm", how=MEASURES[name]) for name in measures),
        *(write_table("[[adjust]]", column=name) for name in adjustments),
        write_table("[model]", loss=random.choice(["antibiotic", "antibiotic", "relative"])),
        write_table("[verify]", tolerance=random.choice([20, 25])),
        *(write_drug(random, name, weight, ranged=ranged) for name in drugs),
        write_table(
            "[card]",
            cautions=random.sample(CAUTIONS, random.randint(0, 3)),
            **{key: value for key, value in card.items() if value},
        ),
    ]
    (folder / "card.toml").write_text("\n".join(tables))
    return len(measures) <= 2 and len(adjustments) <= 2 and len(drugs) <= 3, not ranged


def try_card(kinds: list[str], seed: int) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, fine = write_card(folder, seed)
        try:
            api.build(folder, out=folder / "out", only=kinds, workers=1)
        except FieldcardError as error:
            print(seed, error, flush=True)
            return "refused for layout" if isinstance(error, PageError) else "refused by a gate"
        sides = len(pypdf.PdfReader(next(folder.rglob("card.pdf"))).pages)
    found = f"{'small' if small else 'large'} card, {'fine' if fine else 'few'} bands: {sides} sides"
    if small and sides > 2:
        print(seed, found, flush=True)
    return found


if __name__ == "__main__":
    count, first = map(int, [*sys.argv[1:3], *("100", "0")[len(sys.argv) - 1 :]])
    with ProcessPoolExecutor() as pool:
        results = Counter(pool.map(partial(try_card, sys.argv[3:]), range(first, first + count)))
    for result, times in sorted(results.items()):
        print(f"{times:4}  {result}")
