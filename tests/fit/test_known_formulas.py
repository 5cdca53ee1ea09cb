"""Formulas from papers, worked on the card's own keys, agree with Python's arithmetic."""

import json
import math
from itertools import product

import numpy as np
import pytest

from fieldcard.aids.steps.steps import Steps
from fieldcard.fit.published import build_formula_rule
from fieldcard.rule import Animals
from tests.fit.herds import spec_of

NAMES = vars(math) | {"ln": math.log}


def test_each_gives_its_own_answer(data_dir):
    path = data_dir.parent / "formulas.json"
    if not path.is_file():
        pytest.skip("needs formulas.json beside $FIELDCARD_DATA")
    formulas = json.loads(path.read_text(encoding="utf-8"))
    assert len(formulas) >= 29
    for each in formulas:
        target = {"column": each["target"], "unit": each["unit"]}
        spec = spec_of(target, each["measures"], formula=each["formula"], citation=each["source"])
        rule = build_formula_rule(spec)
        columns = [measure["column"] for measure in each["measures"]]
        rows = list(product(*(np.linspace(*measure["range"], 6).tolist() for measure in each["measures"])))
        python = each["formula"].replace("^", "**")
        wanted = [eval(python, NAMES | dict(zip(columns, row, strict=True))) for row in rows]
        animals = Animals(dict(zip(columns, np.transpose(rows), strict=True)), {})
        near_zero = each.get("within", 0) / 1000
        assert rule.estimate(animals) == pytest.approx(wanted, rel=2e-4, abs=near_zero), each["name"]
        # Eight digits lose a little more, most of all in a day's interest raised to the power 9,125.
        assert Steps.of(rule).read(animals) == pytest.approx(wanted, rel=1e-3, abs=near_zero), each["name"]
