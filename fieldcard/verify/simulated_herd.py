"""Make up a herd on which to judge the doses of a card that has no weighed animals at hand."""

import numpy as np

from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.sample_animals import sample_animals
from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Rule

_TRIED = 6000  # animals, some of which the card's limits leave out
_STRIDE = 37  # through the percentiles, so that any hundred animals of like size have each of them once


def simulate_herd(rule: Rule, spread: ErrorSpread) -> Dataset:
    """Return animals from all over the card's range, whose weights differ from the rule by this spread."""
    animals = sample_animals(rule, _TRIED)
    estimates = rule.estimate(animals)
    valid = np.flatnonzero(np.isfinite(estimates) & ~rule.unlikely(animals))
    order, rows = valid[np.argsort(estimates[valid], kind="stable")], np.arange(len(valid))
    actual = estimates[order] * spread.ratios[rows * _STRIDE % len(spread.ratios)]
    return Dataset(rule.system, rule.target, rule.measures, animals.take(order), actual, rows + 1)
