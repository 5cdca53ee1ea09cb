"""Say why a fit missed its tolerance, and what would help. Test rows have no say in it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import ceil, floor, log, sqrt
from typing import NamedTuple

import numpy as np
import pandas as pd

from fieldcard.aids.ticks import list_round_steps
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.wild_rows import find_wild_rows
from fieldcard.dataset.load import read_spec_table
from fieldcard.dataset.reading.data_file import DataSource
from fieldcard.dataset.reading.header_words import HERD
from fieldcard.dataset.split import make_folds
from fieldcard.errors import InputError
from fieldcard.fit.selection.candidates import MEASURE
from fieldcard.rule import Floats, Ints, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.spec import Spec
from fieldcard.spec.columns import FILE_COLUMN
from fieldcard.spec.schema import MOST_MEASURES
from fieldcard.spec.toml_writing import write_toml
from fieldcard.verify.counting import Errors
from fieldcard.verify.folds import Holdout
from fieldcard.verify.gates.accuracy import find_tolerance_that_holds, is_accurate
from fieldcard.verify.gates.weak_spots import WeakSpots
from fieldcard.verify.intervals import find_lower_bound
from fieldcard.verify.pass_chance import PlannedCheck, Scatter, count_numbers
from fieldcard.verify.record import Score, SystemResult
from fieldcard.verify.subgroups import divide_rows
from fieldcard.workflows.new.answer_leaks import explain_leak
from fieldcard.workflows.new.column_kinds import MOST_BOXES, survey_columns

MOST_ROWS = 3_000
LEAST_ROWS = 12
MOST_ADDED = 2  # columns
BEYOND_LUCK = 3  # standard errors, since many columns and ranges are tried
GOOD_CHANCE, POOR_CHANCE = 0.8, 0.3
_ENDLESS = 10_000  # animals
_CUTS = (0, 0.1, 0.2, 0.3, 0.4, 0.5)  # of the animals, from one end of a measure


class _Addition(NamedTuple):
    """This is something more that the rule could use."""

    name: str
    cure: str
    terms: Floats  # a column for each new number


def advise(spec: Spec, result: SystemResult, holdout: Holdout, data: DataSource | None) -> tuple[str, ...]:
    """Return the cause and the cures, a paragraph for each. Only a fit that misses its tolerance gets any."""
    failed, train = {gate.name for gate in result.steps.gates if not gate.passed}, holdout.train
    if spec.model.formula or spec.model.recalibrate or result.needs_within or "sense" in failed:
        return ()
    if not failed & {"accuracy", "safe side", "weak spot"}:
        return ()
    train = train.take(np.sort(np.random.RandomState(0).permutation(len(train))[:MOST_ROWS]))
    everything = _Refit(holdout.rule, result, train)
    with np.errstate(all="ignore"):
        usable = ~find_wild_rows(train) & np.isfinite(everything.misses)
    fit = everything.take(np.flatnonzero(usable))
    if fit.rows.count_animals() < max(LEAST_ROWS, count_numbers(fit.rule) + 2) or not np.ptp(fit.misses):
        return ("There are too few animals to tell why. Weigh more: `fieldcard plan` says how many.",)
    if fit.passes and not is_accurate(
        replace(fit.score, rows=train.count_animals()), fit.rule.loss.danger, result.share
    ):
        return (
            f"Of the training rows, {np.sum(~usable)} are wild or get no estimate. Without them, "
            f"{fit.figure}. Check them against the records.",
        )
    cures = [*_try_additions(fit, [*_list_curves(spec, fit), *_list_unused_columns(spec, fit, data)])]
    ranges = _try_ranges(fit)
    cures += [] if result.steps.supported else ranges  # the failure's own message names that range
    trial = fit.make_trial(spec.verify.holdout)
    # More animals only make a weak spot plainer.
    more = "" if "weak spot" in failed else _try_more_animals(trial, holdout.dataset.count_animals())
    scatter = fit.rule.error_unit.write(significant(trial.scatter.deviation, 2))
    cause = f"the errors scatter by about {scatter} (one standard deviation)"
    if ranges or result.steps.supported or not failed & {"accuracy", "safe side"}:
        cause = "the rule misses more for some sizes or levels than for the rest"
    elif more:
        cause += ", and so few animals can then fail by chance"
    else:
        cause += ", which is too much for this tolerance"
    if not (more or cures or result.steps.supported):
        more = (
            "More animals are unlikely to help, and no other column or narrower range was found that does. "
            "That leaves a wider tolerance, or measuring something new."
        )
    why = f"The cause is that {cause}. In cross-validation on the training rows, {fit.figure}."
    return why, *cures, more or "More animals alone are unlikely to help."


@dataclass(frozen=True)
class _Refit:
    """This refits a rule in each fold by one step of least squares on its misses, which takes no time."""

    rule: Rule
    result: SystemResult
    rows: Dataset
    added: tuple[Floats, ...] = ()

    def take(self, rows: Ints) -> "_Refit":
        return replace(self, rows=self.rows.take(rows))

    @cached_property
    def misses(self) -> Floats:
        """These are differences, of logs unless the tolerance is in the target's unit."""
        actual, estimates = self.rows.actual, self.rule.estimate(self.rows.animals)
        return actual - estimates if self.rule.loss.absolute else np.log(actual / estimates)

    @cached_property
    def measures(self) -> list[Floats]:
        values = (self.rows.animals.measures[measure.column] for measure in self.rule.measures)
        return [_standardise(x, logs=not self.rule.loss.absolute) for x in values]

    @cached_property
    def design(self) -> Floats:
        boxes = (codes[:, None] == np.unique(codes)[1:] for codes in self.rule.groups(self.rows.animals))
        return np.column_stack([np.ones(len(self.rows)), *self.measures, *boxes, *self.added])

    @cached_property
    def held_out(self) -> Floats:
        """These are the misses of each row by the fold that lacks it."""
        left = self.misses.copy()
        for train, held in make_folds(self.rows):
            left[held] -= self.design[held] @ np.linalg.lstsq(self.design[train], self.misses[train])[0]
        return left

    @cached_property
    def estimates(self) -> Floats:
        # A one-sided loss leans by a share of the scatter, which least squares would undo.
        lean = self.misses.mean() / self.misses.std() if self.rule.loss.danger else 0
        left = self.held_out + lean * self.held_out.std()
        actual = self.rows.actual
        return np.asarray(actual - left if self.rule.loss.absolute else actual / np.exp(left), float)

    @cached_property
    def errors(self) -> Errors:
        return Errors.in_unit(self.rule.error_unit, self.rows, self.estimates)

    @property
    def score(self) -> Score:
        return self.errors.within(self.result.tolerance)

    @property
    def passes(self) -> bool:
        rule, rows, share = self.rule, self.rows, self.result.share
        if not is_accurate(self.score, rule.loss.danger, share):
            return False
        spots = WeakSpots(rule, share, divide_rows(rule, rows, self.estimates), rows, self.estimates)
        return not spots.weak(self.result.tolerance)

    @property
    def passes_well(self) -> bool:
        """It has enough room to spare that the next build is likely to pass too."""
        score = self.score
        return find_lower_bound(score.within, score, 1 - GOOD_CHANCE) >= self.result.share and self.passes

    @property
    def figure(self) -> str:
        tolerance = self.rule.error_unit.write(self.result.tolerance)
        return f"{min(floor(self.score.share), 99)} in 100 are within {tolerance}"

    def make_trial(self, holdout: float) -> PlannedCheck:
        """Describe a new fit to more animals, from the scatter that no number of them would remove."""
        spare = len(self.rows) - self.design.shape[1]
        left = self.misses - self.design @ np.linalg.lstsq(self.design, self.misses)[0]
        left *= sqrt(len(self.rows) / spare) * (1 if self.rule.loss.absolute else 100)
        errors, result = Errors.of(left, self.rows.individuals, self.rows.herds), self.result
        worth = max(min(errors.independent or errors.animals, spare), 2)
        scatter = Scatter(float(left.std()), 0, worth).match(
            errors.within(result.tolerance), result.tolerance
        )
        return PlannedCheck(
            scatter, result.tolerance, result.share, self.rule.loss, count_numbers(self.rule), holdout
        )


