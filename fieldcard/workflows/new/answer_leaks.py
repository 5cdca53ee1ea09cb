"""Find the columns that could not be had in the field without already knowing the answer."""

import re

import numpy as np
import pandas as pd

from fieldcard.dataset.reading.header_words import AGE, FOLLOWS_WEIGHT, SIZE, TIME, TRAIT, split_words
from fieldcard.workflows.new.column_kinds import SurveyedColumn

_DERIVED = re.compile(r"\b([a-z]{2}z|z ?scores?|z|bmi|\w*centile|estimated?|predicted|dose)\b")
_LEAST_ROWS = 20
_MOST_ROWS = 20_000


def explain_leak(column: SurveyedColumn, target: SurveyedColumn) -> str:
    """Say how the column gives the target away. Return nothing if it does not."""
    if column.numeric and is_repeat_of(column, target):
        return f'gives the answer away: it nearly repeats "{target.header}"'
    if column.numeric and column.is_weight and target.is_weight:
        return "gives the answer away: it is a weight too"
    if (target.is_weight or target.quantity == "volume") and not column.is_size:
        if column.numeric and FOLLOWS_WEIGHT.search(f"{column.words} {split_words(column.unit)}"):
            return f'gives the answer away: a price, a dose or a yield follows from "{target.header}"'
        if not any(kind.search(column.words) for kind in (AGE, TIME, TRAIT)) and _follows(column, target):
            return f'gives the answer away: it follows "{target.header}" as no tape measure does'
    if column.numeric and _DERIVED.search(column.words):
        return "may give the answer away: it looks worked out from other columns"
    return ""


def is_repeat_of(column: SurveyedColumn, target: SurveyedColumn) -> bool:
    """Tell whether the column is the target, taken a second time."""
    if column.kind != "number" or SIZE.search(column.words) or column.quantity not in (None, target.quantity):
        return False
    near = (column.values - target.values).abs() <= 0.2 * target.values.abs()
    return bool(near.sum() > 0.9 * column.values.count() and column.explains(target) > 0.9)


def _follows(column: SurveyedColumn, target: SurveyedColumn) -> bool:
    """Tell whether the values alone show that the column was worked out from a weight."""
    frame = pd.DataFrame({"x": column.values, "y": target.values}).dropna()
    frame = frame.iloc[:: len(frame) // _MOST_ROWS + 1]
    if len(frame) < _LEAST_ROWS or frame["y"].nunique() < _LEAST_ROWS / 2 or frame["x"].nunique() < 2:
        return False
    # A class or a dose band: taken in order of weight, each of its values comes in one unbroken run.
    runs = 1 + np.count_nonzero(np.diff(frame.sort_values(["y", "x"])["x"]))
    if runs == frame["x"].nunique() and 2 < runs < len(frame) / 2:
        return True
    positive = frame[(frame > 0).all(axis=1)]
    if not column.numeric or len(positive) < _LEAST_ROWS:
        return False
    # A length grows as about the cube root of a weight, and a price in step with it. Quartiles ignore typos.
    quartiles = positive.quantile([0.25, 0.75]).to_numpy()
    growth, weight_growth = np.log(quartiles[1] / quartiles[0])
    closeness = column.explains(target)
    is_length = 0.2 * weight_growth < growth < 0.6 * weight_growth
    return bool((closeness > 0.8 and growth > 0.75 * weight_growth) or (closeness > 0.995 and not is_length))
