"""Say how many animals to weigh, and of what sizes, to check a card, to rescale it or to fit a new one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from math import floor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtr, ndtri

from fieldcard.aids.ticks import list_round_steps
from fieldcard.bundled import find_spec
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.wild_rows import find_wild_rows
from fieldcard.dataset.reading.data_file import GivenData
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.errors import InputError, Problem
from fieldcard.rule import ErrorUnit, Floats, Measure, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.spec import Spec, load_spec
from fieldcard.spec.method import VerifySpec
from fieldcard.verify.counting import Errors
from fieldcard.verify.intervals import count_allowed_misses, find_claim
from fieldcard.verify.pass_chance import PlannedCheck, Scatter, count_numbers, find_inflation
from fieldcard.verify.record import Score, SystemResult
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.saved_rules import names_saved_rule
from fieldcard.workflows.validate.local_animals import LocalAnimals, take_valid_rows
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request, refuse_option

ASSUMED_SCATTER = 10  # percent
POOR_BY = 10  # points under the share: a check must catch a card that is this poor
ANIMALS_A_NUMBER = 10  # the least for a fit
LOST = 5  # records that a plan can spare
EASY, MOST = 100, 1000  # animals
LEAST_PILOT = 10
BANDS = 5
HOLDOUT = VerifySpec().holdout


@dataclass(frozen=True)
class JobPlan:
    """This is the plan for checking a card, for rescaling it, or for fitting a new one."""

    animals: int
    chance: int  # percent, that it passes
    per_band: tuple[int, ...]
    claim: int | None  # the figure in 100 that the new card is likely to print


@dataclass(frozen=True)
class WeighingPlan:
    summary: tuple[str, ...]  # in plain words
    check: JobPlan
    rescale: JobPlan
    fit: JobPlan
    measure: str  # the one that changes the estimate most
    unit: str
    bands: tuple[tuple[float, float], ...]  # of that measure; each includes both its ends
    certainty: float
    tolerance: float  # that the counts are for, which is wider than the wanted one if no count reaches that
    wanted_tolerance: float
    share: float
    scatter: Scatter  # of the card as it is
    error_unit: ErrorUnit


class _Basis(NamedTuple):
    rule: Rule
    tolerance: float
    share: float
    scatter: Scatter | None
    source: str = ""
    fitted_to: int = 0  # the animals behind the rule, if they also gave its scatter
    holdout: float = HOLDOUT
    notes: tuple[Problem, ...] = ()


def plan(
    card: str | Path | Spec | ParentCard,
    pilot: GivenData | None = None,
    *,
    certainty: float = 90,
    scatter: float | None = None,
    **options: Any,
) -> WeighingPlan:
    """Plan from the scatter of a card's own animals, from that of a pilot, or from a stated scatter."""
    request = Request(**options)
    if not 50 <= certainty <= 99:
        raise refuse_option("certainty", "it must be a percentage from 50 to 99, such as 90.")
    if scatter is not None and (pilot is not None or not 1e-9 <= scatter < 1e15):
        raise refuse_option("scatter", "it must be above 0, such as 8. It takes the place of a pilot file.")
    for key in sorted(options.keys() - {"units", "tolerance", "within", "share"}):
        if options[key] and pilot is None:
            raise refuse_option(key, "this describes a pilot file. Name one after the card.")
    basis = _find_basis(card, pilot, request)
    rule, unit = basis.rule, basis.rule.error_unit
    if (request.tolerance and unit.absolute) or (request.within and not unit.absolute):
        cause = f"This card's tolerance is {unit.write(basis.tolerance)}."
        raise InputError.of("other tolerance", cause, "Give yours in that unit.", setting=unit.setting)
    if scatter and not unit.absolute and not 1 <= scatter <= 50:
        raise refuse_option("scatter", "it is a percentage of the estimate, from 1 to 50, such as 8.")
    if scatter:
        basis = basis._replace(scatter=Scatter(scatter), source="as you stated", fitted_to=0)
    if not basis.scatter and unit.absolute:
        raise InputError.of("no scatter", "This card was never checked.", "Give a pilot, or its scatter.")
    known, wanted = basis.scatter or Scatter(ASSUMED_SCATTER), request.tolerance or request.within
    check = PlannedCheck(known, wanted or basis.tolerance, request.share or basis.share, rule.loss)
    deviation = known.deviation / (1 if unit.absolute else max(1 + known.bias / 100, 0.01))
    rescale = replace(check, scatter=replace(known, deviation=deviation), numbers=1, holdout=HOLDOUT)
    if basis.fitted_to:  # some of that scatter came from having too few animals
        deviation /= find_inflation(count_numbers(rule), basis.fitted_to)
    scatter_of_fit = replace(known, deviation=deviation)
    fit = replace(check, scatter=scatter_of_fit, numbers=count_numbers(rule), holdout=basis.holdout)
    easy = _find_easy_tolerance((rescale, fit), unit, certainty)
    is_reached = all(_count_animals(trial, certainty, MOST) for trial in (rescale, fit))
    tolerance, measure = check.tolerance if is_reached else easy, _find_main_measure(rule)
    bands = _cut_bands(measure)
    checked, rescaled, fitted = (
        _plan_job(replace(trial, tolerance=tolerance), certainty, len(bands))
        for trial in (check, rescale, fit)
    )
    jobs = checked, rescaled, fitted
    label = rule.wording.of(measure.column).label if rule.wording else measure.column
    found = WeighingPlan(
        (), *jobs, label, measure.unit, bands, certainty, tolerance, check.tolerance, check.share, known, unit
    )
    return replace(found, summary=tuple(_in_words(found, basis, easy)))


