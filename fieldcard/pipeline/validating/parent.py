"""A saved rule, with whatever is known of the card that it was printed on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from fieldcard.bundled import CARDS, SPEC_NAME, bundled_cards
from fieldcard.rule import Rule
from fieldcard.rule.saved import SavedRule, read_rule
from fieldcard.spec import Spec, load_spec
from fieldcard.spec.columns import WORDING
from fieldcard.verify.record import SystemResult
from fieldcard.verify.saved import verification_for

_LOOK = {"purpose", "credit", "cautions", "uses", "drawing", "accent", "written_in"}


@dataclass(frozen=True)
class Parent:
    saved: SavedRule
    rule: Rule
    result: SystemResult | None  # if its verification lies beside it
    spec: Spec | None  # if it is a bundled card's: a rule.json holds no wording

    @classmethod
    def read(cls, path: Path, units: str | None = None) -> Self:
        saved = read_rule(path)
        rule, verification = saved.rule(units), verification_for(path, saved)
        specs = (load_spec(CARDS / name / SPEC_NAME) for name in bundled_cards())
        spec = next((spec for spec in specs if describes(spec, saved)), None)
        return cls(saved, rule, verification.systems[rule.system] if verification else None, spec)

    @property
    def units(self) -> dict[str, str]:
        """For each of the rule's columns: the target, the measures, then the adjustments."""
        rule = self.rule
        measured = {rule.target.column: rule.target.unit} | {m.column: m.unit for m in rule.measures}
        return measured | {
            a.column: self.spec.column(a.column).unit if self.spec else "" for a in rule.adjustments
        }

    def table(self, column: str) -> dict[str, Any]:
        """The settings that describe a column in a spec."""
        stated = (
            self.spec.column(column).model_dump(include=WORDING, exclude_defaults=True) if self.spec else {}
        )
        return {"column": column, "label": column, "unit": self.units[column]} | stated

    def look(self) -> dict[str, Any]:
        return self.spec.card.model_dump(include=_LOOK, exclude_defaults=True) if self.spec else {}


def describes(spec: Spec, saved: SavedRule) -> bool:
    rule = saved.rule()
    return (
        (spec.title, spec.card.population, spec.target.column)
        == (saved.title, saved.population, rule.target.column)
        and spec.model.scoring == rule.loss
        and {m.column for m in rule.measures} <= {m.column for m in spec.measure}
        and {a.column for a in rule.adjustments} <= {a.column for a in spec.adjust}
    )
