"""Find levels that too few animals share to be judged. They get no tick box, and so no estimate."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from fieldcard.dataset.dataset import LISTED_ROWS, Dataset, LeftOut
from fieldcard.dataset.reading.levels import select_levels
from fieldcard.errors import InputError
from fieldcard.rule import Adjustment, Animals, Floats, Group, Ints, Levels, Mask, Measure
from fieldcard.rule.digits import significant
from fieldcard.rule.levels import level_span, level_text
from fieldcard.spec.columns import AdjustSpec
from fieldcard.spec.schema import Spec

LEAST_ANIMALS = 5
SMALL_HERD, LEAST_IN_SMALL_HERD = 60, 3
MAX_CODES = 10  # a column with more numbers than this is a quantity, not a set of codes
MAX_CODES_WITH_UNIT = 3
MOST_LOST_TO_OPTIONAL = 0.2  # of the rows; beyond it the adjustment goes, and the rows stay
MOST_LOST = 0.5
NO_EFFECT = 0.01  # of the loss, which is under half of what the fit asks an adjustment to save


def leave_out_rare_levels(spec: Spec, dataset: Dataset) -> Dataset:
    """Return the dataset without the rows of rare levels, which are counted in `left_out`.

    Only a fit finds effects, so a formula or a recalibrated rule keeps every row.
    """
    if spec.model.formula or spec.model.recalibrate:
        return dataset
    least = count_animals_needed(dataset)
    while True:  # the rows that one column loses can make a level of another rare
        before = len(dataset)
        for index, part in enumerate(spec.adjust):
            levels = dataset.animals.levels[part.column]
            rare = find_rare_levels(part, dataset, least)[levels.codes]
            if not rare.any() or (part.optional and not _is_worth_the_rows(dataset, levels.codes, rare)):
                continue
            if rare.mean() > MOST_LOST:
                cause = (
                    f"in {rare.sum():,} of {len(rare):,} rows, fewer than {least} animals share the level of "
                    f'"{part.column}", which is too few to judge it.'
                )
                cure = "Join its levels with `groups`, remove this adjustment, or measure more animals."
                raise InputError.of("rare levels", cause, cure, spec.where("adjust", index))
            dataset = _leave_out(dataset, part, rare, least)
        if len(dataset) == before:
            return dataset


def count_animals_needed(rows: Dataset) -> int:
    return LEAST_IN_SMALL_HERD if rows.count_animals() < SMALL_HERD else LEAST_ANIMALS


def find_rare_levels(part: AdjustSpec, rows: Dataset, least: int) -> Mask:
    """Say of each level whether it has fewer than `least` animals, counting those of its stated group."""
    levels = rows.animals.levels[part.column]
    if boxes := build_stated_boxes(part):
        group = boxes.groups_of(levels.names)
        counts = _count_animals(group[levels.codes] + 1, len(boxes.groups) + 1, rows)
        return np.asarray((counts[group + 1] < least) & (group >= 0))  # the fit reports a level in no group
    counts = _count_animals(levels.codes, len(levels.names), rows)
    if (numbers := quantities(part, levels)) is not None:
        return _find_beyond_gap(numbers, counts, least) | _find_beyond_gap(-numbers, counts, least)
    rare = counts < least
    order = find_scale_order(levels)
    if order is not None and not rare.all() and count_animals_needed(rows) == LEAST_IN_SMALL_HERD:
        # A small herd is thin all along a scale, and a score between two judged ones is bounded by them.
        judged = np.flatnonzero(~rare[order])
        rare[order[judged[0] : judged[-1]]] = False
    return rare


def build_stated_boxes(part: AdjustSpec) -> Adjustment | None:
    """Return the tick boxes that a spec lists in `groups`, with no effects yet."""
    groups = tuple(Group(tuple(map(level_text, group))) for group in part.groups or ())
    return Adjustment(part.column, groups, 0, unit=part.unit) if groups else None


def quantities(part: AdjustSpec, levels: Levels) -> Floats | None:
    """Return each level's number if the column is a quantity to cut into bands, and otherwise None."""
    many = len(levels.names) > (MAX_CODES_WITH_UNIT if part.unit else MAX_CODES)
    return _parse_numbers(levels.names) if many and not part.groups else None


