"""Choose the columns of an unknown file that a first spec uses, and say why it passes over the others."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fieldcard.aids.ticks import list_round_steps
from fieldcard.dataset.cases.export_names import find_choice_levels
from fieldcard.dataset.filters.rejected_records import REJECTED, find_rejected
from fieldcard.dataset.filters.row_filter import write_row_list
from fieldcard.dataset.reading.header_words import AGE, FOLLOWS_WEIGHT, HERD, ID, split_words
from fieldcard.dataset.reading.table import Column, Table, quote_all
from fieldcard.dataset.repeats.recurring_animals import find_recurring
from fieldcard.dataset.split import FOLDS, MIN_TEST_ROWS
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Floats
from fieldcard.workflows.new.answer_leaks import explain_leak, is_repeat_of
from fieldcard.workflows.new.column_kinds import LEAST_FILLED, NAME_OR_ID, SurveyedColumn
from fieldcard.workflows.new.draft import SPARE, Draft, DraftColumn
from fieldcard.workflows.new.request import Ask

Columns = Sequence[SurveyedColumn]
MOST_OFFERED = 4  # of measures, and of adjustments
LEAST_SHARED = 0.95  # of the target's rows, or offering the column would cost too many
_CLEARLY_MORE = 0.1  # of the target's spread
_GIRTH = re.compile(r"^(heart|chest)? ?girth$")


def choose_target(columns: Columns, ask: Ask | None) -> str:
    """Ask for the target, if there is someone to ask. The guess is the one weight, apart from its repeats."""
    headers = [column.header for column in columns if column.numeric and column.kind != "other"]
    weights = [column for column in columns if column.kind == "number" and column.is_weight]
    # A price in the header, as in "Price per kg", or a carcass, is not the animal's weight.
    weights = [column for column in weights if not FOLLOWS_WEIGHT.search(column.words)] or weights
    weights.sort(key=lambda column: column.values.notna().mean() < LEAST_FILLED)
    guess = weights[0].header if weights and all(is_repeat_of(c, weights[0]) for c in weights[1:]) else None
    if chosen := ask("target", "", headers, guess) if ask and headers else guess:
        return chosen
    listed = f"The columns of numbers are: {quote_all(headers)}."
    cause = "It is not clear which column the card should estimate."
    raise InputError.of("no target", cause, f"Say which. {listed}", listed=listed, columns=headers)


def propose_draft(
    table: Table, columns: Columns, estimated: str, measured: Sequence[str], ticked: Sequence[str]
) -> Draft:
    """Use the columns that the user named. Where they named none, offer the fit a choice."""
    by_header = {column.header: column for column in columns}
    target, *chosen = (by_header[table.require(name, "").header] for name in (estimated, *measured, *ticked))
    measures, adjustments = chosen[: len(measured)], chosen[len(measured) :]
    for column in (each for each in (target, *measures) if not each.numeric):
        cause = f'"{column.header}" does not hold numbers, so it cannot be the target or a measure.'
        raise InputError.of("target not numbers", cause, "Choose another column.", column=column.header)
    named = {column.header for column in (target, *chosen)}
    others = [column for column in columns if column.header not in named]
    leaks = {c.header: leak for c in (*others, *chosen) if (leak := explain_leak(c, target))}
    passed = {c.header: why for c in others if (why := c.note or leaks.get(c.header))}
    weighed = target.values.notna()
    needed = None if measures else _find_needed_measure([c for c in others if c.header not in passed], target)
    rows = weighed & needed.values.notna() if needed else weighed
    passed = {c.header: why for c in others if (why := passed.get(c.header) or _explain_gaps(c, rows))}
    candidates = [*chosen, *(c for c in others if c.header not in passed)]
    passed = _find_copies(candidates, named) | passed
    usable = sorted((c for c in others if c.header not in passed), key=lambda c: -c.explains(target))
    animal = _find_animal_column(table, target, measures, usable, named)
    if animal in {column.header for column in usable}:
        passed[animal] = "names animals that were measured more than once, or groups that are alike"
        usable = [column for column in usable if column.header != animal]
    numbers = [column for column in usable if column.kind == "number"]
    # Beside a real measurement, an age is easier to tick than to key.
    sizes = [c for c in numbers if not AGE.search(c.words)] or ([] if measures else numbers)
    offered = [] if measures else _choose_best_few(sizes or [c for c in usable if c.numeric][:1], target)
    taken = {column.header for column in (*sizes, *offered)}
    boxes = [] if adjustments else [c for c in usable if c.header not in taken][:MOST_OFFERED]
    if not (measures or offered):
        reasons = "".join(f'\n  "{header}" {why}' for header, why in passed.items())
        cause = f'No column looks like a measure of "{target.header}".'
        raise InputError.of("no measure found", cause, f"Name one.{reasons}", reasons=reasons)
    used = {column.header for column in (*offered, *boxes)}
    warnings = [Problem("leak", f'"{c.header}" {leaks[c.header]}.') for c in chosen if c.header in leaks]
    passed |= {f"column {place}": "has no header" for place, c in enumerate(table.columns, 1) if not c.header}
    if (rejected := find_rejected(table)).any():
        cause = f"{rejected.sum():,} left out: {REJECTED} ({write_row_list(table.rows[rejected])})."
        warnings.append(Problem("rejected records", cause))
    if needed and needed.header in used:
        cause = f'"{needed.header}" {_explain_gaps(needed, weighed)}. The others are left out.'
        warnings.append(Problem("measure has gaps", cause, column=needed.header))
    low, high = target.values.quantile([0.02, 0.98])
    return Draft(
        target=_to_draft(target),
        measures=(
            *map(_to_draft, measures),
            *(_to_draft(c, optional=len(offered) > 1 and c is not needed) for c in offered),
        ),
        adjustments=tuple(
            replace(_to_draft(c, optional=not adjustments), spellings=find_choice_levels(table, c.header))
            for c in adjustments or boxes
        ),
        loss="relative" if low > 0 else "least-squares",
        within=next(list_round_steps(span / 10, span / 100)) if low <= 0 < (span := high - low) else None,
        together=_choose_together(others, animal),
        passed_over=passed | {c.header: SPARE for c in usable if c.header not in used},
        warnings=(*warnings, *warn_of_repeats(table), *_warn_if_exact([*measures, *offered], target, leaks)),
    )


def warn_of_repeats(table: Table) -> list[Problem]:
    """Name rows that were typed twice, tag and all. The build notices many of them, but not a few."""
    tags = [column for column in table.columns if ID.search(split_words(column.header))]
    tags = tags or list(filter(_holds_tags, table.columns))
    if not tags:
        return []
    cells = pd.DataFrame({place: column.codes for place, column in enumerate(table.columns)})
    again = table.rows[cells.duplicated().to_numpy() & tags[0].filled & ~find_rejected(table)]
    if not len(again):
        return []
    cause = f"An earlier row is repeated, tag and all, in {write_row_list(again)}."
    return [Problem("row typed twice", cause, "Delete any that was typed twice.")]


def _holds_tags(column: Column) -> bool:
    """Tell whether nearly every row has a text of its own, whatever the header calls it."""
    texts = sum(isinstance(cell, str) and cell[:1].isalpha() for cell in column.cells)
    return bool(texts > 0.9 * column.filled.sum())


def _find_animal_column(
    table: Table, target: SurveyedColumn, measures: Columns, usable: Columns, named: set[str]
) -> str:
    """Return the header of the column that names recurring animals, or nothing."""
    numbers = [column for column in usable if column.kind == "number"]
    # An id that is a bare number is still among these, but it says little of the target.
    sizes = measures or [*numbers[:1], *(c for c in numbers[1:3] if c.is_size or c.explains(target) > 0.4)]
    frame = pd.DataFrame({column.header: column.values for column in (target, *sizes)}).dropna()
    used = {*named, *frame, *(column.header for column in numbers if column.is_size)}
    values = {str(header): column.to_numpy() for header, column in frame.items()}
    found = find_recurring(table, frame.index.to_numpy(), values, used) if len(values) > 1 else None
    return (found and found.column) or ""


def _choose_together(columns: Columns, animal: str) -> str | None:
    """Choose the column whose rows stay on one side of the split. Herds are best, if there are enough."""
    by_header = {column.header: column for column in columns}
    for column in columns:
        counts = column.values.value_counts() if HERD.search(column.words) else pd.Series()
        amount = column.unit or re.search(r"\b(size|count|age|type|system)\b", column.words)
        if amount or not FOLDS <= len(counts) < 0.8 * counts.sum() or counts.max() > counts.sum() / 2:
            continue
        # An animal that changed herds would be on both sides of the split.
        if animal not in by_header or column.values.groupby(by_header[animal].values).nunique().max() <= 1:
            return column.header
    ids = (c for c in columns if ID.search(c.words) and c.note == NAME_OR_ID)
    return animal or next((c.header for c in ids if 20 <= c.values.nunique() < 0.8 * c.values.count()), None)


def _find_copies(columns: Columns, named: set[str]) -> dict[str, str]:
    """Find the columns that say what an earlier one says, in other units or other words."""
    first: dict[bytes, str] = {}
    copies = {}
    for column in columns:
        pattern = column.values.rank() if column.kind == "number" else pd.Series(column.values.factorize()[0])
        original = first.setdefault(pattern.to_numpy().tobytes(), column.header)
        if original != column.header and column.header not in named:
            copies[column.header] = f'says the same as "{original}"'
    return copies


def _choose_best_few(columns: Columns, target: SurveyedColumn) -> list[SurveyedColumn]:
    """Choose in turn the column that adds most to those before it, so that two alike are not both chosen."""
    ranks = pd.concat([c.values for c in (target, *columns)], axis=1, ignore_index=True).dropna().rank()
    centred = (ranks - ranks.mean()).to_numpy()
    # Whoever weighs by tape expects the girth to be tried.
    chosen = [i for i, c in enumerate(columns, 1) if _GIRTH.search(c.words)][:1]
    while len(chosen) < min(len(columns), MOST_OFFERED):
        left = [index for index in range(1, len(columns) + 1) if index not in chosen]
        chosen.append(min(left, key=lambda index: _unexplained(centred[:, [0, *chosen, index]])))
    return [columns[index - 1] for index in chosen]


def _unexplained(centred: Floats) -> float:
    """Return what least squares on the other columns leaves of the first one's sum of squares."""
    y, x = centred[:, 0], centred[:, 1:]
    return float(np.sum((y - x @ np.linalg.lstsq(x, y)[0]) ** 2))


