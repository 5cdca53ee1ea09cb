"""Notice two measures that were typed in each other's columns. A fit to them passes every gate."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np

from fieldcard.rule import Floats
from fieldcard.rule.units import comparable
from fieldcard.shell_quoting import write_option

_CLEARLY_LARGER = np.log(1.05)
_BEYOND_LUCK = 3  # standard errors
_LEAST_ROWS = 10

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
