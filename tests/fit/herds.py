"""Specs and datasets for the fitting tests, made without the file readers."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.split import split_dataset
from fieldcard.fit.procedure import fit_rule
from fieldcard.rule import Animals, Levels, Measure, Rule, Target
from fieldcard.rule.digits import plain
from fieldcard.rule.json_files import parse_content, to_json
from fieldcard.spec import Spec

BOOK = [
    {"column": "BCS", "groups": [[1.5, 2], [2.5], [3], [3.5], [4]], "baseline": 3},
    {"column": "Age", "groups": [["<2"], ["2-5"], ["5-10", "10-15", "15-20", ">20"]], "baseline": "5-10"},
]


def spec_of(target, measures, adjust=(), /, *, optional=False, compare=(), **model):
    def table(part, **more):
        return ({"column": part} if isinstance(part, str) else part) | more

    return Spec.model_validate(
        {
            "title": "Test",
            "data": {"file": "herd.csv"},
            "target": table(target),
            "measure": [table(part, optional=optional) for part in measures],
            "adjust": [table(part, optional=optional) for part in adjust],
            "model": model,
            "compare": compare,
        }
    )


def dataset_of(spec, columns):
    values = {part.column: np.asarray(columns[part.column], float) for part in spec.measure}
    measures = tuple(
        Measure(
            part.column, part.unit, *(part.range or (float(x.min()), float(x.max()))), 1, float(np.median(x))
        )
        for part, x in zip(spec.measure, values.values(), strict=True)
    )
    levels = {}
    for part in spec.adjust:
        names, codes = np.unique(np.asarray(columns[part.column]), return_inverse=True)
        levels[part.column] = Levels(
            tuple(n if isinstance(n, str) else plain(n) for n in names.tolist()), codes
        )
    actual = np.asarray(columns[spec.target.column], float)
    target = Target(spec.target.column, spec.target.unit, bool((actual > 0).all()))
    return Dataset(
        spec.own_system, target, measures, Animals(values, levels), actual, np.arange(len(actual)) + 2
    )


def fitted(spec, columns):
    """By way of JSON, as every later stage gets it."""
    return parse_content(json.loads(to_json(fit_rule(spec, dataset_of(spec, columns))[0])), Rule, Path())


def donkeys(data_dir):
    return pd.read_csv(data_dir / "donkeys.csv").query("1.5 <= BCS <= 4 and Weight >= 40")


def donkey_split(spec, data_dir, seed=42):
    return split_dataset(dataset_of(spec, donkeys(data_dir)), 20, seed)


def herd(rows=300, seed=0, noise=0.05):
    """Weight is about 2.2 × girth + 0.9 × length − 170, and the pens add 0, 12 and −9."""
    random = np.random.RandomState(seed)
    girth = np.round(random.uniform(90, 135, rows))
    length = np.round(0.6 * girth + random.normal(25, 6, rows))
    pen = random.randint(3, size=rows)
    weight = 2.2 * girth + 0.9 * length - 170 + np.array([0, 12, -9])[pen]
    weight *= np.exp(random.normal(0, noise, rows))
    return {"weight": weight, "girth": girth, "length": length, "pen": np.array(list("abc"))[pen]}


def loss_of(rule, rows, *, exact=False):
    return rule.loss(rows.actual, rule.estimate(rows.animals, exact=exact), rule.link)


def at(rule, *values, exact=True):
    """The estimate for an animal in every baseline group."""
    groups = [np.array([adjustment.baseline]) for adjustment in rule.adjustments]
    measures = {m.column: np.array([float(v)]) for m, v in zip(rule.measures, values, strict=True)}
    return float((rule.exact if exact else rule.printed)(measures, groups)[0])
