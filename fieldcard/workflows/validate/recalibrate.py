"""Make a card folder and its verified card from another population's rule and some weighed local animals."""

from itertools import compress
from pathlib import Path
from typing import Any

from pandas import DataFrame

from fieldcard.bundled import SPEC_NAME
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.errors import InputError, VerificationError
from fieldcard.output.options import BuildOptions
from fieldcard.output.outcome import Outcome
from fieldcard.output.run import run
from fieldcard.rule.card import read_rule
from fieldcard.rule.digits import plain
from fieldcard.spec.columns import Keep
from fieldcard.verify.verification import read_verification
from fieldcard.workflows.validate.local_animals import LocalAnimals, take_valid_rows
from fieldcard.workflows.validate.local_spec import write_local_files
from fieldcard.workflows.validate.request import Request, word_cures_as_options


@word_cures_as_options()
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
    herd, folder, out = LocalAnimals(rule, data, Request(**options)), Path(folder), Path(out)
    if not population.strip():
        example = '--population "Made for donkeys in Morocco."'
        raise InputError(f"A card must name the animals that it is for. Add a sentence such as: {example}")
    _check_free(folder, out / folder.resolve().name)
    _leave_out_strays(herd, herd.load())
    _check_animals(herd, herd.load())
    files = write_local_files(herd, folder, population)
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
        raise InputError(
            f"The local card could not be built, so {folder / SPEC_NAME} was removed.", *outcome.error.args
        )
    outcome.error = _with_tolerance_option(outcome) or outcome.error
    return outcome


def _with_tolerance_option(outcome: Outcome) -> VerificationError | None:
    """Word a failure that a wider tolerance cures. No spec is left to edit, so the cure is an option."""
    for result in outcome.verification.systems.values() if outcome.verification else ():
        steps, unit = result.steps, result.error_unit
        if not steps.passed and steps.holds_at and steps.holds_at > result.tolerance:
            widest = max(aid.holds_at or 0 for aid in result.aids.values())
            charts = f" The charts and tables need up to {plain(widest)}." if widest > steps.holds_at else ""
            return VerificationError(
                f"The local rule failed, so no card was printed: {steps.reason}. A tolerance of "
                f"{unit.write(steps.holds_at)} would hold, in place of {unit.write(result.tolerance)}. "
                "If that is good enough for this use, run this again with "
                f"--{unit.setting} {plain(steps.holds_at)}, and the card will say so.{charts}"
            )
    return None


def _check_free(folder: Path, output: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} is already there, and is never overwritten. Give --recalibrate a new folder."
        )
    if (output / "rule.json").exists():
        earlier = read_verification(output, read_rule(output))
        if not earlier or earlier.passed:
            cure = "Give --recalibrate another name, or choose another place with -o."
            raise InputError(f"{output} holds another card, which this one would replace. {cure}")


def _leave_out_strays(herd: LocalAnimals, dataset: Dataset) -> None:
    """Add to `keep` the levels that have no box on the parent's card, so the new card has none for them."""
    for column in herd.cases.having("adjust"):
        boxes, names = column.expected.boxes, dataset.animals.levels[column.name].names
        if stray := boxes and list(compress(names, boxes.groups_of(names) < 0)):
            keep = herd.keeps.get(column.cells.header, Keep())
            herd.keeps[column.cells.header] = keep.model_copy(update={"without": (*keep.without, *stray)})


def _check_animals(herd: LocalAnimals, dataset: Dataset) -> None:
    name = herd.cases.table.name
    if (animals := dataset.count_animals()) < MIN_TEST_ROWS:
        reasons = [f"{out.count} left out: {out.reason}." for out in dataset.left_out]
        raise InputError(
            f"{name} has {animals} usable animals, and recalibrating takes at least {MIN_TEST_ROWS}. "
            f"Weigh {MIN_TEST_ROWS - animals} more; `fieldcard form` prints a form.",
            *dataset.notes,
            *reasons,
        )
    if slip := herd.find_slip(dataset):
        raise InputError(*slip)
    take_valid_rows(herd.parent.rule, dataset)  # it stops if there are none
