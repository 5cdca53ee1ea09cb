"""Stop on rows that cannot be animals, and say how to leave them out."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from fieldcard.dataset.cases.cases import CaseColumn, Cases
from fieldcard.dataset.dataset import LISTED_ROWS
from fieldcard.dataset.filters.outliers import correlate_ranks, find_impossible_values, find_missing_codes
from fieldcard.dataset.filters.row_filter import name_rows
from fieldcard.dataset.ranges import round_down
from fieldcard.dataset.reading.table import Table, cell_text, header_key
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Floats, Mask
from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.levels import level_number
from fieldcard.rule.units import find_unit
from fieldcard.spec.columns import Keep
from fieldcard.spec.toml_writing import toml_value

_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|sd|st\.? ?dev|count|"
    r"moyenne|somme|promedio|m[eé]dia|s[ou]ma|summe|mittelwert|jumla|wastani|итого|среднее):?",
    re.IGNORECASE,
)
_LAST_ROWS = 8


def refuse_impossible_rows(
    cases: Cases, stated: Mapping[str, Keep], kept: Mask, keep_place: str, signed: bool
) -> None:
    """Stop on summary rows and impossible values, and offer a `keep` that leaves them out as well."""
    table, keeps, kept = cases.table, dict(stated), kept.copy()
    findings: list[Problem] = []
    values = {c.expected.header: c.numbers.values for c in cases.columns if _is_screened(c, kept)}

    for header, labels, rows in _find_summaries(table, kept):
        cause = f'"{labels[0]}" looks like a summary, not an animal.'
        findings.append(Problem("summary row", cause, at=name_rows(table, rows)))
        if header:
            key, keep = find_keep(keeps, table, header)
            keeps[key] = keep.model_copy(update={"without": (*keep.without, *labels)})
        kept &= ~rows
    # One wild row can hide another, and the pasted line should be the last that is needed.
    while kept.any() and (found := next(_find_impossible(cases, stated, values, kept, signed), None)):
        name, wild = found
        kept &= ~wild
        rest, odd = values[name][kept], values[name][wild]
        low, high = float(rest.min()), float(rest.max())
        cause = f"{', '.join(map(plain, odd[:LISTED_ROWS]))} cannot be right beside the rest"
        cause += f", which run from {plain(low)} to {plain(high)}."
        findings.append(Problem("impossible value", cause, at=name_rows(table, wild, name)))
        limits = {"min": _choose_limit(low, odd[odd < low].max())} if odd.min() < low else {}
        limits |= {"max": 0 - _choose_limit(-high, -odd[odd > high].min())} if odd.max() > high else {}
        key, keep = find_keep(keeps, table, name)
        keeps[key] = keep.model_copy(update=limits)
    if findings:
        settings = {name: keep.model_dump(exclude_defaults=True) for name, keep in keeps.items()}
        cause = "Correct those rows, or leave them out. If a value is real, widen its min or max."
        text, place = toml_value(settings), "in place of the keep that is there" if stated else "under [data]"
        cure = f"Put this line {place} ({keep_place}):\nkeep = {text}" * bool(keep_place)
        remedy = {"changes": [(("data", "keep"), settings)]} if keep_place else {"options": {"keep": text}}
        raise InputError(*findings, Problem("impossible rows", cause, cure, **remedy))


def _is_screened(column: CaseColumn, kept: Mask) -> bool:
    """Tell whether to look for impossible values in a column: it holds numbers that no box lists."""
    listed = any(level_number(level) is not None for level in column.expected.levels)
    return not (listed or np.isnan(column.numbers.values[kept]).any())


def find_keep(keeps: Mapping[str, Keep], table: Table, name: str) -> tuple[str, Keep]:
    """Return the column's name as `keep` already spells it, and its limits so far."""
    return next(((key, keeps[key]) for key in keeps if table.find(key) is table.find(name)), (name, Keep()))


def _find_impossible(
    cases: Cases, keeps: Mapping[str, Keep], values: Mapping[str, Floats], kept: Mask, signed: bool
) -> Iterator[tuple[str, Mask]]:
    target, known = cases.columns[0].expected.header, find_unit(cases.columns[0].unit)
    measures = {column.expected.header: column.expected for column in cases.having("measure")}
    for name in values:
        x, wild = values[name][kept], np.zeros(len(kept), bool)
        if name == target:
            closest = max(measures, key=lambda measure: abs(correlate_ranks(x, values[measure][kept])))
            wild[kept] = find_impossible_values(x, values[closest][kept])
        elif name not in measures:
            wild[kept] = find_missing_codes(x)
        elif not measures[name].valid:
            wild[kept] = find_impossible_values(x, values[target][kept])
        # Nothing weighs 0, so it is a code for "not recorded".
        if name == target and not signed and known and known.quantity == "mass" and np.mean(x <= 0) < 0.1:
            wild[kept] |= x <= 0
        # A limit in the spec is the user's word on what is real.
        keep, middle = find_keep(keeps, cases.table, name)[1], np.median(x)
        wild &= np.where(values[name] < middle, keep.min is None, keep.max is None)
        if wild.any():
            yield name, wild


def _find_summaries(table: Table, kept: Mask) -> Iterator[tuple[str, list[str], Mask]]:
    """Find the last rows that are labelled "Total" or "Mean", where no animal has that label."""
    last = np.flatnonzero(kept)[-_LAST_ROWS:]
    for column in table.columns:
        labels = {code: cell_text(column.cells[code]) for code in column.codes[last].tolist()}
        once = [c for c in labels if _SUMMARY.fullmatch(labels[c]) and (column.codes == c).sum() == 1]
        # "Max" is also an animal's name, so alone it is not enough.
        if once and [header_key(labels[code]) for code in once] != ["max"]:
            yield column.header, [labels[code] for code in once], np.isin(column.codes, once) & kept


def _choose_limit(edge: float, beyond: float) -> float:
    """Return the roundest number between the lowest sound value and the impossible value below it."""
    rounded = (round_down(edge, 10.0 ** (magnitude(edge) - digits)) for digits in range(1, 12))
    return next((limit for limit in rounded if limit > beyond), edge)