def _to_draft(column: SurveyedColumn, optional: bool = False) -> DraftColumn:
    return DraftColumn(column.header, column.label, column.unit, optional)


def _explain_gaps(column: SurveyedColumn, rows: "pd.Series[bool]") -> str:
    shared, total = column.values[rows].count(), rows.sum()
    return f"has a value in only {shared:,} of {total:,} rows" if shared < LEAST_SHARED * total else ""


def _find_needed_measure(columns: Columns, target: SurveyedColumn) -> SurveyedColumn | None:
    """Return a measure that has gaps, but is worth the rows that they cost: no full column can replace it."""
    weighed = target.values.notna()
    numbers = [column for column in columns if column.kind == "number" and not AGE.search(column.words)]
    full = [column for column in numbers if not _explain_gaps(column, weighed)]
    bar = max((column.explains(target) for column in full), default=0)

    def is_needed(column: SurveyedColumn) -> bool:
        shared, gain = column.values[weighed].count(), column.explains(target) - bar
        if not _explain_gaps(column, weighed) or shared < min(MIN_TEST_ROWS, LEAST_FILLED * weighed.sum()):
            return False
        if column.is_size and not any(other.is_size for other in full):
            return True
        least_gain = 0 if _GIRTH.search(column.words) else _CLEARLY_MORE
        return bool(shared > weighed.sum() / 2 and gain > least_gain)

    needed = filter(is_needed, numbers)
    return max(needed, key=lambda c: (bool(_GIRTH.search(c.words)), c.explains(target)), default=None)


def _warn_if_exact(measures: Columns, target: SurveyedColumn, leaks: Mapping[str, str]) -> list[Problem]:
    """Warn of an exact fit, which only a column that was worked out from the target can give."""
    frame = pd.concat([column.values for column in (target, *measures)], axis=1).dropna()
    if len(frame) < 5 * frame.shape[1] or any(column.header in leaks for column in measures):
        return []
    for values in (frame.to_numpy(), np.log(frame[frame > 0].dropna().to_numpy())):
        centred = values - values.mean(axis=0) if len(values) > len(frame) / 2 else np.zeros((1, 2))
        if _unexplained(centred) < 5e-4 * np.sum(centred[:, 0] ** 2):
            found = f'{quote_all([c.header for c in measures])} give "{target.header}" almost exactly.'
            cure = "If one was worked out from it, that gives the answer away: remove it."
            return [Problem("exact fit", found, cure)]
    return []
