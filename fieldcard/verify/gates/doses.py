"""The dose gates: estimate the weight, look up the band, and see what dose the animal really gets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fieldcard.aids.aid import Aid, BandedAid
from fieldcard.aids.doses.dosing import Dosing
from fieldcard.aids.doses.fine_bands import choose_fine_chart
from fieldcard.aids.doses.safe_bands import find_safe_charts
from fieldcard.aids.steps import STEPS
from fieldcard.aids.ticks import list_round_steps
from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Animals, Floats
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.counting import Errors
from fieldcard.verify.folds import Estimated
from fieldcard.verify.gates import accuracy as gates
from fieldcard.verify.intervals import find_claim, find_share_interval
from fieldcard.verify.record import AidResult, DoseResult, Gate, Score

FINEST_MARK = 0.01  # mL
PERCENTILES = (0, 5, 50, 95, 100)
_DANGER = {"low": "over", "high": "under", None: None}


class DoseVerdict(NamedTuple):
    chart: DoseChart | None
    doses: tuple[DoseResult, ...]
    aids: dict[str, AidResult]  # one whose doses fail the gates is no longer passed

    @property
    def passed(self) -> bool:
        return all(dose.passed for dose in self.doses)


def verify_doses(dosings: Sequence[Dosing], verifier: AidVerifier, aids: dict[str, AidResult]) -> DoseVerdict:
    """Choose the dose chart, and verify each drug as every aid would give it."""
    check = _ChartCheck([_DrugCheck(dosing, verifier) for dosing in dosings], verifier, aids)
    if charts := check.choose_charts():
        verdicts = map(check.verify_chart, charts)
        return max(verdicts, key=lambda each: each.passed * sum(aid.passed for aid in each.aids.values()))
    # Name the drugs that have no safe chart even alone, or else all, since they cannot share one.
    alone = {d.drug.drug: _ask_for_finer_steps(d) for d in dosings if not any(find_safe_charts([d]))}
    shared = Gate("steps", False, "bands that are shared with the other drugs", "a card of its own")
    failed = [drug for drug in check.drugs if not alone or drug.name in alone]
    doses = tuple(DoseResult(*drug.limits, (alone.get(drug.name, shared),), drug.name) for drug in failed)
    return DoseVerdict(None, doses, aids)


def explain_dose_failure(doses: Sequence[DoseResult]) -> str:
    sentences = ["The dose chart failed."]
    for dose in (dose for dose in doses if not dose.passed):
        if dose.gates[0].name == "steps":
            sentences.append(
                f"{dose.drug}: no chart stays within {_span(dose.low, dose.high)} for every weight, with "
                f"{dose.gates[0].figure}. It needs {dose.gates[0].limit}. Check its strength and safe_range."
            )
        else:
            failed = "; ".join(str(gate) for gate in dose.gates if not gate.passed)
            sentences.append(
                f"{dose.drug}: {failed}. Use a more accurate rule or finer steps, check its safe_range, "
                "or remove the drug."
            )
    return " ".join(sentences)


def apply_band_gate(dosing: Dosing, chart: DoseChart, drug: Drug) -> tuple[Gate, ...]:
    """Check both ends of every band. The heavy end is the next band's edge, since a reader rounds down."""
    if not dosing.drug.safe_range:
        return ()
    low, high = dosing.drug.safe_range
    mg = np.array(drug.amounts) * drug.strength
    kg = np.array(chart.edges[: len(mg) + 1]) * dosing.kg
    least, most = float((mg / kg[1:]).min()), float((mg / kg[:-1]).max())
    inside = low * (1 - 1e-9) <= least and most <= high * (1 + 1e-9)
    figure = f"bands give {_span(significant(least, 3), significant(most, 3))}"
    return (Gate("bands", inside, figure, f"within {_span(low, high)}"),)