def _try_more_animals(trial: PlannedCheck, animals: int) -> str:
    """Name the count at which a rule that is good enough would pass. A poor one's luck is no help."""
    deserved = trial.list_chances(_ENDLESS) > 0.5
    if deserved.mean() < POOR_CHANCE:
        return ""
    counts = sorted({int(significant(10 * ceil(animals * 1.2**step / 10), 2)) for step in range(2, 16)})
    count = max(counts, key=lambda n: min(trial.list_chances(n)[deserved].mean(), GOOD_CHANCE))
    chance = trial.find_chance(count)
    return (
        f"More animals {'would probably' if chance >= 0.7 else 'may'} help: with about {count:,} in all, "
        f"in place of {animals:,}, the chance of passing is about {5 * floor(20 * min(chance, 0.99))}%."
    )


def _try_additions(fit: _Refit, additions: list[_Addition]) -> Iterator[str]:
    """Add the most useful in turn, while each saves more than luck could and the rule still fails."""
    chosen: list[_Addition] = []
    while additions and len(chosen) < MOST_ADDED and not (chosen and fit.passes_well):
        fits = [replace(fit, added=(*fit.added, each.terms)) for each in additions]
        losses = [np.mean(each.held_out**2) + 1e-300 for each in fits]
        best = int(np.argmin(losses))
        gain = log(np.mean(fit.held_out**2) / losses[best])
        if gain < max(MEASURE, BEYOND_LUCK**2 / fit.rows.count_animals()):
            break
        fit = fits[best]
        chosen.append(additions.pop(best))
    if chosen:
        unit, result = fit.rule.error_unit, fit.result
        holds = find_tolerance_that_holds(fit.errors, unit, fit.rule.loss.danger, result.share) or 0
        verdict = "which passes" if fit.passes_well else "which is close to the limit, and may pass or fail"
        if holds > result.tolerance:
            verdict = f"which still fails, but about {unit.write(holds)} would hold"
        elif not fit.passes:
            verdict = "but a weak spot remains"
        names, cures = " and ".join(each.name for each in chosen), " ".join(each.cure for each in chosen)
        yield f"It would help to use {names}: then {fit.figure}, {verdict}. {cures}"


