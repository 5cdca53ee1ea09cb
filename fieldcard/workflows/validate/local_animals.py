"""Read a user's weighed animals as a saved rule needs them."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path

import numpy as np

from fieldcard.dataset.cases.cases import read_cases
from fieldcard.dataset.cases.expected_columns import list_rule_columns
from fieldcard.dataset.cases.row_faults import find_rows_outside_limits
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.other_cards import CARD_HEADER, list_other_cards
from fieldcard.dataset.filters.row_filter import RowFilter
from fieldcard.dataset.filters.usable_rows import build_dataset, find_readable_rows
from fieldcard.dataset.reading.data_file import GivenData, open_data
from fieldcard.dataset.reading.header_words import SIZE, split_words
from fieldcard.dataset.reading.numbers import read_numbers
from fieldcard.dataset.reading.table import Table
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Animals, Floats, Levels, Mask, Rule
from fieldcard.rule.units import comparable, convert
from fieldcard.spec.columns import Keep
from fieldcard.spec.method import VerifySpec
from fieldcard.workflows.printed_names import PrintedNames
from fieldcard.workflows.swapped_measures import (
    LIKE_ANOTHER_UNIT,
    Measures,
    find_wrong_columns,
    list_swappable,
)
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request, find_columns, name_column

_UNITS = ("kg", "lb", "g", "oz", "m³", "ft³", "L", "mL", "cm", "in", "mm", "m", "ft")


class LocalAnimals:
    """This holds a user's file as the cases of a saved rule, and the standard that the rule must meet."""

    def __init__(
        self, rule: str | Path | ParentCard, data: GivenData, request: Request, table: Table | None = None
    ) -> None:
        """A `table` is the part of the data that is this card's, if they have been read already."""
        self.parent = parent = ParentCard.read(rule, request.units)
        self.source, self.request, own = open_data(data), request, parent.rule
        expected = list_rule_columns(own, parent.wording)
        self.given = {name_column("column", name, expected): text for name, text in request.column.items()}
        wanted = [self.given.get(each.name, each.name) for each in expected]
        table = request.read_table(self.source, wanted) if table is None else table
        path = None if isinstance(rule, ParentCard) else Path(rule)
        printed = PrintedNames(table, parent.worded, parent.wording, path)
        found = find_columns(expected, printed, self.given, request.not_recorded)
        self.units = {name_column("unit", name, found): unit for name, unit in request.unit.items()}
        found = [replace(each, file_unit=self.units.get(each.name, each.file_unit)) for each in found]
        self.cases, self.keeps = read_cases(table, found), request.read_keeps()
        if others := list_other_cards(table, own):
            self.keeps.setdefault(CARD_HEADER, Keep(without=others))
        absolute = bool(request.within or (own.loss.absolute and not request.tolerance))
        self.rule = replace(own, loss=replace(own.loss, absolute=absolute))  # as it is judged here
        usual = parent.result.tolerance if parent.result else own.loss.absolute and own.tolerance
        stated = request.within or request.tolerance
        self.tolerance = float(stated or usual or VerifySpec().tolerance_in(own.system))
        self.share = float(request.share or (parent.result or VerifySpec()).share)

    def load(self) -> Dataset:
        """Return the usable rows under the rule's names. An unrecorded adjustment is at its baseline."""
        row_filter, rule = find_readable_rows(self.cases, self.keeps, lambda _: ""), self.rule
        signed = rule.loss.absolute and not rule.target.positive
        dataset = build_dataset(self.cases, self.keeps, row_filter, "", rule.system, signed=signed)
        baselines = {
            boxes.column: Levels((boxes.groups[boxes.baseline].sample,), np.zeros(len(dataset), np.intp))
            for boxes in rule.adjustments
        }
        animals = Animals(dataset.animals.measures, {**baselines, **dataset.animals.levels})
        return replace(dataset, target=rule.target, measures=rule.measures, animals=animals)

    def find_slip(self, dataset: Dataset) -> tuple[Problem, ...]:
        """Find a likely wrong column or unit. A card that was rescaled to one would still pass its gates."""
        # A wrong column puts rows beyond the card's limits, so those rows are evidence too.
        if not len(inside := np.flatnonzero(_find_outside(self.rule, dataset).kept)):
            return self._find_wrong_column(dataset, ())[:1]  # to insist on a column would not help
        return self._find_wrong_column(dataset, self.given) or self._find_other_unit(dataset.take(inside))

    def _find_other_unit(self, valid: Dataset) -> tuple[Problem, ...]:
        """Say so if the target looks to be in another unit than the one that it was taken to be in."""
        name, target, rule = self.cases.table.name, self.cases.columns[0], self.rule
        actual, estimates, unit = valid.actual, rule.estimate(valid.animals), target.expected.unit
        # Near zero a ratio says nothing, but the spread still shows the unit.
        by_spread = rule.loss.absolute and not rule.target.positive
        with np.errstate(all="ignore"):
            scale = actual.std() / np.nanstd(estimates) if by_spread else np.nanmedian(actual / estimates)
        # A header is no proof: the form prints "kg", whatever the scale shows.
        if not unit or target.name in self.units or _is_like_one(scale):
            return ()
        taken = target.file_unit or unit
        ratio = f"varies {scale:.2g} times as much as" if by_spread else f"is about {scale:.2g} times"
        cause = f'"{target.cells.header}" {ratio} the card\'s estimate, as if it were in another unit.'
        problems = [Problem("likely other unit", cause, "State its unit.", name)]
        for other in (u for u in _UNITS if comparable(u, unit) and _is_like_one(convert(scale, u, taken))):
            options = {} if target.cells.stated_unit else {"unit": {target.name: other}}
            cause = f"If it is in {other}, {'state that unit' if options else 'correct its header'}."
            problems.append(Problem("likely unit", cause, options=options))
        cause = f"Only if you are sure that it is in {taken}, state that unit."
        return *problems, Problem("override", cause, options={"unit": {target.name: taken}})

    def _find_wrong_column(self, dataset: Dataset, named: Container[str]) -> tuple[Problem, ...]:
        """Say so if a size looks to be in another column, unless the user has `named` its column."""
        rule, animals = self.rule, dataset.animals
        if not (lengths := list_swappable(rule.target.unit, {m.column: m.unit for m in rule.measures})):
            return ()

        def estimate(sizes: Measures) -> Floats:
            return rule.estimate(Animals({**animals.measures, **sizes}, animals.levels))

        sizes = {name: animals.measures[name] for name in lengths}
        titles = {column.name: (column.expected.label, column.cells.header) for column in self.cases.columns}
        spare = self._read_spare_sizes(lengths[0], np.isin(self.cases.table.rows, dataset.rows))
        wrong = find_wrong_columns(dataset.actual, sizes, spare, rule.ranges, estimate, titles, "column")
        if not wrong or all(name in named for name in wrong.names):
            return ()
        exchanged = {name: sizes[other] for name, other in zip(wrong.names, wrong.names[::-1], strict=True)}
        swapped = replace(dataset, animals=Animals({**animals.measures, **exchanged}, animals.levels))
        # One column in another unit can reverse two sizes as well.
        is_other_unit = len(wrong.names) == 2 and not _find_outside(rule, swapped).kept.any()
        return () if is_other_unit else (wrong.doubt, wrong.override)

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


def take_valid_rows(rule: Rule, dataset: Dataset, *slip: Problem) -> tuple[Dataset, RowFilter]:
    """Return the rows for which the card gives an estimate, and why it gives none for the others."""
    row_filter = _find_outside(rule, dataset)
    if not row_filter.kept.any():
        cause = f"The card gives no estimate for any of these rows ({row_filter})."
        cure = "Check each column and its unit. If all are right, these animals need a card of their own."
        raise InputError(Problem("slip", cause) if slip else Problem("none inside", cause, cure), *slip)
    return dataset.take(row_filter.kept), row_filter


def _find_outside(rule: Rule, dataset: Dataset) -> RowFilter:
    row_filter = RowFilter(dataset.rows, np.ones(len(dataset), bool))
    for fault in find_rows_outside_limits(rule, dataset.animals):
        row_filter.leave_out(fault.rows, fault.detail or fault.status)
    return row_filter
