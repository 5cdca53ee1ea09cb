"""A user's weighed animals, read as a rule needs them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from fieldcard.dataset.cases import Cases, read_cases
from fieldcard.dataset.categories import levels_in
from fieldcard.dataset.model import Dataset
from fieldcard.dataset.read import read_table
from fieldcard.dataset.screening import screen
from fieldcard.dataset.usable import check_rows_remain, find_individuals, readable_rows
from fieldcard.pipeline.validating.mapping import map_columns
from fieldcard.pipeline.validating.parent import Parent
from fieldcard.pipeline.validating.request import Request
from fieldcard.rule import Animals, Levels
from fieldcard.spec.columns import Keep
from fieldcard.spec.method import VerifySpec


@dataclass(frozen=True)
class Herd:
    parent: Parent
    path: Path
    request: Request
    cases: Cases
    keeps: Mapping[str, Keep]

    @classmethod
    def read(cls, rule: Path, data: Path, request: Request) -> Self:
        parent = Parent.read(rule, request.units)
        wanted = [request.column.get(name, name) for name in parent.units]
        table = read_table(
            data, wanted, sheet=request.sheet, encoding=request.encoding, decimal=request.decimal
        )
        return cls(
            parent, data, request, read_cases(table, map_columns(parent, table, request)), request.keeps()
        )

    @property
    def headers(self) -> dict[str, str]:
        """The file's header for each of the rule's columns that was recorded."""
        return {column.name: column.cells.header for column in self.cases.columns}

    @property
    def tolerance(self) -> float:
        verified = self.parent.result
        usual = verified.tolerance if verified else VerifySpec().tolerance_in(self.parent.rule.system)
        return float(self.request.tolerance or usual)

    @property
    def share(self) -> float:
        return float(self.request.share or (self.parent.result or VerifySpec()).share)

    def load(self) -> Dataset:
        """Return the usable rows under the rule's names. An unrecorded adjustment is at its baseline."""
        cases, rule = self.cases, self.parent.rule
        sieve = readable_rows(cases, self.keeps, lambda _: "--keep")
        check_rows_remain(cases.table, sieve)
        screen(cases, self.keeps, sieve.kept, "--keep")
        rows = np.flatnonzero(sieve.kept)
        levels = {
            boxes.column: Levels((boxes.groups[boxes.baseline].sample,), np.zeros(len(rows), np.intp))
            for boxes in rule.adjustments
        } | {name: levels_in(found, rows) for name, found in cases.animals.levels.items()}
        individuals, notes = find_individuals(cases, rows)
        return Dataset(
            system=rule.system,
            target=rule.target,
            measures=rule.measures,
            animals=Animals(cases.animals.take(rows).measures, levels),
            actual=cases.columns[0].values[rows],
            rows=cases.table.rows[rows],
            herds=individuals,
            left_out=tuple(sieve.left_out),
            individuals=individuals,
            notes=notes,
        )
