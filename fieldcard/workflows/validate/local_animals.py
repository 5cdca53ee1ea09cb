"""A user's weighed animals, read as a rule needs them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from fieldcard.dataset.cases.cases import Cases, read_cases
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.impossible_rows import refuse_impossible_rows
from fieldcard.dataset.filters.usable_rows import check_rows_remain, find_individuals, find_readable_rows
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.dataset.reading.levels import select_levels
from fieldcard.rule import Animals, Levels
from fieldcard.spec.columns import Keep
from fieldcard.spec.method import VerifySpec
from fieldcard.workflows.validate.column_mapping import map_columns
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request


@dataclass(frozen=True)
class LocalAnimals:
    parent: ParentCard
    source: Path | pd.DataFrame
    request: Request
    cases: Cases
    keeps: Mapping[str, Keep]

    @classmethod
    def read(cls, rule: Path, data: str | Path | pd.DataFrame, request: Request) -> Self:
        parent = ParentCard.read(rule, request.units)
        data = Path(data) if isinstance(data, str) else data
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
        row_filter = find_readable_rows(cases, self.keeps, lambda _: "--keep")
        check_rows_remain(cases.table, row_filter)
        refuse_impossible_rows(cases, self.keeps, row_filter.kept, "--keep")
        rows = np.flatnonzero(row_filter.kept)
        levels = {
            boxes.column: Levels((boxes.groups[boxes.baseline].sample,), np.zeros(len(rows), np.intp))
            for boxes in rule.adjustments
        } | {name: select_levels(found, rows) for name, found in cases.animals.levels.items()}
        individuals, notes = find_individuals(cases, rows)
        return Dataset(
            system=rule.system,
            target=rule.target,
            measures=rule.measures,
            animals=Animals(cases.animals.take(rows).measures, levels),
            actual=cases.columns[0].values[rows],
            rows=cases.table.rows[rows],
            herds=individuals,
            left_out=tuple(row_filter.left_out),
            individuals=individuals,
            notes=notes,
        )
