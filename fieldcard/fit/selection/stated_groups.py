"""Tick boxes as the spec gives them, and the step from any tick boxes to the effects that are fitted."""

from collections.abc import Sequence

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError, did_you_mean
from fieldcard.fit.terms import Effects
from fieldcard.rule import Adjustment, Group, Ints
from fieldcard.rule.levels import level_key, level_text
from fieldcard.spec.schema import Spec


def groups_from_spec(spec: Spec, index: int) -> tuple[Group, ...]:
    return tuple(Group(tuple(map(level_text, levels))) for levels in spec.adjust[index].groups or ())


def find_stated_baseline(spec: Spec, index: int, groups: Sequence[Group]) -> int | None:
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


def assign_levels(adjustment: Adjustment, train: Dataset, place: str, cure: str) -> Ints:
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


def effects_from_spec(spec: Spec, index: int, train: Dataset) -> Effects:
    column, groups = spec.adjust[index].column, groups_from_spec(spec, index)
    place = spec.where("adjust", index, "groups")
    group_of_level = assign_levels(Adjustment(column, groups, 0), train, place, "Add it to one")
    for number, group in enumerate(groups):
        if number not in group_of_level:
            raise InputError(
                f'{place}: no row has "{column}" in the group [{", ".join(group.levels)}], so its effect'
                " cannot be found. Remove that group, or join it to another."
            )
    # A group that these rows lack gets no box.
    filled = np.unique(group_of_level[train.animals.levels[column].codes])
    box_of_group = np.full(len(groups), -1)
    box_of_group[filled] = np.arange(len(filled))
    return make_effects(spec, index, [groups[group] for group in filled], box_of_group[group_of_level], train)


def make_effects(
    spec: Spec, index: int, groups: Sequence[Group], group_of_level: Ints, rows: Dataset, whole: bool = False
) -> Effects:
    """Each group must hold some of the rows. A stated baseline that has no box gives way to the commonest."""
    part = spec.adjust[index]
    levels = rows.animals.levels[part.column]
    unboxed = {level_key(levels.names[level]) for level in np.flatnonzero(group_of_level < 0)}
    if part.groups:
        unboxed = set(map(level_key, part.listed)) - {level_key(n) for group in groups for n in group.levels}
    lost = part.baseline is not None and level_key(part.baseline) in unboxed
    stated = None if lost else find_stated_baseline(spec, index, groups)
    baseline = int(np.argmax(np.bincount(group_of_level[levels.codes]))) if stated is None else stated
    slots = tuple(-1 if group == baseline else group - (group > baseline) for group in range(len(groups)))
    unit = rows.level_units.get(part.column, part.unit)
    return Effects(Adjustment(part.column, tuple(groups), baseline, whole, unit), slots, group_of_level)
