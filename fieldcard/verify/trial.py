"""The rows that judge a rule, and the rules refitted without each fold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from fieldcard.dataset.model import Dataset
from fieldcard.dataset.split import folds, split
from fieldcard.fit import fit_rule
from fieldcard.rule import Animals, Floats, Ints, Rule
from fieldcard.spec import Spec
from fieldcard.verify.record import Method

Reader = Callable[[Rule, Animals], Floats | None]


def training_split(spec: Spec, dataset: Dataset) -> tuple[Dataset, Dataset | None]:
    """A published formula owes nothing to these rows, so all of them can judge it."""
    return (dataset, dataset) if spec.model.formula else split(dataset, spec.verify.holdout, spec.verify.seed)


@dataclass(frozen=True)
class Trial:
    rule: Rule
    dataset: Dataset
    train: Dataset
    test: Dataset | None
    folds: tuple[tuple[Rule, Ints], ...]  # the whole procedure's rule without some rows, and those rows

    @classmethod
    def of(cls, spec: Spec, rule: Rule, dataset: Dataset) -> Self:
        parts = [] if spec.model.formula else folds(dataset)
        refitted = tuple(
            (fit_rule(spec, dataset.take(train), trade_off=False)[0], held) for train, held in parts
        )
        return cls(rule, dataset, *training_split(spec, dataset), refitted)

    @property
    def method(self) -> Method:
        return "all rows" if not self.folds else "test rows" if self.test else "cross-validation"

    def out_of_fold(self, read: Reader) -> tuple[Dataset, Floats] | None:
        """Rows, each estimated by a rule that never saw it. A fold whose rule has no such aid is left out."""
        found = [(held, read(rule, self.dataset.animals.take(held))) for rule, held in self.folds]
        usable = [(held, estimates) for held, estimates in found if estimates is not None]
        if not usable:
            return None
        return self.dataset.take(np.concatenate([held for held, _ in usable])), np.concatenate(
            [e for _, e in usable]
        )

    def judged(self, read: Reader) -> tuple[Dataset, Floats] | None:
        """The rows that the gates judge, with their estimates."""
        if not self.test:
            return self.out_of_fold(read)
        estimates = read(self.rule, self.test.animals)
        return None if estimates is None else (self.test, estimates)