def _find_basis(card: str | Path | Spec | ParentCard, pilot: GivenData | None, request: Request) -> _Basis:
    """Open a saved rule, or make the rule of a spec."""
    if isinstance(card, ParentCard) or (not isinstance(card, Spec) and names_saved_rule(Path(card))):
        if pilot is not None:
            return _measure_pilot(LocalAnimals(card, pilot, request))
        parent = ParentCard.read(card, request.units)
        if not parent.result:
            cause = "This rule is not verified, so its scatter is not known."
            raise InputError.of("unknown scatter", cause, "Give a pilot file.")
        return _read_result(parent.rule, parent.result)
    spec = card if isinstance(card, Spec) else load_spec(find_spec(Path(card)))
    options = Options(units=request.units)
    if not (stages.can_verify(spec, options) or stages.has_saved_rule(spec)):
        if spec.model.formula and all(measure.range for measure in spec.measure):
            spec = spec.model_copy(update={"data": None})
        elif pilot is not None:  # the pilot is all the data that there are
            options, pilot = Options.of(units=request.units, data=pilot), None
    fitted = stages.fit_and_verify(spec, options)
    assert fitted.verification
    if pilot is not None:
        parent = ParentCard.of(fitted.saved, fitted.verification, request.units)
        return _measure_pilot(LocalAnimals(parent, pilot, request))
    rule = fitted.saved.rule()
    basis = _read_result(rule, fitted.verification.systems[rule.system])._replace(holdout=spec.verify.holdout)
    if fitted.evidence:
        rows, estimates = fitted.evidence.holdout.estimate_all(Rule.estimate)
        scatter = _measure_scatter(rule, rows, estimates, basis.tolerance)
        return basis._replace(scatter=scatter, notes=tuple(rows.list_left_out()))
    return basis


def _read_result(rule: Rule, result: SystemResult) -> _Basis:
    basis, score = _Basis(rule, result.tolerance, result.share, None), result.steps.cross_validated
    if not ((score := score or result.steps.score) and result.likely):
        return basis
    low, high = result.likely
    measured = result.comparisons[0].bias if result.comparisons else None
    bias = (low + high) / 2 if measured is None else measured
    deviation = max((high - low) / (2 * float(ndtri(0.95))), 1e-6 * result.tolerance)
    scatter = Scatter(deviation, bias, max(score.independent or score.rows, 2))
    return basis._replace(
        scatter=scatter.match(score, result.tolerance),
        source=f"as on the {score.rows:,} animals that the card was checked on",
        fitted_to=0 if rule.origin else round(0.8 * score.rows),
    )


