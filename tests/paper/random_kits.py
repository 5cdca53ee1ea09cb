"""Put a seeded kit of eight made-up products on a ready card, and check the printed chart against the labels.

Every limit is worked out here from the labels and the PDF, with none of the product's own code.
"""

import shutil
from itertools import pairwise
from math import ceil
from random import Random
from typing import NamedTuple

import numpy as np

from fieldcard import api
from fieldcard.bundled import CARDS
from fieldcard.spec.toml_writing import write_toml

from .reader.doses import KG, read_chart, read_dose
from .reader.page import open_pages

# The usual weight in kg, and the side on which the card's own loss makes every drug err.
SPECIES = {
    "goats": (30, None),
    "sheep": (40, None),
    "calves": (90, None),
    "pigs": (120, None),
    "zebu": (270, None),
    "horses": (400, None),
    "cattle": (450, None),
    "donkeys": (150, "low"),
}
ROUTES = {"oral": "By mouth", "pour-on": "On the skin", "IM": "Into a muscle", "SC": "Under the skin"}


class Label(NamedTuple):
    settings: dict
    content: float  # of the drug in one mL or tablet
    dose: float  # for each kg
    safe_range: tuple | None
    side: str | None
    days: tuple[int, int]  # for meat and milk


def make_kit(random, kg, card_side):
    def liquid(mg_per_ml, dose):
        return {"mg_per_ml": mg_per_ml, "mg_per_kg": dose}, mg_per_ml, dose

    percent, every, units = (
        random.choice([2.5, 5, 10]),
        random.choice([10, 20, 25]),
        random.choice([8e3, 12e3, 2e4]),
    )
    mg, bolus = random.choice([5, 7.5, 10]), float(f"{kg * random.choice([5, 10]):.1g}")
    powder = {"mg": 1050, "water_ml": 12.5, "makes_ml": 15}
    products = {
        "Examplazole": ("oral", {"percent": percent, "mg_per_kg": mg}, 10 * percent, mg),
        "Samplamisole": ("oral", {"mg_per_ml": 30, "per_weight": "2.5 mL per 10 kg"}, 30, 7.5),
        "Pouramectin": ("pour-on", *liquid(5, random.choice([0.5, 1]))),
        "Bolusan": ("oral", {"mg_per_tablet": bolus, "mg_per_kg": 10}, bolus, 10),
        "Fictamycin LA": ("IM", *liquid(random.choice([200, 300]), 20)),
        "Fictacillin": ("IM", {"units_per_ml": 300_000, "units_per_kg": units}, 300_000, units),
        "Fictazene": ("IM", {"powder": powder, "mg_per_kg": 3.5}, 70, 3.5),
        "Duofict": (
            "SC",
            {"strength": "200 + 250 mg/mL", "per_weight": f"1 mL per {every} kg"},
            1,
            1 / every,
        ),
    }
    kit = {}
    for name, (route, settings, content, dose) in products.items():
        side = card_side or random.choice([None, None, "high", "high", "low"])
        shares = {
            "low": (55, 130),
            "high": (random.choice([80, 90, 100]), 220),
            None: (70, random.choice([140, 200])),
        }[side]
        shares = shares if random.random() < 0.9 else None
        step = next((n for n in (2, 1, 0.5, 0.2) if 15 * n <= kg * dose / content), 0.1)
        meat, hours = random.choice([7, 14, 28]), random.choice([24, 60, 108])
        settings |= {"tablet_step": 0.5} if name == "Bolusan" else {"syringe_step": step}
        settings |= {"drug": name, "route": route, "safe_side": side, "approved_by": "Example Animal Aid"}
        settings |= {"safe_range": shares and [f"{each}%" for each in shares]}
        settings |= {"withdrawal": {"meat": meat, "milk": f"{hours} hours"}}
        if route in ("IM", "SC"):
            settings["max_ml_per_site"] = random.choice([4, 10, 20])
        if name == "Fictacillin":
            settings["course"] = {"doses": 3, "every": "24 hours"}
        if random.random() < 0.15:
            settings |= random.choice([{"from_kg": round(0.8 * kg)}, {"to_kg": round(1.3 * kg)}])
        ends = shares and tuple(dose * each / 100 for each in shares)
        kit[name] = Label(settings, content, dose, ends, side, (meat, ceil(hours / 24)))
    return kit


def print_kit(folder, seed, units):
    """Return the labels, the card's name, and its chart as it is read from card.pdf."""
    random = Random(seed)
    species = list(SPECIES)[seed % len(SPECIES)]
    kit, card = (
        make_kit(random, *SPECIES[species]),
        shutil.copytree(CARDS / species, folder / units / species),
    )
    spec = (card / "card.toml").read_text(encoding="utf-8").replace('file = "', 'file = "absent-')
    if species in ("goats", "sheep") and random.random() < 0.5:
        spec = spec.replace("[card]\n", "[card]\nscale_from = 3\n")
    spec = "\n".join(line for line in spec.splitlines() if not line.startswith(("url", "sha256")))
    doses = write_toml({"dose": [label.settings for label in kit.values()]}, {})
    (card / "card.toml").write_text(f"{spec}\n{doses}", encoding="utf-8")
    built = api.build(card, out=folder / units / "out", only="card", units=units)
    return kit, species, read_chart(open_pages(built.folder / "en/card.pdf"))


