"""Set rows aside to judge a rule, and refit the rule without each fold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.split import make_folds, split_dataset
from fieldcard.rule import Animals, Floats, Ints, Rule
from fieldcard.spec import Spec
from fieldcard.verify.record import Method

Refit = Callable[[Dataset], Rule]  # repeats the whole fitting procedure on some rows
Reader = Callable[[Rule, Animals], Floats]
Estimated = tuple[Dataset, Floats]  # some rows, and an estimate for each


def split_for_training(spec: Spec, dataset: Dataset) -> tuple[Dataset, Dataset | None]:
    """Return the training and test rows. A published formula is not fitted, so every row tests it."""
    if spec.model.formula:
        return dataset, dataset
    return split_dataset(dataset, spec.verify.holdout, spec.verify.seed)


@dataclass(frozen=True)
class Holdout:
    rule: Rule
    dataset: Dataset
    train: Dataset
    test: Dataset | None
    folds: tuple[tuple[Rule, Ints], ...]  # the whole procedure's rule without some rows, and those rows

    @classmethod
    def of(cls, spec: Spec, rule: Rule, dataset: Dataset, refit: Refit) -> Self:
        parts = [] if spec.model.formula else make_folds(dataset)
        refitted = tuple((refit(dataset.take(train)), held) for train, held in parts)
        return cls(rule, dataset, *split_for_training(spec, dataset), refitted)

    @property
    def method(self) -> Method:
        return "all rows" if not self.folds else "test rows" if self.test else "cross-validation"

    def estimate(self, read: Reader) -> tuple[Estimated, Estimated | None]:
        """Return what the gates judge, and the out-of-fold estimates. Without test rows they are the same."""
        judged = self.estimate_judged(read)
        return judged, self._estimate_out_of_fold(read) if self.test else judged

    def estimate_judged(self, read: Reader) -> Estimated:
        return (self.test, read(self.rule, self.test.animals)) if self.test else self.estimate_all(read)

    def estimate_all(self, read: Reader) -> Estimated:
        """Estimate every row by a rule that was fitted without that row."""
        return self._estimate_out_of_fold(read) or (self.dataset, read(self.rule, self.dataset.animals))

    def estimate_without_test_rows(self, read: Reader) -> Estimated:
        """Estimate the rows by which a design may be chosen."""
        return (self.train, read(self.rule, self.train.animals)) if self.test else self.estimate_all(read)

    def _estimate_out_of_fold(self, read: Reader) -> Estimated | None:
        if not self.folds:
            return None
        estimates = [read(rule, self.dataset.animals.take(held)) for rule, held in self.folds]
        return self.dataset.take(np.concatenate([held for _, held in self.folds])), np.concatenate(estimates)