def _measure_pilot(herd: LocalAnimals) -> _Basis:
    dataset = herd.load()
    if slip := herd.find_slip(dataset):
        raise InputError(*slip)
    rows = take_valid_rows(herd.rule, dataset)[0]
    scatter = _measure_scatter(herd.rule, rows, herd.rule.estimate(rows.animals), herd.tolerance)
    if herd.rule.target.is_weight and not herd.rule.loss.absolute and scatter.deviation < 1:
        cause = "The pilot's weights follow the card almost exactly, as if they were worked out from a tape."
        raise InputError.of("tape weights", cause, "Give weights from a scale.")
    source, notes = f"as on the {rows.count_animals():,} animals of the pilot", dataset.list_left_out()
    if outside := len(dataset) - len(rows):
        cause = f"The card gives no estimate for {outside} more rows, which the plan leaves out."
        notes.append(Problem("left out", cause))
    if not herd.rule.loss.absolute and not 1 / 1.6 < 1 + scatter.bias / 100 < 1.6:
        notes.append(Problem("large bias", "So large a bias suggests wrong units or landmarks."))
    return _Basis(herd.rule, herd.tolerance, herd.share, scatter, source, notes=tuple(notes))


def _measure_scatter(rule: Rule, rows: Dataset, estimates: Floats, tolerance: float) -> Scatter:
    errors = Errors.in_unit(rule.error_unit, rows, estimates)
    values = errors.values[np.isfinite(errors.values) & ~find_wild_rows(rows)]
    if (animals := min(len(values), errors.animals)) < LEAST_PILOT:
        cause = f"Only {animals} animals get an estimate, and it takes {LEAST_PILOT} to judge the scatter."
        raise InputError.of("small pilot", cause, "Weigh more, or plan from a ready card with no pilot.")
    deviation = max(float(values.std(ddof=1)), 1e-6 * tolerance)
    worth = min(errors.independent or animals, animals)
    return Scatter(deviation, float(values.mean()), max(worth, 2)).match(errors.within(tolerance), tolerance)


def _list_counts(trial: PlannedCheck, certainty: float, most: int) -> Iterator[tuple[int, range]]:
    """Yield each round count that is enough for the job, with the counts around it that must do as well."""
    least = max(MIN_TEST_ROWS + LOST, ANIMALS_A_NUMBER * trial.numbers)
    for count in range(least + -least % 10, max(most, least + 9) + 1, 10):
        around, poor = range(count - LOST, count - LOST + 10), 1 - (trial.share - POOR_BY) / 100
        passes = (bdtr(count_allowed_misses(n, trial.share), n, poor) for n in around)
        if trial.numbers or max(passes) <= 1 - certainty / 100:
            yield count, around


def _count_animals(trial: PlannedCheck, certainty: float, most: int) -> int | None:
    """Return the least round count that passes with this certainty, or None if none up to `most` does."""
    counts = _list_counts(trial, certainty, most)
    return next((n for n, near in counts if all(100 * trial.find_chance(k) >= certainty for k in near)), None)


def _find_easy_tolerance(trials: tuple[PlannedCheck, ...], unit: ErrorUnit, certainty: float) -> float:
    """Return the least round tolerance at which a modest number of animals is enough for each trial."""
    tolerance = unit.round_up(max(trial.scatter.deviation for trial in trials) / 2)
    while not all(_count_animals(replace(t, tolerance=tolerance), certainty, EASY) for t in trials):
        tolerance = unit.round_up(1.01 * tolerance)
    return tolerance


