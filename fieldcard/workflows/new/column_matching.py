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
from fieldcard.rule.units import comparable, convert, same_unit
from fieldcard.shell_quoting import write_option
from fieldcard.spec import Spec
from fieldcard.spec.columns import ColumnSpec
from fieldcard.workflows.new.column_kinds import SurveyedColumn
from fieldcard.workflows.swapped_measures import (
    describe_swap,
    explain_swap,
    find_swapped_pair,
    list_swappable,
)

Matches = Mapping[str, SurveyedColumn]  # by the card's column
AskColumn = Callable[[str, list[str]], str]
NONE = "none"  # in place of a column that the file lacks
_USUAL_FACTOR = 1.25  # within this of the formula, the values themselves vouch for the card's units
_BEYOND_RANGE = 1.3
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


def check_values(card: Spec, matches: Matches, formula: str, stated: Collection[str]) -> list[str]:
    """Stop unless every unit and column is beyond doubt. A column with no unit is tried in the card's.

    Return the doubts that remain about the columns that the user has `stated`.
    """
    values: dict[str, Floats] = {}
    bare = []
    for name, column in matches.items():
        part = card.column(name)
        unit = column.unit or part.unit
        if part.unit and not (same_unit(unit, part.unit) or comparable(unit, part.unit)):
            cause = f'"{column.header}" is in "{unit}", which cannot be converted to {part.unit}.'
            raise InputError(f"{cause} {_ask_for_units([column])}")
        values[name] = np.asarray(column.values, dtype=np.float64)
        if part.unit and not same_unit(unit, part.unit):
            values[name] = convert(values[name], unit, part.unit)
        bare += [column] if part.unit and not column.unit else []
        _check_size(part, column, float(column.values.median()), unit)
    tree = parse_formula(formula, [part.column for part in card.measure]) if formula else None
    factor = 0.0
    if tree and list_columns(tree) <= values.keys() and not card.loss.absolute:
        factor = find_factor(values[card.target.column], evaluate(tree, values))
        if not 1 / MOST_FACTOR < factor < MOST_FACTOR:
            taken = ", ".join(f'"{c.header}" as {c.unit or card.column(n).unit}' for n, c in matches.items())
            raise InputError(
                f"Reading {taken}, your animals are {factor:.2g} times what the formula gives. A unit, a"
                f" column or the card is wrong. {_ask_for_units(bare or list(matches.values()))}"
            )
    doubts = _check_for_swap(card, matches, values, tree, stated)
    if bare and not 1 / _USUAL_FACTOR < factor < _USUAL_FACTOR:
        raise InputError(
            f"The file gives no unit for {quote_all([c.header for c in bare])}. {_ask_for_units(bare)}"
        )
    return doubts


def _check_for_swap(
    card: Spec,
    matches: Matches,
    values: Mapping[str, Floats],
    tree: Expression | None,
    stated: Collection[str],
) -> list[str]:
    units = {part.column: part.unit for part in card.measure if part.column in matches}
    if not (lengths := list_swappable(card.target.unit, units)):
        return []
    pair = find_swapped_pair(
        values[card.target.column],
        {column: values[column] for column in lengths},
        {part.column: part.range for part in card.measure},
        (lambda sizes: evaluate(tree, {**values, **sizes})) if tree else None,
    )
    if not pair:
        return []
    names, headers = [card.column(name).name for name in pair], [matches[name].header for name in pair]
    if set(pair) <= set(stated):
        return [describe_swap(names, headers)]
    raise InputError(*explain_swap("--match", names, headers))


def _check_size(part: ColumnSpec, column: SurveyedColumn, middle: float, unit: str) -> None:
    low, high = getattr(part, "range", None) or (0, 0)
    size = middle if not part.unit or same_unit(unit, part.unit) else convert(middle, unit, part.unit)
    if low > 0 and not low / _BEYOND_RANGE < size < high * _BEYOND_RANGE:
        raise InputError(
            f'"{column.header}" is about {middle:g}, which is unlikely in {unit}: the card\'s "{part.name}"'
            f" runs from {low:g} to {high:g} {part.unit}. {_ask_for_units([column])}"
        )


def _ask_for_units(columns: Sequence[SurveyedColumn]) -> str:
    options = " ".join(write_option("--unit", column.header, "UNIT") for column in columns)
    return f"Give the unit in the header, or with {options}, where UNIT is such as cm, in, kg or lb."
