"""Start a stage for some cards. A build that has nothing to do ends here, before anything slow is loaded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fieldcard.bundled import PROGRAMME_NAME, SPEC_NAME, find_programme, find_spec, list_bundled_cards
from fieldcard.file_fingerprints import are_unchanged, fingerprint_files
from fieldcard.output.last_build import LastBuild, describe_installation
from fieldcard.output.options import BuildOptions, Progress, Stage
from fieldcard.output.outcome import Outcome

if TYPE_CHECKING:
    from fieldcard.output.watching import Watch

_RELEASED = "releases/**/verification.json"  # each of these names its rule, and is smaller
QUIET = 20  # ms without a change, after which a save is taken to be over
LONGEST_WAIT = 1000  # ms; the files are then read anyway, since a shared drive may report no changes


def run(
    stage: Stage,
    cards: Sequence[str | Path],
    options: BuildOptions,
    track: Progress = lambda jobs, _: jobs,
    watch: "Watch | None" = None,
) -> list[Outcome]:
    """Return one outcome for each card. A card that fails has its error there, and stops no other."""
    here = [name for name in (SPEC_NAME, PROGRAMME_NAME) if Path(name).is_file()]
    names = cards or here[:1] or list_bundled_cards()
    outcomes = [Outcome(str(card)) for card in dict.fromkeys(names)]
    installation, pending = describe_installation(), []
    # A watcher's first build fits even an unchanged card, to have the fit at hand for the first save.
    may_skip = stage == "build" and (not watch or watch.has_built)
    for outcome in outcomes:
        with outcome.catch_error():
            programme = find_programme(outcome.card)
            last = LastBuild(programme or _find_source(stage, Path(outcome.card)), options, installation)
            if may_skip and last.restore(outcome):
                continue
            outcome.inputs = fingerprint_files([source := last.source.absolute(), source.parent / _RELEASED])
            if programme:
                from fieldcard.output.programme_build import ProgrammeBuild

                ProgrammeBuild(stage, options, outcome, last).run(track, watch)
            else:
                pending.append((outcome, last))
    if pending:
        from fieldcard.output.batch import build_cards

        build_cards(stage, pending, options, track, watch, named=bool(cards))
    if watch:
        watch.has_built = True
    return outcomes


def _find_source(stage: Stage, card: Path) -> Path:
    """Return a card's spec. The stages that only print can take a saved rule in its place."""
    rule = card if card.suffix.lower() == ".json" else card / "rule.json"
    is_alone = stage in ("render", "export") and rule.is_file() and not (card / SPEC_NAME).is_file()
    return rule if is_alone else find_spec(card)


def build_on_change(build: Callable[["Watch"], list[Outcome]], options: BuildOptions) -> Iterator[None]:
    """Build now, and whenever an input is saved or an output is damaged. Yield after each build."""
    from fieldcard.output.watching import start_watch

    with suppress(KeyboardInterrupt), start_watch(options) as watch:
        while True:
            outcomes = build(watch)
            if not (seen := {path: mark for each in outcomes for path, mark in each.inputs.items()}):
                raise SystemExit(2)  # no spec was found, which the build has said
            seen |= fingerprint_files(each.folder for each in outcomes if each.folder)
            yield
            while are_unchanged(seen):
                _wait_for_a_save(seen)


def _wait_for_a_save(paths: Iterable[str]) -> None:
    """Watch the folders around the files, since an editor may save a file by renaming another."""
    import watchfiles

    folders = {each for path in map(Path, paths) for each in (path, path.parent) if each.is_dir()}
    next(
        watchfiles.watch(
            *folders, recursive=False, step=QUIET, rust_timeout=LONGEST_WAIT, yield_on_timeout=True
        )
    )
