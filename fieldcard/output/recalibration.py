"""Make a card folder and its verified card from another population's rule and some weighed local animals."""

from pathlib import Path
from typing import Any

from fieldcard.bundled import SPEC_NAME
from fieldcard.dataset.reading.data_file import GivenData
from fieldcard.errors import InputError, Problem, VerificationError
from fieldcard.output.options import BuildOptions
from fieldcard.output.outcome import Outcome
from fieldcard.output.run import run
from fieldcard.rule.card import read_rule
from fieldcard.rule.digits import plain
from fieldcard.verify.verification import read_verification
from fieldcard.workflows.validate.local_animals import LocalAnimals
from fieldcard.workflows.validate.local_spec import make_local_card
from fieldcard.workflows.validate.request import Request


def recalibrate(
    rule: str | Path,
    data: GivenData,
    folder: str | Path,
    population: str,
    out: str | Path = "output",
    **options: Any,
) -> Outcome:
    """Scale a saved rule to local animals: write a new card folder, and build it.

    If the local rule fails its gates, the outcome holds the error, and only its report is kept.
    """
    herd, folder, out = LocalAnimals(rule, data, Request(**options)), Path(folder), Path(out)
    _check_free(folder, out / folder.resolve().name)
    files = make_local_card(herd, population, folder)
    fresh = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with (folder / name).open("xb") as file:
            file.write(content)
    (outcome,) = run("build", [folder], BuildOptions(out=out))
    if not outcome.error:
        outcome.written[:0] = [folder / name for name in files]
        return outcome
    # Nothing is ever overwritten, so the folder must go for the same command to be run again.
    for name in files:
        (folder / name).unlink()
    if fresh:
        folder.rmdir()
    if not isinstance(outcome.error, VerificationError):
        cause = f"The local card could not be built, so {folder / SPEC_NAME} was removed."
        raise InputError(Problem("local card removed", cause), *outcome.error.problems)
    outcome.error = _with_tolerance_option(outcome) or outcome.error
    return outcome


def _with_tolerance_option(outcome: Outcome) -> VerificationError | None:
    """Word a failure that a wider tolerance cures. No spec is left to edit, so the cure is an option."""
    for result in outcome.verification.systems.values() if outcome.verification else ():
        steps, unit = result.steps, result.error_unit
        if not steps.passed and steps.holds_at and steps.holds_at > result.tolerance:
            widest = max(aid.holds_at or 0 for aid in result.aids.values())
            charts = f" The charts and tables need up to {plain(widest)}." if widest > steps.holds_at else ""
            cause = (
                f"The local rule failed, so no card was printed: {steps.reason}. A tolerance of "
                f"{unit.write(steps.holds_at)} would hold, not {unit.write(result.tolerance)}.{charts}"
            )
            cure = "If that is good enough for this use, run this again with it, and the card will say so."
            return VerificationError.of("local failure", cause, cure, options={unit.setting: steps.holds_at})
    return None


def _check_free(folder: Path, output: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        cause = f"{folder} is already there, and is never overwritten."
        raise InputError.of("local folder taken", cause, "Name a new folder.")
    if (output / "rule.json").exists():
        earlier = read_verification(output, read_rule(output))
        if not earlier or earlier.passed:
            cause = f"{output} holds another card, which this one would replace."
            raise InputError.of("local output taken", cause, "Give the new folder another name.")
