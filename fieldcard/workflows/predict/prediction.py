"""Apply a saved rule to new animals."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from fieldcard.aids.steps.steps import Steps
from fieldcard.dataset.cases.cases import read_cases
from fieldcard.dataset.cases.expected_columns import ExpectedColumn, list_rule_columns
from fieldcard.dataset.cases.row_faults import find_faults
from fieldcard.dataset.reading.table import Cell, Column, Table, tidy, to_cell
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Floats, Ints, Levels, Mask, Rule
from fieldcard.rule.card import Card, read_rule
from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.expression.keys import DISPLAY_DIGITS
from fieldcard.rule.units import same_unit
from fieldcard.verify.verification import read_verification
from fieldcard.workflows.predict.dose_bands import find_dose_bands
from fieldcard.workflows.printed_names import PrintedNames
from fieldcard.workflows.saved_rules import find_saved_rule

if TYPE_CHECKING:
    from fieldcard.dataset.reading.data_file import GivenData

RANGE_DIGITS = 4


@dataclass(frozen=True)
class Prediction:
    """This holds the estimates, with an entry for each given row, in order. NaN stands for no answer."""

    rule: Rule
    table: Table
    estimate: Floats  # what the card's steps give
    exact: Floats  # the unrounded fit
    statuses: Levels
    difference: Floats | None  # actual minus estimate; None without the target's column
    verified: bool
    is_draft: bool
    likely: tuple[float, float] | None  # the errors at its ends; None if the accuracy was not checked
    band_indices: Ints  # -1 for no band
    is_weighed: Mask  # the row has a weight from a scale, which the card doses by in place of the estimate
    is_converted: bool  # some column was given in another unit than the card's

    @property
    def status(self) -> list[str]:
        """A row's status is "ok", or says that it was dosed by scale, or why it has no estimate or dose."""
        return [self.statuses.names[code] for code in self.statuses.codes.tolist()]

    @property
    def likely_range(self) -> tuple[Floats, Floats]:
        unit, errors = self.rule.error_unit, self.likely or (np.nan, np.nan)
        low, high = (unit.add(self.estimate, error) for error in errors)
        if unit.absolute and self.likely:  # four digits of 1013.25 could hide a whole range of ±0.3
            places = 2 - magnitude(max(map(abs, errors)))
            return low.round(places), high.round(places)
        return _round_to_digits(low, RANGE_DIGITS), _round_to_digits(high, RANGE_DIGITS)

    @property
    def band(self) -> Floats:
        """Give each row's dose band, numbered from 1 as on paper."""
        return np.where(self.band_indices < 0, np.nan, self.band_indices + 1.0)

    @property
    def doses(self) -> dict[str, Floats]:
        """Give the mL or tablets of each drug, by its name."""
        drugs = self.rule.doses.drugs if self.rule.doses else ()
        return {drug.name: drug.amount_in(self.band_indices) for drug in drugs}

    @property
    def drug_facts(self) -> dict[str, dict[str, str]]:
        """Give what the card says of each drug, such as its strength and its route, by the drug's name."""
        if not (chart := self.rule.doses):
            return {}
        from fieldcard.workflows.predict.drug_facts import gather_facts  # a card with no doses need not wait

        return {drug.name: gather_facts(chart, drug, self.rule.target.unit) for drug in chart.drugs}

    def ranking(self) -> Ints:
        """Return the row indices with the furthest below expected first, and rows with no difference last."""
        if self.difference is None:
            lack = self.table.lacks(self.rule.target.column)
            raise InputError.of("no column", f"Ranking compares actual values with estimates, but {lack}")
        return np.argsort(self.difference, kind="stable")

    def columns(self, *, with_range: bool = False) -> list[Column]:
        """Return the input's columns, and then the answers."""
        answers = [
            _number_column("estimate", self.estimate),
            _number_column("exact", _round_to_digits(self.exact, DISPLAY_DIGITS)),
            Column("status", self.statuses.names, self.statuses.codes),
        ]
        if self.difference is not None:
            answers.append(_number_column("difference", self.difference))
        if with_range:
            answers += map(_number_column, ("low", "high"), self.likely_range)
        if doses := self.doses:
            answers += map(_number_column, ("band", *doses), (self.band, *doses.values()))
        taken, repeated = {answer.header for answer in answers}, []
        for column in self.table.columns:
            header = column.header
            while header in taken:
                header += " (input)"
            taken.add(header)
            repeated.append(replace(column, header=header))
        return repeated + answers

    def list_notes(self, *, one_animal: bool, with_range: bool) -> Iterator[Problem]:
        """Yield what the user should be told beside the answers."""
        missed, words = int((np.isnan(self.estimate) & ~self.is_weighed).sum()), self.rule.wording
        if not self.verified:
            yield Problem("unverified rule", "This rule is unverified: do not dose by it.")
        if self.is_draft:
            yield Problem(
                "not for use", "This card is a draft, whose doses are not released. It is not for use."
            )
        if words and words.not_for_use:
            yield Problem("not for use", "This card is only an example. It is not for use.")
        if (due := words and words.review_by) and due < date.today():
            cause = f"This card was due for review by {due}."
            yield Problem("overdue", cause, "Ask its maker for a current one.")
        if one_animal and self.likely and not missed and not self.is_weighed[0]:
            ends = " to ".join(plain(end[0]) for end in self.likely_range)
            yield Problem("likely range", f"Likely range, for 9 in 10: {ends} {self.rule.target.unit}")
        if self.is_converted and self.rule.target.unit:
            yield Problem("converted", f"The answers are in the card's unit, {self.rule.target.unit}.")
        if with_range and not self.likely:
            yield Problem("no range", "There is no likely range: this rule's accuracy has not been checked.")
        if missed:
            count = f"No estimate for {missed:,} of {len(self.table):,} rows; the status column says why."
            yield Problem("no estimate", f"No estimate: {self.status[0]}." if one_animal else count)
        if self.rule.doses:
            yield from (Problem("dose", note) for note in self._list_dose_notes(self.rule.doses, one_animal))

    def _list_dose_notes(self, chart: DoseChart, one_animal: bool) -> Iterator[str]:
        from fieldcard.workflows.predict.drug_facts import write_drug_note

        target, has_weight = self.rule.target, np.isfinite(self.estimate) | self.is_weighed
        if (band := int(self.band_indices[0]) if one_animal else None) == -1:
            yield from [f"{self.status[0][0].upper()}{self.status[0][1:]}."] if has_weight[0] else []
            return
        if weighed := int((self.is_weighed & (self.band_indices >= 0)).sum()):
            rows = "" if one_animal else f", in {weighed:,} of {len(self.table):,} rows"
            yield f"Dosed by {target.column} as a weight from a scale, and not by the estimate{rows}."
        for drug, amounts in zip(chart.drugs, self.doses.values(), strict=True):
            undosed = 0 if one_animal else int((np.isnan(amounts) & has_weight).sum())
            gaps = f"\n  The chart gives no dose for the weight in {undosed:,} of the rows." * bool(undosed)
            yield write_drug_note(chart, drug, target.unit, band) + gaps


