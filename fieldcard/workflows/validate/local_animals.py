"""Read a user's weighed animals as a saved rule needs them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from fieldcard.dataset.cases.cases import read_cases
from fieldcard.dataset.cases.expected_columns import list_column_names
from fieldcard.dataset.cases.row_faults import find_rows_outside_limits
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.row_filter import RowFilter
from fieldcard.dataset.filters.usable_rows import build_dataset, find_readable_rows
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.errors import InputError
from fieldcard.rule import Animals, Levels, Rule
from fieldcard.spec.method import VerifySpec
from fieldcard.workflows.printed_names import PrintedNames
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request, map_columns


class LocalAnimals:
    """This holds a user's file as the cases of a saved rule, and the standard that the rule must meet."""

    def __init__(self, rule: str | Path, data: str | Path | pd.DataFrame, request: Request) -> None:
        self.parent = parent = ParentCard.read(Path(rule), request.units)
        self.source, self.request = Path(data) if isinstance(data, str) else data, request
        wanted = [request.column.get(name, name) for name in list_column_names(parent.rule)]
        table = read_table(
            self.source, wanted, sheet=request.sheet, encoding=request.encoding, decimal=request.decimal
        )
        expected = map_columns(parent, PrintedNames(table, parent.wording, Path(rule)), request)
        self.cases, self.keeps = read_cases(table, expected), request.read_keeps()
        own, absolute = (
            parent.rule,
            bool(request.within or (parent.rule.loss.absolute and not request.tolerance)),
        )
        self.rule = replace(own, loss=replace(own.loss, absolute=absolute))  # as it is judged here
        usual = parent.result.tolerance if parent.result else own.loss.absolute and own.tolerance
        self.tolerance = float(
            request.within or request.tolerance or usual or VerifySpec().tolerance_in(own.system)
        )
        self.share = float(request.share or (parent.result or VerifySpec()).share)

    def load(self) -> Dataset:
        """Return the usable rows under the rule's names. An unrecorded adjustment is at its baseline."""
        row_filter, rule = find_readable_rows(self.cases, self.keeps, lambda _: "--keep"), self.rule
        signed = rule.loss.absolute and not rule.target.positive
        dataset = build_dataset(self.cases, self.keeps, row_filter, "--keep", rule.system, signed=signed)
        baselines = {
            boxes.column: Levels((boxes.groups[boxes.baseline].sample,), np.zeros(len(dataset), np.intp))
            for boxes in rule.adjustments
        }
        animals = Animals(dataset.animals.measures, {**baselines, **dataset.animals.levels})
        return replace(dataset, target=rule.target, measures=rule.measures, animals=animals)


def take_valid_rows(rule: Rule, dataset: Dataset) -> tuple[Dataset, RowFilter]:
    """Return the rows for which the card gives an estimate, and why it gives none for the others."""
    row_filter = RowFilter(dataset.rows, np.ones(len(dataset), bool))
    for fault in find_rows_outside_limits(rule, dataset.animals):
        row_filter.leave_out(fault.rows, fault.detail or fault.status)
    if not row_filter.kept.any():
        raise InputError(
            f"The card gives no estimate for any of these rows ({row_filter}). Check that each column is the "
            "right one, and state any other unit with --unit NAME=UNIT."
        )
    return dataset.take(np.flatnonzero(row_filter.kept)), row_filter
