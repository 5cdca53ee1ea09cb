"""Choose which rows train the rule, and which test it."""

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Ints

MIN_TEST_ROWS = 30  # each of another animal
FOLDS = 5


def split_dataset(dataset: Dataset, holdout: float, seed: int) -> tuple[Dataset, Dataset | None]:
    """Return training and test rows. If too few animals would be held out, every row trains."""
    order, starts = _shuffle_herds(dataset, seed)
    wanted = round((100 - holdout) / 100 * len(dataset))
    cut = starts[np.argmin(np.abs(starts - wanted))]
    held = dataset.take(order[cut:])
    if not holdout or not cut or held.count_animals() < MIN_TEST_ROWS:
        return dataset, None
    return dataset.take(order[:cut]), held


def make_folds(dataset: Dataset, count: int = FOLDS) -> list[tuple[Ints, Ints]]:
    """Return the training and held-out row indices of each fold. The spec's seed has no say in them."""
    order, starts = _shuffle_herds(dataset, 0)
    fold = np.empty(len(dataset), dtype=np.intp)
    fold[order] = (np.searchsorted(starts, np.arange(len(order)), side="right") - 1) % count
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(min(count, len(starts)))]


def _shuffle_herds(dataset: Dataset, seed: int) -> tuple[Ints, Ints]:
    """Return the rows in random order with each herd together, and where each herd starts."""
    # RandomState's stream is frozen by NumPy, so a seed gives one split in every version.
    random = np.random.RandomState(seed)
    together = dataset.individuals if dataset.herds is None else dataset.herds
    if together is None:
        return random.permutation(len(dataset)), np.arange(len(dataset))
    herds, herd_of = np.unique(together, return_inverse=True)
    place = random.permutation(len(herds))[herd_of]
    order = np.argsort(place, kind="stable")
    return order, np.flatnonzero(np.diff(place[order], prepend=-1))
