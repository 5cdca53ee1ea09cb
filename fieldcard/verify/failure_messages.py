"""Say why a rule or an aid may not be printed. The first problem is the failure, and the rest are its cures.

A cure that the spec can take holds `changes`: pairs of a setting's path and its new value.
"""

from collections.abc import Iterator

from fieldcard.aids.table import GRIDS, MOST_PAGES
from fieldcard.errors import Place, Problem, SettingPath
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.expression.tree import Ranges
from fieldcard.rule.units import convert, known_unit
from fieldcard.spec import Spec
from fieldcard.verify.narrower_ranges import find_narrower_ranges
from fieldcard.verify.record import DoseResult, SupportedRange, SystemResult

USE_WITHIN = Problem(
    "reaches zero",
    "The target reaches zero, where no percentage holds.",
    "If it really can be zero or less, state a tolerance in its own unit.",
    Place(setting=("verify", "within")),
)
TOO_LONG_TO_KEY = "The rule is too long for calculator steps, so it gets no pocket card and no wall sheet."
_UNSAFE_DOSES = {
    "weighed": "The estimates are not close enough for that range.",
    "saved check": "The animals are simulated from the card's saved check, which is not that close.",
    "assumed": "The animals are simulated, with a tape's usual errors. No tape can hold that range.",
}


def explain_rule_failure(spec: Spec | None, result: SystemResult, system: str) -> Iterator[Problem]:
    steps = result.steps
    if not steps.passed:
        outcome = f"The {system} rule failed, so no card was printed."
        yield from explain_aid_failure(spec, result, system, "steps", outcome)
        widest = max(aid.holds_at or 0 for aid in result.aids.values())
        if steps.holds_at and widest > steps.holds_at > result.tolerance:
            cause = f"The charts and tables, which are read less finely, need up to {plain(widest)}."
            yield _offer_tolerance("tolerance for charts", cause, "", spec, system, widest)
        yield from [USE_WITHIN] * result.needs_within
    elif result.is_too_long_to_key:
        yield Problem("failed rule", f"{TOO_LONG_TO_KEY} No other aid passed, so nothing was printed.")
        for name in filter(result.aids.get, ("nomogram", "table")):
            yield from explain_aid_failure(spec, result, system, name, f"The {name} failed.")
    else:
        yield Problem("failed rule", "The dose chart failed.")
        paths = {drug.drug: path for path, drug in spec.drugs.items()} if spec else {}
        yield from (_explain_dose(d, paths.get(d.drug, ("dose",))) for d in result.doses if not d.passed)


def explain_aid_failure(
    spec: Spec | None, result: SystemResult, system: str, name: str, outcome: str
) -> Iterator[Problem]:
    """Explain the gates that an aid failed. `outcome` is a sentence that says what became of the aid."""
    aid, unit, cures = result.aids[name], result.error_unit, []
    failed, tolerance = {gate.name for gate in aid.gates if not gate.passed}, unit.write(result.tolerance)
    misses = failed & {"accuracy", "safe side", "weak spot"}
    narrower = find_narrower_ranges(name, spec, result, system) if spec else {}
    if misses and not aid.holds_at:
        cures.append("No tolerance would hold, since too many rows get no estimate, or one of zero.")
    if "rounding" in failed:
        cures.append("Fit it again, for numbers that pass.")
    if "reading" in failed and not (misses or narrower or "calculators" in failed):
        if aid.design.startswith(f"{GRIDS}-"):
            cures.append(
                "Its formula does not split, so every combination of the measures needs a cell of its own, "
                f"and about {MOST_PAGES} pages hold too few."
            )
        cures.append("It cannot be read that finely. Narrow a measure's range, or widen the tolerance.")
    if "sense" in failed:
        check = "Choose another form" if aid.score else "Check the formula and its units"
        cures.append(f"{check}, or narrow a measure's range.")
    if "calculators" in failed:
        restate = "State the data in larger units" if aid.score else "Write the formula in other units"
        cures.append(f"{restate}, so that every number on the way fits in 8 digits.")
    cause = f"{outcome} {aid.reason[:1].upper()}{aid.reason[1:]}."
    yield Problem("failed rule" if aid is result.steps else "failed aid", cause, " ".join(cures), aid=name)
    if misses and aid.holds_at:
        cause = f"A tolerance of {unit.write(aid.holds_at)} would hold, in place of {tolerance}."
        cure = "If that is good enough for this use, widen it, and the card will say so."
        yield _offer_tolerance("wider tolerance", cause, cure, spec, system, aid.holds_at)
    if spec and (cut := aid.supported):
        cause = f"Or keep {tolerance} and narrow the card, since those with {cut} pass."
        yield offer_range(cause, spec, system, cut)
    if spec and narrower:
        spans = " and ".join(str(SupportedRange(c, spec.column(c).unit, *r)) for c, r in narrower.items())
        cause = f"Its ranges are too wide for so small a chart. It passes with {spans}."
        yield _offer_ranges(cause, spec, narrower)


