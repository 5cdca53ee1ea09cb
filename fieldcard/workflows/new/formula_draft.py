"""Write a first spec for a published formula, with no data."""

import re
from collections.abc import Mapping, Sequence
from itertools import product

from fieldcard.aids.ticks import list_round_steps
from fieldcard.errors import InputError, did_you_mean
from fieldcard.fit.formula_checks import check_angles, check_effects, check_for_gaps
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.expression.parser import FormulaError, find_names, parse_formula
from fieldcard.rule.expression.tree import find_extremes, reaches_zero
from fieldcard.rule.units import is_temperature
from fieldcard.shell_quoting import quote_argument
from fieldcard.spec.schema import MOST_MEASURES
from fieldcard.spec.toml_writing import write_toml
from fieldcard.workflows.new.request import NewCard, NewRequest, finish_card

Range = tuple[float, float]
_NUMBER = r"[-−]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
_RANGE = re.compile(rf"\[?\s*({_NUMBER})\s*(?:\.\.|to|[-–:]|, |\s)\s*({_NUMBER})\s*]?")
_NOTES = {
    "title": "The heading of the card.",
    "target": "What the formula gives.",
    "measure": "What goes into it, in the units that the formula expects.",
    "# range": "The card needs this: the lowest and highest values that it must cover.",
    "tolerance": "A chart or table must read within this many percent of the formula.",
    "within": "A chart or table must read within this much of the formula, in the target's unit.",
}


def parse_range(given: str | Sequence[float]) -> Range:
    text = given if isinstance(given, str) else "..".join(map(str, given))
    found = _RANGE.fullmatch(text.strip())
    low, high = (float(end.replace("−", "-")) for end in found.groups()) if found else (0, 0)
    if low >= high:
        cure = "Write its lowest and highest values, as in 0.5..12."
        raise InputError.of("not a range", f'"{text}" is not a range.', cure)
    return low, high


def start_from_formula(request: NewRequest) -> NewCard:
    """The formula may start with its target, as in "BMI = Weight / Height^2"."""
    named, _, formula = (part.strip() for part in str(request.formula).rpartition("="))
    target, measures = request.target or named or "Result", find_names(formula, request.measure)
    if not 0 < len(measures) <= MOST_MEASURES:
        count = f"{len(measures)} names ({', '.join(measures)})"
        cause = f"The formula has {count}, and a card needs 1 to {MOST_MEASURES} measures."
        raise InputError.of("formula names", cause, "Name any measure that has a space in it.")
    _find_answers(formula, measures, {}, {})  # so that nothing is asked about a formula that is unsound
    names, units = [*measures, target], dict(request.unit)
    for name in (name for name in (*units, *request.range) if name not in names):
        cause = f'"{name}" is not one of {", ".join(names)}.{did_you_mean(name, names)}'
        raise InputError.of("not in formula", cause)
    ranges = {name: parse_range(given) for name, given in request.range.items()}
    if ask := request.ask:
        for name in names:
            units[name] = units.get(name) or ask("unit", name, (), "")
            if name not in (*ranges, target):
                ranges[name] = parse_range(ask("range", name, (), None))

    def describe(name: str) -> dict[str, object]:
        unit = {"unit": units[name]} if units.get(name) else {"# unit": "Its unit."}
        span = {"range": ranges[name]} if name in ranges else {"# range": (1, 10)}
        return {"column": name, **unit, **(span if name in measures else {})}

    unit, notes = units.get(target, ""), dict(_NOTES)
    if answers := _find_answers(formula, measures, units, ranges):  # a wrong unit shows only here
        least, most = (plain(significant(round(end, 12), 3)) for end in answers)
        span = f"{least} to {most} {unit}".strip()
        notes["model"] = f"Over these ranges it gives {span}. If that is wrong, check each unit."
    settings = {
        "title": target,
        "target": describe(target),
        "measure": list(map(describe, measures)),
        "model": {"formula": formula, "# citation": "Where it was published."},
        "verify": _choose_tolerance(answers, unit),
    }
    missing = [name for name in measures if name not in ranges]
    choices = {"formula": formula, "target": target, "measures": measures, "needs_range": missing}
    return finish_card(write_toml(settings, notes), {}, choices, [])


def _find_answers(
    formula: str, measures: list[str], units: Mapping[str, str], ranges: Mapping[str, Range]
) -> Range | None:
    """Refuse a formula that cannot be used. With every range, return its least and greatest answers."""
    try:
        expression = parse_formula(formula, measures)
        own = {name: ranges[name] for name in measures if name in ranges}
        check_angles(expression, {name: units.get(name, "") for name in measures}, own)
        if len(own) < len(measures):
            return None
        check_for_gaps(expression, own)
        check_effects(expression, own)
    except FormulaError as error:
        cause = f"This formula cannot be used: {error}"
        pairs = (pair for pair in map(" ".join, product(measures, repeat=2)) if pair in formula)
        if pair := next(pairs, ""):
            cure = f'If "{pair}" is one name, give it as a measure.'
            raise InputError.of("spaced name", cause, cure, name=pair, quoted=quote_argument(pair)) from None
        raise InputError.of("unusable formula", cause) from None
    return find_extremes(expression, own)


def _choose_tolerance(answers: Range | None, unit: str) -> dict[str, float]:
    least, most = answers or (0, 0)
    if most > least and (reaches_zero(least, most) or is_temperature(unit)):
        return {"within": next(list_round_steps((most - least) / 20, (most - least) / 200))}
    return {"tolerance": 10}