def _list_curves(spec: Spec, fit: _Refit) -> Iterator[_Addition]:
    if spec.model.form != "auto":
        cure = f'Remove `form = "{spec.model.form}"` and its settings from [model], and the fit will choose.'
        yield _Addition("another form", cure, np.column_stack([x**k for x in fit.measures for k in (2, 3)]))


def _list_unused_columns(spec: Spec, fit: _Refit, data: DataSource | None) -> Iterator[_Addition]:
    """Yield the columns that the fit was never offered, but for those that give the answer away."""
    with suppress(InputError):
        table = read_spec_table(spec, data)
        if len(set(table.rows)) < len(table.rows):
            return
        places = pd.Index(table.rows).get_indexer(pd.Index(fit.rows.rows))
        columns = {column.header: column for column in survey_columns(table, {})}
        named = [table.require(part.column, "").header for part in (spec.target, *spec.measure, *spec.adjust)]
        target = replace(columns[named[0]], unit=fit.rule.target.unit)
        for header, column in columns.items():
            values = column.values.reindex(places)
            is_place = (header == FILE_COLUMN or HERD.search(column.words)) and values.nunique() <= MOST_BOXES
            if header in named or (column.kind == "other" and not is_place) or explain_leak(column, target):
                continue
            if column.kind == "number":
                # A slip of the pen in one row must not hide what the column says.
                low, high = values.quantile([0.01, 0.99])
                x = np.asarray(values.clip(low, high).fillna(values.median()).fillna(0), np.float64)
                terms = _standardise(x, logs=not fit.rule.loss.absolute)
            else:
                terms = pd.get_dummies(values, drop_first=True).to_numpy(float)
            is_measure = column.kind == "number" and len(fit.rule.measures) < MOST_MEASURES
            setting = write_toml({"column": header}, {}).strip()
            cure = f"Add {'a [[measure]]' if is_measure else 'an [[adjust]]'} with `{setting}`."
            if is_place:
                cure += " Or make a card for each, with `keep`, once you know that all were measured alike."
            yield _Addition(f'the column "{header}"', cure, terms)


def _try_ranges(fit: _Refit) -> list[str]:
    """Find the widest part of a measure that passes with room to spare, where the rest is clearly worse."""
    missed, found = np.abs(fit.errors.values) > fit.result.tolerance, []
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
                    found.append((np.flatnonzero(inside), measure, low, high))
    for rows, measure, low, high in sorted(found, key=lambda each: -len(each[0])):
        part = fit.take(rows)
        if part.passes_well:
            span_text = f"from {plain(low)} to {plain(high)} {measure.unit}".strip()
            return [
                f"A narrower range would help: with {measure.column} {span_text}, {part.figure}, "
                f"which passes. Set `range = [{plain(low)}, {plain(high)}]` under that [[measure]]. "
                "Other animals then get no estimate."
            ]
    return []


def _standardise(x: Floats, *, logs: bool) -> Floats:
    x = np.log(x) if logs and x.min() > 0 else x
    return np.asarray((x - x.mean()) / (x.std() or 1))