def find_faults(kit, species, chart):
    """Yield each way in which the printed chart breaks a limit, or differs from a label."""
    if [*chart] != [*kit]:
        yield f"the drugs are {[*chart]}"
        return
    columns = list(chart.values())
    bands, kg = [row[:3] for row in columns[0].rows], KG[columns[0].weight_unit]
    if any([row[:3] for row in column.rows] != bands for column in columns):
        yield "the drugs do not share their bands"
    if any(not 0 < after[1] - band[2] <= 1 or after[0] != band[0] + 1 for band, after in pairwise(bands)):
        yield "the bands have a gap or an overlap"
    edges = kg * np.array([*(band[1] for band in bands), bands[-1][2]])
    widest = 1.15 if any(not each.safe_range and each.side != "high" for each in kit.values()) else 1.3
    amounts = list(zip(*([row.amount for row in column.rows] for column in columns), strict=True))
    if any(one == other for one, other in pairwise(amounts)):
        yield "two neighbours give the same amounts"
    steps = [label.settings.get("syringe_step", 0.5) for label in kit.values()]
    for ratio, row in zip(edges[1:] / edges[:-1], amounts, strict=True):
        # Two bands are joined only if one more mark of any drug would be more than the gain in weight.
        is_joined = all(
            (amount or 0) * (np.sqrt(ratio) - 1) < step for amount, step in zip(row, steps, strict=True)
        )
        if ratio > widest + 1e-9 and not is_joined:
            yield f"a band has a ratio of {ratio:.3f}"
    for name, label in kit.items():
        yield from (f"{name}: {fault}" for fault in _check_drug(label, chart[name], edges, species))


def _check_drug(label, column, edges, species):
    stated, dose = label.settings, label.dose
    dosed = [index for index, row in enumerate(column.rows) if row.amount]
    if dosed != list(range(dosed[0], dosed[-1] + 1)):
        yield "its doses have a gap"
    given = np.array([column.rows[index].amount * label.content for index in dosed])
    starts, ends = edges[dosed], edges[np.add(dosed, 1)]
    least, most = (given / ends).min() * (1 + 1e-9), (given / starts).max() * (1 - 1e-9)
    low, high = label.safe_range or (0, np.inf)
    if least < max(low, dose * (1 if label.side == "high" else 2 / 3)):
        yield f"it gives as little as {least:.4g}"
    if most > min(high, dose * (1 if label.side == "low" else 1.5)):
        yield f"it gives as much as {most:.4g}"
    if starts[0] < stated.get("from_kg", 0) - 1e-9 or ends[-1] > stated.get("to_kg", np.inf) + 1e-9:
        yield "it is given outside its weights"
    (printed, *_), (printed_least, printed_most, _) = read_dose(column.label), read_dose(column.given)
    if abs(printed / dose - 1) > 1e-9 or printed_least > least or printed_most < most:
        yield f"it says {column.label} and {column.given}, but gives {least:.4g}–{most:.4g}"
    if [int(text.split()[0]) for text in column.withdrawal.values()] != [*label.days]:
        yield f"its withdrawal is {column.withdrawal}"
    if not column.route.startswith(ROUTES[stated["route"]]):
        yield f"its route is {column.route}"
    step, site = stated.get("syringe_step", 0.5), stated.get("max_ml_per_site", np.inf)
    for row in (column.rows[index] for index in dosed):
        if abs(row.amount / step - round(row.amount / step)) > 1e-6 or row.sites != max(
            1, ceil(row.amount / site)
        ):
            yield f"band {row.band} gives {row.amount} in {row.sites} places"
    if label.safe_range and species not in ("cattle", "donkeys"):  # those two have their own saved errors
        yield from _check_scatter(label, given, starts, ends, species)


def _check_scatter(label, given, starts, ends, species):
    """Draw animals from all over the card, whose true weights scatter by 12% about their estimates."""
    estimates = _draw_estimates(species)
    estimates = estimates[(estimates >= starts[0]) & (estimates < ends[-1])]
    true = estimates * np.exp(np.random.RandomState(1).normal(0, 0.12, len(estimates)))
    doses = given[np.searchsorted(starts, estimates, side="right") - 1] / true
    under, over = np.mean(doses < label.safe_range[0]), np.mean(doses > label.safe_range[1])
    noise = 3 * np.sqrt(0.1 * 0.9 / len(doses))  # of this very draw
    if under + over > 0.1 + noise or {"low": over, "high": under, None: 0}[label.side] > 0.05 + noise:
        yield f"{100 * under:.1f}% get too little, and {100 * over:.1f}% too much"


def _draw_estimates(species):
    """Work the published formula for animals that are spread evenly over the card's limits."""
    ranges = {
        "goats": (45, 105, 40, 90),
        "sheep": (50, 115, 45, 95),
        "pigs": (90, 150, 90, 160),
        "horses": (135, 220, 110, 190),
        "zebu": (128, 175, 1, 2),
        "calves": (80, 130, 1, 2),
    }[species]
    random = np.random.RandomState(0)
    girth, length = random.uniform(*ranges[:2], 200_000), random.uniform(*ranges[2:], 200_000)
    if species in ("zebu", "calves"):
        return (
            4.55 * girth - 409 if species == "zebu" else np.polyval([2.16e-5, 0.01899, -1.958, 73.11], girth)
        )
    likely = (species == "pigs") | ((girth >= 0.95 * length) & (girth <= 1.5 * length))
    return (girth**2 * length / {"pigs": 14_451, "horses": 11_900}.get(species, 10_838))[likely]
