"""Notice measures that are in each other's columns, or taken at other landmarks. Both pass every gate."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np

from fieldcard.dataset.reading.header_words import SIZE, split_words
from fieldcard.rule import Floats
from fieldcard.rule.units import comparable
from fieldcard.shell_quoting import write_option

_CLEARLY_LARGER = np.log(1.05)
_BEYOND_LUCK = 3  # standard errors
_LEAST_ROWS = 10
USUAL_FACTOR = 1.25  # a formula is within this of most herds' weights
# A scale past this, either way, is nearer to pounds for kilograms than to another breed.
LIKE_ANOTHER_UNIT = 1.6
_AROUND = re.compile("circumf|circonf|perimet")

Measures = Mapping[str, Floats]


def list_swappable(target_unit: str, units: Mapping[str, str]) -> list[str]:
    """List the measures that are lengths, if they all have one unit and the target is a weight."""
    lengths = {column: unit for column, unit in units.items() if comparable(unit, "cm")}
    return list(lengths) if comparable(target_unit, "kg") and len(set(lengths.values())) == 1 else []


def find_swapped_pair(
    actual: Floats,
    sizes: Measures,
    ranges: Mapping[str, tuple[float, float] | None],
    estimate: Callable[[Measures], Floats] | None,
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


def find_better_column(
    actual: Floats,
    sizes: Measures,
    spare: Measures,
    ranges: Mapping[str, tuple[float, float] | None],
    estimate: Callable[[Measures], Floats] | None,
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
    """Tell whether both are lengths, for example. A height may suit a formula by chance."""
    one, other = (SIZE.search(_AROUND.sub("girth", split_words(text))) for text in (name, header))
    return bool(one and other and one[0] == other[0])


def explain_better_column(flag: str, name: str, used: str, better: str) -> tuple[str, ...]:
    return (
        f'"{used}" does not suit the card\'s {name}, as if measured at other landmarks. "{better}" does.',
        f"If that was measured as the card shows, add: {write_option(flag, name, better)}",
        f'Only if you are sure of "{used}", add: {write_option(flag, name, used)}',
    )


def describe_swap(names: Sequence[str], headers: Sequence[str]) -> str:
    return (
        f'"{headers[0]}" looks like the card\'s {names[1]}, and "{headers[1]}" like its {names[0]}. '
        "The columns may be swapped, or the animals measured at other landmarks."
    )


def explain_swap(flag: str, names: Sequence[str], headers: Sequence[str]) -> tuple[str, ...]:
    options = " ".join(write_option(flag, *pair) for pair in zip(names, headers, strict=True))
    return (
        describe_swap(names, headers),
        "If they are swapped, exchange the two headers in the file.",
        f"Only if you are sure that they are right, add: {options}",
    )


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
