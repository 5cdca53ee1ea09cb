"""Take several cards through a stage together, so that they share the cores."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from fieldcard.bundled import SPEC_NAME, find_spec, list_bundled_cards
from fieldcard.errors import FieldcardError
from fieldcard.render.pages.registry import SLOWNESS
from fieldcard.workflows.build.options import ONLY, Conditions, Options
from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.build.output.stamp import read_stamp

if TYPE_CHECKING:
    from fieldcard.workflows.build.card_build import CardBuild, Stage
    from fieldcard.workflows.build.workers import Progress


def list_default_cards() -> list[str]:
    return [SPEC_NAME] if Path(SPEC_NAME).is_file() else list_bundled_cards()


def run(
    stage: "Stage", cards: Sequence[str | Path], options: Options, progress: "Progress | None" = None
) -> list[Outcome]:
    """One outcome for each card. A card that fails has its error there, and stops no other."""
    outcomes = [Outcome(str(card)) for card in dict.fromkeys(cards or list_default_cards())]
    conditions = Conditions.of(options)
    pending = []
    for outcome in outcomes:
        with _caught(outcome):
            path = find_spec(outcome.card)
            stamp = read_stamp(path, options.out, options.units)
            if stage == "build" and not (options.force or options.check) and stamp.holds(repr(conditions)):
                outcome.folder = options.out / Path(stamp.outputs[0]).parent.name
                outcome.inputs = [*stamp.watched, *stamp.read]
                outcome.note_overdue_review(stamp.review_by)
            else:
                pending.append((outcome, path))
    if pending:
        _run(stage, _start(stage, pending, options, conditions, optional=not cards), options, progress)
    return outcomes


def _start(
    stage: "Stage",
    pending: list[tuple[Outcome, Path]],
    options: Options,
    conditions: Conditions,
    *,
    optional: bool,
) -> list["CardBuild"]:
    from fieldcard.bundled import is_bundled
    from fieldcard.dataset.locate import find_data
    from fieldcard.spec import load_spec
    from fieldcard.workflows.build.card_build import CardBuild
    from fieldcard.workflows.build.stages import has_saved_rule

    builds = []
    for outcome, path in pending:
        with _caught(outcome):
            spec = load_spec(path)
            needs_data = spec.data and not has_saved_rule(spec)
            if optional and is_bundled(path) and needs_data and not find_data(spec, options.data):
                outcome.notes.append(
                    f"Passed over: no data here. `fieldcard download {outcome.card}` gets it."
                )
            else:
                builds.append(CardBuild(stage, spec, options, outcome, conditions))
    return builds


def _run(stage: "Stage", builds: list["CardBuild"], options: Options, progress: "Progress | None") -> None:
    from fieldcard.workflows.build.print_tasks import warm_up
    from fieldcard.workflows.build.workers import run_all

    prints = builds and stage != "fit" and not options.check
    # Pango may start threads when it loads fonts, so they are loaded early only where no fork will follow.
    alone = len(builds) == len(options.only) == 1 and len(options.lang) < 2 and "all" not in options.lang
    warm = partial(warm_up, options.only or ONLY, fonts=alone) if prints else None
    studies = run_all([build.study_job() for build in builds], options.workers, meanwhile=warm)
    planned = []
    for build, study in zip(builds, studies, strict=True):
        with _caught(build.outcome):
            if isinstance(study, FieldcardError):
                raise study
            build.plan(study)
            planned.append(build)
    jobs = [
        (task, job) for build in planned for task, job in zip(build.tasks, build.print_jobs(), strict=True)
    ]
    jobs.sort(key=lambda each: -SLOWNESS[each[0].settings.kind])
    results = run_all([job for _, job in jobs], options.workers, progress=progress)
    printed = {id(task): result for (task, _), result in zip(jobs, results, strict=True)}
    for build in planned:
        with _caught(build.outcome):
            build.finish([printed[id(task)] for task in build.tasks])


@contextmanager
def _caught(outcome: Outcome) -> Iterator[None]:
    try:
        yield
    except FieldcardError as error:
        outcome.error = error