def _plan_job(trial: PlannedCheck, certainty: float, bands: int) -> JobPlan:
    """Plan one job. A check that is unlikely to pass still needs enough animals to catch a poor card."""
    count = _count_animals(trial, certainty, MOST) or next(_list_counts(trial, certainty, MOST))[0]
    hits = round(count * (1 - float(np.median(sum(trial.find_miss_rates(count))))))
    per_band = tuple(count // bands + (band < count % bands) for band in range(bands))
    claim = find_claim(Score(count, hits, 0, 0)) if trial.numbers else None
    return JobPlan(count, min(floor(100 * trial.find_chance(count)), 99), per_band, claim)


def _find_main_measure(rule: Rule) -> Measure:
    def find_effect(measure: Measure) -> float:
        values = {each.column: np.full(9, float(each.typical)) for each in rule.measures}
        values[measure.column] = np.linspace(measure.low, measure.high, 9)
        return float(np.ptp(rule.printed(values, [np.full(9, a.baseline) for a in rule.adjustments])))

    return max(rule.measures, key=find_effect)


def _cut_bands(measure: Measure) -> tuple[tuple[float, float], ...]:
    """Cut the range into bands of about equal width, which start at round numbers."""
    span = measure.high - measure.low
    step = max(measure.step, next(list_round_steps(span / 12, span / 120)))
    even = np.linspace(measure.low, measure.high, BANDS + 1)[1:-1]
    cuts = (significant(round(x / step) * step, 9) for x in even)
    starts = sorted({measure.low, *(cut for cut in cuts if measure.low < cut < measure.high)})
    edges = pairwise([*starts, measure.high + measure.step])
    return tuple((low, significant(high - measure.step, 9)) for low, high in edges)


def _in_words(found: WeighingPlan, basis: _Basis, easy: float) -> Iterator[str]:
    unit, check, rescale, fit = found.error_unit, found.check, found.rescale, found.fit
    tolerance, certainty, bias = unit.write(found.tolerance), plain(found.certainty), found.scatter.bias
    yield (
        f"Weigh {check.animals} animals to check this card, {rescale.animals} to rescale it, "
        f"or {fit.animals} to fit a new one."
    )
    goal = f"A card passes if {plain(found.share)} in 100 animals are within {tolerance} of its estimate."
    if found.tolerance != found.wanted_tolerance:
        yield (
            f"These counts are for a tolerance of {tolerance}. At {unit.write(found.wanted_tolerance)}, even "
            f"{MOST:,} animals would not give every job a {certainty}% chance of passing."
        )
        cause = f"If {tolerance} is good enough for your use, check the card at that tolerance."
        options = {unit.setting: found.tolerance}
        yield Problem("planned tolerance", cause, options=options, setting=unit.setting)
    jobs = "each job has" if check.chance >= found.certainty else "rescaling and fitting each have"
    yield f"{goal} With these counts, {jobs} a chance of {certainty}% or more of passing."
    if check.chance < found.certainty:
        yield f"As it is, the card's chance of passing the check is {check.chance}%. Plan to rescale it."
    yield (
        f"A poor card, with only {plain(found.share - POOR_BY)} in 100 within {tolerance}, has a chance of "
        f"{certainty}% or more of failing the check."
    )
    yield f"A rescaled card is likely to claim about {rescale.claim} in 100, and a new one about {fit.claim}."
    if max(rescale.animals, fit.animals) > 1.5 * EASY and easy > found.tolerance:
        cause = f"Fewer animals would do for a wider tolerance, such as {unit.write(easy)}."
        yield Problem("fewer animals", cause, options={unit.setting: easy})
    scatter = f"a scatter of {unit.write(significant(found.scatter.deviation, 2))} (one standard deviation)"
    if abs(bias) > 0.1 * found.scatter.deviation:
        scatter += f", with the card reading {unit.write(significant(abs(bias), 2))} "
        scatter += "high" if bias < 0 else "low"
    if basis.scatter:
        yield f"The plan takes your animals to have {scatter}, {basis.source}."
    else:
        cause = f"There is no check of this card here, so the plan assumes {scatter}, and no bias."
        yield Problem("guessed scatter", f"{cause} That is a guess.", "State your own, or give a pilot.")
    yield from basis.notes
    if basis.rule.doses:
        yield "The dose chart has gates of its own, which this plan does not cover."
