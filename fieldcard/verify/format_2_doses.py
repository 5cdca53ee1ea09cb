"""Judge a dose chart of format 2, which was made before today's limits and gates."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fieldcard.aids.doses.error_spread import ErrorSpread
from fieldcard.aids.doses.limits import SAFE_SIDES, USUAL_SITE, find_unshared_injection, find_widest_band
from fieldcard.rule import Rule
from fieldcard.rule.digits import plain
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.verify.dose_judge import simulate_herd
from fieldcard.verify.gates.doses import apply_herd_gates, apply_label_gates, name_gates
from fieldcard.verify.record import DoseResult, Gate, SystemResult


def restore_limits(rule: Rule, results: Sequence[DoseResult]) -> DoseChart:
    """Return the rule's chart, with each drug's safe range and side. Format 2 saved those apart from it."""
    assert rule.doses
    ranges = {each.drug: (each.low, each.high) for each in results if "bands" in (g.name for g in each.gates)}
    side = SAFE_SIDES.get(rule.loss.danger)
    drugs = (
        replace(drug, safe_range=drug.safe_range or ranges.get(drug.name), safe_side=drug.safe_side or side)
        for drug in rule.doses.drugs
    )
    return replace(rule.doses, drugs=tuple(drugs))


def list_chart_faults(rule: Rule, result: SystemResult | None) -> list[Gate]:
    """List the limits and gates that a chart of format 2 fails. Without data, that format had no gates."""
    chart = restore_limits(rule, result.doses if result else ())
    widest, limit = float(np.exp(np.diff(np.log(chart.edges)).max())), find_widest_band(chart.drugs)
    figure = f"one band's heaviest weight is {widest:.2f} times its lightest"
    gates = [Gate("band width", widest <= limit + 1e-9, figure, f"at most {limit}")]
    for drug in chart.drugs:
        gates += name_gates(drug, apply_label_gates(chart, drug, rule.target.unit))
        if most := find_unshared_injection(drug):
            gates += [Gate(f"{drug.name} site", False, f"{plain(most)} mL", f"{USUAL_SITE} mL at one place")]
    if result and not result.rows:
        herd = simulate_herd(rule, ErrorSpread.assume())
        gates += apply_herd_gates(chart, (herd, rule.estimate(herd.animals)), result.share)
    return [gate for gate in gates if not gate.passed]
