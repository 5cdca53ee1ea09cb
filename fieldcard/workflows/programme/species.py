"""Fit and verify a programme's species, each as the ordinary card that it is."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from fieldcard.errors import FieldcardError, InputError, Problem
from fieldcard.spec import Spec
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.spec.programme.species import SpeciesSource
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.plan import plan_pack
from fieldcard.workflows.pack.stages import FittedCard
from fieldcard.workflows.pack.workers import Submit

SpeciesJobs = dict[str, Callable[[], FittedCard]]


def place_problems(spec: Spec | None, problems: Iterable[Problem]) -> list[Problem]:
    """Make the problems of a species' card name that species and its line. Any others stay as they are."""
    if spec and isinstance(spec.source, SpeciesSource):
        return [spec.source.place_in_programme(problem) for problem in problems]
    return list(problems)


@contextmanager
def naming_species(spec: Spec | None) -> Iterator[None]:
    try:
        yield
    except FieldcardError as error:
        raise type(error)(*place_problems(spec, error.problems)) from None


def start_species(
    programme: ProgrammeSpec, options: Options, submit: Submit, known: Mapping[str, FittedCard] = {}
) -> SpeciesJobs:
    """Start on each species but those that are `known` already."""
    if options.data is not None:
        cause = "A programme takes no data file, since each of its species has its own."
        raise InputError.of("data for a programme", cause, "Name the file in that species' card.")
    return {
        name: partial(known.__getitem__, name) if name in known else submit(partial(_verify, spec, options))
        for name, spec in programme.specs.items()
    }


def collect_species(jobs: Iterable[tuple[str, Callable[[], FittedCard]]]) -> dict[str, FittedCard]:
    """Return every species' card. If any fails, one error reports all that do."""
    cards, errors = {}, []
    for name, job in jobs:
        try:
            cards[name] = job()
        except FieldcardError as error:
            errors.append(error)
    if errors:
        gravest = max(errors, key=lambda error: error.exit_code)
        raise type(gravest)(*(problem for error in errors for problem in error.problems))
    return cards


def _verify(spec: Spec, options: Options) -> FittedCard:
    # Only a species whose data are here can have a report, and the others must not fail for lack of one.
    own = Options(units=options.units, only=("pack",))
    with naming_species(spec):
        fitted = stages.with_advice(spec, own, stages.fit_and_verify(spec, own))
        if fitted.verification and not fitted.verification.passed:
            raise plan_pack(fitted, spec, own, []).error or AssertionError(spec.path)
    return fitted
