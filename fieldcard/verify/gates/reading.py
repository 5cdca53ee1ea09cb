"""The reading gate: how far an aid, as it is read from paper, strays from its rule."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from fieldcard.aids.aid import Aid
from fieldcard.aids.sample_animals import move_animals, sample_between_marks
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.wild_rows import find_wild_rows
from fieldcard.rule import Animals, ErrorUnit, Floats, Rule
from fieldcard.verify.gates.accuracy import ROUNDING_EXCESS
from fieldcard.verify.record import Gate

USUAL_SHARE = 95  # percent of readings that must be within a third of the tolerance
TRIED = 3000  # made-up animals in each sample
TRIED_FOR_PRINT = 60_000  # without data the worst reading is printed, so the search for it is longer
BETWEEN_ROWS = 0.05  # of a measure's range: how far an animal is moved to get it off a table's rows


@dataclass(frozen=True)
class ReadingCost:
    """This says how far one design's readings stray from the rule's answers, in the rule's error unit."""

    excess: float | None  # percent above the exact fit's training loss; None without data
    usual: float  # 95% of readings are within this
    worst: float

    @property
    def costs_little(self) -> bool:
        return self.excess is not None and self.excess <= ROUNDING_EXCESS

    @property
    def tolerance_needed(self) -> float:
        return self.worst if self.costs_little else max(self.worst, 3 * self.usual)

    def is_ample(self, tolerance: float) -> bool:
        """Say whether the design passes, and a finer design would gain next to nothing."""
        if self.excess is None:  # the longer search for the worst reading may find a little more
            return max(self.tolerance_needed, 1.2 * self.worst) <= tolerance
        return (self.costs_little or self.usual <= tolerance / 10) and self.tolerance_needed <= tolerance

    def gate(self, tolerance: float, unit: ErrorUnit) -> Gate:
        figure = f"{USUAL_SHARE}% of readings within {unit.write_rounded(self.usual)} of the rule"
        figure += f", all within {unit.write_rounded(self.worst)}"
        limit = f"{USUAL_SHARE}% within {unit.write_rounded(tolerance / 3)}"
        if self.excess is not None:
            figure = f"{self.excess:+.2f}% training loss; {figure}"
            limit = f"+{ROUNDING_EXCESS}%, or else {limit}"
        passed = self.tolerance_needed <= tolerance
        return Gate("reading", passed, figure, f"{limit}; all within {unit.write(tolerance)}")