def offer_range(cause: str, spec: Spec, system: str, cut: SupportedRange) -> Problem:
    """Offer a range that was found in this system's units. A spec states it in the column's own unit."""
    unit = spec.column(cut.column).unit
    if not unit and system != spec.own_system and known_unit(cut.unit):
        return Problem("converted range", cause, "Narrow that range, in the unit of the data.")
    low, high = (significant(convert(end, cut.unit, unit or cut.unit), 9) for end in (cut.low, cut.high))
    return _offer_ranges(cause, spec, {cut.column: (low, high)})


def _offer_ranges(cause: str, spec: Spec, ranges: Ranges) -> Problem:
    columns = [part.column for part in spec.measure]
    changes = [(("measure", columns.index(column), "range"), list(ends)) for column, ends in ranges.items()]
    lines = ", and ".join(
        f'`range = [{plain(low)}, {plain(high)}]` under the [[measure]] "{column}"'
        for column, (low, high) in ranges.items()
    )
    cure, place = "Other animals then get no estimate.", Place(setting=changes[0][0])
    return Problem("narrower range", cause, cure, place, changes=changes, toml=lines)


def _offer_tolerance(
    kind: str, cause: str, cure: str, spec: Spec | None, system: str, wider: float
) -> Problem:
    """Offer a wider tolerance in this system of units. Where each system has its own, the other's stays."""
    if not spec:
        return Problem("failed rule", cause)
    key = "within" if spec.verify.within else "tolerance"
    stated = getattr(spec.verify, key)
    if key == "within" and system != spec.own_system and not isinstance(stated, dict):
        stated = {spec.own_system: stated}
    value = stated | {system: wider} if isinstance(stated, dict) else wider
    figures = [f"{name} = {plain(x)}" for name, x in value.items()] if isinstance(value, dict) else []
    text = f"{{ {', '.join(figures)} }}" if figures else plain(wider)
    path = "verify", key
    return Problem(kind, cause, cure, Place(setting=path), changes=[(path, value)], toml=f"{key} = {text}")


def _explain_dose(dose: DoseResult, path: SettingPath) -> Problem:
    if (first := dose.gates[0]).name == "steps":
        cause = f"no band can stay {first.figure}. It needs {first.limit}."
        cure = "Check its strength and its dose against the label."
        return Problem("coarse dose", cause, cure, Place(dose.drug, path))
    cause = f"{'; '.join(str(gate) for gate in dose.gates if not gate.passed)}. {_UNSAFE_DOSES[dose.basis]}"
    cure = (
        "Check its safe range against the label. If that is right, the drug needs a scale, finer steps "
        "or a more accurate card, so remove it from this one."
    )
    return Problem("unsafe dose", cause, cure, Place(dose.drug, (*path, "safe_range")))
