"""Groups as the spec states them, and the step from any groups to a Grouping that can be fitted."""

from collections.abc import Sequence

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError, did_you_mean
from fieldcard.fit.settings import FitSettings
from fieldcard.fit.terms import Grouping
from fieldcard.rule import Adjustment, Group, Ints
from fieldcard.rule.levels import level_key, level_text


def read_stated_groups(settings: FitSettings, index: int) -> tuple[Group, ...]:
    return tuple(Group(tuple(map(level_text, levels))) for levels in settings.adjust[index].groups or ())


def find_stated_baseline(settings: FitSettings, index: int, groups: Sequence[Group]) -> int | None:
    """Return the group that holds the spec's baseline level, if it names one."""
    part = settings.adjust[index]
    if part.baseline is None:
        return None
    name = level_text(part.baseline)
    found = int(Adjustment(part.column, tuple(groups), 0).groups_of([name])[0])
    if found < 0:
        levels = [level for group in groups for level in group.levels]
        raise InputError(
            f'{settings.where("adjust", index, "baseline")}: the baseline "{name}" is not among the levels of'
            f' "{part.column}". Name one that is.{did_you_mean(name, levels)}'
        )
    return found


def assign_levels(adjustment: Adjustment, train: Dataset, place: str, cure: str) -> Ints:
    """Return the group of each level in the data, and refuse a level that has none."""
    names = train.animals.levels[adjustment.column].names
    found = adjustment.groups_of(names)
    if stray := [f'"{name}"' for name, group in zip(names, found, strict=True) if group < 0]:
        listed = ", ".join(stray[:5]) + ", …" * (len(stray) > 5)
        raise InputError(
            f'{place}: "{adjustment.column}" is {listed} in some rows, which is in no group.'
            f" {cure}, or leave those rows out with `keep`."
        )
    return found


def make_stated_grouping(settings: FitSettings, index: int, train: Dataset) -> Grouping:
    """Check the stated groups against the data, and keep those that hold some of these rows."""
    column, groups = settings.adjust[index].column, read_stated_groups(settings, index)
    place = settings.where("adjust", index, "groups")
    group_of_level = assign_levels(Adjustment(column, groups, 0), train, place, "Add it to one")
    for number, group in enumerate(groups):
        if number not in group_of_level:
            raise InputError(
                f'{place}: no row has "{column}" in the group [{", ".join(group.levels)}], so its effect'
                " cannot be found. Remove that group, or join it to another."
            )
    filled = np.unique(group_of_level[train.animals.levels[column].codes])
    renumbered = np.full(len(groups), -1)
    renumbered[filled] = np.arange(len(filled))
    return make_grouping(
        settings, index, [groups[group] for group in filled], renumbered[group_of_level], train
    )


def make_grouping(
    settings: FitSettings,
    index: int,
    groups: Sequence[Group],
    group_of_level: Ints,
    rows: Dataset,
    whole: bool = False,
) -> Grouping:
    """Make the stated baseline's group the baseline, or else the commonest. Each group must hold rows."""
    part = settings.adjust[index]
    levels = rows.animals.levels[part.column]
    ungrouped = {level_key(levels.names[level]) for level in np.flatnonzero(group_of_level < 0)}
    if part.groups:
        ungrouped = set(map(level_key, part.listed)) - {
            level_key(n) for group in groups for n in group.levels
        }
    lost = part.baseline is not None and level_key(part.baseline) in ungrouped
    stated = None if lost else find_stated_baseline(settings, index, groups)
    baseline = int(np.argmax(np.bincount(group_of_level[levels.codes]))) if stated is None else stated
    unit = rows.level_units.get(part.column, part.unit)
    return Grouping(Adjustment(part.column, tuple(groups), baseline, whole, unit), group_of_level)
