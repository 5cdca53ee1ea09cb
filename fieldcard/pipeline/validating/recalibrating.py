"""From another population's rule and some weighed local animals, to a card folder and its verified card."""

from dataclasses import replace
from pathlib import Path

from fieldcard.bundled import SPEC_NAME
from fieldcard.dataset.model import Dataset
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.errors import InputError, VerificationError
from fieldcard.pipeline.options import Options
from fieldcard.pipeline.outcome import Outcome
from fieldcard.pipeline.run import run
from fieldcard.pipeline.validating.herd import Herd, Settings, spec_text
from fieldcard.pipeline.validating.mapping import option
from fieldcard.pipeline.validating.request import NO_SPEC
from fieldcard.rule.saved import read_rule, to_json
from fieldcard.spec.load import parse_spec
from fieldcard.verify.saved import verification_for
from fieldcard.verify.validation import scale_needed

PARENT = "parent-rule.json"
# A scale past this, either way, is nearer to pounds for kilograms than to another breed.
LIKE_ANOTHER_UNIT = 1.6
_COMMENTS = {
    "title": "Another population's rule, scaled to local animals. After a change, run `fieldcard build`.",
    "keep": "Rows outside these limits are left out, and counted.",
    "data_unit": "The unit in the file. It is converted to the card's.",
    "was": "What the earlier rule calls this column.",
    "recalibrate": "One factor is fitted to the local animals. The earlier rule's other numbers stay.",
    "verify": "At least `share` percent of animals must be within `tolerance` percent. The card prints both.",
    "card": 'List here each caution that is on the earlier card, as in: cautions = ["Pregnant animals"]',
    "population": "Printed on every page, beside the earlier rule's population.",
    "credit": "Add whoever weighed the local animals.",
}


def local_card(herd: Herd, folder: Path, population: str, out: Path) -> Outcome:
    if not population.strip():
        raise InputError(
            "A card must name the animals that it is for. Add a sentence such as: "
            '--population "Made for donkeys in Morocco."'
        )
    _check_free(folder, out / folder.resolve().name)
    herd = _without_strays(herd, herd.load()[1])
    _check_animals(herd, herd.load()[1])
    files = _files(herd, folder, population)
    fresh = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with (folder / name).open("xb") as file:
            file.write(content)
    (outcome,) = run("build", [folder], Options(out=out))
    if not outcome.error:
        outcome.written[:0] = [folder / name for name in files]
        return outcome
    # Nothing is ever overwritten, so the folder must go for the same command to be run again.
    for name in files:
        (folder / name).unlink()
    if fresh:
        folder.rmdir()
    if not isinstance(outcome.error, VerificationError):
        raise InputError(str(outcome.error).replace(str(folder / SPEC_NAME), str(NO_SPEC)))
    return outcome


def _check_free(folder: Path, output: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} is already there, and is never overwritten. Give --recalibrate a new folder."
        )
    if (output / "rule.json").exists():
        earlier = verification_for(output, read_rule(output))
        if not earlier or earlier.passed:
            raise InputError(
                f"{output} holds another card, which this one would replace. Give --recalibrate another "
                "name, or choose another place with -o."
            )


def _without_strays(herd: Herd, dataset: Dataset) -> Herd:
    """Levels that have no box on the parent's card have none on the new one."""
    keeps = dict(herd.settings["data"]["keep"])
    for adjustment in herd.parent.rule.adjustments:
        if adjustment.column in herd.columns:
            header = herd.columns[adjustment.column].header
            names = dataset.animals.levels[header].names
            if stray := [n for n, group in zip(names, adjustment.groups_of(names), strict=True) if group < 0]:
                keep = keeps.get(header, {})
                keeps[header] = keep | {"without": [*keep.get("without", ()), *stray]}
    return replace(herd, settings=herd.settings | {"data": herd.settings["data"] | {"keep": keeps}})


def _check_animals(herd: Herd, dataset: Dataset) -> None:
    if len(dataset) < MIN_TEST_ROWS:
        reasons = "".join(f" {out.count} left out: {out.reason}." for out in dataset.left_out)
        raise InputError(
            f"{herd.table.name} has {len(dataset)} usable animals, and recalibrating takes at least "
            f"{MIN_TEST_ROWS}.{reasons} Weigh {MIN_TEST_ROWS - len(dataset)} more; "
            "`fieldcard form` prints a form."
        )
    # Pounds taken for kilograms would pass every gate, and double every dose.
    target = herd.parent.rule.target
    scale = scale_needed(herd.parent.rule, dataset, herd.headers)
    if (
        target.unit
        and not herd.columns[target.column].unit
        and not 1 / LIKE_ANOTHER_UNIT < scale < LIKE_ANOTHER_UNIT
    ):
        raise InputError(
            f'{herd.table.name}: "{herd.columns[target.column].header}" is about {scale:.2g} times the '
            f"card's estimate, as if it were in another unit. State its unit, even if it is the card's: "
            f"{option('--unit', target.column, target.unit)}"
        )


def _files(herd: Herd, folder: Path, population: str) -> dict[str, bytes]:
    parent, loss = herd.parent, herd.parent.rule.loss
    data, beside = Path(herd.settings["data"]["file"]).resolve(), folder.resolve().parent
    near = Path("..") / data.relative_to(beside) if data.is_relative_to(beside) else data
    settings: Settings = herd.settings | {
        "data": herd.settings["data"] | {"file": near.as_posix()},
        "model": {
            "recalibrate": PARENT,
            "loss": {"over": loss.over, "under": loss.under} if loss.name == "custom" else loss.name,
        },
        "card": {"population": population} | parent.look(),
    }
    files = {PARENT: to_json(parent.saved)}
    if parent.spec:
        files |= {path.name: path.read_bytes() for path in sorted(parent.spec.folder.glob("*.po"))}
        if drawing := parent.spec.card.drawing:
            settings["card"]["drawing"] = Path(drawing).name
            files[Path(drawing).name] = (parent.spec.folder / drawing).read_bytes()
    text = spec_text(settings, _COMMENTS)
    parse_spec(text, NO_SPEC)
    return {SPEC_NAME: text.encode()} | files
