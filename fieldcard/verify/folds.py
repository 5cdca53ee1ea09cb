"""The rows that judge a rule, and the rules refitted without each fold."""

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


def split_for_training(spec: Spec, dataset: Dataset) -> tuple[Dataset, Dataset | None]:
    """A published formula owes nothing to these rows, so all of them can judge it."""
    return (
        (dataset, dataset)
        if spec.model.formula
        else split_dataset(dataset, spec.verify.holdout, spec.verify.seed)
    )


@dataclass(frozen=True)
class Trial:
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

    def out_of_fold(self, read: Reader) -> tuple[Dataset, Floats] | None:
        """Every row, estimated by a rule that never saw it."""
        if not self.folds:
            return None
        estimates = [read(rule, self.dataset.animals.take(held)) for rule, held in self.folds]
        return self.dataset.take(np.concatenate([held for _, held in self.folds])), np.concatenate(estimates)

    def readings(self, read: Reader) -> tuple[tuple[Dataset, Floats], tuple[Dataset, Floats] | None]:
        """What the gates judge, and the out-of-fold estimates. Without test rows they are the same."""
        judged = self.judged(read)
        return judged, self.out_of_fold(read) if self.test else judged

    def held_out(self, read: Reader) -> tuple[Dataset, Floats]:
        """Every row, estimated by a rule that owes nothing to it."""
        return self.out_of_fold(read) or self.judged(read)

    def without_test_rows(self, read: Reader) -> tuple[Dataset, Floats]:
        """The rows and estimates by which a design may be chosen."""
        return (self.train, read(self.rule, self.train.animals)) if self.test else self.judged(read)

    def judged(self, read: Reader) -> tuple[Dataset, Floats]:
        """The rows that the gates judge, with their estimates."""
        found = (self.test, read(self.rule, self.test.animals)) if self.test else self.out_of_fold(read)
        assert found
        return found
