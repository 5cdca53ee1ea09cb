"""The printed equation, worked out afresh from rule.json."""

import json
from functools import cached_property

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


OPERATIONS = {"+": np.add, "−": np.subtract, "×": np.multiply, "÷": np.divide, "^": np.power}
OPERATIONS |= {"ln": np.log, "exp": np.exp}
LINKS = [(lambda y: y, lambda t: t), (np.log, np.exp), (np.sqrt, np.square)]


def work_out(node, values):
    if not isinstance(node, dict):
        return values.get(node, node)
    operands = [work_out(each, values) for each in node["operands"]]
    if "knots" in node:
        return np.choose(np.searchsorted(node["knots"], values[node["column"]], side="right"), operands)
    return OPERATIONS[node["operation"]](*operands)


class Equation:
    def __init__(self, path):
        saved = json.loads(path.read_text(encoding="utf-8"))
        self.rule = saved["rules"][saved["system"]]
        self.printed, self.measures = self.rule["printed"], self.rule["measures"]
        self.unit, self.effects = self.rule["target"]["unit"], self.printed["effects"]
        self.adds = self.printed["adjust"] == "add"
        self.typical = [measure["typical"] for measure in self.measures]

    def base(self, values):
        """The estimate before adjustments."""
        named = {m["column"]: np.asarray(x, dtype=float) for m, x in zip(self.measures, values, strict=True)}
        return work_out(self.printed["expression"], named)

    @cached_property
    def link(self):
        """The function of the estimate under which the measures' effects add up, and its inverse."""
        lows = [measure["low"] for measure in self.measures]
        alone = [self._with(index, low) for index, low in enumerate(lows)]
        with np.errstate(all="ignore"):
            for link, undo in LINKS:
                added = sum(map(link, alone)) - (len(lows) - 1) * link(self.base(self.typical))
                if np.isclose(added, link(self.base(lows)), rtol=1e-9):
                    return link, undo
        raise AssertionError("the effects do not add up")

    def _with(self, index, x):
        return self.base([x if i == index else typical for i, typical in enumerate(self.typical)])

    def term(self, index, x):
        return self.to_total(self._with(index, x))

    def of_total(self, added):
        """The estimate before adjustments, from the sum of the terms."""
        return self.link[1](added + self.link[0](self.base(self.typical)))

    def to_total(self, base):
        return self.link[0](base) - self.link[0](self.base(self.typical))

    def sweep(self, index, count=40001):
        """A measure over its range, with no part of it thinly sampled."""
        low, high = self.measures[index]["low"], self.measures[index]["high"]
        return np.geomspace(low, high, count) if low > 0 else np.linspace(low, high, count)

    def term_range(self, index):
        added = self.term(index, self.sweep(index))
        return added.min(), added.max()
