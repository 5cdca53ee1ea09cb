"""Join alike levels into groups, for the adjustments whose groups the spec leaves to the fit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.minimise import ROUGH
from fieldcard.fit.selection.candidates import price_group
from fieldcard.fit.selection.draft_groups import DraftGroups
from fieldcard.fit.solving import ShapeFit, solve
from fieldcard.fit.terms import Grouping, Shape
from fieldcard.rule import Floats, Loss

MAX_GROUPS = 8
MAX_FITTED = 24  # levels of one column that are fitted one by one
# A few animals count for little in the loss. They still keep their own group if they differ by more than
# the usual error, beyond doubt: this many standard errors.
BEYOND_DOUBT = 4


def merge_levels(shape: Shape, drafts: Sequence[DraftGroups], rows: Dataset, scoring: Loss) -> list[Grouping]:
    """Fit every level, then join the most alike pair for as long as that costs less than a group is worth.

    `shape` holds the curves, and the adjustments whose groups are given.
    """
    drafts = [_join_surplus_levels(shape, draft, rows, scoring) for draft in drafts]
    fine = [draft.to_grouping() for draft in drafts]
    fit = solve(replace(shape, groupings=(*shape.groupings, *fine)), rows, scoring, ROUGH)
    # Each group's effect is `picks @ numbers`, and moving the numbers by `spread @ z` costs z @ z.
    numbers, spread, loss = fit.numbers, fit.spread, fit.minimum.loss
    picks, start = [], shape.size
    for grouping in fine:
        picks.append(grouping.effect_matrix @ np.eye(grouping.size, len(numbers), start))
        start += grouping.size
    usual = _find_usual_error(fit)
    while True:
        joins = [
            (*join, column)
            for column, (draft, pick) in enumerate(zip(drafts, picks, strict=True))
            if (join := _find_cheapest_join(draft, pick @ numbers, pick @ spread, loss, usual))
        ]
        if not joins:
            return [draft.to_grouping() for draft in drafts]
        _, first, second, column = min(joins)
        difference = picks[column][first] - picks[column][second]
        axis = difference @ spread
        numbers = numbers - spread @ axis * (difference @ numbers) / (axis @ axis)
        spread = spread - np.outer(spread @ axis, axis) / (axis @ axis)
        drafts[column] = drafts[column].join(first, second)
        picks[column] = np.delete(picks[column], second, axis=0)


def _join_surplus_levels(shape: Shape, draft: DraftGroups, rows: Dataset, scoring: Loss) -> DraftGroups:
    """Join the levels whose animals miss by much the same, since hundreds of farms are slow to fit."""
    if draft.ordered or len(draft.members) <= MAX_FITTED:
        return draft
    misses = solve(shape, rows, scoring, ROUGH).minimum.residuals
    groups = draft.to_grouping().find_groups(rows)
    means = np.bincount(groups, misses) / np.bincount(groups)
    bins = np.digitize(means, np.linspace(means.min(), means.max(), MAX_FITTED + 1)[1:-1])
    alike = ([draft.members[group] for group in np.flatnonzero(bins == b)] for b in np.unique(bins))
    return replace(draft, members=tuple(sorted(tuple(sorted(chain(*members))) for members in alike)))


def _find_usual_error(fit: ShapeFit) -> float:
    """Return the typical miss, on the scale of the effects."""
    applied = fit.design.indicators.sum(axis=0)
    slopes = fit.minimum.jacobian[fit.shape.base_size :].sum(axis=0)[applied > 0] / applied[applied > 0]
    return float(np.sqrt(fit.minimum.loss / np.mean(slopes**2)))


def _find_cheapest_join(
    draft: DraftGroups, effects: Floats, spread: Floats, loss: float, usual: float
) -> tuple[float, int, int] | None:
    """Return the log of the cheapest join's cost, and its two groups; or None if no join is worth making."""
    if len(effects) <= 2:
        return None
    rows = int(draft.counts.sum())
    order = np.arange(len(effects)) if draft.ordered else np.argsort(effects, kind="stable")
    first, second = order[:-1], order[1:]
    gaps = effects[first] - effects[second]
    costs = gaps**2 / np.sum((spread[first] - spread[second]) ** 2, axis=1) / max(loss, 1e-18)
    stark = (np.abs(gaps) > usual) & (costs * rows > BEYOND_DOUBT**2)
    # Levels sorted by their own noise always seem to differ: by about a row's loss for each level.
    levels = np.array([0 if draft.ordered else len(members) - 1 for members in draft.members])
    cheap = costs < price_group(rows) + (levels[first] + levels[second]) / rows
    allowed = (cheap & ~stark) | (len(effects) > MAX_GROUPS)
    if not allowed.any():
        return None
    ranks = np.round(np.log(np.maximum(costs, 1e-12)), 6)
    best = int(np.argmin(np.where(allowed, ranks, np.inf)))
    low, high = sorted((int(first[best]), int(second[best])))
    return float(ranks[best]), low, high
