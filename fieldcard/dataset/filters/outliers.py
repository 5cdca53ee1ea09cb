"""Find values that no real animal has: a 999 code, cm among mm, a total, a 50 cm girth on a cow.

A value is a suspect if it stands apart from the rest of its column. It is cleared if the same animal is
also extreme in a related column, as a foal is, or if that column predicts it well enough.
"""

import re

import numpy as np
import pandas as pd

from fieldcard.rule import Floats, Mask
from fieldcard.rule.digits import plain

LEAST_DISTINCT = 5  # with fewer values there is no spread to judge by
GAP_RATIO = 1.4  # between neighbouring values
STRAY_REACH = 3.5  # times as far from the median as 98% of the values are
LARGEST_MISS = 7  # standard deviations from what the related column predicts
OTHER_UNIT = 8  # times the next largest value: nothing clears that


def find_impossible_values(values: Floats, related: Floats) -> Mask:
    """Flag each impossible value and all beyond it, so that a min and a max can leave them out."""
    suspect = _find_apart(values)
    rest = values[~suspect]
    if not suspect.any():
        return suspect
    is_total = np.isclose(2 * values, values.sum(), rtol=1e-4) & (len(values) > 2 * LEAST_DISTINCT)
    found = suspect & (find_missing_codes(values) | is_total)
    if len(np.unique(rest)) >= LEAST_DISTINCT:
        trusted = ~suspect & ~_find_apart(related)
        trusted = trusted if trusted.sum() >= LEAST_DISTINCT else ~suspect
        cleared = _extreme_in_both(values, related, suspect)
        found |= suspect & ~cleared & _find_unexplained(values, related, trusted)
        above = values > rest.max()
        if rest.min() > 0 and np.all(values[above] > rest.max() * max(OTHER_UNIT, rest.max() / rest.min())):
            found |= above
    return _find_tail(values, found, rest.max()) | _find_tail(-values, found, -rest.min())


def _find_tail(values: Floats, found: Mask, edge: float) -> Mask:
    """Flag all values past the widest gap between the sound values and the nearest impossible value."""
    beyond = values[found & (values > edge)]
    if not len(beyond):
        return np.zeros(len(values), bool)
    between = np.unique(values[(values >= edge) & (values <= beyond.min())])
    return np.asarray(values > between[np.argmax(np.diff(between))])


def find_missing_codes(values: Floats) -> Mask:
    """Find the runs of nines that stand for "not recorded", well outside the other values."""
    nines = [end for end in (values.min(), values.max()) if re.fullmatch(r"-9+|99+(\.9+)?", plain(end))]
    found = np.isin(values, nines)
    rest = values[~found]
    if len(rest) < LEAST_DISTINCT:
        return np.zeros(len(values), bool)
    margin = np.ptp(rest) / 2
    return np.asarray(found & ((values > rest.max() + margin) | (values < rest.min() - margin)))


def _find_apart(values: Floats) -> Mask:
    """Find the values that are beyond a gap, or far out in a thin tail."""
    ordered = np.unique(values)
    middle = np.median(values)
    sparse = 1 + 20 / len(values)  # few rows leave wide gaps by chance
    gaps = np.diff(ordered) > 3 * sparse * _deviation(values - middle)
    low, high = np.percentile(values, [2, 98])
    least, most = middle - STRAY_REACH * (middle - low), middle + STRAY_REACH * (high - middle)
    if middle > 0 and np.mean(values >= 0) > 0.9:
        logs = np.log(np.maximum(ordered, 1e-300))
        spread = _deviation(np.log(values[values > 0] / middle))
        gaps |= np.diff(logs) > max(np.log(GAP_RATIO), sparse * spread)
        most = middle * (high / middle) ** STRAY_REACH
    below, above = ordered[1:][gaps], ordered[:-1][gaps]
    least = max(below[below <= middle].max(initial=-np.inf), least)
    most = min(above[above >= middle].min(initial=np.inf), most)
    return np.asarray((values < least) | (values > most))


def _deviation(misses: Floats) -> float:
    """Return a standard deviation that wild values do not move."""
    return float(1.48 * np.median(np.abs(misses)) or np.mean(np.abs(misses)))


def _extreme_in_both(values: Floats, related: Floats, suspect: Mask) -> Mask:
    rest, others = values[~suspect], related[~suspect]
    side = np.sign(related - np.clip(related, others.min(), others.max()))
    for herd in (values < rest.min(), values > rest.max()):
        # Many together, such as the calves, need only be unusual as a group.
        if herd.sum() >= LEAST_DISTINCT:
            middle, leeway = np.median(related[herd]), np.clip(150 / np.sqrt(herd.sum()), 20, 48)
            side[herd] = np.sign(middle - np.clip(middle, *np.percentile(others, [50 - leeway, 50 + leeway])))
    trend = correlate_ranks(rest, others)
    if abs(trend) < 0.5:
        return np.asarray(side != 0)
    return np.asarray(side * np.sign(values - np.median(rest)) * trend > 0)


def correlate_ranks(first: Floats, second: Floats) -> float:
    """Return Spearman's correlation, which wild values and curves do not move, or 0 for a constant."""
    return float(np.nan_to_num(pd.DataFrame({0: first, 1: second}).corr("spearman").to_numpy()[0, 1]))


def _find_unexplained(values: Floats, related: Floats, trusted: Mask) -> Mask:
    """Find the values that are far from a line through the trusted rows, on plain and log scales."""
    limit = LARGEST_MISS * (1 + 10 / trusted.sum())  # few rows say little about the spread
    far = np.ones(len(values), bool)
    for y in _scales(values, trusted):
        for x in _scales(related, trusted):
            across = x - x[trusted].mean()
            slope = np.linalg.lstsq(across[trusted, None], y[trusted] - y[trusted].mean())[0]
            misses = np.abs(y - y[trusted].mean() - slope * across)
            # By the tail as well as the middle, or a skewed column's ordinary tail would seem wild.
            spread = max(_deviation(misses[trusted]), np.percentile(misses[trusted], 98) / 2.33)
            far &= misses > limit * spread
    return far


def _scales(values: Floats, trusted: Mask) -> list[Floats]:
    sound = values[trusted]
    if sound.min() >= 0 and sound.max() > 0:
        return [values, np.log(np.where(values > 0, values, sound[sound > 0].min() / 2))]
    # Like a log far from zero, but negative values have a place on it.
    return [values, np.arcsinh(values / (_deviation(sound) or 1))]
