"""How a finished rule does on animals that had no part in making it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.catalogue import AIDS, make_aid
from fieldcard.aids.steps import Steps
from fieldcard.dataset.model import Dataset, LeftOut
from fieldcard.dataset.sieve import Sieve
from fieldcard.dataset.split import MIN_TEST_ROWS
from fieldcard.errors import InputError
from fieldcard.rule import Animals, Floats, Levels, Rule, percent_error
from fieldcard.rule.digits import plain, significant
from fieldcard.verify import gates
from fieldcard.verify.intervals import CONFIDENCE, interval, is_close
from fieldcard.verify.record import Gate, Score


class Bias(Struct, frozen=True):
    """Means of actual minus estimate. Below zero, the card reads high."""

    percent: float  # of the estimate
    amount: float
    unit: str


class AidScore(Struct, frozen=True):
    passed: bool
    score: Score | None  # None if this version of the program cannot draw it as it was printed


class Validation(Struct, frozen=True):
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
    holds_at: int | None
    aids: dict[str, AidScore]
    left_out: tuple[LeftOut, ...]  # unusable rows, and those that `keep` drops
    outside: tuple[LeftOut, ...]  # real animals for which the card gives no estimate
    columns: dict[str, str]  # the file's header for each of the rule's columns


def validation(
    rule: Rule,
    dataset: Dataset,
    columns: Mapping[str, str],
    designs: Mapping[str, str],
    tolerance: float,
    share: float,
) -> Validation:
    """An adjustment that `columns` lacks is taken at its baseline. `designs` are the printed aids'."""
    everyone = _as_the_rule_sees(rule, dataset, columns)
    sieve = _within_limits(rule, dataset, everyone)
    if not sieve.kept.any():
        raise InputError(_no_estimates(rule, dataset, columns))
    animals, actual = everyone.take(np.flatnonzero(sieve.kept)), dataset.actual[sieve.kept]

    def judged(estimates: Floats) -> tuple[Score, list[Gate]]:
        score = gates.score_estimates(actual, estimates, tolerance)
        return score, gates.accuracy_gates(score, rule.loss.danger, share, f"{plain(tolerance)}%")

    estimates = Steps.of(rule).read(animals)
    score, checks = judged(estimates)
    checks.append(Gate("animals", score.rows >= MIN_TEST_ROWS, str(score.rows), f"at least {MIN_TEST_ROWS}"))
    aids = dict.fromkeys(designs, AidScore(False, None))
    for name, design in designs.items():
        with suppress(Unsuitable):
            if any(design in level for level in AIDS.get(name, ())):
                found, its_gates = judged(make_aid(name, design, rule).read(animals))
                aids[name] = AidScore(all(gate.passed for gate in its_gates), found)
    errors = percent_error(actual, estimates)
    known = np.isfinite(errors)
    means = (float(each[known].mean()) if known.any() else 0 for each in (errors, actual - estimates))
    percent, amount = (significant(mean, 4) for mean in means)
    result = Validation(
        passed=all(gate.passed for gate in checks),
        verdict=(),
        code=rule.code,
        system=rule.system,
        tolerance=tolerance,
        share=share,
        score=score,
        interval=interval(score.within, score.rows),
        gates=tuple(checks),
        bias=Bias(percent, amount, rule.target.unit),
        holds_at=gates.tolerance_that_holds(actual, estimates, rule.loss, share),
        aids=aids,
        left_out=dataset.left_out,
        outside=tuple(sieve.left_out),
        columns=dict(columns),
    )
    return replace(result, verdict=tuple(_in_words(result, rule, columns)))


def scale_needed(rule: Rule, dataset: Dataset, columns: Mapping[str, str]) -> float:
    """A typical actual value over its estimate, among the animals that the card is valid for."""
    with np.errstate(all="ignore"):
        ratios = dataset.actual / rule.estimate(_as_the_rule_sees(rule, dataset, columns))
    if not np.isfinite(ratios).any():
        raise InputError(_no_estimates(rule, dataset, columns))
    return float(np.median(ratios[np.isfinite(ratios)]))


