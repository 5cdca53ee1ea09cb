"""Choose each aid's design, and put it through the gates."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from fieldcard.aids.aid import Aid, Unsuitable
from fieldcard.aids.catalogue import AIDS, make_aid
from fieldcard.aids.samples import readings_fingerprint, spread
from fieldcard.aids.steps import Steps
from fieldcard.aids.straightedge import Straightedge
from fieldcard.dataset.model import Dataset
from fieldcard.rule import Animals, Floats, Rule
from fieldcard.rule.digits import plain
from fieldcard.verify import gates
from fieldcard.verify.intervals import printed_accuracy as printed_accuracy
from fieldcard.verify.record import AidResult, Gate, Score
from fieldcard.verify.stresses import careless_readings
from fieldcard.verify.trial import Reader, Trial

UNCHECKED_READING = 0.2  # of the tolerance: how far an aid may stray from a formula that has no data


@dataclass(frozen=True)
class Judge:
    rule: Rule
    trial: Trial | None  # None for a formula without data
    tolerance: float
    share: float
    nonsense: str | None
    _made: dict[tuple[str, str, Rule], Aid] = field(default_factory=dict)

    def result(self, name: str, only: str = "") -> AidResult:
        """The coarsest design that passes, or else the finest, with its reason."""
        reasons: list[str] = []
        result = last = None
        for last in self._designs(name, only, reasons):
            # The training rows settle most designs, and cost less to ask.
            result = self._result(name, *last) if last[1].passed else None
            if result and result.passed:
                break
        if not last:
            return AidResult(False, reason=reasons[0])
        return result or self._result(name, *last)

    def can_be_read(self, name: str) -> bool:
        """Whether some design passes the rounding gate, which the training rows alone decide."""
        return any(gate.passed for _, gate in self._designs(name, "", []))

    def reader(self, name: str, design: str, read: Callable[[Aid, Animals], Floats] | None = None) -> Reader:
        """A fold's rule may need another design. If none suits it, its rows get no estimate."""
        designs = dict.fromkeys([design, *(other for level in AIDS[name] for other in level)])

        def estimates(rule: Rule, animals: Animals) -> Floats:
            for each in designs:
                with suppress(Unsuitable):
                    aid = self._aid(name, each, rule)
                    return read(aid, animals) if read else aid.read(animals)
            return np.full(len(animals), np.nan)

        return estimates

    def _aid(self, name: str, design: str, rule: Rule) -> Aid:
        if (key := (name, design, rule)) not in self._made:
            self._made[key] = make_aid(*key)
        return self._made[key]

    def _designs(self, name: str, only: str, reasons: list[str]) -> Iterator[tuple[str, Gate]]:
        """From each level, the rival that reads the training rows best."""
        for level in AIDS[name]:
            rivals = []
            for design in (design for design in level if only in ("", design)):
                try:
                    aid = self._aid(name, design, self.rule)
                except Unsuitable as reason:
                    reasons.insert(0, str(reason))
                    continue
                cost, gate = self._reading_cost(aid)
                # Three parallel scales take one move, so they win whenever they pass.
                simplest = gate.passed and isinstance(aid, Straightedge) and len(aid.scales) == 2
                rivals.append((round(cost, 6), design, gate))
                if simplest:
                    break
            if rivals:
                yield min(rivals, key=lambda rival: rival[0])[1:]

    def _reading_cost(self, aid: Aid) -> tuple[float, Gate]:
        rule = self.rule
        animals = self.trial.train.animals if self.trial else spread(rule)
        read, exact = aid.read(animals), rule.estimate(animals, exact=True)
        if not self.trial:
            # Near zero any slip is a large share, so a tenth of the span stands in for the value there.
            stray = 100 * float(np.max(np.abs(read - exact) / np.maximum(np.abs(exact), np.ptp(exact) / 10)))
            limit = UNCHECKED_READING * self.tolerance
            return stray, Gate(
                "reading", stray <= limit, f"{stray:.2f}% off the formula", f"at most {plain(limit)}%"
            )
        actual, link = self.trial.train.actual, rule.printed.link
        # Arithmetic noise in a perfect fit is no loss at all.
        noise = rule.loss(exact * (1 + 1e-5), exact, link)
        excess = gates.loss_excess(
            rule.loss(actual, read, link) + noise, rule.loss(actual, exact, link) + noise
        )
        return float(np.nan_to_num(excess, nan=np.inf)), gates.rounding_gate(excess)

    def _result(self, name: str, design: str, rounding: Gate) -> AidResult:
        aid = self._aid(name, design, self.rule)
        checks = [rounding, Gate("sense", not self.nonsense, self.nonsense or "sound", "finite, no wiggle")]
        if isinstance(aid, Steps):
            checks.append(self._calculators(aid))
        score = folded = holds_at = None
        stresses = {}
        if self.trial:
            judged, out_of_fold = self.trial.readings(self.reader(name, design))
            score, folded = self._score(judged), self._score(out_of_fold) if out_of_fold else None
            checks[:0] = gates.accuracy_gates(
                score, self.rule.loss.danger, self.share, f"{plain(self.tolerance)}%"
            )
            holds_at = gates.tolerance_that_holds(
                judged[0].actual, judged[1], self.rule.loss, self.share, judged[0]
            )
            for stress, careless in careless_readings(aid, self.rule).items():
                stressed = self._score(self.trial.judged(self.reader(name, design, careless)))
                stresses[stress] = round(stressed.share, 1)
        failed = [str(gate) for gate in checks if not gate.passed]
        return AidResult(
            passed=not failed,
            design=design,
            reason="; ".join(failed),
            gates=tuple(checks),
            score=score,
            cross_validated=folded,
            accuracy=printed_accuracy(score, folded),
            holds_at=holds_at,
            stresses=stresses,
            readings=readings_fingerprint(aid, self.rule),
        )

    def _score(self, judged: tuple[Dataset, Floats]) -> Score:
        return gates.score_estimates(judged[0].actual, judged[1], self.tolerance, judged[0])

    def _calculators(self, steps: Steps) -> Gate:
        samples = [spread(self.rule), *([self.trial.dataset.animals] if self.trial else [])]
        differ = sum(int((steps.read(a) != steps.read(a, precedence=True)).sum()) for a in samples)
        figure = f"{differ} answers differ or overflow" if differ else "both kinds agree"
        return Gate("calculators", not differ, figure, "one 8-digit answer")
