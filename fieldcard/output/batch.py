"""Take several cards through a stage together, sharing their fits and their PDFs among the workers."""

from contextlib import nullcontext, suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import InputError, Problem
from fieldcard.output.card_build import CardBuild, run_stage
from fieldcard.output.last_build import LastBuild
from fieldcard.output.options import BuildOptions, Progress, Stage
from fieldcard.output.outcome import Outcome
from fieldcard.render.pages.registry import SLOWNESS
from fieldcard.rule.card import Card
from fieldcard.rule.json_files import make_adapter
from fieldcard.spec import Spec, load_spec
from fieldcard.verify.verification import Verification
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.workers import Submit, start_workers

if TYPE_CHECKING:
    from fieldcard.output.watching import Watch


def build_cards(
    stage: Stage,
    cards: list[tuple[Outcome, LastBuild]],
    options: BuildOptions,
    track: Progress,
    watch: "Watch | None",
    *,
    named: bool,
) -> None:
    """Fill in each outcome. A bundled card that the user did not name is passed over if it lacks its data."""
    builds, planned = [], []
    for outcome, last in cards:
        with outcome.catch_error():
            spec = None if last.source.suffix.lower() == ".json" else load_spec(last.source)
            is_wanted = named or not spec or not spec.source.is_bundled
            if is_wanted or (spec and (stages.has_saved_rule(spec) or stages.can_verify(spec, options))):
                builds.append(CardBuild(stage, spec, options, outcome, last))
            else:
                outcome.passed_over = True
                outcome.notes = [Problem("passed over", "Passed over: no data here.")]
    prints = stage not in ("fit", "export") and not options.check
    workers = min(options.workers, len(builds)) if options.workers > 1 and len(builds) + prints > 1 else 0
    workers = 0 if watch else workers
    with start_workers(workers) as submit:
        data = _load_ahead(builds[0].spec, options, submit) if workers == 1 and stage == "build" else None
        jobs = {b: partial(run_stage, b.stage, options, data, b.spec, b.rule_path) for b in builds}
        fitted = {b: watch.fit(b.spec, job) if watch and b.spec else submit(job) for b, job in jobs.items()}
        if workers and prints:  # these load while the fit runs on another core
            _warm_up(builds, options)
        for build in track(builds, "Verifying"):
            with build.outcome.catch_error():
                build.plan(fitted[build]())
                planned.append(build)
    pdfs = [(build, path) for build in planned for path in build.tasks]
    slowest_first = sorted(pdfs, key=lambda pdf: -SLOWNESS.get(pdf[0].tasks[pdf[1]].settings.kind, 0))
    workers = min(options.workers, len(pdfs))
    with nullcontext(watch.submit) if watch else start_workers(workers if workers > 1 else 0) as submit:
        printed = {(build, path): submit(build.make_job(path)) for build, path in slowest_first}
        for build, path in track(pdfs, "Printing"):
            build.collect(path, printed[build, path])
    for build in planned:
        with build.outcome.catch_error():
            build.finish()


def _warm_up(builds: list[CardBuild], options: BuildOptions) -> None:
    """Load all that planning and printing will need, so that no worker has to load it for itself."""
    from fieldcard.language.load import list_language_codes, load_language
    from fieldcard.workflows.pack.print_tasks import warm_up
    from fieldcard.workflows.pack.printable import describe_languages

    import_module("fieldcard.workflows.pack.plan")
    for saved in (Card, Verification):
        make_adapter(saved)
    if spec := builds[0].spec:
        with suppress(InputError):  # planning will meet it again
            settings = describe_languages(spec)
            for code in list_language_codes(options.lang or spec.card.languages, settings):
                load_language(code, settings)  # the checks of its translations are remembered
    alone = len(builds) == len(options.only) == 1 and len(options.lang) < 2
    warm_up(options, fonts=alone and "all" not in options.lang)


def _load_ahead(spec: Spec | None, options: BuildOptions, submit: Submit) -> Dataset | None:
    """Read a single card's data while a worker imports SciPy. A least-squares fit seldom needs SciPy."""
    with suppress(InputError):  # the worker will meet it again, in its turn
        if spec and spec.data and spec.model.loss != "least-squares" and stages.can_verify(spec, options):
            submit(stages.load_solver)
            return stages.load_data(spec, options)
    return None
