"""Write a first spec for a published formula, with no data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Self

from fieldcard.aids.ticks import list_round_steps
from fieldcard.errors import InputError, did_you_mean
from fieldcard.fit.formula_checks import check_angles, check_effects, check_for_gaps
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.expression.parser import FormulaError, find_names, parse_formula
from fieldcard.rule.expression.tree import find_extremes, reaches_zero
from fieldcard.rule.units import is_temperature
from fieldcard.shell_quoting import write_option
from fieldcard.spec.load import parse_spec
from fieldcard.spec.schema import MOST_MEASURES
from fieldcard.spec.toml_writing import write_toml
from fieldcard.workflows.new.draft import save_spec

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


def parse_range(text: str) -> Range:
    found = _RANGE.fullmatch(text.strip())
    low, high = (float(end.replace("−", "-")) for end in found.groups()) if found else (0, 0)
    if low >= high:
        raise InputError(f'"{text}" is not a range. Write its lowest and highest values, as in 0.5..12.')
    return low, high


@dataclass(frozen=True)
class FormulaDraft:
    formula: str
    target: str
    measures: list[str]

    @classmethod
    def of(cls, text: str, target: str | None, measures: Sequence[str]) -> Self:
        """Find the names in a formula, which may start with its target, as in "BMI = Weight / Height^2"."""
        named, _, formula = (part.strip() for part in text.rpartition("="))
        found = find_names(formula, measures)
        if not 0 < len(found) <= MOST_MEASURES:
            raise InputError(
                f"The formula has {len(found)} names ({', '.join(found)}), and a card needs 1 to "
                f'{MOST_MEASURES} measures. Give a name that has a space in it as --measure "Heart girth".'
            )
        draft = cls(formula, target or named or "Result", found)
        draft._check({}, {})
        return draft

    def check_names(self, given: Mapping[str, object]) -> None:
        names = [self.target, *self.measures]
        for name in (name for name in given if name not in names):
            raise InputError(f'"{name}" is not one of {", ".join(names)}.{did_you_mean(name, names)}')

    def write(self, units: Mapping[str, str], ranges: Mapping[str, Range], folder: Path) -> Path:
        """Write the spec. A range that is not known is left as a note to fill in."""

        def describe(name: str) -> dict[str, object]:
            return {"column": name, **({"unit": units[name]} if units.get(name) else {"# unit": "Its unit."})}

        measures = [
            describe(name) | {"range" if name in ranges else "# range": ranges.get(name, (1, 10))}
            for name in self.measures
        ]
        answers, unit, notes = self._check(units, ranges), units.get(self.target, ""), dict(_NOTES)
        if answers:  # a wrong unit shows here, and no gate can see it
            least, most = (plain(significant(round(end, 12), 3)) for end in answers)
            span = f"{least} to {most} {unit}".strip()
            notes["model"] = f"Over these ranges it gives {span}. If that is wrong, check each unit."
        settings = {
            "title": self.target,
            "target": describe(self.target),
            "measure": measures,
            "model": {"formula": self.formula, "# citation": "Where it was published."},
            "verify": _choose_tolerance(answers, unit),
        }
        # With each missing range filled in, the rest must be sound.
        return save_spec(
            write_toml(settings, notes),
            folder,
            lambda text, path: parse_spec(text.replace("\n# range", "\nrange"), path),
        )

    def _check(self, units: Mapping[str, str], ranges: Mapping[str, Range]) -> Range | None:
        """Refuse a formula that cannot be used. With every range, return its least and greatest answers."""
        try:
            expression = parse_formula(self.formula, self.measures)
            own = {name: ranges[name] for name in self.measures if name in ranges}
            check_angles(expression, {name: units.get(name, "") for name in self.measures}, own)
            if len(own) < len(self.measures):
                return None
            check_for_gaps(expression, own)
            check_effects(expression, own)
        except FormulaError as error:
            pairs = (f"{first} {second}" for first, second in product(self.measures, repeat=2))
            found = (pair for pair in pairs if pair in self.formula)
            hint = "".join(f' If "{p}" is one name, add {write_option("--measure", p)}.' for p in found)
            message = f"Nothing was written, because this formula cannot be used: {error}{hint}"
            raise InputError(message) from None
        return find_extremes(expression, own)


def _choose_tolerance(answers: Range | None, unit: str) -> dict[str, float]:
    least, most = answers or (0, 0)
    if most > least and (reaches_zero(least, most) or is_temperature(unit)):
        return {"within": next(list_round_steps((most - least) / 20, (most - least) / 200))}
    return {"tolerance": 10}
