"""Keep a ready card's formula within that card's ranges, wherever a spec credits its source."""

import re
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from fieldcard.bundled import CARDS, READY_CARDS, SPEC_NAME
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.ranges import find_supported_range
from fieldcard.errors import InputError, Problem
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.expression.parser import parse_formula
from fieldcard.rule.expression.tree import Expression, evaluate, list_columns, sample_grid
from fieldcard.rule.units import comparable, convert, same_unit
from fieldcard.spec import Spec, load_spec
from fieldcard.spec.columns import ColumnSpec, MeasureSpec

_SAME_FORMULA = 0.02  # of the estimate; a formula that is rewritten in other units has rounded numbers
_HALF_AN_INCH = 1.27  # cm by which the end of a range may be rounded in another unit
_YOUNG = {"cattle": "calves", "zebu": "calves"}

_Pairs = list[tuple[MeasureSpec, MeasureSpec]]  # each of a spec's measures, with the ready card's


def check_ready_ranges(spec: Spec, formula: Expression, dataset: Dataset | None) -> None:
    """Stop if a credited formula is stretched to sizes that neither a ready card nor the data cover.

    The formula is known by its values, so no renaming, rewriting or change of units hides it.
    """
    if not (credit := f"{spec.model.citation} {spec.card.credit}".strip().casefold()):
        return
    cards = (load_spec(CARDS / name / SPEC_NAME) for name in READY_CARDS)
    alike = [(card, pairs) for card in cards for pairs in _match_measures(spec, formula, card)]
    # One formula serves several species, and any one of their cards can vouch for a range.
    found = [(card, list(_find_stretched(spec, card, pairs, dataset))) for card, pairs in alike]
    # Any way of citing a source holds the first word of its citation.
    credited = [each for each in found if re.split(r"\W", each[0].model.citation)[0].casefold() in credit]
    if credited and all(problems for _, problems in found):
        raise InputError(*min(credited, key=lambda each: (each[0].title != spec.title, len(each[1])))[1])


def _match_measures(spec: Spec, formula: Expression, card: Spec) -> Iterator[_Pairs]:
    """Yield each pairing of the measures under which the formula gives this ready card's weights."""
    used = [part for part in spec.measure if part.column in list_columns(formula)]
    if not card.model.formula or len(used) != len(card.measure):
        return
    points = sample_grid({part.column: part.range for part in card.measure if part.range})
    published = evaluate(parse_formula(card.model.formula, list(points)), points)
    weights = convert(published, card.target.unit, _choose_unit(spec.target, card.target))
    for order in permutations(used):
        pairs = list(zip(order, card.measure, strict=True))
        values = {
            own.column: convert(points[its.column], its.unit, _choose_unit(own, its)) for own, its in pairs
        }
        if np.allclose(evaluate(formula, values), weights, rtol=_SAME_FORMULA):
            yield pairs


def _choose_unit(own: ColumnSpec, ready: ColumnSpec) -> str:
    return own.unit if comparable(own.unit, ready.unit) else ready.unit


def _find_stretched(spec: Spec, card: Spec, pairs: _Pairs, dataset: Dataset | None) -> Iterator[Problem]:
    for own, ready in pairs:
        if not (own.range and ready.range):  # without a range, the card has its data's
            continue
        unit = _choose_unit(own, ready)
        low, high = (convert(end, ready.unit, unit) for end in ready.range)
        slack = 0 if same_unit(unit, ready.unit) else convert(_HALF_AN_INCH, "cm", unit)
        least, most = low - slack, high + slack
        if dataset and np.ptp(values := dataset.animals.measures[own.column]):
            weighed = find_supported_range(own.range, values, None)
            least, most = min(least, weighed[0]), max(most, weighed[1])
        if own.range[0] < least or own.range[1] > most:
            name = card.output_name
            cause = (
                f'the formula\'s source does not cover "{own.name}" from {_write_span(*own.range)} {unit}, '
                f"as far as is known. This is the formula of the `{name}` card ({card.model.citation}), "
                f"which is for {_write_span(low, high)} {unit}. Beyond that, it can be far wrong."
            )
            young = _YOUNG.get(name) if own.range[0] < least else None
            cure = (
                f"Keep to that range{f', and use the `{young}` card for smaller animals' if young else ''}. "
                "Or weigh animals of those sizes, and add them under [data]. Or, to answer for the wider "
                "range yourself, remove the citation and any other credit to that source."
            )
            place = spec.where("measure", spec.measure.index(own), "range")
            yield Problem("beyond its source", cause, cure, place)


def _write_span(low: float, high: float) -> str:
    return f"{plain(significant(low, 4))} to {plain(significant(high, 4))}"
