"""Does this card fit our animals? Keywords are the command line's options."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from fieldcard.pipeline.outcome import Outcome

if TYPE_CHECKING:
    from fieldcard.verify.validation import Validation


def validate(rule: str | Path, data: str | Path, **options: Any) -> "Validation":
    """Put a saved rule through the gates on other animals. A misfit is a result, not an error."""
    from fieldcard.pipeline.validating.herd import Herd
    from fieldcard.pipeline.validating.request import Request, in_options
    from fieldcard.verify.validation import validation

    with in_options():
        herd = Herd.read(Path(rule), Path(data), Request(**options))
        dataset = herd.load()
    parent = herd.parent
    aids = parent.result.aids if parent.result else {}
    designs = {name: aid.design for name, aid in aids.items() if aid.passed and name != "steps"}
    return validation(parent.rule, dataset, herd.headers, designs, herd.tolerance, herd.share)


def recalibrate(
    rule: str | Path,
    data: str | Path,
    folder: str | Path,
    population: str,
    out: str | Path = "output",
    **options: Any,
) -> Outcome:
    """Scale a saved rule to local animals: write a new card folder, and build it.

    If the local rule fails its gates, the outcome holds the error, and only its report is kept.
    """
    from fieldcard.pipeline.validating.herd import Herd
    from fieldcard.pipeline.validating.recalibrating import local_card
    from fieldcard.pipeline.validating.request import Request, in_options

    with in_options():
        herd = Herd.read(Path(rule), Path(data), Request(**options))
        return local_card(herd, Path(folder), population, Path(out))
