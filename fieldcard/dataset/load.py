"""Turn a spec's data file into the Dataset that its rule is fitted to."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from fieldcard.dataset.cases.cases import CaseColumn, Cases, read_cases
from fieldcard.dataset.cases.expected_columns import ExpectedColumn, Role
from fieldcard.dataset.cases.row_faults import find_rows_without_box, quote_levels
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import build_stated_boxes
from fieldcard.dataset.filters.row_filter import write_row_list
from fieldcard.dataset.filters.usable_rows import build_dataset, find_readable_rows
from fieldcard.dataset.joined_files import add_file_column, check_same_scale, join_tables, name_files
from fieldcard.dataset.locate import find_data
from fieldcard.dataset.pair_limits import leave_out_beyond_limits
from fieldcard.dataset.ranges import build_measure, find_supported_range, round_readings
from fieldcard.dataset.reading.data_file import GivenData, read_table
from fieldcard.dataset.reading.header_units import find_stated_units
from fieldcard.dataset.reading.levels import select_levels
from fieldcard.dataset.reading.table import Table
from fieldcard.dataset.repeats.recurring_animals import find_herds
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Animals, Floats, Levels, Mask
from fieldcard.rule.card import read_rule
from fieldcard.rule.digits import plain, write_range
from fieldcard.rule.levels import level_span
from fieldcard.rule.units import as_difference, same_unit
from fieldcard.spec import Spec
from fieldcard.spec.columns import FILE_COLUMN, ColumnSpec, DataSpec, SheetSpec, TargetSpec

_ONE_UNIT = "Every file must use one unit. Convert it; or set data_unit, if all are in that unit."


def load_dataset(spec: Spec, data_file: GivenData | None = None) -> Dataset:
    """Read the spec's own data file, or the file or DataFrame that is given in its place."""
    table, data = read_spec_table(spec, data_file), spec.data
    assert data
    is_joined = data_file is None and len(data.sources) > 1
    cases = read_cases(table, _list_spec_columns(spec))
    units = {column.name: _choose_card_unit(spec, column) for column in cases.columns}
    notes = [
        Problem("header unit", f'The unit of "{each.name}" is taken from its header: {units[each.name]}.')
        for each in cases.columns
        if units[each.name] != each.expected.unit
    ]
    row_filter = find_readable_rows(cases, data.keep, lambda name: spec.where("data", "keep", name))
    measured, steps = {}, {}
    for part, column in zip(spec.measure, cases.having("measure"), strict=True):
        values, steps[part.column] = round_readings(part, column.values, row_filter.kept, spec.own_system)
        measured[part.column] = values
        if part.range:
            outside = (values < part.range[0]) | (values > part.range[1])
            row_filter.leave_out(outside, f"{part.column} is outside {write_range(*part.range)}")
    leave_out_beyond_limits(spec, measured, row_filter)
    place, signed = spec.where("data", "keep"), spec.loss.absolute
    dataset = build_dataset(cases, data.keep, row_filter, place, spec.own_system, signed=signed)
    if not spec.model.formula:
        _check_boxes(cases, row_filter.kept)
    rows = np.flatnonzero(row_filter.kept)
    levels = dict(dataset.animals.levels)
    if is_joined and not any(column.cells.header == FILE_COLUMN for column in cases.columns):
        # Every level is scored, so a file whose animals the rule does not suit will show.
        files = table.require(FILE_COLUMN)
        levels[FILE_COLUMN] = select_levels(Levels(tuple(map(str, files.cells)), files.codes), rows)
    if is_joined:
        notes.append(Problem("joined files", f"These rows are from {table.name}."))
    animals = Animals({name: values[rows] for name, values in measured.items()}, levels)
    _check_spread(spec, cases, {spec.target.column: dataset.actual, **animals.measures})
    measures = []
    for part in spec.measure:
        name, values, valid = part.column, animals.measures[part.column], part.range
        if part.range and not spec.model.formula:
            valid = find_supported_range(part.range, values, steps[name])
            if valid != part.range:
                cut = f"{write_range(*valid)}, from {write_range(*part.range)}"
                why = "the data have no animals beyond that, so the rule could not be checked there"
                note = f"The range of {name} is cut back to {cut}: {why}."
                notes.append(Problem("range cut back", note, column=name, range=valid))
        measures.append(build_measure(name, units[name], values, steps[name], valid))
    place = spec.where("data", "together")
    herds, joined = find_herds(table, rows, dataset.individuals, data.together, place)
    return replace(
        dataset,
        target=replace(dataset.target, unit=units[spec.target.column]),
        measures=tuple(measures),
        animals=animals,
        herds=dataset.herds if herds is None else herds,
        notes=(*notes, *dataset.notes, *joined),
        level_units={name: units.get(name, "") for name in animals.levels},
    )


def read_spec_table(spec: Spec, data_file: GivenData | None = None) -> Table:
    if not (data := spec.data):
        name = data_file.name if isinstance(data_file, Path) else "herd.csv"
        cure = f'To use these data, add a [data] table with file = "{name}".'
        raise InputError.of("no data table", "the spec names no data.", cure, spec.where(), file=name)
    is_joined = data_file is None and len(data.sources) > 1
    return _read_files(spec, data) if is_joined else _read_file(spec, data, data.sources[0], data_file)


