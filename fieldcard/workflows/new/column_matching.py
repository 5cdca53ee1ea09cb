"""Find a card's columns in someone else's file, and the units that they are in."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.table import match_headers, quote_all
from fieldcard.errors import InputError, Problem
from fieldcard.fit.formula_choice import MOST_FACTOR, find_factor
from fieldcard.fit.weight_for_girth import find_body_girth, find_usual_weight
from fieldcard.rule import Floats
from fieldcard.rule.expression.parser import parse_formula
from fieldcard.rule.expression.tree import Expression, evaluate, list_columns
from fieldcard.rule.units import comparable, convert
from fieldcard.spec import Spec
from fieldcard.spec.columns import ColumnSpec
from fieldcard.workflows.new.column_kinds import SurveyedColumn
from fieldcard.workflows.printed_names import read_translations
from fieldcard.workflows.swapped_measures import (
    USUAL_FACTOR,
    WrongColumns,
    find_wrong_columns,
    list_swappable,
)

Matches = Mapping[str, SurveyedColumn]  # by the card's column
AskColumn = Callable[[str, list[str]], str]
NONE = "none"  # in place of a column that the file lacks
_BEYOND_RANGE = 1.3
_OWN_CARD = "make a card from their own weights, with no ready card to start from."


class ColumnFinder:
    """This finds a card's columns among those of a file, by their names, synonyms and translations."""

    def __init__(self, card: Spec, columns: Sequence[SurveyedColumn]) -> None:
        self.card, self.columns, files = card, columns, card.source.files
        self._translations = read_translations(filter(None, [files.folder]), files.held)

    def find(self, *names: str) -> list[SurveyedColumn]:
        # A remark, as in "Weight (estimated)", may make it another thing.
        plain = [c for c in self.columns if c.unit or not split_unit(c.header)[1]]
        labels = [column.label for column in plain]
        found = match_headers(labels, *names, translations=self._translations, reach="synonym")
        return [plain[index] for index in found]

    def match(self, stated: Mapping[str, SurveyedColumn | None], ask: AskColumn | None) -> Matches:
        """Match the target and each measure. `stated` holds those that the user has settled."""
        numbers = {column.header: column for column in self.columns if column.numeric}
        found: dict[str, SurveyedColumn | None] = {}
        doubts = []
        for part in (self.card.target, *self.card.measure):
            title = [self.card.title] * (part is self.card.target)  # such as "Goat weight"
            likely = [column for column in self.find(part.column, part.name, *title) if column.numeric]
            spare = [NONE] * (part is not self.card.target and len(self.card.measure) > 1)
            if part.column in stated:
                found[part.column] = stated[part.column]
            elif len(likely) == 1:
                found[part.column] = likely[0]
            elif ask:
                found[part.column] = numbers.get(ask(part.name, [*numbers, *spare]))
            else:
                listed = quote_all([column.header for column in likely])
                cause = f"{listed} could each be" if likely else "No column is clearly"
                cure = "Say which it is" + f', or "{NONE}" if it was not measured' * len(spare) + "."
                cause, options = f'{cause} the card\'s "{part.name}".', {"match": {part.name: ""}}
                doubts.append(Problem("which column", cause, cure, options=options, headers=list(numbers)))
        if doubts:
            listing = Problem("column list", f"The columns of numbers are: {quote_all(list(numbers))}.")
            raise InputError(*doubts, listing)
        matches = {name: column for name, column in found.items() if column}
        if self.card.target.column not in matches or len(matches) < 2:
            cause = f'A card needs "{self.card.target.name}" and a measure.'
            raise InputError.of("too few columns", cause, "Match a column to each.")
        return matches


def check_values(
    card: Spec, matches: Matches, formula: str, stated: Collection[str], columns: Sequence[SurveyedColumn]
) -> list[Problem]:
    """Stop unless every unit and column is beyond doubt. A column with no unit is tried in the card's.

    Return the doubts that remain about the columns that the user has `stated`.
    """
    values = {name: _convert_values(column, card.column(name).unit) for name, column in matches.items()}
    bare = [column for name, column in matches.items() if card.column(name).unit and not column.unit]
    tree = parse_formula(formula, [part.column for part in card.measure]) if formula else None
    factor = None
    if tree and list_columns(tree) <= values.keys() and not card.loss.absolute:
        factor = find_factor(values[card.target.column], evaluate(tree, values))
    is_near = factor is not None and 1 / MOST_FACTOR < factor < MOST_FACTOR
    wrong = _find_wrong_sizes(card, matches, values, tree, columns)
    unconfirmed = wrong if wrong and not set(wrong.names) <= set(stated) else None
    if unconfirmed and len(unconfirmed.names) == 1:  # a better column would also explain an odd size
        raise InputError(unconfirmed.doubt, unconfirmed.override)
    for name, column in matches.items():
        _check_size(card.column(name), column, values[name], suits_formula=is_near)
    gap = _find_rough_factor(card, values) if factor is None else factor
    if gap is not None and not 1 / MOST_FACTOR < gap < MOST_FACTOR:
        taken = ", ".join(f'"{c.header}" as {c.unit or card.column(n).unit}' for n, c in matches.items())
        usual = "what the formula gives" if card.model.formula else "the usual weight for their girth"
        cause = f"Reading {taken}, your animals are {gap:.2g} times {usual}."
        raise _refuse_units(f"{cause} A unit, a column or the card is wrong.", bare)
    if unconfirmed:
        raise InputError(unconfirmed.doubt, unconfirmed.override)
    if bare and not 1 / USUAL_FACTOR < (factor or 0) < USUAL_FACTOR:  # nearer, the values vouch for the units
        raise _refuse_units(f"The file gives no unit for {quote_all([c.header for c in bare])}.", bare)
    return [Problem(wrong.doubt.kind, wrong.doubt.cause)] if wrong else []


