"""Start a stage for some cards. A build that has nothing to do ends here, before anything slow is loaded."""

from collections.abc import Sequence
from pathlib import Path

from fieldcard.bundled import SPEC_NAME, find_spec, list_bundled_cards
from fieldcard.file_fingerprints import fingerprint_files
from fieldcard.workflows.build.options import Options, Progress, Stage
from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.build.output.last_build import LastBuild, describe_installation


def run(stage: Stage, cards: Sequence[str | Path], options: Options, track: Progress = iter) -> list[Outcome]:
    """Return one outcome for each card. A card that fails has its error there, and stops no other."""
    names = cards or ([SPEC_NAME] if Path(SPEC_NAME).is_file() else list_bundled_cards())
    outcomes = [Outcome(str(card)) for card in dict.fromkeys(names)]
    installation, pending = describe_installation(), []
    for outcome in outcomes:
        with outcome.catch_error():
            last = LastBuild(find_spec(outcome.card), options, installation)
            if not (stage == "build" and last.restore(outcome)):
                outcome.inputs = fingerprint_files([last.spec_path.absolute()])
                pending.append((outcome, last))
    if pending:
        from fieldcard.workflows.build.card_build import build_cards

        build_cards(stage, pending, options, track, named=bool(cards))
    return outcomes
