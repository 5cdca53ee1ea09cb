"""Hold the rows that a rule is fitted to and judged on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from fieldcard.errors import Problem
from fieldcard.rule import Animals, Floats, Ints, Mask, Measure, Target

LISTED_ROWS = 10  # in a message


@dataclass(frozen=True)
class LeftOut:
    reason: str
    count: int
    rows: tuple[int, ...]  # the first few, as numbered in the file


@dataclass(frozen=True)
class Dataset:
    """A dataset holds complete rows in the card's units. A part keeps the whole's ranges and levels."""

    system: str
    target: Target
    measures: tuple[Measure, ...]  # every one in the spec, in its order
    animals: Animals
    actual: Floats
    rows: Ints  # as numbered in the file
    herds: Ints | None = None  # rows with one number stay on one side of any split
    left_out: tuple[LeftOut, ...] = ()
    individuals: Ints | None = None  # rows with one number are of one animal; None if no animal recurs
    notes: tuple[Problem, ...] = ()  # what the user should know about these rows
    level_units: Mapping[str, str] = field(default_factory=dict)  # each adjustment's unit

    def __len__(self) -> int:
        return len(self.actual)

    def count_animals(self) -> int:
        """Count each animal once, however many rows it has."""
        return len(self if self.individuals is None else np.unique(self.individuals))

    def list_left_out(self) -> list[Problem]:
        return [Problem("left out", f"{each.count:,} left out: {each.reason}.") for each in self.left_out]

    def take(self, rows: Ints | Mask) -> Self:
        return replace(
            self,
            animals=self.animals.take(rows),
            actual=self.actual[rows],
            rows=self.rows[rows],
            herds=None if self.herds is None else self.herds[rows],
            individuals=None if self.individuals is None else self.individuals[rows],
        )
