"""Choose a card's dose chart, and judge each drug by what the animals would get from every aid."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import sqrt

import numpy as np

from fieldcard.aids.aid import read_by_band
from fieldcard.aids.doses.band_search import BandSearch
from fieldcard.aids.doses.dosing import Dosing
from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.doses.limits import find_dose_limits
from fieldcard.aids.sample_animals import sample_animals
from fieldcard.aids.steps import STEPS
from fieldcard.aids.ticks import list_round_steps
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.rule import PERCENT, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug, describe_dose
from fieldcard.rule.loss import DANGEROUS_SHARE
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.counting import Errors
from fieldcard.verify.folds import Estimated, Holdout, Reader
from fieldcard.verify.gates import doses as gates
from fieldcard.verify.intervals import find_claim, find_share_interval
from fieldcard.verify.record import AidResult, DoseResult, Gate, Score

_TRIED = 6000  # animals, some of which the card's limits leave out
_STRIDE = 37  # through the percentiles, so that any hundred animals of like size have each of them once
FINEST_MARK = 0.01  # mL
PERCENTILES = (0, 5, 50, 95, 100)
_TIGHTER_AIMS = (1, 0.85, 0.7, 0.5, 0.25)  # tried in turn, until the aids that are read less finely pass too
_LEAST_AIM, _MOST_AIM = 0.3, 0.95  # of the misses that the gates allow
_SURE = 1.28  # standard errors: another sample of the same size then passes 9 times in 10

_Readings = tuple[Estimated, Estimated | None]  # one aid's weights for the judged rows, and out of fold


def measure_spread(estimated: Estimated) -> ErrorSpread:
    errors = Errors.in_unit(PERCENT, *estimated)
    return ErrorSpread.of(errors.values, errors.weights, errors.independent or errors.animals)


@dataclass(frozen=True)
class DoseJudge:
    """This judges doses on the verifier's weighed animals, or on animals that are simulated from `spread`."""

    verifier: AidVerifier
    spread: ErrorSpread
    _read: dict[tuple[str, bool], list[_Readings]] = field(default_factory=dict)

    def choose_chart(self, dosing: Dosing, aids: Mapping[str, AidResult]) -> DoseChart | list[DoseResult]:
        """Return the chart that is nearest the labels and passes. If a drug fits no band, return why."""
        holdout = self.verifier.holdout or self._simulated
        herds = {
            name: [holdout.estimate_without_test_rows(read) for read in self._list_readers(name, aid)]
            for name, aid in aids.items()
            if aid.passed
        }
        spread = measure_spread(herds[STEPS.id][0]) if self.verifier.holdout else self.spread
        search = BandSearch(dosing, spread)
        if search.unfit:
            return [_explain_unfit(dosing, drug, spread) for drug in search.unfit]
        # A small sample gives only a rough spread, and is a rough judge, so the chart leaves room for both.
        judges = holdout.test.count_animals() if holdout.folds and holdout.test else spread.animals
        animals = judges or np.inf
        aim = min(max(1 - _SURE * sqrt((100 / DANGEROUS_SHARE - 1) / animals), _LEAST_AIM), _MOST_AIM)
        ranked = []
        for tighter in _TIGHTER_AIMS:
            chart = search.make_chart(aim * tighter)
            failed = [
                name
                for name, readings in herds.items()
                if not all(
                    g.passed for each in readings for g in gates.apply_herd_gates(chart, each, dosing.share)
                )
            ]
            if not failed:
                return chart
            ranked.append(((STEPS.id in failed, len(failed)), chart))
        return min(ranked, key=lambda pair: pair[0])[1]

    def judge_aid(self, chart: DoseChart, name: str, aid: AidResult) -> AidResult:
        """Fail an aid by which any drug misses its gates."""
        failed = {
            gate.name: gate
            for drug in (chart.drugs if aid.passed and name != STEPS.id else ())
            for judged, _ in self._list_readings(chart, drug, name, aid)
            for gate in gates.name_gates(drug, self._apply_gates(drug, self._score(chart, drug, judged)))
            if not gate.passed
        }.values()
        reason = "; ".join(map(str, failed))
        return replace(aid, passed=False, reason=reason, gates=(*aid.gates, *failed)) if failed else aid

    def judge_drug(self, chart: DoseChart, drug: Drug, aids: Mapping[str, AidResult]) -> DoseResult:
        """Score a drug by the printed aid that does worst, and claim no more than any aid supports."""
        printed = ((name, aid) for name, aid in aids.items() if aid.passed)
        readings = [each for pair in printed for each in self._list_readings(chart, drug, *pair)]
        scores = [self._score(chart, drug, judged) for judged, _ in readings]
        label_gates = gates.apply_label_gates(chart, drug, self.verifier.rule.target.unit)
        result = DoseResult(*self._find_limits(drug), tuple(label_gates), drug.name)
        if not all(score.rows for score in scores):  # it is only for animals that are weighed
            return result
        folded = [each and self._score(chart, drug, each) for _, each in readings]
        worst = min(scores, key=lambda s: (all(gate.passed for gate in self._apply_gates(drug, s)), s.share))
        _, given = gates.find_doses_given(chart, drug, readings[scores.index(worst)][0])
        is_weighed = not self._is_simulated(chart, drug)
        claims = drug.safe_range and (is_weighed or self.spread.animals)
        least_claim = min(find_claim(*pair) or 0 for pair in zip(scores, folded, strict=True))
        return replace(
            result,
            gates=(*result.gates, *self._apply_gates(drug, worst)),
            score=worst,
            accuracy=least_claim if claims else None,
            interval=find_share_interval(worst) if is_weighed or claims else result.interval,
            given=tuple(significant(each, 3) for each in np.nanpercentile(given, PERCENTILES)),
            basis="weighed" if is_weighed else "saved check" if self.spread.animals else "assumed",
        )

    @cached_property
    def _simulated(self) -> Holdout:
        herd = simulate_herd(self.verifier.rule, self.spread)
        return Holdout(self.verifier.rule, herd, herd, herd, ())

    @cached_property
    def _weighed(self) -> Estimated | None:
        holdout = self.verifier.holdout
        return holdout.estimate_judged(Rule.estimate) if holdout else None

    def _is_simulated(self, chart: DoseChart, drug: Drug) -> bool:
        """Say whether there are no weighed animals, or too few of them would get this drug."""
        if not self._weighed:
            return True
        dosed, _ = gates.find_doses_given(chart, drug, self._weighed)
        return len(dosed) < len(self._weighed[0]) and dosed.count_animals() < MIN_TEST_ROWS

    def _list_readers(self, name: str, aid: AidResult) -> Iterator[Reader]:
        """Read an aid as a number, and also by the band beside its scale, since readers do both."""
        for read in (None,) if name == STEPS.id else (None, read_by_band):
            yield self.verifier.make_reader(name, aid.design, read)

    def _list_readings(self, chart: DoseChart, drug: Drug, name: str, aid: AidResult) -> list[_Readings]:
        if (key := (name, self._is_simulated(chart, drug))) not in self._read:
            holdout = self._simulated if key[1] or not self.verifier.holdout else self.verifier.holdout
            self._read[key] = [holdout.estimate(read) for read in self._list_readers(name, aid)]
        return self._read[key]

    def _find_limits(self, drug: Drug) -> tuple[float, float]:
        """Return the safe range, or else the card's tolerance around the stated dose."""
        margin = drug.mg_per_kg * self.verifier.tolerance / 100
        low, high = max(0, drug.mg_per_kg - margin), drug.mg_per_kg + margin
        return drug.safe_range or (significant(low, 3), significant(high, 3))

    def _score(self, chart: DoseChart, drug: Drug, estimated: Estimated) -> Score:
        score = gates.score_doses(gates.find_doses_given(chart, drug, estimated), *self._find_limits(drug))
        # However many animals are simulated, they are worth no more than those that the spread rests on.
        return replace(score, independent=self.spread.animals) if self._is_simulated(chart, drug) else score

    def _apply_gates(self, drug: Drug, score: Score) -> list[Gate]:
        return gates.apply_range_gates(drug, score, self.verifier.share)


