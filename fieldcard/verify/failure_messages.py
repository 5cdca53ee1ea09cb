"""Why something may not be printed, and what would cure it."""

from fieldcard.aids.table import GRIDS, MOST_PAGES
from fieldcard.rule.digits import plain
from fieldcard.rule.expression.tree import Ranges
from fieldcard.verify.gates.doses import explain_dose_failure
from fieldcard.verify.record import AidResult, SystemResult

USE_WITHIN = (
    "The target reaches zero, where no percentage holds. If it really can be zero or less, state a "
    "tolerance in its own unit under [verify], such as `within = 2`."
)
TOO_LONG_TO_KEY = "The rule is too long for calculator steps, so it gets no pocket card and no wall sheet."


def explain_rule_failure(result: SystemResult, system: str) -> str:
    steps = result.steps
    if steps.passed and result.is_too_long_to_key:
        others = {name: aid for name, aid in result.aids.items() if name in ("nomogram", "table")}
        causes = (f"The {name} failed. {explain_aid_failure(aid, result)}" for name, aid in others.items())
        return " ".join([TOO_LONG_TO_KEY, *causes, "So nothing was printed."])
    if steps.passed and result.doses:
        return explain_dose_failure(result.doses)
    cause = explain_aid_failure(steps, result)
    message = f"The {system} rule failed, so no card was printed. {cause}"
    widest = max(aid.holds_at or 0 for aid in result.aids.values())
    if steps.holds_at and widest > steps.holds_at > result.tolerance:
        message += f" The charts and tables, which are read less finely, need up to {plain(widest)}."
    return f"{message} {USE_WITHIN}" if result.needs_within else message


def explain_aid_failure(aid: AidResult, result: SystemResult, narrower: Ranges | None = None) -> str:
    failed = {gate.name for gate in aid.gates if not gate.passed}
    unit, cures = result.error_unit, []
    tolerance = unit.write(result.tolerance)
    if failed & {"accuracy", "safe side", "weak spot"}:
        cures.append(
            f"A tolerance of {unit.write(aid.holds_at)} would hold, in place of {tolerance}. "
            f"If that is good enough for this use, set `{unit.setting} = {plain(aid.holds_at)}` "
            "under [verify], and the card will say so."
            if aid.holds_at
            else "No tolerance would hold, since too many rows get no estimate, or one of zero."
        )
    if cut := aid.supported:
        low, high = plain(cut.low), plain(cut.high)
        cures.append(
            f"Or keep {tolerance} and narrow the card, since those with {cut.column} from {low} "
            f"to {f'{high} {cut.unit}'.strip()} pass: set `range = [{low}, {high}]` under that [[measure]]."
        )
    if narrower:
        lines = (
            f'`range = [{plain(low)}, {plain(high)}]` under the [[measure]] "{column}"'
            for column, (low, high) in narrower.items()
        )
        cures.append(f"Its ranges are too wide for so small a chart. It passes with {', and '.join(lines)}.")
    if "rounding" in failed:
        cures.append("Run `fieldcard fit` for numbers that pass.")
    if "reading" in failed and not cures and "calculators" not in failed:
        if aid.design.startswith(f"{GRIDS}-"):
            cures.append(
                "Its formula does not split, so every combination of the measures needs a cell of its own, "
                f"and about {MOST_PAGES} pages hold too few."
            )
        cures.append("It cannot be read that finely. Narrow a measure's `range`, or widen the tolerance.")
    if "sense" in failed:
        cures.append(
            "Choose another form under [model], or narrow the range with `range` or `keep`."
            if aid.score
            else "Check the formula and its units, or narrow a measure's `range`."
        )
    if "calculators" in failed:
        cures.append(
            "State the data in larger units, so that every number fits in 8 digits."
            if aid.score
            else "Write the formula in other units, or so that every number on the way fits in 8 digits."
        )
    return " ".join([f"{aid.reason[:1].upper()}{aid.reason[1:]}.", *cures])
