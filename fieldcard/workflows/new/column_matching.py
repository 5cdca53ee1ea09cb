"""Find a card's columns in someone else's file, and the units that they are in."""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from fieldcard.dataset.reading.header_units import split_unit
from fieldcard.dataset.reading.header_words import split_words
from fieldcard.dataset.reading.table import quote_all
from fieldcard.errors import InputError
from fieldcard.fit.formula_choice import MOST_FACTOR, find_factor
from fieldcard.language.language import SHIPPED
from fieldcard.language.po import read_po
from fieldcard.rule import Floats
from fieldcard.rule.expression.parser import parse_formula
from fieldcard.rule.expression.tree import Expression, evaluate, list_columns
from fieldcard.rule.units import comparable, convert
from fieldcard.shell_quoting import write_option
from fieldcard.spec import Spec
from fieldcard.spec.columns import ColumnSpec
from fieldcard.workflows.new.column_kinds import SurveyedColumn
from fieldcard.workflows.swapped_measures import (
    USUAL_FACTOR,
    describe_swap,
    explain_better_column,
    explain_swap,
    find_better_column,
    find_swapped_pair,
    list_swappable,
)

Matches = Mapping[str, SurveyedColumn]  # by the card's column
AskColumn = Callable[[str, list[str]], str]
NONE = "none"  # in place of a column that the file lacks
_BEYOND_RANGE = 1.3
_OWN_CARD = "make a card from their own weights: run `fieldcard new` on the file, without --like."
_SYNONYMS = (
    "Weight|Body weight|Live weight|bodyweight|liveweight|live body weight|wt|bw|bwt|lw|lwt|lbw|poids vif"
    "|bodywt|livewt",
    "Girth|Heart girth|Chest girth|heartgirth|hg|cg|chest circumference|thoracic perimeter|kifua",
    "Length|Body length|bodylength|bl|oblique body length|diagonal body length",
    "Height|Withers height|wither height|height at withers|wh|hw",
    "Body condition|body condition score|condition score|bcs",
    "Sex|gender",
)
_IN_FULL = {"wt": "weight", "wgt": "weight", "len": "length", "lgth": "length", "circ": "circumference"}


class ColumnFinder:
    """Knows a column by its name, its label, their usual synonyms, and the translations of all those."""

    def __init__(self, card: Spec, columns: Sequence[SurveyedColumn]) -> None:
        self.card, self.columns = card, columns
        paths = (path for folder in (SHIPPED, card.folder) for path in sorted(folder.glob("*.po")))
        self._translations = [read_po(path).translations for path in paths]

    def find(self, *names: str) -> list[SurveyedColumn]:
        known, own = set(names), set(map(split_words, names))
        for family in (each.split("|") for each in _SYNONYMS):
            known.update(family if own & set(map(split_words, family)) else ())
        known |= {each[name].forms[0] for each in self._translations for name in known if name in each}
        words = {_write_out(split_words(name)) for name in known}
        # A remark, as in "Weight (estimated)", may make it another thing.
        plain = (c for c in self.columns if c.unit or not split_unit(c.header)[1])
        return [c for c in plain if _write_out(c.words) in words]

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
                named, absent = (write_option("--match", part.name, each) for each in ("COLUMN", NONE))
                cause = (
                    f"{quote_all([c.header for c in likely])} could each be"
                    if likely
                    else "No column is clearly"
                )
                doubts.append(
                    f'{cause} the card\'s "{part.name}". Say which it is, with {named}'
                    + (f", or {absent} if it was not measured." if spare else ".")
                )
        if doubts:
            raise InputError(*doubts, f"The columns of numbers are: {quote_all(list(numbers))}.")
        matches = {name: column for name, column in found.items() if column}
        if self.card.target.column not in matches or len(matches) < 2:
            raise InputError(f'A card needs "{self.card.target.name}" and a measure. Match a column to each.')
        return matches


def _write_out(words: str) -> str:
    return " ".join(_IN_FULL.get(word, word) for word in words.split())


