"""Which columns of an unknown file a first spec should use, and why it passes over the others."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from fieldcard.dataset.survey import Surveyed
from fieldcard.errors import InputError
from fieldcard.rule import Floats
from fieldcard.rule.units import known_unit
from fieldcard.spec.draft import Draft, Drafted

MOST_OFFERED = 4  # of measures, and of adjustments
LEAST_SHARED = 0.95  # of the target's rows, or offering the column would cost too many
_WEIGHT = re.compile(r"wei[gth]{2,3}|wt\b|\b(mass|bw|peso|poids|gewicht|uzito|вес|масса)\b")
_SIZE = re.compile(r"girth|length|height|width|depth|circumf|diam")
_DERIVED = re.compile(r"\b([a-z]{2}z|z ?scores?|z|bmi|\w*centile|estimated?|predicted|dose)\b")


def likely_target(columns: Sequence[Surveyed]) -> Surveyed | None:
    """The one column that is a weight, if there is one, leaving aside repeat weighings."""
    weights = [
        c for c in columns if c.kind == "number" and (_WEIGHT.search(c.words) or _quantity(c) == "mass")
    ]
    return weights[0] if weights and all(_repeats(other, weights[0]) for other in weights[1:]) else None


def propose(
    columns: Sequence[Surveyed],
    target: Surveyed,
    measures: Sequence[Surveyed],
    adjustments: Sequence[Surveyed],
) -> Draft:
    """What the user named is used. Where they named nothing, the fit is offered a choice."""
    for column in (target, *measures):
        if not column.numeric:
            raise InputError(
                f'"{column.header}" does not hold numbers, so it cannot be the target or a measure. '
                "Choose another column; a category goes with --adjust."
            )
    named = {column.header for column in (target, *measures, *adjustments)}
    others = [column for column in columns if column.header not in named]
    leaks = {c.header: leak for c in (*others, *measures, *adjustments) if (leak := _leak(c, target))}
    passed = {c.header: why for c in others if (why := c.note or leaks.get(c.header) or _gaps(c, target))}
    passed = (
        _copies([*measures, *adjustments, *(c for c in others if c.header not in passed)], named) | passed
    )
    usable = sorted((c for c in others if c.header not in passed), key=lambda c: -_strength(c, target))
    numbers = [column for column in usable if column.kind == "number"]
    # Beside a real measurement, an age is easier to tick than to key.
    sizes = [c for c in numbers if not re.search(r"\bage\b", c.words)] or ([] if measures else numbers)
    offered = [] if measures else _best_few(sizes or [c for c in usable if c.numeric][:1], target)
    taken = {column.header for column in (*sizes, *offered)}
    boxes = [] if adjustments else [c for c in usable if c.header not in taken][:MOST_OFFERED]
    if not (measures or offered):
        reasons = "".join(f'\n  "{header}" {why}' for header, why in passed.items())
        raise InputError(
            f'No column looks like a measure of "{target.header}". Name one with --measure.{reasons}'
        )
    used = {column.header for column in (*offered, *boxes)}
    warnings = [f'"{c.header}" {leaks[c.header]}.' for c in (*measures, *adjustments) if c.header in leaks]
    return Draft(
        target=_drafted(target),
        measures=(*map(_drafted, measures), *(_drafted(c, optional=len(offered) > 1) for c in offered)),
        adjustments=(*map(_drafted, adjustments), *(_drafted(c, optional=True) for c in boxes)),
        loss="relative" if target.values.quantile(0.02) > 0 else "least-squares",
        together=next((column.header for column in others if column.groups_rows), None),
        passed_over=passed | {c.header: "could be added" for c in usable if c.header not in used},
        warnings=(*warnings, *_too_good([*measures, *offered], target, leaks)),
    )


def _copies(columns: Sequence[Surveyed], named: set[str]) -> dict[str, str]:
    """Columns that say what an earlier one says, in other units or other words."""
    first: dict[bytes, str] = {}
    copies = {}
    for column in columns:
        pattern = column.values.rank() if column.kind == "number" else pd.Series(column.values.factorize()[0])
        original = first.setdefault(pattern.to_numpy().tobytes(), column.header)
        if original != column.header and column.header not in named:
            copies[column.header] = f'says the same as "{original}"'
    return copies


def _best_few(columns: Sequence[Surveyed], target: Surveyed) -> list[Surveyed]:
    """Each in turn is the one that adds most to those before it, so two alike do not both get a place."""
    ranks = pd.concat([c.values for c in (target, *columns)], axis=1, ignore_index=True).dropna().rank()
    centred = (ranks - ranks.mean()).to_numpy()
    # Whoever weighs by tape expects the girth to be tried.
    chosen = [i for i, c in enumerate(columns, 1) if re.search(r"^(heart|chest)? ?girth$", c.words)][:1]
    while len(chosen) < min(len(columns), MOST_OFFERED):
        left = [index for index in range(1, len(columns) + 1) if index not in chosen]
        chosen.append(min(left, key=lambda index: _unexplained(centred[:, [0, *chosen, index]])))
    return [columns[index - 1] for index in chosen]


def _unexplained(centred: Floats) -> float:
    """What least squares on the other columns leaves of the first one's sum of squares."""
    y, x = centred[:, 0], centred[:, 1:]
    return float(np.sum((y - x @ np.linalg.lstsq(x, y)[0]) ** 2))


