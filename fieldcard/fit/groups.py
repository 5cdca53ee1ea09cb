"""Tick boxes as the spec gives them, and the step from any tick boxes to the effects that are fitted."""

from collections.abc import Sequence

import numpy as np

from fieldcard.dataset.model import Dataset
from fieldcard.errors import InputError, did_you_mean
from fieldcard.fit.shape import Grouping
from fieldcard.rule import Adjustment, Group, Ints
from fieldcard.rule.levels import level_span, level_text
from fieldcard.spec.schema import Spec


def stated_groups(spec: Spec, index: int) -> tuple[Group, ...]:
    return tuple(Group(tuple(map(level_text, levels))) for levels in spec.adjust[index].groups or ())


def stated_baseline(spec: Spec, index: int, groups: Sequence[Group]) -> int | None:
    """The group that holds the spec's baseline level, if it names one."""
    part = spec.adjust[index]
    if part.baseline is None:
        return None
    name = level_text(part.baseline)
    found = int(Adjustment(part.column, tuple(groups), 0).groups_of([name])[0])
    if found < 0:
        levels = [level for group in groups for level in group.levels]
        raise InputError(
            f'{spec.where("adjust", index, "baseline")}: the baseline "{name}" is not among the levels of'
            f' "{part.column}". Name one that is.{did_you_mean(name, levels)}'
        )
    return found


def placed(adjustment: Adjustment, train: Dataset, place: str, cure: str) -> Ints:
    """The group of each level in the data. Every level must have one."""
    names = train.animals.levels[adjustment.column].names
    found = adjustment.groups_of(names)
    if stray := [f'"{name}"' for name, group in zip(names, found, strict=True) if group < 0]:
        listed = ", ".join(stray[:5]) + ", …" * (len(stray) > 5)
        raise InputError(
            f'{place}: "{adjustment.column}" is {listed} in some rows, which is in no group.'
            f" {cure}, or leave those rows out with `keep`."
        )
    return found


def given(spec: Spec, index: int, train: Dataset) -> Grouping:
    column, groups = spec.adjust[index].column, stated_groups(spec, index)
    place = spec.where("adjust", index, "groups")
    group_of_level = placed(Adjustment(column, groups, 0), train, place, "Add it to one")
    for number, group in enumerate(groups):
        if number not in group_of_level:
            raise InputError(
                f'{place}: no row has "{column}" in the group [{", ".join(group.levels)}], so its effect'
                " cannot be found. Remove that group, or join it to another."
            )
    return grouping(spec, index, groups, group_of_level, train)


def grouping(
    spec: Spec, index: int, groups: Sequence[Group], group_of_level: Ints, rows: Dataset, whole: bool = False
) -> Grouping:
    """A group with none of these rows takes its neighbour's effect; with no order, the baseline's."""
    column = spec.adjust[index].column
    counts = np.bincount(group_of_level[rows.animals.levels[column].codes], minlength=len(groups))
    stated = stated_baseline(spec, index, groups)
    baseline = int(np.argmax(counts)) if stated is None else stated
    filled = [int(group) for group in np.flatnonzero(counts)]
    ordered = all(level_span(level) for group in groups for level in group.levels)

    def stand_in(group: int) -> int:
        if ordered:
            return min(filled, key=lambda other: (abs(other - group), abs(other - baseline)))
        return group if counts[group] else baseline if counts[baseline] else int(np.argmax(counts))

    free = [group for group in filled if group != stand_in(baseline)]
    slots = tuple(free.index(g) if g in free else -1 for g in map(stand_in, range(len(groups))))
    return Grouping(
        Adjustment(column, tuple(groups), baseline, whole, spec.adjust[index].unit), slots, group_of_level
    )