def _find_rough_factor(card: Spec, values: Mapping[str, Floats]) -> float | None:
    """Set the weights against a formula that lacks a measure, by giving the animals the card's usual shape.

    That is too rough to vouch for a unit, but it tells pounds from kilograms. A card with no formula goes by
    the girth alone.
    """
    if not card.model.formula and (girth := find_body_girth(card, values)):
        return find_factor(values[card.target.column], find_usual_weight(card, girth, values[girth.column]))
    middles = {part.column: np.sqrt(np.prod(r)) for part in card.measure if (r := part.range) and r[0] > 0}
    is_shape = len(middles) == len(card.measure) and len({part.unit for part in card.measure}) == 1
    if not (card.model.formula and is_shape) or card.loss.absolute or middles.keys() <= values.keys():
        return None
    size = next(values[name] / middle for name, middle in middles.items() if name in values)
    usual = {name: values.get(name, size * middle) for name, middle in middles.items()}
    estimates = evaluate(parse_formula(card.model.formula, list(middles)), usual)
    return find_factor(values[card.target.column], estimates)


def _convert_values(column: SurveyedColumn, unit: str) -> Floats:
    values = np.asarray(column.values, dtype=np.float64)
    if unit and column.unit and not comparable(column.unit, unit):
        cause = f'"{column.header}" is in "{column.unit}", which cannot be converted to {unit}.'
        raise InputError.of("other unit", cause, "Convert the column, or correct its unit.")
    return convert(values, column.unit, unit) if unit and column.unit else values


def _find_wrong_sizes(
    card: Spec,
    matches: Matches,
    values: Mapping[str, Floats],
    tree: Expression | None,
    columns: Sequence[SurveyedColumn],
) -> WrongColumns | None:
    units = {part.column: part.unit for part in card.measure if part.column in matches}
    if not (sizes := {name: values[name] for name in list_swappable(card.target.unit, units)}):
        return None
    unit, used = units[next(iter(sizes))], [column.header for column in matches.values()]
    unused = (c for c in columns if c.numeric and c.header not in used and comparable(c.unit or unit, unit))
    spare = {column.header: _convert_values(column, unit) for column in unused}
    ranges = {part.column: part.range for part in card.measure}
    estimate = (lambda trial: evaluate(tree, {**values, **trial})) if tree else None
    titles = {name: (card.column(name).name, matches[name].header) for name in sizes}
    return find_wrong_columns(values[card.target.column], sizes, spare, ranges, estimate, titles, "match")


def _check_size(part: ColumnSpec, column: SurveyedColumn, values: Floats, *, suits_formula: bool) -> None:
    """Stop on a measure that is far outside its range. If the weights suit it, its unit is not the cause."""
    low, high = getattr(part, "range", None) or (0, 0)
    if low <= 0 or low / _BEYOND_RANGE < np.nanmedian(values) < high * _BEYOND_RANGE:
        return
    found, unit = f'"{column.header}" is about {column.values.median():g}', column.unit or part.unit
    valid = f'the card\'s "{part.name}" runs from {low:g} to {high:g} {part.unit}'
    if suits_formula:
        cause = f"These animals are outside the card: {found} {unit}, and {valid}."
        raise InputError.of("outside the card", cause, f"Instead, {_OWN_CARD}")
    cause = f"{found}, which is unlikely in {'inches' if unit == 'in' else unit}: {valid}."
    raise _refuse_units(cause, [] if column.unit else [column])


def _refuse_units(cause: str, bare: Sequence[SurveyedColumn]) -> InputError:
    """Ask for units only for the `bare` columns, which have none."""
    if bare:
        cure = "Give the unit, such as cm, in, kg or lb, in the header, or state it."
        return InputError.of("which unit", cause, cure, options={"unit": {c.header: "" for c in bare}})
    cure = f"Correct any wrong unit. If all are right, these animals are outside the card, so {_OWN_CARD}"
    return InputError.of("unit or card", cause, cure)
