"""Start a stage for some cards. A build that has nothing to do ends here, before anything slow is loaded."""

from collections.abc import Sequence
from pathlib import Path

from fieldcard.bundled import SPEC_NAME, find_spec, list_bundled_cards
from fieldcard.file_fingerprints import fingerprint_files
from fieldcard.workflows.build.options import Options, Progress, Stage
from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.build.output.last_build import describe_installation, read_last_build


def run(
    stage: Stage, cards: Sequence[str | Path], options: Options, progress: Progress = lambda jobs, _: jobs
) -> list[Outcome]:
    """Return one outcome for each card. A card that fails has its error there, and stops no other."""
    names = cards or ([SPEC_NAME] if Path(SPEC_NAME).is_file() else list_bundled_cards())
    outcomes = [Outcome(str(card)) for card in dict.fromkeys(names)]
    installation, pending = describe_installation(), []
    may_skip = (
        stage == "build" and not (options.force or options.check) and isinstance(options.data, Path | None)
    )
    for outcome in outcomes:
        with outcome.catch_error():
            path = find_spec(outcome.card)
            last = read_last_build(path, options) if may_skip else None
            if last and last.holds(options.describe(), installation):
                outcome.folder, outcome.inputs = Path(last.folder), last.inputs
                outcome.note_overdue_review(last.review_by)
            else:
                outcome.inputs = fingerprint_files([path.absolute()])
                pending.append((outcome, path))
    if pending:
        from fieldcard.workflows.build.card_build import build_cards

        build_cards(stage, pending, options, installation, progress, named=bool(cards))
    return outcomes