@dataclass(frozen=True)
class ReadingTest:
    """The test reads a rule's aids on its training rows, and on made-up animals all over its ranges."""

    rule: Rule
    train: Dataset | None
    tried: int = TRIED

    def read(self, aid: Aid) -> ReadingCost:
        errors = [self._errors(aid, *each) for each in zip(self._samples, self._sample_answers, strict=True)]
        # A missing reading is a fault if it is common, but it is no wrong number.
        with_missing = (np.nan_to_num(each, nan=np.inf) for each in errors[:2])
        usual = float(max(np.percentile(each, USUAL_SHARE, method="higher") for each in with_missing))
        worst = max(self._worst(aid, errors[-1]), float(np.nan_to_num(np.concatenate(errors)).max()))
        if not self.train:
            return ReadingCost(None, usual, worst)
        # The loss that it adds is taken on the training rows, or between them if that is more.
        excess = max(self._excess(aid, *rows) for rows in (self._training_rows, self._moved_rows))
        return ReadingCost(excess, usual, worst)

    def rounding_excess(self, aid: Aid) -> float:
        return self._excess(aid, *self._training_rows)

    def stated_error(self, reading: ReadingCost) -> float | None:
        """Return the worst error, rounded up. No percent holds for estimates that can be zero."""
        unit = self.rule.error_unit
        if np.isinf(reading.worst) or (self._floor and not unit.absolute):
            return None
        # A search can stop a little short of the very worst reading.
        if unit.absolute:
            return unit.round_up(1.03 * reading.worst)
        return ceil(10 * 1.03 * reading.worst + 0.01) / 10

    def _answers(self, animals: Animals) -> Floats:
        return self.rule.estimate(animals, exact=not self.train)

    def _usable(self, animals: Animals) -> Animals:
        usable = np.isfinite(self._answers(animals)) & ~self.rule.unlikely(animals)
        return animals.take(usable) if usable.any() else animals

    @cached_property
    def _samples(self) -> list[Animals]:
        return [self._usable(animals) for animals in sample_between_marks(self.rule, self.tried)]

    @cached_property
    def _sample_answers(self) -> list[Floats]:
        return list(map(self._answers, self._samples))

    @cached_property
    def _floor(self) -> float:
        """Near zero any slip is a large share, so a tenth of the span stands in for the value there."""
        answers = np.concatenate(self._sample_answers)
        touches = not self.rule.target.positive and np.abs(answers).min() <= np.ptp(answers) / 100
        return float(np.ptp(answers) / 10) if touches or answers.min() <= 0 <= answers.max() else 0

    def _errors(self, aid: Aid, animals: Animals, answers: Floats) -> Floats:
        if self.rule.error_unit.absolute:
            return np.abs(aid.read(animals) - answers)
        with np.errstate(all="ignore"):
            shares = np.abs(aid.read(animals) - answers) / np.maximum(np.abs(answers), self._floor)
        return np.asarray(100 * shares)

    def _worst(self, aid: Aid, errors: Floats) -> float:
        """Close in on the worst readings, which lie in the corners between rows and ticks."""
        animals, worst = self._samples[-1], np.nan_to_num(errors).max()
        for reach in (3e-2, 1e-2, 3e-3, 1e-3, 2e-4):
            suspects = np.argsort(-np.nan_to_num(errors), kind="stable")[: self.tried // 100]
            animals = self._usable(move_animals(self.rule, animals.take(np.repeat(suspects, 30)), reach))
            errors = self._errors(aid, animals, self._answers(animals))
            worst = max(worst, np.nan_to_num(errors).max())
        return float(worst)

    @cached_property
    def _training_rows(self) -> tuple[Animals, Floats]:
        assert self.train
        known = np.isfinite(self.rule.estimate(self.train.animals, exact=True)) & ~find_wild_rows(self.train)
        rows = self.train.take(known) if known.any() else self.train
        return rows.animals, rows.actual

    @cached_property
    def _moved_rows(self) -> tuple[Animals, Floats]:
        """Move the training animals a little, to get between a table's rows. Each keeps its own error."""
        animals, actual = self._training_rows
        count = len(actual)
        chosen = np.tile(np.arange(0, count, ceil(count / (10 * TRIED))), ceil(3 * TRIED / count))
        before = animals.take(chosen)
        after = move_animals(self.rule, before, BETWEEN_ROWS)
        stays = self.rule.unlikely(after)
        measures = {c: np.where(stays, before.measures[c], x) for c, x in after.measures.items()}
        after = replace(after, measures=measures)
        old, new = (self.rule.estimate(each, exact=True) for each in (before, after))
        in_proportion = self.rule.target.positive and not self.rule.error_unit.absolute
        with np.errstate(all="ignore"):
            moved = actual[chosen] * new / old if in_proportion else actual[chosen] + new - old
        return after, moved

    def _excess(self, aid: Aid, animals: Animals, actual: Floats) -> float:
        loss, link = self.rule.loss, self.rule.link
        exact = self.rule.estimate(animals, exact=True)
        # Arithmetic noise in a perfect fit is no loss at all.
        noise = loss(exact * (1 + 1e-5), exact, link)
        found, least = (loss(actual, estimates, link) + noise for estimates in (aid.read(animals), exact))
        excess = 100 * (found / least - 1) if least else np.inf if found else 0
        return np.inf if np.isnan(excess) else excess