def find_scale_order(levels: Levels) -> Ints | None:
    """Return the levels from lowest to highest, or None if they are words."""
    spans = [span for span in map(level_span, levels.names) if span]
    order = sorted(range(len(spans)), key=spans.__getitem__)
    return np.array(order, np.intp) if len(spans) == len(levels.names) else None


@lru_cache(maxsize=8)  # every fold asks again, and there may be a name for each row
def _parse_numbers(names: tuple[str, ...]) -> Floats | None:
    try:
        numbers = np.array([float(name) for name in names])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _count_animals(codes: Ints, size: int, rows: Dataset) -> Ints:
    if rows.individuals is not None:
        codes = np.unique(rows.individuals * size + codes) % size
    return np.bincount(codes, minlength=size)


def _find_beyond_gap(numbers: Floats, counts: Ints, least: int) -> Mask:
    """Find the highest numbers, if they are too few to judge and a wide gap parts them from the rest."""
    values = np.sort(np.repeat(numbers, counts))
    if len(values) <= 2 * least:
        return np.zeros(len(numbers), bool)
    span = (values[-least] - values[least - 1]) * (1 + 20 / len(values))  # few animals leave gaps by chance
    below, above = values[-least:-1], values[len(values) - least + 1 :]
    # A foal is only a year or two from the youngest adult, but less than half its age.
    doubles = np.maximum(np.abs(below), np.abs(above)) > 2 * np.minimum(np.abs(below), np.abs(above))
    wide = above - below > np.where(doubles, 0.1, 0.25) * span
    return np.asarray(numbers > below[wide].min(initial=np.inf))


def _is_worth_the_rows(dataset: Dataset, codes: Ints, rare: Mask) -> bool:
    """Say whether the fit might keep an optional adjustment, judging by a plane through the rows."""
    if rare.mean() > MOST_LOST_TO_OPTIONAL:
        return False
    columns = [np.log(x) if x.min() > 0 else x for x in (dataset.actual, *dataset.animals.measures.values())]
    losses = []
    for level in (np.zeros_like(codes), np.unique(codes, return_inverse=True)[1]):
        y, *x = (column - (np.bincount(level, column) / np.bincount(level))[level] for column in columns)
        design = np.column_stack(x)
        misses = y - design @ np.linalg.lstsq(design, y)[0]
        losses.append(np.sum(misses**2) / max(len(y) - level.max(), 1))
    return bool(losses[1] < (1 - NO_EFFECT) * losses[0])


def _leave_out(dataset: Dataset, part: AdjustSpec, rare: Mask, least: int) -> Dataset:
    levels = dataset.animals.levels[part.column]
    names = [f'"{levels.names[code]}"' for code in np.unique(levels.codes[rare])]
    listed = " or ".join(names) if len(names) <= 3 else f"{', '.join(names[:3])} or {len(names) - 3:,} more"
    reason = f"{part.column} is {listed}, too rare to judge (under {least} animals)"
    counted = LeftOut(reason, int(rare.sum()), tuple(dataset.rows[rare][:LISTED_ROWS].tolist()))
    kept = dataset.take(~rare)
    all_levels = dict(kept.animals.levels)
    if quantities(part, levels) is not None:  # bands reach as far as the names do
        all_levels[part.column] = select_levels(levels, np.flatnonzero(~rare))
    measures = tuple(_narrow_range(measure, dataset, kept) for measure in dataset.measures)
    animals = Animals(kept.animals.measures, all_levels)
    return replace(kept, measures=measures, animals=animals, left_out=(*dataset.left_out, counted))


def _narrow_range(measure: Measure, dataset: Dataset, kept: Dataset) -> Measure:
    """Move in each end of the valid range that only the rows left out reached."""
    old, new = (rows.animals.measures[measure.column] for rows in (dataset, kept))
    low, high, step = measure.low, measure.high, measure.step
    if new.min() > old.min():
        low = max(low, significant(np.floor(new.min() / step + 1e-9) * step, 12))
    if new.max() < old.max():
        high = min(high, significant(np.ceil(new.max() / step - 1e-9) * step, 12))
    return replace(measure, low=low, high=high) if low < high else measure
