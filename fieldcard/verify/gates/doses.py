"""The dose gates: estimate the weight, look up the volume, and see what dose the animal really gets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fieldcard.aids.doses.bands import find_safe_tables
from fieldcard.aids.doses.dosing import BAND_WIDTH, Dosing, is_too_heavy, read_volumes
from fieldcard.aids.steps import STEPS
from fieldcard.aids.ticks import list_round_steps
from fieldcard.dataset.dataset import Dataset
from fieldcard.errors import VerificationError
from fieldcard.rule import Floats, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.dose_table import DoseTable
from fieldcard.spec import Spec
from fieldcard.verify.aid_results import AidVerifier
from fieldcard.verify.counting import Errors
from fieldcard.verify.folds import Estimated
from fieldcard.verify.gates import accuracy as gates
from fieldcard.verify.intervals import find_claim, find_share_interval
from fieldcard.verify.record import AidResult, DoseResult, Gate, Score

FINEST_MARK = 0.01  # mL
_DANGER = {"low": "over", "high": "under", None: None}


def verify_doses(
    dosing: Dosing, verifier: AidVerifier, aids: dict[str, AidResult]
) -> tuple[DoseResult, dict[str, AidResult]]:
    """Design the dose table and verify it. An aid whose doses fail the gates comes back as not passed."""
    check = _DoseCheck(dosing, verifier, aids)
    tables = check.choose_tables()
    if not tables:
        return DoseResult(0, *check.limits, (_no_table_gate(dosing),), None, None, ""), aids

    def count_printable(verdict: tuple[DoseResult, dict[str, AidResult]]) -> int:
        dose, aids = verdict
        return sum(aid.passed for aid in aids.values()) if dose.passed else 0

    return max(map(check.verify_table, tables), key=count_printable)


def find_verified_table(spec: Spec, rule: Rule, result: DoseResult) -> DoseTable:
    """Return the table to print. Format 1 saved only its fingerprint, so that one is made again."""
    if result.printed:
        return result.printed
    dosing = Dosing.of(rule, spec)
    table = dosing.fine_table(result.band_width)
    if table.fingerprint != result.table or not all(gate.passed for gate in _band_gates(dosing, table)):
        raise VerificationError(
            "The dose table was verified by an earlier release, and this one would not print it. "
            "Run `fieldcard verify` again."
        )
    return table


def explain_dose_failure(dose: DoseResult) -> str:
    if not dose.table:
        return (
            f"The dose table failed: no table stays within {_span(dose.low, dose.high)} for every weight, "
            f"with {dose.gates[0].figure}. It needs {dose.gates[0].limit}. Change that under [dose], "
            "or check safe_range."
        )
    failed = "; ".join(str(gate) for gate in dose.gates if not gate.passed)
    return (
        f"The dose table failed. {failed}. Use a more accurate rule or a finer syringe, check safe_range, "
        "or remove [dose]."
    )


@dataclass(frozen=True)
class _DoseCheck:
    dosing: Dosing
    verifier: AidVerifier
    aids: dict[str, AidResult]

    @property
    def limits(self) -> tuple[float, float]:
        """The safe range in mg/kg, or else the card's tolerance around the stated dose."""
        drug = self.dosing.drug
        margin = drug.mg_per_kg * self.verifier.tolerance / 100
        low, high = max(0, drug.mg_per_kg - margin), drug.mg_per_kg + margin
        return drug.safe_range or (significant(low, 3), significant(high, 3))

    def choose_tables(self) -> list[DoseTable]:
        """Choose, without the test rows, a short table and a reserve that leaves the most room for error."""
        dosing, verifier = self.dosing, self.verifier
        if not dosing.drug.safe_range:
            return [dosing.fine_table()]
        if not verifier.holdout:
            return [first[0]] if (first := next(find_safe_tables(dosing), None)) else []
        train = verifier.holdout.train
        estimates = verifier.make_reader(STEPS.id, self.aids[STEPS.id].design)(verifier.rule, train.animals)
        ranks = []
        for table, one_sided in find_safe_tables(dosing, float(np.nanmedian(estimates / train.actual))):
            score = self._score(table, train, estimates)
            # The share of the misses allowed by the gates that it uses. Half leaves room for new animals.
            used = max(
                (100 - score.share) / max(100 - verifier.share, 1e-9),
                100 * gates.count_dangerous(score, _DANGER[dosing.side]) / score.rows / gates.DANGEROUS_SHARE,
            )
            bands = len(table.volumes)
            ranks.append(((used > 1, not one_sided, max(used, 0.5), bands), (used, bands), table))
        if not ranks:
            return []
        short, reserve = min(ranks, key=lambda rank: rank[0]), min(ranks, key=lambda rank: rank[1])
        return list(dict.fromkeys([short[2], reserve[2]]))

    def verify_table(self, table: DoseTable) -> tuple[DoseResult, dict[str, AidResult]]:
        drug, aids = self.dosing.drug, dict(self.aids)
        width = float(np.median(np.diff(table.edges) / table.edges[1:])) if drug.safe_range else BAND_WIDTH
        checks = _band_gates(self.dosing, table)
        result = DoseResult(round(width, 2), *self.limits, checks, None, None, table.fingerprint, table)
        if not self.verifier.holdout:
            return result, aids
        scores, claims = [], []
        for name, (judged, out_of_fold) in self._readings.items():
            score = self._score(table, *judged)
            found = [replace(gate, name=f"dose {gate.name}") for gate in self._gates(score)]
            if name != STEPS.id and (failed := [str(gate) for gate in found if not gate.passed]):
                applied = (*aids[name].gates, *found)
                aids[name] = replace(aids[name], passed=False, reason="; ".join(failed), gates=applied)
                continue
            scores.append(score)
            folded = self._score(table, *out_of_fold) if out_of_fold else None
            claims.append(find_claim(score, folded) or 0)
        worst = min(scores, key=lambda each: (all(gate.passed for gate in self._gates(each)), each.share))
        checks = (*checks, *self._gates(worst))
        interval = find_share_interval(worst)
        return replace(result, gates=checks, score=worst, accuracy=min(claims), interval=interval), aids

    @cached_property
    def _readings(self) -> dict[str, tuple[Estimated, Estimated | None]]:
        holdout = self.verifier.holdout
        assert holdout
        return {
            name: holdout.estimate(self.verifier.make_reader(name, aid.design))
            for name, aid in self.aids.items()
            if aid.passed
        }

    def _score(self, table: DoseTable, rows: Dataset, estimates: Floats) -> Score:
        """Score the mg/kg that each animal really gets. One that the page says it cannot dose is left out."""
        dosed = np.flatnonzero(~is_too_heavy(table, estimates))
        if table.ends_at_maximum and dosed.size:
            rows, estimates = rows.take(dosed), estimates[dosed]
        given = read_volumes(table, estimates) * table.mg_per_ml / (rows.actual * self.dosing.kg)
        low, high = self.limits
        # Negated, a dose above the range counts as "over".
        return Errors.of(-given, rows.individuals, rows.herds).score(-high, -low)

    def _gates(self, score: Score) -> list[Gate]:
        if not self.dosing.drug.safe_range:
            return []
        danger = _DANGER[self.dosing.side]
        return gates.apply_accuracy_gates(score, danger, self.verifier.share, _span(*self.limits))