def check_values(
    card: Spec, matches: Matches, formula: str, stated: Collection[str], columns: Sequence[SurveyedColumn]
) -> list[str]:
    """Stop unless every unit and column is beyond doubt. A column with no unit is tried in the card's.

    Return the doubts that remain about the columns that the user has `stated`.
    """
    values = {name: _convert_values(column, card.column(name).unit) for name, column in matches.items()}
    bare = [column for name, column in matches.items() if card.column(name).unit and not column.unit]
    tree = parse_formula(formula, [part.column for part in card.measure]) if formula else None
    factor = 0.0
    if has_factor := bool(tree and list_columns(tree) <= values.keys() and not card.loss.absolute):
        assert tree
        factor = find_factor(values[card.target.column], evaluate(tree, values))
    is_near = 1 / MOST_FACTOR < factor < MOST_FACTOR
    sizes = _Sizes(card, matches, values, tree)
    doubts = sizes.check_for_better_column(columns, stated)
    for name, column in matches.items():
        _check_size(card.column(name), column, values[name], suits_formula=is_near)
    if has_factor and not is_near:
        taken = ", ".join(f'"{c.header}" as {c.unit or card.column(n).unit}' for n, c in matches.items())
        raise InputError(
            f"Reading {taken}, your animals are {factor:.2g} times what the formula gives. A unit, a"
            f" column or the card is wrong. {_explain_cure(bare)}"
        )
    doubts = doubts or sizes.check_for_swap(stated)
    if bare and not 1 / USUAL_FACTOR < factor < USUAL_FACTOR:  # nearer, the values vouch for the card's units
        raise InputError(
            f"The file gives no unit for {quote_all([c.header for c in bare])}. {_ask_for_units(bare)}"
        )
    return doubts


def _convert_values(column: SurveyedColumn, unit: str) -> Floats:
    values = np.asarray(column.values, dtype=np.float64)
    if unit and column.unit and not comparable(column.unit, unit):
        cause = f'"{column.header}" is in "{column.unit}", which cannot be converted to {unit}.'
        raise InputError(f"{cause} Convert the column, or correct its unit.")
    return convert(values, column.unit, unit) if unit and column.unit else values


class _Sizes:
    """These are the matched measures that could be taken for one another, or for another column."""

    def __init__(
        self, card: Spec, matches: Matches, values: Mapping[str, Floats], tree: Expression | None
    ) -> None:
        units = {part.column: part.unit for part in card.measure if part.column in matches}
        self.card, self.matches, self.actual = card, matches, values[card.target.column]
        self.values = {name: values[name] for name in list_swappable(card.target.unit, units)}
        self.ranges = {part.column: part.range for part in card.measure}
        self.estimate = (lambda sizes: evaluate(tree, {**values, **sizes})) if tree else None

    def check_for_better_column(
        self, columns: Sequence[SurveyedColumn], stated: Collection[str]
    ) -> list[str]:
        if not self.values:
            return []
        unit, used = self.card.column(next(iter(self.values))).unit, [c.header for c in self.matches.values()]
        spare = {
            column.header: _convert_values(column, unit)
            for column in columns
            if column.numeric and column.header not in used and comparable(column.unit or unit, unit)
        }
        found = find_better_column(self.actual, self.values, spare, self.ranges, self.estimate)
        if not found:
            return []
        name, header = self.card.column(found[0]).name, self.matches[found[0]].header
        doubt, *cures = explain_better_column("--match", name, header, found[1])
        if found[0] in stated:
            return [doubt]
        raise InputError(doubt, *cures)

    def check_for_swap(self, stated: Collection[str]) -> list[str]:
        if not (
            pair := self.values and find_swapped_pair(self.actual, self.values, self.ranges, self.estimate)
        ):
            return []
        names = [self.card.column(name).name for name in pair]
        headers = [self.matches[name].header for name in pair]
        if set(pair) <= set(stated):
            return [describe_swap(names, headers)]
        raise InputError(*explain_swap("--match", names, headers))


def _check_size(part: ColumnSpec, column: SurveyedColumn, values: Floats, *, suits_formula: bool) -> None:
    """Stop on a measure that is far outside its range. If the weights suit it, its unit is not the cause."""
    low, high = getattr(part, "range", None) or (0, 0)
    if low <= 0 or low / _BEYOND_RANGE < np.nanmedian(values) < high * _BEYOND_RANGE:
        return
    found, unit = f'"{column.header}" is about {column.values.median():g}', column.unit or part.unit
    valid = f'the card\'s "{part.name}" runs from {low:g} to {high:g} {part.unit}'
    if suits_formula:
        raise InputError(
            f"These animals are outside the card: {found} {unit}, and {valid}. Instead, {_OWN_CARD}"
        )
    raise InputError(
        f"{found}, which is unlikely in {unit}: {valid}. {_explain_cure([] if column.unit else [column])}"
    )


def _explain_cure(bare: Sequence[SurveyedColumn]) -> str:
    """Ask for units only where none was given."""
    if bare:
        return _ask_for_units(bare)
    return f"Correct any wrong unit. If all are right, these animals are outside the card, so {_OWN_CARD}"


def _ask_for_units(columns: Sequence[SurveyedColumn]) -> str:
    options = " ".join(write_option("--unit", column.header, "UNIT") for column in columns)
    return f"Give the unit in the header, or with {options}, where UNIT is such as cm, in, kg or lb."
