"""Take several cards through a stage together, so that they share the cores."""

from functools import partial
from pathlib import Path

from fieldcard.bundled import is_bundled
from fieldcard.errors import FieldcardError
from fieldcard.render.pages.registry import SLOWNESS
from fieldcard.spec import load_spec
from fieldcard.workflows.build.card_build import CardBuild
from fieldcard.workflows.build.options import ONLY, Options, Stage
from fieldcard.workflows.build.outcome import Outcome
from fieldcard.workflows.build.print_tasks import warm_up
from fieldcard.workflows.build.run import Progress
from fieldcard.workflows.build.stages import can_verify, has_saved_rule
from fieldcard.workflows.build.workers import run_all


def run_together(
    stage: Stage,
    cards: list[tuple[Outcome, Path]],
    options: Options,
    installation: str,
    progress: Progress | None,
    named: bool,
) -> None:
    """Fill in each outcome. A bundled card that the user did not name is passed over if it lacks its data."""
    builds = []
    for outcome, path in cards:
        with outcome.catch_error():
            spec = load_spec(path)
            if named or not is_bundled(path) or has_saved_rule(spec) or can_verify(spec, options):
                builds.append(CardBuild(stage, spec, options, outcome, installation))
            else:
                outcome.notes = [f"Passed over: no data here. `fieldcard download {outcome.card}` gets it."]
    prints = builds and stage != "fit" and not options.check
    # Pango may start threads when it loads fonts, so they are loaded early only where no fork will follow.
    alone = len(builds) == len(options.only) == 1 and len(options.lang) < 2 and "all" not in options.lang
    warm = partial(warm_up, options.only or ONLY, fonts=alone) if prints else None
    found = run_all([build.choose_job() for build in builds], options.workers, meanwhile=warm)
    planned = []
    for build, fitted in zip(builds, found, strict=True):
        with build.outcome.catch_error():
            if isinstance(fitted, FieldcardError):
                raise fitted
            build.plan(fitted)
            planned.append(build)
    jobs = [pair for build in planned for pair in zip(build.tasks, build.list_print_jobs(), strict=True)]
    jobs.sort(key=lambda pair: -SLOWNESS[pair[0].settings.kind])
    results = run_all([job for _, job in jobs], options.workers, progress=progress)
    printed = {id(task): result for (task, _), result in zip(jobs, results, strict=True)}
    for build in planned:
        with build.outcome.catch_error():
            build.finish([printed[id(task)] for task in build.tasks])
