"""Seeded specs that hold a formula and no data: awkward ranges, sizes, signs and names."""

import json
import math
import re
from random import Random

RANGES = [
    (90, 134),
    (68.5, 112),
    (900, 1340),
    (2001, 2010),
    (0.5, 5000),
    (1, 100),
    (0.002, 0.09),
    (1.29, 5.17),
]
RANGES += [(12000, 480000), (36.5, 41.2), (3, 17), (10, 87), (0.31, 0.78), (1013, 1047)]
SIGNED_RANGES = [(-20, 35), (0, 1), (-4.5, -0.5), (0, 250)]
NAMES = ["heart_girth", "Girth (%)", "R&D", "Обхват груди", "Length", "Age", "Height at withers"]
FORMS = ("linear", "polynomial", "exponential", "power", "root-log")


def card(formula, ranges, *, units=(), unit="kg", names=NAMES, more=""):
    """The measures are a, b, c and d."""
    text = f'title = "Test card"\n[target]\ncolumn = "Weight"\nunit = "{unit}"\n'
    for index, (low, high) in enumerate(ranges):
        text += f'[[measure]]\ncolumn = "{"abcd"[index]}"\nlabel = "{names[index]}"\n'
        text += f'unit = "{units[index] if units else ""}"\ndirection = "any"\nrange = [{low}, {high}]\n'
    return f'{text}[model]\nunusual_weight = true\nformula = "{formula}"\n{more}'


def _digits(value, figures=3):
    return f"{float(f'{value:.{figures}g}'):.15f}".rstrip("0").rstrip(".")


def random_card(seed, more=""):
    random = Random(seed)
    form, count = FORMS[seed % 5], 1 + seed // 5 % 4
    logs = form in ("power", "root-log")
    ranges = random.sample(RANGES + SIGNED_RANGES * (not logs), count)
    size = 10 ** random.choice([-3, -1, 1, 2, 2, 2, 3, 5])
    # How far the sum of the terms runs, and where it starts, on the link's scale.
    if form in ("exponential", "power"):
        reach, start = random.choice([0.3, 1, 1, 2, 4]), 0
    elif form == "root-log":
        reach, start = math.sqrt(size) * random.uniform(0.3, 1.5), math.sqrt(size)
    else:
        reach, start = size * random.uniform(0.5, 3), size * random.choice([1, 1, 0.3, 20, -1, -5])
    weights = [random.choice([1, 1, 0.7, 0.4, 0.05]) for _ in ranges]
    terms = []
    for name, (low, high), weight in zip("abcd", ranges, weights, strict=False):
        span = reach * weight / sum(weights) * random.choice([1, 1, -1])
        if form == "polynomial" and (name == "a" or random.random() < 0.3):
            turn = float(_digits(low + (high - low) * random.uniform(-0.3, 1.3), 4))
            size_of = span / max(abs(turn - low), abs(turn - high)) ** 2
            terms.append(f"({_digits(size_of)}) * ({name} - ({_digits(turn, 4)}))^2")
            start -= min(0, span)
            continue
        ends = (math.log(low), math.log(high)) if logs else (low, high)
        if form in ("exponential", "power"):
            span *= min(1, 3 * (ends[1] - ends[0]) / abs(span * ends[1] or 1))  # or its factor is absurd
        slope = float(_digits(span / (ends[1] - ends[0])))
        terms.append(f"({_digits(slope)}) * {f'ln({name})' if logs else name}")
        start -= min(slope * end for end in ends)
    total = " + ".join([*terms, f"({_digits(start, 6)})"])
    formula = {"exponential": f"{_digits(size)} * exp({total})", "root-log": f"({total})^2"}
    formula["power"] = formula["exponential"]
    return card(formula.get(form, total), ranges, names=random.sample(NAMES, count), more=more)


def fitted_card(folder, weigh, ranges, model, rows=150):
    """A spec with a seeded CSV beside it. The measures go together, as an animal's do."""
    random, lines = Random(rows), [",".join(["Weight", *"abcd"[: len(ranges)]])]
    for _ in range(rows):
        size = random.random()
        values = [round(low + (high - low) * (0.75 * size + 0.25 * random.random())) for low, high in ranges]
        lines.append(",".join(map(str, [round(weigh(*values) * random.gauss(1, 0.03), 1), *values])))
    (folder / "herd.csv").write_text("\n".join(lines))
    text = card("", ranges, units=["cm"] * 4).replace('formula = ""', model)
    return re.sub(r"range = .*\n", "", text) + '[data]\nfile = "herd.csv"\n'


def adjustment(label, values):
    """A row of tick boxes, from each level's name to its value."""
    groups = json.dumps([[level] for level in values], ensure_ascii=False)
    return f'[[adjust]]\ncolumn = "{label}"\ngroups = {groups}\nvalues = {list(values.values())}\n'
