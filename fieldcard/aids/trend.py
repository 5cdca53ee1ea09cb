"""How the estimate moves with each measure, as numbers for a plain sentence."""

from itertools import pairwise
from math import log
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.aids.aid import sweep_measure
from fieldcard.rule import Measure, Rule
from fieldcard.rule.digits import magnitude, significant
from fieldcard.rule.expression.split import is_straight
from fieldcard.rule.forms import apply_link


class Trend(NamedTuple):
    measure: Measure
    kind: Literal["step", "doubling", "percent", "stretch"]
    rising: bool
    amount: float  # for a stretch, where it starts
    end: float = 0


def find_trends(rule: Rule) -> list[Trend]:
    if not rule.splits or (split := rule.split).turns:
        return []  # which way it runs with one measure depends on the others
    link, found = split.link, []
    for measure, part, curve in zip(rule.measures, split.parts, split.curves, strict=True):
        if not np.ptp(curve):  # rounding, or a rescaled card's narrower range, can leave a measure no effect
            continue
        x = split.samples[measure.column]
        with np.errstate(all="ignore"):
            ends = split.result(split.totals[0] + curve[[0, -1]] - curve.min())
            low, high = apply_link(link or "identity", ends)
            slope, exponent = float((high - low) / np.ptp(x)), float((high - low) / np.log(x[-1] / x[0]))
            kind = "straight" if is_straight(x, curve) else "log" if is_straight(np.log(x), curve) else ""
        match link, kind:
            case "identity", "straight":
                found.append(Trend(measure, "step", slope > 0, significant(abs(slope), 2)))
            case "log", "straight" if slope:
                found.append(Trend(measure, "doubling", slope > 0, significant(log(2) / abs(slope), 2)))
            case "log", "log":
                found.append(Trend(measure, "percent", exponent > 0, significant(abs(exponent), 2)))
            case _:
                x, added = sweep_measure(part, measure)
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
