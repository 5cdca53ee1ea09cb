"""Stop on rows that cannot be animals, and say how to leave them out."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from fieldcard.dataset.keeping import keep_line
from fieldcard.dataset.outliers import codes, correlation, impossible
from fieldcard.dataset.ranges import round_down
from fieldcard.dataset.sieve import LISTED_ROWS, row_list
from fieldcard.dataset.table import Mask, Table, header_key, text_of
from fieldcard.errors import InputError
from fieldcard.rule import Floats
from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.units import known_unit
from fieldcard.spec import Spec
from fieldcard.spec.columns import Keep

_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|sd|st\.? ?dev|count|"
    r"moyenne|somme|promedio|m[eé]dia|s[ou]ma|summe|mittelwert|jumla|wastani|итого|среднее):?",
    re.IGNORECASE,
)
_LAST_ROWS = 8


def screen(spec: Spec, table: Table, values: Mapping[str, Floats], kept: Mask) -> None:
    """The values are those of the target, the measures and the numeric adjustments, in the file's units."""
    assert spec.data
    keeps, kept, findings = dict(spec.data.keep), kept.copy(), []

    def amend(name: str, **limits: object) -> None:
        name = _keep_name(keeps, table, name)
        keeps[name] = keeps.get(name, Keep()).model_copy(update=limits)

    for header, labels, rows in _summaries(table, kept):
        findings.append(
            f'{table.name}, {row_list(table.rows[rows], rows.sum())}: "{labels[0]}" looks like a summary, '
            "not an animal."
        )
        if header:
            amend(header, without=(*keeps.get(_keep_name(keeps, table, header), Keep()).without, *labels))
        kept &= ~rows
    # One wild row can hide another, and the pasted line should be the last that is needed.
    while kept.any() and (found := next(_impossible(spec, table, values, kept), None)):
        name, wild = found
        kept &= ~wild
        rest, odd = values[name][kept], values[name][wild]
        low, high = float(rest.min()), float(rest.max())
        findings.append(
            f'{table.name}, {row_list(table.rows[wild], len(odd))}, column "{name}": '
            f"{', '.join(map(plain, odd[:LISTED_ROWS]))} cannot be right beside the rest, "
            f"which run from {plain(low)} to {plain(high)}."
        )
        if (odd < low).any():
            amend(name, min=_limit(low, odd[odd < low].max()))
        if (odd > high).any():
            amend(name, max=0 - _limit(-high, -odd[odd > high].min()))
    if findings:
        line = spec.where("data", "keep")
        place = "in place of the keep that is there" if spec.data.keep else "under [data]"
        raise InputError(
            "\n".join(findings)
            + f"\nCorrect those rows, or leave them out with this line {place} ({line}):"
            + f"\n{keep_line(keeps)}\nIf a value is real, widen its min or max to take it in."
        )


def _keep_name(keeps: Mapping[str, Keep], table: Table, name: str) -> str:
    """The column as `keep` already spells it."""
    return next((key for key in keeps if table.find(key) is table.find(name)), name)


def _impossible(
    spec: Spec, table: Table, values: Mapping[str, Floats], kept: Mask
) -> Iterator[tuple[str, Mask]]:
    assert spec.data
    target, measures = spec.target.column, {measure.column: measure for measure in spec.measure}
    for name in values:
        x, wild = values[name][kept], np.zeros(len(kept), bool)
        if name == target:
            closest = max(measures, key=lambda measure: abs(correlation(x, values[measure][kept])))
            wild[kept] = impossible(x, values[closest][kept])
        elif name not in measures:
            wild[kept] = codes(x)
        elif not measures[name].range:
            wild[kept] = impossible(x, values[target][kept])
        # Nothing weighs 0, so it is a code for "not recorded".
        unit = known_unit(spec.target.unit)
        if name == target and unit and unit.quantity == "mass" and np.mean(x <= 0) < 0.1:
            wild[kept] |= x <= 0
        # A limit in the spec is the user's word on what is real.
        keep, middle = spec.data.keep.get(_keep_name(spec.data.keep, table, name), Keep()), np.median(x)
        wild &= np.where(values[name] < middle, keep.min is None, keep.max is None)
        if wild.any():
            yield name, wild


def _summaries(table: Table, kept: Mask) -> Iterator[tuple[str, list[str], Mask]]:
    """Rows that are labelled "Total" or "Mean" at the foot of the table, where no animal has that label."""
    last = np.flatnonzero(kept)[-_LAST_ROWS:]
    for column in table.columns:
        labels = {code: text_of(column.cells[code]) for code in column.codes[last].tolist()}
        once = [
            c for c, text in labels.items() if _SUMMARY.fullmatch(text) and (column.codes == c).sum() == 1
        ]
        # "Max" is also an animal's name, so alone it is not enough.
        if once and [header_key(labels[code]) for code in once] != ["max"]:
            yield column.header, [labels[code] for code in once], np.isin(column.codes, once) & kept


def _limit(edge: float, beyond: float) -> float:
    """The roundest number just below the last sound value that still leaves out the one beyond it."""
    rounded = (round_down(edge, 10.0 ** (magnitude(edge) - digits)) for digits in range(1, 12))
    return next((limit for limit in rounded if limit > beyond), edge)