def _drafted(column: Surveyed, optional: bool = False) -> Drafted:
    return Drafted(column.header, column.label, column.unit, optional)


def _quantity(column: Surveyed) -> str | None:
    return unit.quantity if (unit := known_unit(column.unit)) else None


def _gaps(column: Surveyed, target: Surveyed) -> str:
    shared, rows = column.values[target.values.notna()].count(), target.values.count()
    return f"has a value in only {shared:,} of {rows:,} rows" if shared < LEAST_SHARED * rows else ""


def _strength(column: Surveyed, target: Surveyed) -> float:
    """The share of the target's spread that it explains. By ranks, since wild rows are still in."""
    frame = pd.DataFrame({"x": column.values, "y": target.values}).dropna().rank()
    if (frame.nunique() < 2).any():
        return 0
    if column.kind == "number":
        return float(frame["x"].corr(frame["y"]) ** 2)
    return float(frame.groupby("x")["y"].transform("mean").var() / frame["y"].var())


def _repeats(column: Surveyed, target: Surveyed) -> bool:
    if (
        column.kind != "number"
        or _SIZE.search(column.words)
        or _quantity(column) not in (None, _quantity(target))
    ):
        return False
    near = (column.values - target.values).abs() <= 0.2 * target.values.abs()
    return bool(near.sum() > 0.9 * column.values.count() and _strength(column, target) > 0.9)


def _leak(column: Surveyed, target: Surveyed) -> str:
    """Why the column could not be had in the field without already knowing the answer."""
    if not column.numeric:
        return ""
    weighed = [bool(_WEIGHT.search(c.words)) or _quantity(c) == "mass" for c in (column, target)]
    if _repeats(column, target):
        return f'gives the answer away: it nearly repeats "{target.header}"'
    if all(weighed):
        return "gives the answer away: it is a weight too"
    if _DERIVED.search(column.words):
        return "may give the answer away: it looks worked out from other columns"
    return ""


def _too_good(measures: Sequence[Surveyed], target: Surveyed, leaks: Mapping[str, str]) -> list[str]:
    """Real measurements never fit exactly; a column that was worked out from the target does."""
    frame = pd.concat([column.values for column in (target, *measures)], axis=1).dropna()
    if len(frame) < 5 * frame.shape[1] or any(column.header in leaks for column in measures):
        return []
    for values in (frame.to_numpy(), np.log(frame[frame > 0].dropna().to_numpy())):
        centred = values - values.mean(axis=0) if len(values) > len(frame) / 2 else np.zeros((1, 2))
        if _unexplained(centred) < 5e-4 * np.sum(centred[:, 0] ** 2):
            names = ", ".join(f'"{column.header}"' for column in measures)
            return [
                f'{names} give "{target.header}" almost exactly. If one was worked out from it, '
                "that gives the answer away: remove it."
            ]
    return []
