"""Notice a weight in the wrong unit, since no animal has that weight for its girth."""

import re
from collections.abc import Container

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError, Problem
from fieldcard.rule import Floats
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.expression.tree import Expression, evaluate, list_columns
from fieldcard.rule.units import comparable, convert
from fieldcard.spec import Spec
from fieldcard.spec.columns import MeasureSpec

# Kilograms for each cubic metre of girth. The ready cards give 65 to 100, and inches for cm are 16 times off.
LIGHTEST, USUAL, HEAVIEST = 20, 90, 400
LIGHTEST_HERD, HEAVIEST_HERD = 50, 135  # pounds for kilograms, or the reverse, put those cards outside these
_BODY_GIRTH = re.compile(r"(heart|chest|body)?girth|(chest|thoracic|heart)(circumference|perimeter)|hg")
_SURE = "model", "unusual_weight"
_AROUND_CHEST = re.compile(r"\ba?round the chest\b", re.IGNORECASE)


def find_body_girth(spec: Spec, columns: Container[str]) -> MeasureSpec | None:
    """Return the measure among these columns from which an animal's weight can be judged, if there is one."""
    if spec.model.unusual_weight or not comparable(spec.target.unit, "kg"):
        return None
    return next((part for part in spec.measure if part.column in columns and _is_body_girth(part)), None)


def find_usual_weight(spec: Spec, girth: MeasureSpec, sizes: Floats) -> Floats:
    return convert(USUAL * convert(sizes, girth.unit, "m") ** 3, "kg", spec.target.unit)


def check_weight_for_girth(spec: Spec, formula: Expression) -> None:
    """Stop if the animal in the middle of the ranges would be impossibly light or heavy for its girth."""
    used = [part for part in spec.measure if part.column in list_columns(formula)]
    if not (girth := find_body_girth(spec, list_columns(formula))):
        return
    middle = {part.column: np.mean(np.array(part.range)) for part in used}
    size = float(middle[girth.column])
    weight = float(evaluate(formula, {column: np.array(x) for column, x in middle.items()}))
    for part in spec.adjust:
        effect = float(np.median(part.values or ()))
        weight = weight * effect if spec.model.adjust == "multiply" else weight + effect
    cube = float(find_usual_weight(spec, girth, np.array(size))) / USUAL
    # A weight of zero or less is left to the gates, which say where it is.
    if size > 0 and 0 < weight < np.inf and not LIGHTEST * cube <= weight <= HEAVIEST * cube:
        found, usual = (plain(significant(each, 2)) for each in (weight, USUAL * cube))
        cause = (
            f'the formula gives {found} {spec.target.unit} where "{girth.name}" is {plain(size)} '
            f"{girth.unit}, and an animal of that girth weighs roughly {usual} {spec.target.unit}."
        )
        cure = (
            "Give each column the unit that the formula's source uses, such as in and lb, and check its "
            "numbers. Only if you are sure of them, add unusual_weight = true under [model]."
        )
        raise InputError.of("unusual weight", cause, cure, spec.where("model", "formula"))


def check_herd_for_girth(spec: Spec, herd: Dataset) -> None:
    """Stop if the weighed animals are built like no livestock. A rule and its doses would pass every gate."""
    if not (girth := find_body_girth(spec, herd.animals.measures)):
        return
    unit = next(part.unit for part in herd.measures if part.column == girth.column)
    weight, size = np.median(herd.actual), np.median(herd.animals.measures[girth.column])
    usual = convert(USUAL * convert(size, unit, "m") ** 3, "kg", herd.target.unit)
    if size > 0 and not LIGHTEST_HERD * usual <= USUAL * weight <= HEAVIEST_HERD * usual:
        found, around, expected = (plain(significant(float(each), 2)) for each in (weight, size, usual))
        cause = (
            f"These animals weigh about {found} {herd.target.unit} at a girth of {around} {unit}, where "
            f"livestock weighs roughly {expected} {herd.target.unit}. A wrong unit would change every dose."
        )
        cure = "Check for pounds in place of kilograms, and inches in place of centimetres."
        doubt = Problem("unusual weight", cause, cure, spec.where("target"))
        cause, cure = "Only if you are sure of the units, say so.", "Add unusual_weight = true under [model]."
        raise InputError(doubt, Problem("sure of units", cause, cure, changes=[(_SURE, True)]))


def _is_body_girth(part: MeasureSpec) -> bool:
    """The girth of a limb says little of the weight, so the name must be one that means the body's."""
    names = (
        re.sub(r"\(.*|[\W_](cm|mm|m|in)$|[\W_]", "", name.casefold()) for name in (part.column, part.label)
    )
    is_named = any(map(_BODY_GIRTH.fullmatch, names)) or _AROUND_CHEST.search(part.how)
    return bool(is_named) and comparable(part.unit, "cm")
