"""Notice measures that are in each other's columns, or taken at other landmarks. Both pass every gate."""

import re
from collections.abc import Callable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from fieldcard.dataset.reading.header_words import SIZE, split_words
from fieldcard.errors import Problem
from fieldcard.rule import Floats
from fieldcard.rule.units import comparable

_CLEARLY_LARGER = np.log(1.05)
_BEYOND_LUCK = 3  # standard errors
_LEAST_ROWS = 10
USUAL_FACTOR = 1.25  # a formula is within this of most herds' weights
# A scale past this, either way, is nearer to pounds for kilograms than to another breed.
LIKE_ANOTHER_UNIT = 1.6
_AROUND = re.compile("circumf|circonf|perimet")

Measures = Mapping[str, Floats]
Ranges = Mapping[str, tuple[float, float] | None]
Estimate = Callable[[Measures], Floats] | None


class WrongColumns(NamedTuple):
    """These sizes of a card seem to be read from the wrong columns."""

    names: tuple[str, ...]  # one if a spare column suits it better, or two that seem swapped
    doubt: Problem
    override: Problem  # how the user can insist on the columns as they are


def list_swappable(target_unit: str, units: Mapping[str, str]) -> list[str]:
    """List the measures that are lengths, if they all have one unit and the target is a weight."""
    lengths = {column: unit for column, unit in units.items() if comparable(unit, "cm")}
    return list(lengths) if comparable(target_unit, "kg") and len(set(lengths.values())) == 1 else []


def find_wrong_columns(
    actual: Floats,
    sizes: Measures,
    spare: Measures,
    ranges: Ranges,
    estimate: Estimate,
    titles: Mapping[str, tuple[str, str]],
    keyword: str,
) -> WrongColumns | None:
    """Find a size that a `spare` column would suit better, or else two sizes that seem swapped.

    `titles` holds each size's label and header. `keyword` is the option by which the user names a column.
    """
    names: tuple[str, ...] | None
    if better := _find_better_column(actual, sizes, spare, ranges, estimate):
        names, (label, used), other = better[:1], titles[better[0]], better[1]
        cause = f'"{used}" does not suit the card\'s {label}, as if taken at other landmarks. "{other}" does.'
        cure = "If that was measured as the card shows, use it."
        doubt = Problem("better column", cause, cure, options={keyword: {label: other}})
    elif names := find_swapped_pair(actual, sizes, ranges, estimate):
        (first, one), (second, other) = (titles[name] for name in names)
        cause = (
            f'"{one}" looks like the card\'s {second}, and "{other}" like its {first}. '
            "The columns may be swapped, or the animals measured at other landmarks."
        )
        doubt = Problem("swapped columns", cause, "If they are swapped, exchange the two headers.")
    else:
        return None
    cause = "Only if you are sure of the columns as they are, say so."
    columns = dict(titles[name] for name in names)
    return WrongColumns(names, doubt, Problem("override", cause, options={keyword: columns}))


def find_swapped_pair(
    actual: Floats, sizes: Measures, ranges: Ranges, estimate: Estimate
) -> tuple[str, str] | None:
    """Return two of these sizes, which share a unit, if the weights or the card's ranges reverse them."""
    # Copies of a row are no further evidence.
    rows = np.unique(np.column_stack([actual, *sizes.values()]), axis=0, return_index=True)[1]
    if len(rows) < _LEAST_ROWS:
        return None
    with np.errstate(all="ignore"):
        for one, other in combinations(sizes, 2):
            swapped = {**sizes, one: sizes[other], other: sizes[one]}
            if _is_reversed(sizes[one], sizes[other], ranges[one], ranges[other]) or (
                estimate and _scatters_less(np.log(actual / [estimate(sizes), estimate(swapped)])[:, rows])
            ):
                return one, other
    return None


def _find_better_column(
    actual: Floats, sizes: Measures, spare: Measures, ranges: Ranges, estimate: Estimate
) -> tuple[str, str] | None:
    """Return a size that does not suit the card, and the header of a spare column of its kind that does."""

    def find_misfit(trial: Measures) -> float:
        if find_swapped_pair(actual, trial, ranges, estimate):
            return np.inf
        with np.errstate(all="ignore"):
            misses = np.log(actual / estimate(trial)) if estimate else np.zeros(1)
        return abs(float(np.median(known))) if len(known := misses[np.isfinite(misses)]) else np.inf

    pairs = [(name, header) for name in sizes for header in spare if _name_one_kind(name, header)]
    if not pairs or (own := find_misfit(sizes)) < np.log(USUAL_FACTOR):
        return None
    misfit, best = min(
        (find_misfit({**sizes, name: spare[header]}), (name, header)) for name, header in pairs
    )
    return best if misfit < np.log(LIKE_ANOTHER_UNIT if own == np.inf else USUAL_FACTOR) else None


def _name_one_kind(name: str, header: str) -> bool:
    """Tell whether both name one kind of size. A height may suit a formula for length by chance."""
    one, other = (SIZE.search(_AROUND.sub("girth", split_words(text))) for text in (name, header))
    return bool(one and other and one[0] == other[0])


def _is_reversed(
    one: Floats, other: Floats, its_range: tuple[float, float] | None, other_range: tuple[float, float] | None
) -> bool:
    """Tell whether the measure that is clearly the larger on the card is clearly the smaller here."""
    if not (its_range and other_range):
        return False
    usual, found = np.log(np.divide(sum(its_range), sum(other_range))), np.log(np.nanmedian(one / other))
    return bool(usual * found < 0 and min(abs(usual), abs(found)) > _CLEARLY_LARGER)


def _scatters_less(misses: Floats) -> bool:
    """Tell whether the second row of misses scatters clearly less than the first, whatever their bias."""
    misses = misses[:, np.isfinite(misses).all(axis=0)]
    if (count := misses.shape[1]) < _LEAST_ROWS:
        return False
    straight, swapped = np.abs(misses - np.median(misses, axis=1, keepdims=True))
    gains = straight - swapped
    return bool(gains.mean() > 1e-9 + _BEYOND_LUCK * gains.std(ddof=1) / np.sqrt(count))