def _list_wanted(spec: Spec, data: DataSpec) -> list[str]:
    parts = (spec.target, *spec.measure, *spec.adjust)
    return [*(part.column for part in parts), *data.keep, *filter(None, [data.together])]


def _read_file(spec: Spec, data: DataSpec, source: SheetSpec, given: GivenData | None = None) -> Table:
    found = find_data(spec, source.file) if given is None else given
    sheet = source.sheet if given is None else data.sheet
    wanted = _list_wanted(spec, data)
    return read_table(found, wanted, sheet=sheet, encoding=data.encoding, decimal=data.decimal)


def _read_files(spec: Spec, data: DataSpec) -> Table:
    """Check each file alone first, so that a fault is named by its own file and row."""
    tables = [_read_file(spec, data, source) for source in data.sources]
    tables = list(map(add_file_column, tables, name_files(tables)))
    try:
        parts = [read_cases(table, _list_spec_columns(spec)) for table in tables]
    except InputError as error:
        raise InputError(*(each.with_cure({"unit conflict": _ONE_UNIT}) for each in error.problems)) from None
    kept = [find_readable_rows(part, data.keep, partial(spec.where, "data", "keep")).kept for part in parts]
    joined = join_tables(parts, _list_wanted(spec, data))
    check_same_scale(parts, kept)
    return joined


def _list_spec_columns(spec: Spec) -> Iterator[ExpectedColumn]:
    """List the target, the measures and the adjustments."""

    def expect(part: ColumnSpec, role: Role, *index: int) -> ExpectedColumn:
        place = spec.where(role, *index, "column")
        return ExpectedColumn(part.column, role, part.column, part.unit, part.data_unit, place=place)

    yield expect(spec.target, "target")
    for index, measure in enumerate(spec.measure):
        yield replace(expect(measure, "measure", index), optional=measure.optional, valid=measure.range)
    parent = read_rule(spec.model.recalibrate, spec.source.files).rule() if spec.model.recalibrate else None
    inherited = {boxes.column: boxes for boxes in parent.adjustments} if parent else {}
    for index, part in enumerate(spec.adjust):
        column = replace(expect(part, "adjust", index), renamed=part.spellings)
        boxes = inherited.get(part.was or part.column)
        if boxes and part.unit and boxes.unit and not same_unit(part.unit, boxes.unit):
            cause = f"the earlier rule has its boxes in {boxes.unit}, not {part.unit}."
            cure = f'Convert the column, and set unit = "{boxes.unit}".'
            raise InputError.of("other unit", cause, cure, column.place, unit=boxes.unit)
        unit = part.unit or (boxes.unit if boxes else "")
        yield replace(column, optional=part.optional, unit=unit, boxes=boxes or build_stated_boxes(part))


def _choose_card_unit(spec: Spec, column: CaseColumn) -> str:
    """Return the spec's unit for a column, or its header's if the card would otherwise show none."""
    part, unit = spec.column(column.name), column.unit
    if column.expected.unit or not unit or spec.model.recalibrate:
        return column.expected.unit
    in_name = any(same_unit(stated.text, unit) for stated in find_stated_units(part.name))
    if in_name or (column.levels and not any(map(level_span, column.levels.names))):
        return ""
    has_numbers = spec.compare or spec.model.knots or (spec.verify.within and part is spec.target)
    if spec.model.formula or (has_numbers and not column.levels):
        cause = f'the file gives "{column.name}" in {unit}, and the spec names no unit for its own numbers.'
        cure = f'If they are for {unit} too, add unit = "{unit}".'
        raise InputError.of("no unit", cause, cure, column.expected.place, unit=unit)
    return as_difference(unit) if isinstance(part, TargetSpec) and part.is_difference(unit) else unit


def _check_boxes(cases: Cases, kept: Mask) -> None:
    for column in cases.columns:
        boxes, levels = column.expected.boxes, column.levels
        if boxes and levels and (stray := find_rows_without_box(boxes, levels).rows & kept).any():
            rows = f"{write_row_list(cases.table.rows[stray])} of {cases.table.name}"
            cause = f'"{column.name}" is {quote_levels(levels, stray)} in {rows}, which is in no group.'
            cure = "Correct it, add it to one, or leave those rows out with `keep`."
            raise InputError.of("level in no group", cause, cure, column.expected.place)


def _check_spread(spec: Spec, cases: Cases, values: dict[str, Floats]) -> None:
    problems, cure = [], "Choose another column, or add more varied animals."
    for column in cases.columns:
        if column.levels or (spec.model.formula and column.expected.valid):
            continue
        if np.ptp(x := values[column.name]) <= 1e-9 * max(np.abs(x).max(), 1e-3):
            cause = f'"{column.name}" is {plain(x[0])} in every row that is used ({len(x):,}).'
            problems.append(Problem("constant column", cause, cure, column.expected.place))
    if problems:
        raise InputError(*problems)
