"""Round more finely where coarse numbers would cost the card a chart or its table."""

from contextlib import suppress

from fieldcard.aids.aid import Unsuitable
from fieldcard.aids.kind import AidKind
from fieldcard.aids.registry import AID_KINDS
from fieldcard.dataset.dataset import Dataset
from fieldcard.fit.procedure import fit_rule
from fieldcard.fit.rounding.search import ALLOWANCE
from fieldcard.rule import Rule
from fieldcard.rule.search_record import SearchRecord
from fieldcard.spec import Spec
from fieldcard.verify.gates.accuracy import ROUNDING_EXCESS
from fieldcard.verify.gates.reading import ReadingTest


def fit_for_paper(spec: Spec, train: Dataset) -> tuple[Spec, Rule, SearchRecord]:
    """Fit a rule, rounded more finely if that saves an aid. Return the spec that gives it, too."""
    rule, search = fit_rule(spec, train)
    coarse = any(rounding.chosen and rounding.excess > ALLOWANCE["finer"] for rounding in search.roundings)
    if spec.model.rounding == "standard" and coarse and (lost := _unreadable(rule, train)):
        finer = spec.model_copy(update={"model": spec.model.model_copy(update={"rounding": "finer"})})
        finer_rule, finer_search = fit_rule(finer, train)
        if _unreadable(finer_rule, train) < lost:
            return finer, finer_rule, finer_search
    return spec, rule, search


def _unreadable(rule: Rule, train: Dataset) -> int:
    """Count the aids that add too much loss in every design. The tolerance has no say in a fit."""
    test = ReadingTest(rule, train)

    def is_readable(kind: AidKind) -> bool:
        for make in (make for rivals in kind.designs for make in rivals.values()):
            with suppress(Unsuitable):
                if test.rounding_excess(make(rule)) <= ROUNDING_EXCESS:
                    return True
        return False

    return sum(not is_readable(kind) for kind in AID_KINDS.values() if kind.guards_rounding)
