"""How the estimate moves with each measure, as numbers for a plain sentence."""

from itertools import pairwise
from math import log
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.aids.aid import find_total_range, sweep_measure
from fieldcard.rule import Linear, Log, Measure, Rule
from fieldcard.rule.digits import magnitude, significant


class Trend(NamedTuple):
    measure: Measure
    kind: Literal["step", "doubling", "percent", "stretch"]
    rising: bool
    amount: float  # for a stretch, where it starts
    end: float = 0


def find_trends(rule: Rule) -> list[Trend]:
    equation = rule.printed
    if equation.link == "sqrt" and find_total_range(rule)[0] < 0:
        return []  # which way it runs with one measure depends on the others
    found = []
    for measure, term in zip(rule.measures, equation.terms, strict=True):
        match equation.link, term:
            case "identity", Linear(slope):
                step = slope.multiplier * equation.factor.multiplier
                found.append(Trend(measure, "step", step > 0, significant(abs(step), 2)))
            case "log", Linear(slope) if slope.value:
                doubling = log(2) / abs(slope.multiplier)
                found.append(Trend(measure, "doubling", slope.value > 0, significant(doubling, 2)))
            case "log", Log(exponent):
                found.append(Trend(measure, "percent", exponent > 0, significant(abs(exponent), 2)))
            case _:
                x, added = sweep_measure(term, measure)
                rising = np.diff(added) > 0
                turns = np.flatnonzero(np.diff(rising)) + 1
                places = 1 - magnitude(measure.high - measure.low)
                edges = [measure.low, *(round(float(x[i]), places) for i in turns), measure.high]
                found += [
                    Trend(measure, "stretch", bool(rising[start]), low, high)
                    for start, (low, high) in zip([0, *turns], pairwise(edges), strict=True)
                    if low < high
                ]
    return found
