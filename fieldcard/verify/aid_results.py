"""Choose each aid's design, and put it through the gates."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from math import isfinite
from typing import NamedTuple, Self

import numpy as np

from fieldcard.aids.aid import Aid, Unsuitable
from fieldcard.aids.kind import AidKind
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.aids.registry import AID_KINDS, make_aid
from fieldcard.aids.sample_animals import fingerprint_readings, sample_animals
from fieldcard.aids.steps import KEYED, STEPS, TOO_LONG
from fieldcard.aids.steps.steps import Steps
from fieldcard.rule import Animals, Floats, Rule
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.verify.careless_reading import CarelessReading, list_careless_readings
from fieldcard.verify.counting import Errors
from fieldcard.verify.folds import Estimated, Holdout, Reader
from fieldcard.verify.gates import accuracy as gates
from fieldcard.verify.gates.reading import TRIED_FOR_PRINT, ReadingCost, ReadingTest
from fieldcard.verify.gates.weak_spots import WeakSpots
from fieldcard.verify.intervals import find_claim, find_share_interval
from fieldcard.verify.record import UNKNOWN, AidResult, Gate, Score
from fieldcard.verify.subgroups import RowGroup, divide_rows

LOOSE = 0.4  # of the tolerance: a chart whose worst reading is further off is tried with finer ticks
AS_GOOD = 1.25  # a coarser design is taken if its usual error is within this ratio of the best one's


class _Rank(NamedTuple):
    """Designs are compared by these fields in turn, and the least rank is the best."""

    can_improve: bool
    fails: bool
    error: float


@dataclass(frozen=True)
class AidVerifier:
    """The verifier judges the aids of one rule, and keeps each design that it has made and read."""

    rule: Rule
    holdout: Holdout | None  # None for a formula without data
    tolerance: float  # in the rule's error unit
    share: float
    sense_problem: str | None
    is_dosing: bool = False  # the rule is to get doses, if it has none yet
    _made: dict[tuple[str, str, Rule], Aid] = field(default_factory=dict)
    _readings: dict[tuple[str, str, bool], ReadingCost] = field(default_factory=dict)

    def result(self, name: str, only: str = "") -> AidResult:
        """Choose a design without the test rows, and then judge it on them."""
        try:
            design = self._choose_design(name, only)
        except Unsuitable as reason:
            return AidResult(False, reason=str(reason))
        result = self._apply_gates(name, design)
        if result.holds_at and result.holds_at > self.tolerance:
            # A wider tolerance may choose a coarser design, and the advice must hold for that one.
            wider = replace(self, tolerance=result.holds_at)
            if wider._choose_design(name, only) != design and not (again := wider.result(name, only)).passed:
                return replace(result, holds_at=again.holds_at)
        return result

    def with_chart(self, chart: DoseChart) -> Self:
        """Return the verifier of this rule once it has a dose chart. The aids made so far are kept."""
        rule = replace(self.rule, doses=chart)
        return replace(self, rule=rule, holdout=self.holdout and replace(self.holdout, rule=rule))

    def make_reader(self, name: str, design: str, read: CarelessReading | None = None) -> Reader:
        """Read any rule through this design, or through another if a fold's rule does not suit it."""
        designs = dict.fromkeys([design, *AID_KINDS[name].all_designs])

        def estimates(rule: Rule, animals: Animals) -> Floats:
            for each in designs:
                with suppress(Unsuitable):
                    aid = self._aid(name, each, rule)
                    return read(aid, animals) if read else aid.read(animals)
            return np.full(len(animals), np.nan)

        return estimates

    @cached_property
    def row_groups(self) -> list[RowGroup]:
        """Divide the held-out rows by size and by level. The groups are the same for every aid."""
        assert self.holdout
        return divide_rows(self.rule, *self.holdout.estimate_all(Rule.estimate))

    @cached_property
    def _test(self) -> ReadingTest:
        return ReadingTest(self.rule, self.holdout.train if self.holdout else None)

    @cached_property
    def _longer_test(self) -> ReadingTest:
        return replace(self._test, tried=TRIED_FOR_PRINT)

    def _aid(self, name: str, design: str, rule: Rule) -> Aid:
        rule = replace(rule, doses=None) if rule.doses and not AID_KINDS[name].follows_bands else rule
        if (key := (name, design, rule)) not in self._made:
            self._made[key] = make_aid(*key)
        return self._made[key]

    def _reading(self, name: str, design: str, *, longer: bool = False) -> ReadingCost:
        if (key := (name, design, longer)) not in self._readings:
            reading = (self._longer_test if longer else self._test).read(self._aid(name, design, self.rule))
            # Without data the longer test is the judge, so it must also settle a close call.
            is_close = 0.94 * self.tolerance < reading.tolerance_needed <= self.tolerance
            is_unsettled = is_close and not (self.holdout or longer)
            self._readings[key] = self._reading(name, design, longer=True) if is_unsettled else reading
        return self._readings[key]

    def _choose_design(self, name: str, only: str) -> str:
        """Choose among the designs that suit this rule, and refine one that reads loosely."""
        kind = (self.rule.doses and AID_KINDS[name].with_doses) or AID_KINDS[name]
        kind = next((each for holds, each in kind.variants if holds(self.rule, self.is_dosing)), kind)
        design = self._choose_among(kind, name, only)
        if not only and (finer := kind.finer.get(design)):
            with suppress(Unsuitable):
                if (first := self._reading(name, design)).worst > LOOSE * self.tolerance:
                    second = self._reading(name, finer)
                    is_better = (
                        second.worst < first.worst and second.tolerance_needed < first.tolerance_needed
                    )
                    return finer if is_better and self._keeps_accuracy(name, finer) else design
        return design

    def _choose_among(self, kind: AidKind, name: str, only: str) -> str:
        """Return a preferred design that passes, the coarsest that is ample, or the one that reads best."""
        if kind is STEPS:
            return TOO_LONG if Steps.of(self.rule).is_too_long else KEYED

        @cache
        def rank(design: str) -> _Rank:
            reading = self._reading(name, design)
            fails = reading.tolerance_needed > self.tolerance
            ample = reading.is_ample(self.tolerance) and self._keeps_accuracy(name, design)
            return _Rank(not ample, fails, round(reading.tolerance_needed if fails else reading.usual, 6))

        if only in kind.preferred:
            self._aid(name, only, self.rule)
            return only
        passing = []
        for design in () if only else kind.preferred:
            with suppress(Unsuitable):
                if not rank(design).can_improve:
                    return design
                if not rank(design).fails and self._keeps_accuracy(name, design):
                    passing.append(design)
        if passing:
            return next(d for d in passing if rank(d).error <= AS_GOOD * min(map(rank, passing)).error)

        tried: list[str] = []
        reason = ""
        for rivals in (*kind.designs, *kind.last_resorts):
            best = min(map(rank, tried), default=None)
            if best and (not best.can_improve or (not best.fails and rivals in kind.last_resorts)):
                break
            for design in (design for design in rivals if only in ("", design)):
                try:
                    aid = self._aid(name, design, self.rule)
                except Unsuitable as error:
                    reason = str(error) or reason
                    continue
                # Three parallel scales take one move, so they win whenever they are ample.
                if isinstance(aid, Straightedge) and len(aid.scales) == 2 and not rank(design).can_improve:
                    return design
                tried.append(design)
        if not tried:
            raise Unsuitable(reason)
        chosen = min(tried, key=rank)
        best = rank(chosen)
        # Once its rows are a measure's step apart, a finer table has only more digits.
        near = (d for d in tried if not rank(d).fails and rank(d).error <= AS_GOOD * best.error)
        return next((d for d in near if best.can_improve and self._keeps_accuracy(name, d)), chosen)

    def _keeps_accuracy(self, name: str, design: str) -> bool:
        """Say whether a design is accurate enough, or as good as the rule, on all but the test rows."""
        if not self.holdout:
            return True
        danger = self.rule.loss.danger
        found, own = (
            self._score(self.holdout.estimate_without_test_rows(read))
            for read in (self.make_reader(name, design), Rule.estimate)
        )
        return gates.is_accurate(found, danger, self.share) or (
            found.within >= own.within
            and gates.count_dangerous(found, danger) <= gates.count_dangerous(own, danger)
        )

    def _score(self, estimated: Estimated) -> Score:
        return Errors.in_unit(self.rule.error_unit, *estimated).within(self.tolerance)

    def _apply_gates(self, name: str, design: str) -> AidResult:
        aid = self._aid(name, design, self.rule)
        result = self._apply_accuracy_gates(name, design, self.holdout) if self.holdout else AidResult(False)
        holds_at, error, unit = result.holds_at, None, self.rule.error_unit
        if isinstance(aid, Steps) and self.holdout:
            fidelity = gates.apply_rounding_gate(self._test.rounding_excess(aid))
        else:
            is_printed = not self.holdout and not isinstance(aid, Steps)  # its worst reading goes on paper
            reading = self._reading(name, design, longer=is_printed)
            fidelity, needed = reading.gate(self.tolerance, unit), reading.tolerance_needed
            holds_at = max(holds_at, unit.round_up(needed)) if holds_at and isfinite(needed) else None
            error = None if isinstance(aid, Steps) else self._test.stated_error(reading)
        sense = Gate("sense", not self.sense_problem, self.sense_problem or "sound", "finite, no wiggle")
        checks = [*result.gates, fidelity, sense]
        if isinstance(aid, Steps):
            checks.append(self._check_calculators(aid))
        failed = [str(gate) for gate in checks if not gate.passed]
        return replace(
            result,
            passed=not failed,
            design=design,
            reason="; ".join(failed),
            gates=tuple(checks),
            holds_at=holds_at,
            readings=fingerprint_readings(aid, self.rule),
            reading_error=error,
        )

    def _apply_accuracy_gates(self, name: str, design: str, holdout: Holdout) -> AidResult:
        """Return the part of a result that comes from the accuracy, safe-side and weak-spot gates."""
        tolerance, unit, danger = self.tolerance, self.rule.error_unit, self.rule.loss.danger
        judged, out_of_fold = holdout.estimate(self.make_reader(name, design))
        held_out, errors = out_of_fold or judged, Errors.in_unit(unit, *judged)
        score = errors.within(tolerance)
        folded = self._score(out_of_fold) if out_of_fold else None
        spots = WeakSpots(self.rule, self.share, self.row_groups, *held_out)
        weak_spot = spots.gate(tolerance)
        checks = (*gates.apply_accuracy_gates(score, danger, self.share, unit.write(tolerance)), weak_spot)
        accurate_at = gates.find_tolerance_that_holds(errors, unit, danger, self.share)
        stresses = {}
        for stress, read in list_careless_readings(self._aid(name, design, self.rule), self.rule).items():
            careless = holdout.estimate_judged(self.make_reader(name, design, read))
            stresses[stress] = round(self._score(careless).share, 1)
        can_narrow = name == STEPS.id and not weak_spot.passed
        return AidResult(
            passed=all(gate.passed for gate in checks),
            gates=checks,
            score=score,
            cross_validated=folded,
            accuracy=find_claim(score, folded),
            holds_at=spots.find_tolerance_that_holds(accurate_at),
            stresses=stresses,
            supported=spots.supported_range(*held_out, tolerance) if can_narrow else None,
            interval=find_share_interval(score),
            cross_validated_interval=find_share_interval(folded) if folded else UNKNOWN,
        )

    def _check_calculators(self, steps: Steps) -> Gate:
        samples = [sample_animals(self.rule), *([self.holdout.dataset.animals] if self.holdout else [])]
        differ = sum(map(steps.disagreements, samples))
        figure = f"{differ} answers differ or overflow" if differ else "all three kinds agree"
        return Gate("calculators", not differ, figure, "one 8-digit answer")
