"""The columns that a first spec uses, and the text of that spec."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fieldcard.errors import Problem
from fieldcard.spec.toml_writing import toml_value, write_toml

SPARE = "could be added"  # why a usable column is passed over
NOTES = {
    "title": "The heading of the card.",
    "together": "Rows that share it are never split between fit and test.",
    "target": "What the card estimates.",
    "measure": "What is measured in the field.",
    "adjust": "Tick boxes that adjust the estimate.",
    "label": "Its name on the card.",
    "# unit": "The file does not give its unit, and the card should.",
    "spellings": "The level that each of these words in the file stands for.",
    "optional": "The fit leaves it out unless it helps.",
    "loss": '"anaesthetic" errs low, "antibiotic" errs high, and "relative" favours neither side.',
    "verify": "No card is printed unless `share` percent of test rows are within the tolerance.",
    "tolerance": "In percent of the estimate.",
    "within": "The tolerance, in the target's own unit. State how large an error you can accept.",
}


@dataclass(frozen=True)
class DraftColumn:
    column: str
    label: str
    unit: str
    optional: bool
    spellings: Mapping[str, str] = field(default_factory=dict)  # of an adjustment's levels


@dataclass(frozen=True)
class Draft:
    target: DraftColumn
    measures: tuple[DraftColumn, ...]
    adjustments: tuple[DraftColumn, ...]
    loss: str
    together: str | None
    passed_over: Mapping[str, str]  # by column, the reason
    warnings: tuple[Problem, ...]
    within: float | None = None  # for a target that reaches zero


def write_draft(draft: Draft, reading: Mapping[str, object]) -> str:
    """Write the spec. `reading` holds the data file's name, and the settings that it was read with."""

    def describe(part: DraftColumn, example: str = "") -> dict[str, object]:
        unit = {"unit": part.unit} if part.unit else {"# unit": example}
        label = part.label if part.label != part.column else ""
        return {"column": part.column, "label": label, **unit, "optional": part.optional or None}

    title = draft.target.label.replace("_", " ")
    settings = {
        "title": title[:1].upper() + title[1:],
        "data": {**reading, "together": draft.together},
        "target": describe(draft.target, "kg"),
        "measure": [describe(part, "cm") | {"# how": "Where and how to take it."} for part in draft.measures],
        "adjust": [describe(part) | {"spellings": dict(part.spellings)} for part in draft.adjustments],
        "model": {"loss": draft.loss},
        "verify": ({"within": draft.within} if draft.within else {"tolerance": 10}) | {"share": 90},
        "card": {"# population": "Which animals these were, and where.", "# credit": "Who measured them."},
    }
    unused = [f"#   {toml_value(name)} {why}" for name, why in draft.passed_over.items()][:100]
    remarks = ["", "# Columns that are not used:", *unused] if unused else []
    remarks += [f"# Warning: {warning}" for warning in draft.warnings]
    ending = "".join("".join(filter(str.isprintable, line)) + "\n" for line in remarks)
    return write_toml(settings, NOTES) + ending
