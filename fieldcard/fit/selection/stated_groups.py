"""Read the groups that a spec states, and turn any tick boxes into a Grouping that can be fitted."""

from dataclasses import replace

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import build_stated_boxes
from fieldcard.errors import InputError, Place, did_you_mean
from fieldcard.fit.terms import Grouping
from fieldcard.rule import Adjustment, Ints
from fieldcard.rule.levels import level_key, level_text
from fieldcard.spec import Spec


def find_stated_baseline(spec: Spec, index: int, boxes: Adjustment) -> int | None:
    part = spec.adjust[index]
    if part.baseline is None:
        return None
    name = level_text(part.baseline)
    found = int(boxes.groups_of([name])[0])
    if found < 0:
        cause = f'the baseline "{name}" is not among the levels of "{part.column}".'
        cure = f"Name one that is.{did_you_mean(name, boxes.levels)}"
        raise InputError.of("unknown baseline", cause, cure, spec.where("adjust", index, "baseline"))
    return found


def assign_levels(adjustment: Adjustment, train: Dataset, place: Place, cure: str) -> Ints:
    """Return the group of each level in the data, and refuse a level that has none."""
    names = train.animals.levels[adjustment.column].names
    found = adjustment.groups_of(names)
    if stray := [f'"{name}"' for name, group in zip(names, found, strict=True) if group < 0]:
        listed = ", ".join(stray[:5]) + ", …" * (len(stray) > 5)
        cause = f'"{adjustment.column}" is {listed} in some rows, which is in no group.'
        raise InputError.of("ungrouped level", cause, f"{cure}, or leave those rows out with `keep`.", place)
    return found


def make_stated_grouping(spec: Spec, index: int, train: Dataset) -> Grouping:
    """Check the stated groups against the data, and keep those that hold some of these rows."""
    boxes, place = build_stated_boxes(spec.adjust[index]), spec.where("adjust", index, "groups")
    assert boxes
    column, group_of_level = boxes.column, assign_levels(boxes, train, place, "Add it to one")
    for number, group in enumerate(boxes.groups):
        if number not in group_of_level:
            levels = ", ".join(group.levels)
            cause = f'no row has "{column}" in the group [{levels}], so its effect cannot be found.'
            raise InputError.of("empty group", cause, "Remove that group, or join it to another.", place)
    filled = np.unique(group_of_level[train.animals.levels[column].codes])
    renumbered = np.full(len(boxes.groups), -1)
    renumbered[filled] = np.arange(len(filled))
    boxes = replace(boxes, groups=tuple(boxes.groups[group] for group in filled))
    return make_grouping(spec, index, boxes, renumbered[group_of_level], train)


def make_grouping(spec: Spec, index: int, boxes: Adjustment, group_of_level: Ints, rows: Dataset) -> Grouping:
    """Make the stated baseline's group the baseline, or else the commonest. Each group must hold rows."""
    part, levels = spec.adjust[index], rows.animals.levels[boxes.column]
    boxes = replace(boxes, unit=rows.level_units.get(part.column, part.unit))
    ungrouped = {level_key(levels.names[level]) for level in np.flatnonzero(group_of_level < 0)}
    if part.groups:
        ungrouped = set(map(level_key, part.listed)) - set(map(level_key, boxes.levels))
    lost = part.baseline is not None and level_key(part.baseline) in ungrouped
    stated = None if lost else find_stated_baseline(spec, index, boxes)
    baseline = int(np.argmax(np.bincount(group_of_level[levels.codes]))) if stated is None else stated
    return Grouping(replace(boxes, baseline=baseline), group_of_level)
