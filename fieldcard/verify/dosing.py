"""The whole chain: estimate the weight, look up the volume, and see what dose the animal really gets."""

from fieldcard.aids.doses import BAND_WIDTHS, Doses
from fieldcard.dataset.model import Dataset
from fieldcard.rule import Floats
from fieldcard.rule.digits import plain
from fieldcard.spec import Spec
from fieldcard.verify import gates
from fieldcard.verify.judge import Judge, printed_accuracy
from fieldcard.verify.record import AidResult, DoseResult, Gate, Score

ON_THE_CARD = ("steps", "pocket nomogram")


def judge_doses(
    spec: Spec, judge: Judge, aids: dict[str, AidResult]
) -> tuple[DoseResult, dict[str, AidResult]]:
    """The coarse table if it passes, or else the fine one; and the aids that may be printed with it."""
    for width in BAND_WIDTHS:
        result = _result(Doses.of(judge.rule, spec, width), width, judge, aids)
        if all(gate.passed for gate in result.gates):
            break
    return result, aids


def why_doses_failed(dose: DoseResult) -> str:
    failed = "; ".join(str(gate) for gate in dose.gates if not gate.passed)
    return f"The dose table failed. {failed}. Use a finer syringe or a more accurate rule, or remove [dose]."


def _result(doses: Doses, width: float, judge: Judge, aids: dict[str, AidResult]) -> DoseResult:
    drug, trial = doses.drug, judge.trial
    margin = drug.mg_per_kg * judge.tolerance / 100
    low, high = drug.safe_range or (drug.mg_per_kg - margin, drug.mg_per_kg + margin)
    if not trial:
        return DoseResult(width, low, high, (), None, None, doses.table.fingerprint, doses.table)

    def score(rows: Dataset, estimates: Floats) -> Score:
        # Negated, a dose above the range counts as "over".
        return gates.score(-doses.given(estimates, rows.actual), -high, -low)

    readings = [
        trial.readings(judge.reader(name, aids[name].design)) for name in ON_THE_CARD if aids[name].passed
    ]
    judged = [score(*found) for found, _ in readings]
    worst = Score(
        judged[0].rows,
        min(s.within for s in judged),
        max(s.over for s in judged),
        max(s.under for s in judged),
    )
    checks: list[Gate] = []
    if drug.safe_range:
        danger = {"low": "over", "high": "under", None: None}[doses.side]
        checks = gates.accuracy_gates(worst, danger, judge.share, f"{plain(low)}–{plain(high)} mg/kg")
    accuracy = printed_accuracy(worst, *(score(*folded) for _, folded in readings if folded))
    return DoseResult(width, low, high, tuple(checks), worst, accuracy, doses.table.fingerprint, doses.table)
