"""Find how a finished rule does on animals that had no part in making it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.registry import make_aid
from fieldcard.aids.steps.steps import Steps
from fieldcard.dataset.cases.export_names import VERSION_ROW
from fieldcard.dataset.dataset import LeftOut
from fieldcard.dataset.reading.data_file import GivenData
from fieldcard.dataset.reading.table import cell_text
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.errors import Problem
from fieldcard.rule import PERCENT, ErrorUnit, Floats, Ints, Rule
from fieldcard.rule.digits import significant
from fieldcard.verify.counting import Errors, weigh_rows
from fieldcard.verify.gates import accuracy as gates
from fieldcard.verify.gates.doses import apply_herd_gates
from fieldcard.verify.gates.weak_spots import WeakSpots
from fieldcard.verify.intervals import CONFIDENCE, find_share_interval, is_close
from fieldcard.verify.record import YARDSTICK, Gate, Score
from fieldcard.verify.subgroups import divide_rows
from fieldcard.workflows.validate.local_animals import LocalAnimals, take_valid_rows
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.request import Request

LEAST_COVERED = 80  # percent of animals that must get an estimate, or the card was made for other animals
_VERSION_HEADERS = (VERSION_ROW, "formversion")  # the second is ODK Central's
_CODE = re.compile(r"\b[0-9A-Z]{3}-[0-9A-Z]{3}\b")


@dataclass(frozen=True)
class Bias:
    """These are means of actual minus estimate. Below zero, the card reads high."""

    percent: float | None  # of the estimate; None if errors are in the target's unit
    amount: float
    unit: str


@dataclass(frozen=True)
class AidScore:
    passed: bool
    score: Score | None  # None if this version of the program cannot draw it as it was printed


@dataclass(frozen=True)
class Validation:
    passed: bool
    verdict: tuple[str, ...]  # in plain words; the first sentence is the answer
    code: str
    system: str
    tolerance: float
    share: float
    score: Score  # of the steps, on the animals that the card is valid for
    interval: tuple[float, float]
    gates: tuple[Gate, ...]
    bias: Bias
    holds_at: float | None
    aids: dict[str, AidScore]
    left_out: tuple[LeftOut, ...]  # unusable rows, and those that `keep` drops
    outside: tuple[LeftOut, ...]  # real animals for which the card gives no estimate
    columns: dict[str, str]  # the file's header for each of the rule's columns
    notes: tuple[Problem, ...] = ()
    error_unit: ErrorUnit = PERCENT  # of `tolerance` and `holds_at`
    yardstick: Score | None = None  # as `score`, but within 10%, if errors are in percent
    release: str = ""  # the name of the release that the card was taken from
    other_versions: dict[str, int] = field(default_factory=dict)  # rows, by the code that they record


class Trial(NamedTuple):
    """This is a validation, with all else that its printed verdict shows."""

    found: Validation
    card: ParentCard
    actual: Floats
    estimates: Floats


def validate(rule: str | Path | ParentCard, data: GivenData, **options: Any) -> Validation:
    """Put a saved rule through the gates on other animals. A misfit is a result, not an error."""
    return try_card(LocalAnimals(rule, data, Request(**options))).found


def try_card(herd: LocalAnimals) -> Trial:
    dataset, card, tolerance, share = herd.load(), herd.rule, herd.tolerance, herd.share
    slip = herd.find_slip(dataset)
    inside, row_filter = take_valid_rows(card, dataset, *slip)
    animals, actual, unit = inside.animals, inside.actual, card.error_unit
    estimates = Steps.of(card).read(animals)
    parts, chart = divide_rows(card, inside, estimates), herd.parent.doses

    def apply_gates(readings: Floats) -> tuple[Score, list[Gate]]:
        score = Errors.in_unit(unit, inside, readings).within(tolerance)
        checks = gates.apply_accuracy_gates(score, card.loss.danger, share, unit.write(tolerance))
        checks.append(WeakSpots(card, share, parts, inside, readings).gate(tolerance))
        return score, [*checks, *(apply_herd_gates(chart, (inside, readings), share) if chart else ())]

    score, checks = apply_gates(estimates)
    checks.append(Gate("animals", score.rows >= MIN_TEST_ROWS, str(score.rows), f"at least {MIN_TEST_ROWS}"))
    covered = round(float(100 * np.average(row_filter.kept, weights=weigh_rows(dataset.individuals))), 6)
    found_share = f"{int(covered)}% get an estimate"
    checks.append(Gate("coverage", covered >= LEAST_COVERED, found_share, f"at least {LEAST_COVERED}%"))
    aids = {}
    for name, aid in herd.parent.result.aids.items() if herd.parent.result else ():
        if aid.passed and name != "steps":
            aids[name] = AidScore(False, None)
            with suppress(Unsuitable):
                found, its_gates = apply_gates(make_aid(name, aid.design, card).read(animals))
                aids[name] = AidScore(all(gate.passed for gate in its_gates), found)
    errors = Errors.in_unit(unit, inside, estimates)
    known = np.isfinite(errors.values)
    weights = None if errors.weights is None else errors.weights[known]
    mean, amount = (
        significant(float(np.average(x[known], weights=weights)), 4) if known.any() else 0.0
        for x in (errors.values, actual - estimates)
    )
    overall = gates.find_tolerance_that_holds(errors, unit, card.loss.danger, share)
    result = Validation(
        passed=all(gate.passed for gate in checks),
        verdict=(),
        code=herd.parent.rule.code,
        system=card.system,
        tolerance=tolerance,
        share=share,
        score=score,
        interval=find_share_interval(score),
        gates=tuple(checks),
        bias=Bias(None if unit.absolute else mean, amount, card.target.unit),
        holds_at=WeakSpots(card, share, parts, inside, estimates).find_tolerance_that_holds(overall),
        aids=aids,
        left_out=dataset.left_out,
        outside=tuple(row_filter.left_out),
        columns={column.name: column.cells.header for column in herd.cases.columns},
        notes=dataset.notes,
        error_unit=unit,
        yardstick=None if unit.absolute else errors.within(YARDSTICK),
        release=herd.parent.release,
        other_versions=_count_other_versions(herd, dataset.rows),
    )
    answer, *rest = _in_words(result, card, len(dataset))
    return Trial(replace(result, verdict=(answer, *slip, *rest)), herd.parent, actual, estimates)


def _count_other_versions(herd: LocalAnimals, rows: Ints) -> dict[str, int]:
    """Count, among these rows of the file, those that a form or a phone page recorded under another code."""
    table = herd.cases.table
    column = next((each for each in table.columns if each.header.casefold() in _VERSION_HEADERS), None)
    cells = (column.cell(int(i)) for i in np.flatnonzero(np.isin(table.rows, rows))) if column else ()
    codes = Counter(code for cell in cells for code in _CODE.findall(cell_text(cell)))
    return {code: count for code, count in codes.most_common() if code != herd.parent.rule.code}


def _in_words(found: Validation, rule: Rule, rows: int) -> Iterator[str]:
    score, bias, unit, (low, high) = found.score, found.bias, found.error_unit, found.interval
    outside, enough = sum(each.count for each in found.outside), score.rows >= MIN_TEST_ROWS
    failed = {gate.name for gate in found.gates if not gate.passed}
    tolerance = unit.write(found.tolerance)
    if "coverage" in failed:
        yield "This card does not fit these animals: too many are outside its limits, and get no estimate."
    elif not enough:
        yield f"Too few animals to tell: {score.rows} get an estimate, and it takes {MIN_TEST_ROWS}."
    elif found.passed:
        limits = ", as far as they are within its limits" if outside else ""
        yield f"This card fits these animals at a tolerance of {tolerance}{limits}."
    else:
        yield f"This card does not fit these animals at a tolerance of {tolerance}. Do not use it for them."
    yield (
        f"{score.within} of {score.rows} are within {tolerance} of the estimate "
        f"({score.share:.1f}%; {CONFIDENCE}% interval {low:.1f}–{high:.1f}%). "
        f"It is too high for {score.over}, and too low for {score.under}."
    )
    if (near := found.yardstick) and found.tolerance != YARDSTICK:
        yield f"{near.within} of {near.rows} are within {YARDSTICK}% ({near.share:.1f}%)."
    amount = ErrorUnit(True, bias.unit).write(significant(abs(bias.amount), 2))
    reads = f"{amount} {'high' if bias.amount < 0 else 'low'}"
    if bias.percent is not None:
        side = "under" if bias.percent < 0 else "over"
        reads += f". The real values are {abs(bias.percent):.1f}% {side} its estimates"
    yield f"Bias: on average the card reads {reads}."
    drugs = [drug.name for drug in rule.doses.drugs] if rule.doses else []
    misdosed = [gate for gate in found.gates if not gate.passed and gate.name.startswith(tuple(drugs))]
    for gate in misdosed:
        yield f"Too many animals would get a dose outside the safe range. {gate}."
    if failed == {"weak spot"}:
        yield "It holds for the animals as a whole, but clearly fails for one size or level: see the gates."
    if outside:
        count = f"{outside} of {rows} rows" if found.notes else f"{outside} of {rows}"
        yield f"Outside the card's limits, with no estimate to judge: {count}."
    if found.release:
        yield f"This verdict is about version {found.code}, from the release of {found.release}."
    if others := found.other_versions:
        listed = ", ".join(f"{count} under {code}" for code, count in others.items())
        cause = f"Some were recorded under another version ({listed}). They are judged by {found.code} too."
        cure = "If they were measured in another way, leave them out."
        yield Problem("other versions", cause, cure, codes=list(others))
    yield from found.notes
    if assumed := [a.column for a in rule.adjustments if a.column not in found.columns]:
        yield f"Not recorded, so taken at the baseline: {', '.join(assumed)}. The card may do better with it."
    if enough and not failed & {"coverage", "weak spot"} and is_close(score, rule.loss.danger, found.share):
        yield "The verdict is close: another sample of this size could give the other one."
    if found.passed and (weak := [name for name, aid in found.aids.items() if not aid.passed]):
        yield f"Use the calculator steps. These other aids do not pass here: {', '.join(weak)}."
    if failed and not failed & {"animals", "coverage"} and found.holds_at and not misdosed:
        yield f"As it is, the card holds here at a tolerance of {unit.write(found.holds_at)}."