def predict(
    rule: Card | Path | str,
    animals: "Mapping[str, object] | GivenData",
    *,
    units: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> Prediction:
    """Estimate for the animals of a file, a stream, a DataFrame, or a mapping from columns to their values.

    A rule counts as verified only when it is given by its path, with its verification beside it.
    """
    rule = rule if isinstance(rule, Card) else find_saved_rule(Path(rule))
    saved = rule if isinstance(rule, Card) else read_rule(rule)
    verification = None if isinstance(rule, Card) else read_verification(Path(rule), saved)
    chosen = saved.rule(units)
    result = verification.systems.get(chosen.system) if verification else None
    inputs = [measure.column for measure in chosen.measures] + [part.column for part in chosen.adjustments]
    takes_weights = bool(chosen.doses and chosen.doses.scale_from is not None)
    if isinstance(animals, Mapping) or getattr(animals, "ndim", 2) == 1:  # a row of a DataFrame too
        table = _tabulate(cast("Mapping[str, object]", animals), decimal)
    else:
        from fieldcard.dataset.reading.data_file import read_table  # one animal has no use for pandas

        wanted = inputs + [chosen.target.column] * takes_weights
        table = read_table(animals, wanted, sheet=sheet, encoding=encoding, decimal=decimal)
    printed = PrintedNames(table, saved, chosen.wording, None if isinstance(rule, Card) else rule)
    expected = printed.find_headers(list_rule_columns(chosen, chosen.wording))
    target, *needed = map(printed.find_levels, expected)
    has_target = bool(table.find(target.header))
    whole = _add_blank_columns(table, needed) if takes_weights and has_target else table
    try:
        seen = read_cases(whole, [target, *needed] if has_target else needed)
    except InputError as error:
        lacking = any(problem.kind == "no column" for problem in error.problems)
        otherwise = f" Or give {target.name}, from a scale." if takes_weights else ""
        needs = [Problem("needed columns", f"This rule needs: {', '.join(inputs)}.{otherwise}")] * lacking
        raise InputError(*map(_drop_options, error.problems), *needs) from None
    faults = {fault.status: fault.rows for fault in find_faults(seen, chosen)}
    faulty = np.any(list(faults.values()), axis=0)
    estimate = np.where(faulty, np.nan, Steps.of(chosen).read(seen.animals))
    faults["too large for the calculator"] = np.isnan(estimate) & ~faulty
    bands, is_weighed = np.full(len(table), -1), np.zeros(len(table), bool)
    if chosen.doses:
        bands, is_weighed, faults = find_dose_bands(chosen.doses, chosen.target.unit, seen, estimate, faults)
    return Prediction(
        rule=chosen,
        table=table,
        estimate=estimate,
        exact=np.where(faulty, np.nan, chosen.estimate(seen.animals, exact=True)),
        statuses=_join_statuses(faults),
        difference=None if seen.actual is None else _round_to_digits(np.round(seen.actual - estimate, 9), 10),
        verified=bool(result and result.passed),
        is_draft=saved.look.is_draft,
        likely=result.likely if result else None,
        band_indices=bands,
        is_weighed=is_weighed,
        is_converted=any(
            each.file_unit and not same_unit(each.file_unit, each.unit) for each in seen.columns
        ),
    )


def _drop_options(problem: Problem) -> Problem:
    """Word a cure for the file alone, since a prediction takes no stated units."""
    cure = "Convert the column, or correct its header."
    return Problem(problem.kind, problem.cause, cure) if "options" in problem.values else problem


def _add_blank_columns(table: Table, needed: Iterable[ExpectedColumn]) -> Table:
    """Add any absent columns as blanks, since animals that were weighed need not have been measured."""
    absent = (each.header for each in needed if not table.find(each.header))
    blanks = (Column(header, [""], np.zeros(len(table), np.intp)) for header in absent)
    return replace(table, columns=(*table.columns, *blanks))


def _tabulate(given: Mapping[str, object], decimal: str | None) -> Table:
    """Make a table of the values. A single value stands for every animal."""
    lists = {name: list(v) for name, v in given.items() if isinstance(v, Iterable) and not isinstance(v, str)}
    count, *others = set(map(len, lists.values())) or {1}
    if others:
        lengths = ", ".join(f"{name} has {len(values)}" for name, values in lists.items())
        raise InputError.of("uneven columns", f"Each column needs one value for each animal, but {lengths}.")
    columns = []
    for name, value in given.items():
        cells: dict[Cell, int] = {}
        codes = [cells.setdefault(to_cell(each), len(cells)) for each in lists.get(name, [value] * count)]
        columns.append(Column(tidy(str(name)), list(cells), np.array(codes, np.intp)))
    return Table("the values given", tuple(columns), np.arange(1, count + 1), np.zeros(count, bool), decimal)


def _join_statuses(faults: Mapping[str, Mask]) -> Levels:
    """Join each row's faults into one status."""
    flags = np.column_stack(list(faults.values()))
    packed = np.packbits(flags, axis=1)
    _, examples, codes = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], True, True)
    texts = np.array(list(faults))
    return Levels(tuple("; ".join(texts[flags[row]]) or "ok" for row in examples), codes)


def _number_column(header: str, values: Floats) -> Column:
    distinct, codes = np.unique(values + 0.0, return_inverse=True)
    return Column(header, distinct.tolist(), codes)


def _round_to_digits(values: Floats, count: int) -> Floats:
    with np.errstate(all="ignore"):
        scale = 10.0 ** (count - 1 - np.floor(np.log10(np.abs(np.where(values == 0, 1, values)))))
        return np.asarray(np.round(values * scale) / scale)
