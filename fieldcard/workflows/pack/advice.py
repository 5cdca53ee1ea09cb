"""Say why a fit missed its tolerance, and what would help. Each cure is tried on the training rows alone."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, product
from math import ceil, floor, log, sqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fieldcard.aids.ticks import list_round_steps
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import leave_out_rare_levels
from fieldcard.dataset.filters.wild_rows import find_wild_rows
from fieldcard.dataset.load import load_dataset, read_spec_table
from fieldcard.dataset.reading.data_file import DataSource
from fieldcard.dataset.reading.header_words import HERD
from fieldcard.dataset.unit_systems import convert_dataset
from fieldcard.errors import InputError, Place, Problem, SettingPath
from fieldcard.fit.formula_choice import estimate_by_folds
from fieldcard.fit.procedure import refit_rule
from fieldcard.fit.selection.candidates import MEASURE
from fieldcard.rule import Floats, Rule
from fieldcard.rule.digits import significant
from fieldcard.spec import Spec
from fieldcard.spec.columns import FILE_COLUMN, AdjustSpec, MeasureSpec
from fieldcard.spec.schema import MOST_MEASURES
from fieldcard.spec.toml_writing import write_toml
from fieldcard.verify.counting import Errors
from fieldcard.verify.failure_messages import offer_range
from fieldcard.verify.folds import Holdout
from fieldcard.verify.gates.accuracy import find_tolerance_that_holds, is_accurate
from fieldcard.verify.gates.weak_spots import passes_gates
from fieldcard.verify.intervals import find_lower_bound
from fieldcard.verify.pass_chance import PlannedCheck, Scatter, count_numbers, find_inflation
from fieldcard.verify.record import Score, SupportedRange, SystemResult
from fieldcard.workflows.new.answer_leaks import explain_leak
from fieldcard.workflows.new.column_kinds import LEAST_FILLED, MOST_BOXES, survey_columns

MOST_ROWS = 3_000
LEAST_ROWS = 12
MOST_ADDED = 2  # columns
MOST_TRIED = 3  # columns at a time, since each costs a whole cross-validation
BEYOND_LUCK = 3  # standard errors, since many columns and ranges are looked at
GOOD_CHANCE, POOR_CHANCE = 0.8, 0.3
_ENDLESS = 10_000  # animals
_CUTS = (0, 0.1, 0.2, 0.3, 0.4, 0.5)  # of the animals, from one end of a measure


def advise(
    spec: Spec, result: SystemResult, holdout: Holdout, data: DataSource | None
) -> tuple[Problem, ...]:
    """Return the cause and the cures. Only a fit that misses its tolerance gets any."""
    failed, train = {gate.name for gate in result.steps.gates if not gate.passed}, holdout.train
    if spec.model.formula or spec.model.recalibrate or result.needs_within or "sense" in failed:
        return ()
    if not failed & {"accuracy", "safe side", "weak spot"}:
        return ()
    train = train.take(np.sort(np.random.RandomState(0).permutation(len(train))[:MOST_ROWS]))
    usable = ~find_wild_rows(train) & np.isfinite(holdout.rule.estimate(train.animals))
    fit = _CrossValidation(spec, train.take(usable), holdout.rule, result)
    if fit.rows.count_animals() < max(LEAST_ROWS, count_numbers(fit.rule) + 2) or not fit.loss > 0:
        return (Problem("too few to tell", "There are too few animals to tell why.", "Weigh more."),)
    estimates = holdout.rule.estimate(train.animals)
    estimates[usable] = fit.estimates
    with_wild = Errors.in_unit(result.error_unit, train, estimates).within(result.tolerance)
    if fit.passes and not is_accurate(with_wild, fit.rule.loss.danger, result.share):
        cause = f"Of the training rows, {np.sum(~usable)} are wild or get no estimate. Without them, {fit}."
        cure = (
            "Check them against the records, for a slip or another unit. "
            "Widen the tolerance only if they are right."
        )
        return (Problem("wild rows", cause, cure),)
    ranges = [] if result.steps.supported else _try_ranges(fit)  # or else the failure itself offers a range
    cures, has_range = [*_try_additions(fit, data), *ranges], ranges or result.steps.supported
    # The scatter is narrowed to what no number of animals would remove.
    errors = replace(
        fit.errors, values=fit.errors.values / find_inflation(count_numbers(fit.rule), len(fit.rows))
    )
    scatter = Scatter(float(np.nanstd(errors.values)), 0, max(errors.independent or errors.animals, 2))
    scatter = scatter.match(errors.within(result.tolerance), result.tolerance)
    check = PlannedCheck(
        scatter, result.tolerance, result.share, spec.loss, count_numbers(fit.rule), spec.verify.holdout
    )
    # More animals only make a weak spot plainer.
    more = "" if "weak spot" in failed else _try_more_animals(check, holdout.dataset.count_animals())
    deviation = result.error_unit.write(significant(scatter.deviation, 2))
    cause = f"the errors scatter by about {deviation} (one standard deviation), "
    cause += "and so few animals can then fail by chance" if more else "which is too much for this tolerance"
    if has_range or not failed & {"accuracy", "safe side"}:
        cause = "the rule misses more for some sizes or levels than for the rest"
    if not (more or cures or has_range):
        more = (
            "More animals are unlikely to help, and no other column or narrower range was found that does. "
            "That leaves a wider tolerance, or measuring something new."
        )
    why = Problem(
        "cause of failure", f"The cause is that {cause}. In cross-validation on the training rows, {fit}."
    )
    return why, *cures, Problem("more animals", more or "More animals alone are unlikely to help.")


@dataclass(frozen=True)
class _CrossValidation:
    """This says how a spec does on some rows, when its whole fit is repeated without each fold."""

    spec: Spec
    rows: Dataset
    rule: Rule  # the one that failed
    result: SystemResult

    def __str__(self) -> str:
        tolerance = self.result.error_unit.write(self.result.tolerance)
        return f"{min(floor(self.score.share), 99)} in 100 are within {tolerance}"

    @cached_property
    def estimates(self) -> Floats:
        with suppress(InputError):
            return estimate_by_folds(self.rows, partial(refit_rule, self.spec))
        return np.full(len(self.rows), np.nan)

    @cached_property
    def errors(self) -> Errors:
        return Errors.in_unit(self.result.error_unit, self.rows, self.estimates)

    @property
    def loss(self) -> float:
        known = self.errors.values[np.isfinite(self.errors.values)]
        return float(known.var()) if known.size else 0

    @property
    def score(self) -> Score:
        return self.errors.within(self.result.tolerance)

    @property
    def passes(self) -> bool:
        return passes_gates(self.rule, self.result.share, self.rows, self.estimates, self.result.tolerance)

    @property
    def passes_well(self) -> bool:
        """Say whether there is enough room to spare that the next build is likely to pass too."""
        score = self.score
        return find_lower_bound(score.within, score, 1 - GOOD_CHANCE) >= self.result.share and self.passes


class _Addition(NamedTuple):
    """This is a column or a form that the spec could also use, with the fit that it gives."""

    fit: _CrossValidation
    name: str
    changes: list[tuple[SettingPath, Any]]
    toml: str  # says how to make the changes in a spec's file
    caution: str = ""


def _try_more_animals(check: PlannedCheck, animals: int) -> str:
    """Say how many animals a good enough rule needs. The chance that a poor rule passes does not count."""
    deserved = check.list_chances(_ENDLESS) > 0.5
    if deserved.mean() < POOR_CHANCE:
        return ""
    counts = sorted({int(significant(10 * ceil(animals * 1.2**step / 10), 2)) for step in range(2, 16)})
    count = max(counts, key=lambda n: min(check.list_chances(n)[deserved].mean(), GOOD_CHANCE))
    chance = check.find_chance(count)
    return (
        f"More animals {'would probably' if chance >= 0.7 else 'may'} help: with about {count:,} in all, "
        f"in place of {animals:,}, the chance of passing is about {5 * floor(20 * min(chance, 0.99))}%."
    )


def _try_additions(fit: _CrossValidation, data: DataSource | None) -> Iterator[Problem]:
    """Add the most useful column or form in turn, while it gains more than luck could and the rule fails."""
    chosen: list[_Addition] = []
    while len(chosen) < MOST_ADDED and not (chosen and fit.passes_well):
        least_gain = max(MEASURE, BEYOND_LUCK**2 / fit.rows.count_animals())
        fitted = (each for each in _list_additions(fit, data, least_gain) if each.fit.loss)
        best = min(fitted, key=lambda each: each.fit.loss, default=None)
        if not best or log(fit.loss / best.fit.loss) < least_gain:
            break
        fit = best.fit
        chosen.append(best)
    if chosen:
        unit, result = fit.rule.error_unit, fit.result
        holds = find_tolerance_that_holds(fit.errors, unit, fit.rule.loss.danger, result.share) or 0
        verdict = "which passes" if fit.passes_well else "which is close to the limit, and may pass or fail"
        if holds > result.tolerance:
            verdict = f"which still fails, but about {unit.write(holds)} would hold"
        elif not fit.passes:
            verdict = "but a weak spot remains"
        _, names, changes, toml, cautions = zip(*chosen, strict=True)
        cause = f"It would help to use {' and '.join(names)}: then {fit}, {verdict}.{max(cautions)}"
        place = Place(setting=changes[0][0][0])
        yield Problem("another column", cause, at=place, changes=[*chain(*changes)], toml=" ".join(toml))


def _list_additions(fit: _CrossValidation, data: DataSource | None, least_gain: float) -> Iterator[_Addition]:
    """Yield a free choice of form, and then the unused columns that best explain the errors."""
    spec, free = fit.spec, {"form": "auto", "degree": None, "knots": None}
    if spec.model.form != "auto":
        changed = spec.model_copy(update={"model": spec.model.model_copy(update=free)})
        toml = f'Remove `form = "{spec.model.form}"` and its settings from [model], and the fit will choose.'
        yield _Addition(
            replace(fit, spec=changed), "another form", [(("model", k), None) for k in free], toml
        )
    with suppress(InputError):
        table = read_spec_table(spec, data)
        if len(set(table.rows)) < len(table.rows):  # the training rows cannot be told by their numbers
            return
        columns = {column.header: column for column in survey_columns(table, {})}
        named = [table.require(part.column, "").header for part in (spec.target, *spec.measure, *spec.adjust)]
        target = replace(columns[named[0]], unit=fit.rule.target.unit)
        places = pd.Index(table.rows).get_indexer(pd.Index(fit.rows.rows))
        errors, shares = replace(target, values=pd.Series(fit.errors.values, places)), {}
        herds = {h for h, c in columns.items() if h == FILE_COLUMN or HERD.search(c.words)}
        for header, column in columns.items():
            is_usable = column.kind != "other" or (header in herds and column.values.nunique() <= MOST_BOXES)
            if is_usable and header not in named and not explain_leak(column, target):
                shares[header] = column.explains(errors)
        # A column that goes with the measures shows only a part of its worth in the errors.
        promising = sorted((h for h in shares if shares[h] > least_gain / 4), key=lambda h: -shares[h])
        for header in promising[:MOST_TRIED]:
            is_measure = columns[header].kind == "number" and len(spec.measure) < MOST_MEASURES
            yield from _add_column(fit, data, header, "measure" if is_measure else "adjust", header in herds)


def _add_column(
    fit: _CrossValidation, data: DataSource | None, header: str, role: str, is_herd: bool
) -> Iterator[_Addition]:
    """Load the data as the next build would. Yield nothing if the column is refused, or loses many rows."""
    parts, setting = getattr(fit.spec, role), {"column": header}
    with suppress(InputError):
        part = (MeasureSpec if role == "measure" else AdjustSpec).model_validate(setting)
        spec = fit.spec.model_copy(update={role: (*parts, part)})
        rows = convert_dataset(leave_out_rare_levels(spec, load_dataset(spec, data)), spec, fit.rule.system)
        kept = pd.Index(rows.rows).get_indexer(pd.Index(fit.rows.rows))
        if (kept >= 0).mean() >= LEAST_FILLED:
            added = replace(fit, spec=spec, rows=rows.take(kept[kept >= 0]))
            table = "a [[measure]]" if role == "measure" else "an [[adjust]]"
            toml = f"Add {table} with `{write_toml(setting, {}).strip()}`."
            caution = " Or make a card for each, once you know that all were measured alike." * is_herd
            yield _Addition(added, f'the column "{header}"', [((role, len(parts)), setting)], toml, caution)


def _try_ranges(fit: _CrossValidation) -> list[Problem]:
    """Find the widest part of a measure that passes with room to spare, where the rest is clearly worse."""
    missed, found = np.abs(fit.errors.values) > fit.result.tolerance, {}
    for measure in fit.rule.measures:
        x, span = fit.rows.animals.measures[measure.column], measure.high - measure.low
        step = max(measure.step, next(list_round_steps(span / 20, span / 200)))
        for below, above in (cuts for cuts in product(_CUTS, _CUTS) if 0 < sum(cuts) <= max(_CUTS)):
            low = significant(ceil(np.quantile(x, below) / step) * step, 9) if below else measure.low
            high = significant(floor(np.quantile(x, 1 - above) / step) * step, 9) if above else measure.high
            inside = (low <= x) & (x <= high)
            if max(2 * LEAST_ROWS, 0.4 * len(x)) <= (kept := inside.sum()) < len(x):
                luck = missed.std() * sqrt(1 / kept + 1 / (len(x) - kept))
                if missed[~inside].mean() - missed[inside].mean() > BEYOND_LUCK * luck:
                    found[SupportedRange(measure.column, measure.unit, low, high)] = np.flatnonzero(inside)
    for cut, rows in sorted(found.items(), key=lambda each: -len(each[1])):
        measures = tuple(
            replace(m, low=cut.low, high=cut.high) if m.column == cut.column else m for m in fit.rows.measures
        )
        part = replace(fit, rows=replace(fit.rows.take(rows), measures=measures))
        if part.passes_well:
            cause = f"A narrower range would help: with {cut}, {part}, which passes."
            return [offer_range(cause, fit.spec, fit.rule.system, cut)]
    return []