def _no_estimates(rule: Rule, dataset: Dataset, columns: Mapping[str, str]) -> str:
    outside = _within_limits(rule, dataset, _as_the_rule_sees(rule, dataset, columns)).left_out
    reasons = "; ".join(f"in {out.count:,}, {out.reason}" for out in outside)
    return (
        f"The card gives no estimate for any of these rows ({reasons}). Check that each column is the "
        "right one, and state any other unit with --unit NAME=UNIT."
    )


def _as_the_rule_sees(rule: Rule, dataset: Dataset, columns: Mapping[str, str]) -> Animals:
    levels = {}
    for adjustment in rule.adjustments:
        baseline = adjustment.groups[adjustment.baseline].sample
        levels[adjustment.column] = (
            dataset.animals.levels[columns[adjustment.column]]
            if adjustment.column in columns
            else Levels((baseline,), np.zeros(len(dataset), np.intp))
        )
    return Animals({m.column: dataset.animals.measures[columns[m.column]] for m in rule.measures}, levels)


def _within_limits(rule: Rule, dataset: Dataset, animals: Animals) -> Sieve:
    sieve = Sieve(dataset.rows, np.ones(len(dataset), bool))
    for m, readings in zip(rule.measures, rule.readings(animals), strict=True):
        sieve.leave_out(
            np.isnan(readings), f"{m.column} is outside {plain(m.low)} to {plain(m.high)} {m.unit}".strip()
        )
    for adjustment, groups in zip(rule.adjustments, rule.groups(animals), strict=True):
        levels = animals.levels[adjustment.column]
        stray = [f'"{levels.names[code]}"' for code in np.unique(levels.codes[groups < 0])]
        listed = ", ".join(stray[:5]) + ", …" * (len(stray) > 5)
        sieve.leave_out(groups < 0, f"{adjustment.column} has no box for {listed}")
    return sieve


def _in_words(found: Validation, rule: Rule, recorded: Collection[str]) -> Iterator[str]:
    score, bias, (low, high) = found.score, found.bias, found.interval
    outside, enough = sum(each.count for each in found.outside), score.rows >= MIN_TEST_ROWS
    if not enough:
        yield f"Too few animals to tell: {score.rows} get an estimate, and it takes {MIN_TEST_ROWS}."
    elif found.passed:
        yield f"This card fits these animals{', as far as they are within its limits' * bool(outside)}."
    else:
        yield "This card does not fit these animals. Do not use it for them."
    yield (
        f"{score.within} of {score.rows} are within {plain(found.tolerance)}% of the estimate "
        f"({score.share:.1f}%; {CONFIDENCE}% interval {low:.1f}–{high:.1f}%). "
        f"It is too high for {score.over}, and too low for {score.under}."
    )
    amount = f"{plain(significant(abs(bias.amount), 2))} {bias.unit}".strip()
    yield (
        f"Bias: on average the card reads {abs(bias.percent):.1f}% {'high' if bias.percent < 0 else 'low'} "
        f"({amount} {'over' if bias.amount < 0 else 'under'})."
    )
    if outside:
        yield f"Outside the card's limits, with no estimate to judge: {outside} of {outside + score.rows}."
    if assumed := [a.column for a in rule.adjustments if a.column not in recorded]:
        yield f"Not recorded, so taken at the baseline: {', '.join(assumed)}. The card may do better with it."
    if enough and is_close(score, rule.loss.danger, found.share):
        yield "The verdict is close: another sample of this size could give the other one."
    if found.passed and (weak := [name for name, aid in found.aids.items() if not aid.passed]):
        yield f"Use the calculator steps. These other aids do not pass here: {', '.join(weak)}."
    if enough and not found.passed and found.holds_at:
        yield f"As it is, the card holds here at a tolerance of {found.holds_at}%."
