"""Does this card fit our animals? Keywords are the command line's options."""

from pathlib import Path
from typing import Any

from pandas import DataFrame

from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.validate.local_animals import LocalAnimals
from fieldcard.workflows.validate.recalibrate import build_local_card
from fieldcard.workflows.validate.request import Request, word_cures_as_options
from fieldcard.workflows.validate.validation import Validation, validate_rule


def validate(rule: str | Path, data: str | Path | DataFrame, **options: Any) -> Validation:
    """Put a saved rule through the gates on other animals. A misfit is a result, not an error."""
    with word_cures_as_options():
        herd = LocalAnimals.read(Path(rule), data, Request(**options))
        dataset = herd.load()
    parent = herd.parent
    aids = parent.result.aids if parent.result else {}
    designs = {name: aid.design for name, aid in aids.items() if aid.passed and name != "steps"}
    return validate_rule(parent.rule, dataset, herd.headers, designs, herd.tolerance, herd.share)


def recalibrate(
    rule: str | Path,
    data: str | Path | DataFrame,
    folder: str | Path,
    population: str,
    out: str | Path = "output",
    **options: Any,
) -> Outcome:
    """Scale a saved rule to local animals: write a new card folder, and build it.

    If the local rule fails its gates, the outcome holds the error, and only its report is kept.
    """
    with word_cures_as_options():
        herd = LocalAnimals.read(Path(rule), data, Request(**options))
        return build_local_card(herd, Path(folder), population, Path(out))
