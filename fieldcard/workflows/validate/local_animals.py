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
from fieldcard.dataset.reading.header_words import SIZE, split_words
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.table import Mask, header_key
from fieldcard.errors import InputError
from fieldcard.rule import Animals, Floats, Levels, Rule
from fieldcard.rule.units import comparable, convert
from fieldcard.shell_quoting import write_option
from fieldcard.spec.method import VerifySpec
from fieldcard.workflows.printed_names import PrintedNames
from fieldcard.workflows.swapped_measures import (
    LIKE_ANOTHER_UNIT,
    Measures,
    explain_better_column,
    explain_swap,
    find_better_column,
    find_swapped_pair,
    list_swappable,
)
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request, map_columns

_NONE_INSIDE = (
    "Check that each column is the right one, and state any other unit with --unit NAME=UNIT. If all are "
    "right, these animals are outside the card: make one of their own, with `fieldcard new`."
)


class LocalAnimals:
    """This holds a user's file as the cases of a saved rule, and the standard that the rule must meet."""

    def __init__(
        self, rule: str | Path | ParentCard, data: str | Path | pd.DataFrame, request: Request
    ) -> None:
        path = None if isinstance(rule, ParentCard) else Path(rule)
        self.parent = parent = (
            rule if isinstance(rule, ParentCard) else ParentCard.read(Path(rule), request.units)
        )
        request = request.read_labels(parent)
        self.source, self.request = Path(data) if isinstance(data, str) else data, request
        wanted = [request.column.get(name, name) for name in list_column_names(parent.rule)]
        table = read_table(
            self.source, wanted, sheet=request.sheet, encoding=request.encoding, decimal=request.decimal
        )
        expected = map_columns(parent, PrintedNames(table, parent.wording, path), request)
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

    def find_slip(self, dataset: Dataset) -> tuple[str, ...]:
        """Describe a likely slip in the file, and its cure. A card rescaled to a slip passes its gates."""
        # A wrong column puts rows beyond the card's limits, so those rows are evidence too.
        named = set(map(header_key, self.request.column))
        if not len(inside := np.flatnonzero(_find_outside(self.rule, dataset).kept)):
            return self._find_wrong_column(dataset, set())[:2]  # to insist on a column would not help
        return self._find_wrong_column(dataset, named) or self._find_other_unit(dataset.take(inside))

    def _find_other_unit(self, valid: Dataset) -> tuple[str, ...]:
        """Say so if the target looks to be in another unit than the one that it was taken to be in."""
        name, target, rule = self.cases.table.name, self.cases.columns[0], self.rule
        actual, estimates, unit = valid.actual, rule.estimate(valid.animals), target.expected.unit
        # Near zero a ratio says nothing, but the spread still shows the unit.
        by_spread = rule.loss.absolute and not rule.target.positive
        with np.errstate(all="ignore"):
            scale = float(
                actual.std() / np.nanstd(estimates) if by_spread else np.nanmedian(actual / estimates)
            )
        is_stated = {header_key(target.name), header_key(target.cells.header)} & set(
            map(header_key, self.request.unit)
        )
        # A header is no proof: the form prints "kg", whatever the scale shows.
        if not unit or is_stated or _is_like_one(scale):
            return ()
        taken, in_header = target.file_unit or unit, bool(target.cells.stated_unit)
        fitting = (
            f"If it is in {other}, "
            + ("correct its header." if in_header else f"add: {write_option('--unit', target.name, other)}")
            for other in ("kg", "lb", "g", "oz", "m³", "ft³", "L", "mL", "cm", "in", "mm", "m", "ft")
            if comparable(other, unit) and _is_like_one(convert(scale, other, taken))
        )
        ratio = "varies {:.2g} times as much as" if by_spread else "is about {:.2g} times"
        return (
            f'{name}: "{target.cells.header}" {ratio.format(scale)} '
            "the card's estimate, as if it were in another unit. State its unit.",
            *fitting,
            f"Only if you are sure that it is in {taken}, add: {write_option('--unit', target.name, taken)}",
        )

    def _find_wrong_column(self, dataset: Dataset, named: set[str]) -> tuple[str, ...]:
        """Say so if a size looks to be in another column, unless the user has `named` its column."""
        rule, animals, words = self.rule, dataset.animals, self.parent.wording
        if not (lengths := list_swappable(rule.target.unit, {m.column: m.unit for m in rule.measures})):
            return ()

        def estimate(sizes: Measures) -> Floats:
            return rule.estimate(Animals({**animals.measures, **sizes}, animals.levels))

        sizes = {name: animals.measures[name] for name in lengths}
        stated = {name for name in lengths if header_key(name) in named}
        headers = {column.name: column.cells.header for column in self.cases.columns}
        labels = {name: words.of(name).label if words else name for name in lengths}
        spare = self._read_spare_sizes(lengths[0], np.isin(self.cases.table.rows, dataset.rows))
        better = find_better_column(dataset.actual, sizes, spare, rule.ranges, estimate)
        if better:
            name, header = better
            return (
                ()
                if name in stated
                else explain_better_column("--column", labels[name], headers[name], header)
            )
        pair = find_swapped_pair(dataset.actual, sizes, rule.ranges, estimate)
        if not pair or set(pair) <= stated:
            return ()
        swapped = Animals(
            {**animals.measures, pair[0]: sizes[pair[1]], pair[1]: sizes[pair[0]]}, animals.levels
        )
        if not _find_outside(rule, replace(dataset, animals=swapped)).kept.any():
            return ()  # one column in another unit can reverse the two as well
        return explain_swap("--column", [labels[name] for name in pair], [headers[name] for name in pair])

    def _read_spare_sizes(self, like: str, rows: Mask) -> dict[str, Floats]:
        """Read the sizes that the card does not use. One with no unit is taken to be in that of `like`."""
        table, own = self.cases.table, next(column for column in self.cases.columns if column.name == like)
        used = [column.cells.header for column in self.cases.columns]
        return {
            column.header: convert(read_numbers(table, column, unit).values[rows], unit, own.unit)
            for column in table.columns
            if column.header not in used
            and SIZE.search(split_words(column.header))
            and comparable(unit := column.stated_unit or own.file_unit, own.unit)
        }


def _is_like_one(scale: float) -> bool:
    return 1 / LIKE_ANOTHER_UNIT < scale < LIKE_ANOTHER_UNIT


def take_valid_rows(rule: Rule, dataset: Dataset, *slip: str) -> tuple[Dataset, RowFilter]:
    """Return the rows for which the card gives an estimate, and why it gives none for the others."""
    row_filter = _find_outside(rule, dataset)
    if not row_filter.kept.any():
        cause = f"The card gives no estimate for any of these rows ({row_filter})."
        raise InputError(*(cause, *slip) if slip else [f"{cause} {_NONE_INSIDE}"])
    return dataset.take(np.flatnonzero(row_filter.kept)), row_filter


def _find_outside(rule: Rule, dataset: Dataset) -> RowFilter:
    row_filter = RowFilter(dataset.rows, np.ones(len(dataset), bool))
    for fault in find_rows_outside_limits(rule, dataset.animals):
        row_filter.leave_out(fault.rows, fault.detail or fault.status)
    return row_filter
