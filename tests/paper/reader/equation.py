"""The printed equation, worked out afresh from rule.json."""

import json

import numpy as np

# (size in SI, zero) of each unit that the tests show in the other system, and its counterpart.
UNITS = {"mm": (0.001, 0), "cm": (0.01, 0), "m": (1, 0), "in": (0.0254, 0), "ft": (0.3048, 0)}
UNITS |= {"kg": (1, 0), "lb": (0.45359237, 0), "°C": (1, 0), "°F": (5 / 9, 32)}
COUNTERPART = {"mm": "in", "cm": "in", "m": "ft", "in": "cm", "kg": "lb", "lb": "kg", "°C": "°F"}


def convert(amount, source, target):
    if source == target:
        return amount
    (old, old_zero), (new, new_zero) = UNITS[source], UNITS[target]
    return (amount - old_zero) * old / new + new_zero


def _multiplier(factor):
    return 1 / factor["value"] if factor.get("divides") else factor["value"]


class Equation:
    def __init__(self, path):
        saved = json.loads(path.read_text(encoding="utf-8"))
        self.rule = saved["rules"][saved["system"]]
        self.printed, self.measures = self.rule["printed"], self.rule["measures"]
        self.unit, self.effects = self.rule["target"]["unit"], self.printed["effects"]
        self.adds = self.printed["adjust"] == "add"
        self.typical = [measure["typical"] for measure in self.measures]

    def term(self, index, x):
        term, x = self.printed["terms"][index], np.asarray(x, dtype=float)
        if term["type"] == "linear":
            return _multiplier(term["slope"]) * x
        if term["type"] == "log":
            return term["coefficient"] * np.log(x)
        degree = len(term["coefficients"])
        total = sum(c * (x - term.get("origin", 0)) ** p for p, c in enumerate(term["coefficients"], 1))
        for knot, bend in zip(term.get("knots", []), term.get("bends", []), strict=True):
            total = total + bend * np.where(x > knot, x - knot, 0) ** degree
        return total

    def of_total(self, added):
        """The estimate before adjustments, from the sum of the terms."""
        total = self.printed["constant"] + added
        undo = {"identity": lambda t: t, "log": np.exp, "sqrt": lambda t: t * np.abs(t)}
        return _multiplier(self.printed["factor"]) * undo[self.printed["link"]](total)

    def to_total(self, base):
        link = {"identity": lambda y: y, "log": np.log, "sqrt": lambda y: np.sign(y) * np.sqrt(np.abs(y))}
        return (
            link[self.printed["link"]](base / _multiplier(self.printed["factor"])) - self.printed["constant"]
        )

    def base(self, values):
        return self.of_total(sum(self.term(index, x) for index, x in enumerate(values)))

    def sweep(self, index, count=40001):
        """A measure over its range, with no part of it thinly sampled."""
        low, high = self.measures[index]["low"], self.measures[index]["high"]
        return np.geomspace(low, high, count) if low > 0 else np.linspace(low, high, count)

    def term_range(self, index):
        added = self.term(index, self.sweep(index))
        return added.min(), added.max()