@dataclass(frozen=True)
class _DrugCheck:
    """Scores what animals get of one drug, from any chart."""

    dosing: Dosing
    verifier: AidVerifier

    @property
    def name(self) -> str:
        return self.dosing.drug.drug

    @property
    def limits(self) -> tuple[float, float]:
        """The safe range in mg/kg, or else the card's tolerance around the stated dose."""
        drug = self.dosing.drug
        margin = drug.dose * self.verifier.tolerance / 100
        low, high = max(0, drug.dose - margin), drug.dose + margin
        return drug.safe_range or (significant(low, 3), significant(high, 3))

    def give(self, chart: DoseChart, rows: Dataset, estimates: Floats) -> Estimated:
        """Return the mg/kg that each animal really gets. One that the page will not dose is left out."""
        drug = next(drug for drug in chart.drugs if drug.name == self.name)
        given = drug.amount_in(chart.find_bands(estimates)) * drug.strength / (rows.actual * self.dosing.kg)
        dosed = np.flatnonzero(~(np.isnan(given) & (estimates > chart.edges[0])))
        return (rows.take(dosed), given[dosed]) if drug.ends_at_maximum and dosed.size else (rows, given)

    def score(self, chart: DoseChart, estimated: Estimated) -> Score:
        (rows, given), (low, high) = self.give(chart, *estimated), self.limits
        # Negated, a dose above the range counts as "over".
        return Errors.of(-given, rows.individuals, rows.herds).score(-high, -low)

    def apply_gates(self, score: Score) -> list[Gate]:
        if not self.dosing.drug.safe_range:
            return []
        danger = _DANGER[self.dosing.side]
        return gates.apply_accuracy_gates(score, danger, self.verifier.share, _span(*self.limits))

    def count_misses_used(self, chart: DoseChart, estimated: Estimated) -> float:
        """Return the share that this chart uses of the misses that the gates allow."""
        if not self.dosing.drug.safe_range:
            return 0
        score = self.score(chart, estimated)
        dangerous = 100 * gates.count_dangerous(score, _DANGER[self.dosing.side]) / score.rows
        allowed = max(100 - self.verifier.share, 1e-9)
        return max((100 - score.share) / allowed, dangerous / gates.DANGEROUS_SHARE)

    def summarise(self, chart: DoseChart, drug: Drug, readings: Sequence["_Reading"]) -> DoseResult:
        """Give the result by the reading that does worst, and the least claim of any."""
        result = DoseResult(*self.limits, apply_band_gate(self.dosing, chart, drug), self.name)
        if not readings:
            return result
        scores = [self.score(chart, each.judged) for each in readings]
        folded = [each.out_of_fold and self.score(chart, each.out_of_fold) for each in readings]
        worst = min(scores, key=lambda s: (all(gate.passed for gate in self.apply_gates(s)), s.share))
        _, given = self.give(chart, *readings[scores.index(worst)].judged)
        spread = np.percentile(known, PERCENTILES) if (known := given[np.isfinite(given)]).size else ()
        return replace(
            result,
            gates=(*result.gates, *self.apply_gates(worst)),
            score=worst,
            accuracy=min(find_claim(*pair) or 0 for pair in zip(scores, folded, strict=True)),
            interval=find_share_interval(worst),
            given=tuple(significant(each, 3) for each in spread),
        )


class _Reading(NamedTuple):
    """The weights with which one aid enters the chart."""

    aid: str
    judged: Estimated
    out_of_fold: Estimated | None


@dataclass(frozen=True)
class _ChartCheck:
    drugs: Sequence[_DrugCheck]
    verifier: AidVerifier
    aids: dict[str, AidResult]

    def choose_charts(self) -> list[DoseChart]:
        """Choose, without the test rows, a short chart and a reserve that leaves the most room for error."""
        dosings, verifier = [drug.dosing for drug in self.drugs], self.verifier
        if not any(dosing.drug.safe_range for dosing in dosings):
            return [choose_fine_chart(dosings)]
        if not verifier.holdout:
            return [first[0]] if (first := next(find_safe_charts(dosings), None)) else []
        train = verifier.holdout.train
        estimates = verifier.make_reader(STEPS.id, self.aids[STEPS.id].design)(verifier.rule, train.animals)
        ranks = []
        for chart, one_sided in find_safe_charts(dosings, float(np.nanmedian(estimates / train.actual))):
            used = max(drug.count_misses_used(chart, (train, estimates)) for drug in self.drugs)
            # Using half of the misses allowed leaves room for new animals.
            bands = len(chart.edges)
            ranks.append(((used > 1, not one_sided, max(used, 0.5), bands), (used, bands), chart))
        if not ranks:
            return []
        short, reserve = min(ranks, key=lambda rank: rank[0]), min(ranks, key=lambda rank: rank[1])
        return list(dict.fromkeys([short[2], reserve[2]]))

    def verify_chart(self, chart: DoseChart) -> DoseVerdict:
        aids = dict(self.aids)
        for name, judged, _ in self._readings:
            failed = [
                replace(gate, name=f"{drug.name} {gate.name}")
                for drug in self.drugs
                for gate in drug.apply_gates(drug.score(chart, judged))
                if not gate.passed
            ]
            if failed and name != STEPS.id and aids[name].passed:
                applied, reason = (*aids[name].gates, *failed), "; ".join(map(str, failed))
                aids[name] = replace(aids[name], passed=False, reason=reason, gates=applied)
        printed = [reading for reading in self._readings if aids[reading.aid].passed]
        doses = (
            check.summarise(chart, drug, printed) for check, drug in zip(self.drugs, chart.drugs, strict=True)
        )
        return DoseVerdict(chart, tuple(doses), aids)

    @cached_property
    def _readings(self) -> list[_Reading]:
        """Read each aid as a number, and also by the band beside its scale, since readers do both."""
        verifier = self.verifier
        return [
            _Reading(name, *verifier.holdout.estimate(verifier.make_reader(name, aid.design, read)))
            for name, aid in self.aids.items()
            for read in (None, _locate)
            if aid.passed and verifier.holdout
        ]


def _locate(aid: Aid, animals: Animals) -> Floats:
    return aid.locate(animals) if isinstance(aid, BandedAid) else aid.read(animals)


def _ask_for_finer_steps(dosing: Dosing) -> Gate:
    """Say that no chart stays in the safe range, and which syringe or piece of a tablet would give one."""
    drug = dosing.drug
    steps = list_round_steps(drug.step, FINEST_MARK) if drug.unit == "mL" else (0.5, 0.25)
    finer = (
        dosing.describe_step(step)
        for step in steps
        if step < drug.step
        and any(find_safe_charts([replace(dosing, drug=drug.model_copy(update={drug.step_key: step}))]))
    )
    weaker = "a weaker product, or a range that leaves out the lightest animals"
    return Gate("steps", False, dosing.describe_step(drug.step), next(finer, weaker))


def _span(low: float, high: float) -> str:
    return f"{plain(low)}–{plain(high)} mg/kg"