def _explain_unfit(dosing: Dosing, drug: Drug, spread: ErrorSpread) -> DoseResult:
    """Say that a drug fits no band, and which syringe or piece of a tablet would give it some."""

    def describe(step: float) -> str:
        pieces = {1: "whole tablets", 0.5: "half tablets", 0.25: "quarter tablets"}
        return f"marks of {plain(step)} mL" if drug.unit == "mL" else pieces[step]

    finer = (
        describe(step)
        for step in (list_round_steps(drug.step, FINEST_MARK) if drug.unit == "mL" else (0.5, 0.25))
        if step < drug.step
        and not BandSearch(replace(dosing, drugs=(replace(drug, step=step),)), spread).unfit
    )
    limits = find_dose_limits(drug)
    figure = f"within {describe_dose(drug, *limits)}, with {describe(drug.step)}"
    gate = Gate("steps", False, figure, next(finer, "a weaker product"))
    return DoseResult(*limits, (gate,), drug.name)


def simulate_herd(rule: Rule, spread: ErrorSpread) -> Dataset:
    """Return animals from all over the card's range, whose weights differ from the rule by this spread."""
    animals = sample_animals(rule, _TRIED)
    estimates = rule.estimate(animals)
    valid = np.flatnonzero(np.isfinite(estimates) & ~rule.unlikely(animals))
    order, rows = valid[np.argsort(estimates[valid], kind="stable")], np.arange(len(valid))
    actual = estimates[order] * spread.ratios[rows * _STRIDE % len(spread.ratios)]
    return Dataset(rule.system, rule.target, rule.measures, animals.take(order), actual, rows + 1)
