"""Round more finely where coarse numbers would cost the card a chart or its table."""

from fieldcard.dataset.model import Dataset
from fieldcard.fit import fit_rule
from fieldcard.fit.rounding import ALLOWANCE
from fieldcard.rule import Rule
from fieldcard.rule.search import Search
from fieldcard.spec import Spec
from fieldcard.verify.judge import Judge
from fieldcard.verify.trial import Trial

AIDS = ("pocket nomogram", "nomogram", "table")


def fit_for_paper(spec: Spec, train: Dataset) -> tuple[Spec, Rule, Search]:
    """The rule, and the spec that gives it. A rule and its aids share one rounding gate."""
    rule, search = fit_rule(spec, train)
    coarse = any(rounding.chosen and rounding.excess > ALLOWANCE["finer"] for rounding in search.roundings)
    if spec.model.rounding == "standard" and coarse and (lost := _unreadable(rule, train)):
        finer = spec.model_copy(update={"model": spec.model.model_copy(update={"rounding": "finer"})})
        finer_rule, finer_search = fit_rule(finer, train)
        if _unreadable(finer_rule, train) < lost:
            return finer, finer_rule, finer_search
    return spec, rule, search


def _unreadable(rule: Rule, train: Dataset) -> int:
    judge = Judge(rule, Trial(rule, train, train, None, ()), tolerance=0, share=0, nonsense=None)
    return sum(not judge.can_be_read(name) for name in AIDS)