def _band_gates(dosing: Dosing, table: DoseTable) -> tuple[Gate, ...]:
    """Check both ends of every band. The heavy end is the next row's edge, since a reader rounds down."""
    if not dosing.drug.safe_range:
        return ()
    low, high = dosing.drug.safe_range
    mg, kg = np.array(table.volumes) * table.mg_per_ml, np.array(table.edges) * dosing.kg
    least, most = float((mg / kg[1:]).min()), float((mg / kg[:-1]).max())
    inside = low * (1 - 1e-9) <= least and most <= high * (1 + 1e-9)
    figure = f"rows give {_span(significant(least, 3), significant(most, 3))}"
    return (Gate("bands", inside, figure, f"within {_span(low, high)}"),)


def _no_table_gate(dosing: Dosing) -> Gate:
    """Say that no table stays in the safe range, and which syringe would give one."""
    drug = dosing.drug
    finer = (
        f"marks of {plain(step)} mL"
        for step in list_round_steps(0.99 * drug.syringe_step, FINEST_MARK)
        if any(find_safe_tables(replace(dosing, drug=drug.model_copy(update={"syringe_step": step}))))
    )
    return Gate("syringe", False, f"marks of {plain(drug.syringe_step)} mL", next(finer, "a weaker solution"))


def _span(low: float, high: float) -> str:
    return f"{plain(low)}–{plain(high)} mg/kg"
