"""Tick boxes for the adjustments whose groups the spec leaves to the fit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.selection.effort import price_box
from fieldcard.fit.selection.level_groups import LevelGroups
from fieldcard.fit.solving import ROUGH, Fit, solve
from fieldcard.fit.terms import Effects, Shape
from fieldcard.rule import Floats
from fieldcard.spec.schema import Spec

MAX_GROUPS = 8
MAX_FITTED = 24  # levels of one column that are fitted one by one
# A few animals count for little in the loss. They still keep their own box if they differ by more than
# the usual error, beyond doubt: this many standard errors.
SURE = 4


def merge_levels(spec: Spec, shape: Shape, partitions: Sequence[LevelGroups], rows: Dataset) -> list[Effects]:
    """Fit every level, then join the most alike pair for as long as that costs less than a row is worth.

    `shape` holds the curves, and the adjustments whose groups are given.
    """
    partitions = [_narrowed(spec, shape, partition, rows) for partition in partitions]
    fine = [partition.grouping(spec, rows) for partition in partitions]
    fit = solve(replace(shape, groupings=(*shape.groupings, *fine)), rows, spec.model.scoring, ROUGH)
    # Each group's effect is `picks @ numbers`, and moving the numbers by `spread @ z` costs z @ z.
    numbers, spread, loss = fit.numbers, fit.spread(), fit.minimum.loss
    picks, start = [], shape.size
    for grouping in fine:
        slots = np.array(grouping.slots)[:, None]
        picks.append(((np.arange(len(numbers)) == start + slots) & (slots >= 0)).astype(float))
        start += grouping.size
    usual = _usual_error(fit)
    while True:
        offers = [
            (*offer, column)
            for column, (partition, pick) in enumerate(zip(partitions, picks, strict=True))
            if (offer := _cheapest(partition, pick @ numbers, pick @ spread, loss, usual))
        ]
        if not offers:
            return [partition.grouping(spec, rows) for partition in partitions]
        _, first, second, column = min(offers)
        difference = picks[column][first] - picks[column][second]
        axis = difference @ spread
        numbers = numbers - spread @ axis * (difference @ numbers) / (axis @ axis)
        spread = spread - np.outer(spread @ axis, axis) / (axis @ axis)
        partitions[column] = partitions[column].joined(first, second)
        picks[column] = np.delete(picks[column], second, axis=0)


def _narrowed(spec: Spec, shape: Shape, partition: LevelGroups, rows: Dataset) -> LevelGroups:
    """Hundreds of farms are slow to fit, so those whose animals miss by much the same are joined first."""
    if partition.ordered or len(partition.members) <= MAX_FITTED:
        return partition
    misses = solve(shape, rows, spec.model.scoring, ROUGH).minimum.residuals
    groups = partition.grouping(spec, rows).groups(rows)
    means = np.bincount(groups, misses) / np.bincount(groups)
    bins = np.digitize(means, np.linspace(means.min(), means.max(), MAX_FITTED + 1)[1:-1])
    alike = ([partition.members[group] for group in np.flatnonzero(bins == b)] for b in np.unique(bins))
    return replace(partition, members=tuple(sorted(tuple(sorted(chain(*cells))) for cells in alike)))


def _usual_error(fit: Fit) -> float:
    """On the scale of the effects."""
    ticks = fit.design.ticks.sum(axis=0)
    slopes = fit.minimum.jacobian[fit.shape.base_size :].sum(axis=0)[ticks > 0] / ticks[ticks > 0]
    return float(np.sqrt(fit.minimum.loss / np.mean(slopes**2)))


def _cheapest(
    partition: LevelGroups, effects: Floats, spread: Floats, loss: float, usual: float
) -> tuple[float, int, int] | None:
    """The cost of the best pair to join, and the pair; None if every group has earned its row."""
    if len(effects) <= 2:
        return None
    rows = int(partition.counts.sum())
    order = np.arange(len(effects)) if partition.ordered else np.argsort(effects, kind="stable")
    first, second = order[:-1], order[1:]
    gaps = effects[first] - effects[second]
    costs = gaps**2 / np.sum((spread[first] - spread[second]) ** 2, axis=1) / max(loss, 1e-18)
    stark = (np.abs(gaps) > usual) & (costs * rows > SURE**2)
    # Levels sorted by their own noise always seem to differ: by about a row's loss for each level.
    levels = np.array([0 if partition.ordered else len(cells) - 1 for cells in partition.members])
    allowed = (costs < price_box(rows) + (levels[first] + levels[second]) / rows) & ~stark | (
        len(effects) > MAX_GROUPS
    )
    if not allowed.any():
        return None
    ranks = np.round(np.log(np.maximum(costs, 1e-12)), 6)
    best = int(np.argmin(np.where(allowed, ranks, np.inf)))
    low, high = sorted((int(first[best]), int(second[best])))
    return float(ranks[best]), low, high
