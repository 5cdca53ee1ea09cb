"""Work out the unlabelled ticks of a scale from its labels, as a person does."""

from decimal import Decimal
from itertools import pairwise, product

import numpy as np


class Misprint(AssertionError):
    """The paper cannot be read, or does not say what the rule says."""


def require(condition, fault):
    if not condition:
        raise Misprint(fault)


def number(text):
    return Decimal(text.replace("−", "-"))


def count_ticks(places, labels):
    """Every tick's value. `labels` holds a Decimal for each labelled tick, and None for the others."""
    named = [index for index, label in enumerate(labels) if label is not None]
    require(len(named) > 1 and named[0] == 0 and named[-1] == len(labels) - 1, "an end has no label")
    known = [labels[index] for index in named]
    rises = [b - a for a, b in pairwise(known)]
    # Only an end, or a value at which the scale turns back, may be off the round steps.
    odd = [True, *(before * after <= 0 for before, after in pairwise(rises)), True]
    values = [known[0]]
    for k, (i, j) in enumerate(pairwise(named)):
        values += [*_between(known[k], known[k + 1], odd[k], odd[k + 1], places[i : j + 1]), known[k + 1]]
    return np.array([float(value) for value in values])


def _between(a, b, odd_a, odd_b, places):
    count = len(places) - 2
    if not count:
        return []
    if a > b:
        return _between(b, a, odd_b, odd_a, places[::-1])[::-1]
    require(count < 25, f"{count} ticks between {a} and {b} are too many to count")
    readings = []
    for power, first in product(range((b - a).adjusted(), (b - a).adjusted() - 3, -1), (5, 2, 1)):
        step = Decimal(first).scaleb(power)
        if readings:
            break  # the roundest step that fits is the one that a person takes
        if (a % step and not odd_a) or (b % step and not odd_b):
            continue
        lowest = (a / step).to_integral_value("ROUND_FLOOR") + 1
        inner = [k * step for k in range(int(lowest), int((b / step).to_integral_value("ROUND_CEILING")))]
        # A tick that would crowd an odd end is left out.
        for skip_a, skip_b in product({0, bool(a % step)}, {0, bool(b % step)}):
            if len(kept := inner[skip_a : len(inner) - skip_b]) == count:
                readings.append(kept)
    require(readings, f"the {count} ticks between {a} and {b} cannot be counted")

    def unevenness(values):
        slopes = np.abs(np.diff(places)) / np.diff([float(v - a) for v in (a, *values, b)])
        return np.abs(np.diff(np.log(slopes))).sum()

    return min(readings, key=unevenness)
