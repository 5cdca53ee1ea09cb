"""Find rows that repeat other rows, exactly or nearly, where no column names the animals.

Coarse measures tie by chance. So likenesses are counted against those in a shuffled herd, which has the same
measures and the same weights, related as closely, but in which no animal recurs.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fieldcard.rule import Floats, Ints

_TIMES_CHANCE = 2.5  # likenesses must be this many times as common as in the shuffled herd
_MOST_PAIRED = 1500  # rows, for comparing each with every other
_MOST_FITTED = 5000  # rows
_CLOSENESSES = (1, 0.5, 0.25)  # times the usual slack between two measurements of one animal
_WIDEST = 2  # the same, for rows whose places show that they are of one animal
_RUN = 5  # rows in sequence that show a pasted block


class BodySizes:
    """This holds the target and the measures of each row, with the target first."""

    def __init__(self, values: Floats) -> None:
        scaled = np.column_stack([np.log(column) if column.min() > 0 else column for column in values.T])
        measures = (scaled[:, 1:] - scaled[:, 1:].mean(axis=0)) / (scaled[:, 1:].std(axis=0) + 1e-12)
        sample = np.random.RandomState(0).permutation(len(values))[:_MOST_FITTED]
        curved = len(np.unique(values[sample], axis=0)) > 15 * values.shape[1]
        basis = np.column_stack([np.ones(len(values)), measures, *([measures**2] if curved else [])])
        self.values, self.scaled = values, scaled
        self.residuals = scaled[:, 0] - basis @ np.linalg.lstsq(basis[sample], scaled[sample, 0])[0]
        # Each factor turns a relative difference into its scaled column's own terms.
        self.scales = np.where(values.min(axis=0) > 0, 1, np.abs(values).mean(axis=0))

    def shuffle_target(self, seed: int) -> Floats:
        """Shuffle the targets, by swapping residuals among animals of about the same size."""
        count, fitted = len(self.values), self.scaled[:, 0] - self.residuals
        order = np.argsort(fitted, kind="stable")
        bands = np.arange(count) * np.clip(count // 100, 1, 50) // count
        swapped = np.argsort(bands + np.random.RandomState(seed).random_sample(count))
        ranked = order[np.argsort(fitted[order] + self.residuals[order[swapped]], kind="stable")]
        target = np.empty(count)
        target[ranked] = np.sort(self.scaled[:, 0])
        return target


def find_copies(sizes: BodySizes) -> Ints | None:
    """Number the rows so that copies share a number. Return None if chance explains every likeness."""
    measures = _number_rows(sizes.values[:, 1:])
    exact = _number_rows(np.column_stack([measures, sizes.values[:, 0]]))
    counts = np.bincount(exact)
    if np.gcd.reduce(counts) > 1 or (len(counts) <= 12 and counts.min() > 1):
        return exact
    shuffled = [sizes.shuffle_target(seed) for seed in range(int(np.clip(20_000 // len(exact), 1, 8)))]
    by_chance = np.mean([_count_ties(_number_rows(np.column_stack([measures, t]))) for t in shuffled])
    found = [(_count_excess(_count_ties(exact), float(by_chance), len(exact)), exact)]
    found += _find_near_copies(sizes, shuffled)
    excess, groups = max(found, key=lambda candidate: candidate[0])
    return pd.factorize(groups)[0] if excess > 0 else _find_pasted_blocks(exact)


def is_sorted(values: Floats, share: float) -> bool:
    """Tell whether at least this share of the changes from row to row go one way."""
    steps = np.diff(values)
    return bool(max((steps > 0).sum(), (steps < 0).sum()) >= share * np.count_nonzero(steps))


def _number_rows(values: Floats | Ints) -> Ints:
    return np.asarray(pd.DataFrame(values).groupby(list(range(values.shape[1]))).ngroup(), np.intp)


def _count_ties(groups: Ints) -> int:
    counts = np.bincount(groups)
    return int((counts * (counts - 1) // 2).sum())


def _count_excess(pairs: int, by_chance: float, rows: int) -> float:
    """Count the like pairs beyond what chance could give. Too few to matter count as none."""
    excess = pairs - _TIMES_CHANCE * by_chance
    return excess if excess >= max(6, 0.02 * rows) else 0


def _find_near_copies(sizes: BodySizes, shuffled: list[Floats]) -> Iterator[tuple[float, Ints]]:
    """Yield the excess of like pairs, and their groups, for each way of pairing rows that shows one."""
    count = len(sizes.values)
    # Two measurements of one animal differ by little beside the herd's spread, and by a few percent at most.
    spread = np.array([1.5 * np.median(np.abs(sizes.residuals)), *sizes.scaled[:, 1:].std(axis=0)])
    slack = np.minimum(0.4 * spread, 0.04 * sizes.scales) + 1e-12
    scaled, targets = sizes.scaled / slack, np.array([sizes.scaled[:, 0], *shuffled]) / slack[0]

    def compare(first: Ints, second: Ints) -> tuple[Ints, Ints, Floats]:
        """Return the pairs with like measures, and how far apart each is: truly, then in each shuffle."""
        for column in scaled.T[1:]:
            near = np.abs(column[first] - column[second]) <= _WIDEST
            first, second = first[near], second[near]
        apart = np.abs(scaled[first, 1:] - scaled[second, 1:]).max(axis=1, initial=0)
        return first, second, np.maximum(apart, np.abs(targets[:, first] - targets[:, second]))

    # An animal's next row may be just below, or in the next round of the whole herd, unless rows are sorted.
    lags = [1, *(count // rounds for rounds in range(2, 7) if count % rounds == 0 and count > rounds)]
    for lag in () if any(is_sorted(column, 0.85) for column in sizes.values.T) else lags:
        first, second, apart = compare(np.arange(count - lag), np.arange(lag, count))
        # Animals of one batch are alike too, but then so are rows a little further on.
        further = lag + min(25, count // 4)
        batch = compare(np.arange(count - lag), np.arange(further, count + further - lag) % count)[2][0]
        for closeness in _CLOSENESSES:
            like, *chance = (apart <= closeness).sum(axis=1).tolist()
            expected = max(0.5 * float(np.mean(chance)), float((batch <= closeness).sum()))
            if like >= 0.15 * count and (excess := _count_excess(like, expected, count)):
                yield excess, join_pairs(count, first[apart[0] <= _WIDEST], second[apart[0] <= _WIDEST])
    if count <= _MOST_PAIRED:
        first, second, apart = compare(*np.triu_indices(count, 1))
        for closeness in _CLOSENESSES:
            like, *chance = (apart <= closeness).sum(axis=1).tolist()
            expected = float(np.mean(chance))
            if like > max(0.1 * count, 1.5 * expected, expected + 5 * (expected + 2) ** 0.5):
                groups = join_pairs(count, first[apart[0] <= closeness], second[apart[0] <= closeness])
                # In a crowded herd, chains of chance likenesses would join animals that are not alike.
                firsts = np.unique(groups, return_index=True)[1][groups]
                if np.mean(np.abs(scaled - scaled[firsts]).max(axis=1) > 3 * closeness) < 0.03:
                    yield max(_count_excess(like, expected, count), closeness), groups


def join_pairs(count: int, first: Ints, second: Ints) -> Ints:
    """Give one number to all that a chain of pairs connects, counting from 0 in order of appearance."""
    # These are late, since the import takes longer than most fits, and most files have nothing to join.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.intp)


def _find_pasted_blocks(exact: Ints) -> Ints | None:
    """Join runs of rows that come again in the same order, which chance does not do even to coarse rows."""
    count = len(exact)
    if count - exact.max() <= _RUN:
        return None
    runs = np.lib.stride_tricks.sliding_window_view(exact, _RUN)
    counts = np.bincount(exact)[runs]
    # Sorting puts chance ties side by side, so a run must change from row to row.
    varied = (np.diff(runs, axis=1) != 0).sum(axis=1) >= _RUN - 2
    unlikely = ((counts - 1) / count).prod(axis=1) * count**2 < 1e-3
    starts = np.flatnonzero(varied & unlikely & (counts > 1).all(axis=1))
    _, first, inverse = np.unique(_number_rows(runs[starts]), return_index=True, return_inverse=True)
    originals = starts[first][inverse]
    again = originals != starts
    if not again.any():
        return None
    one, other = ((rows[again, None] + np.arange(_RUN)).ravel() for rows in (originals, starts))
    return join_pairs(count, one, other)
