"""The whole fitting stage: choose, fit, round."""

from msgspec.structs import replace

from fieldcard.dataset.model import Dataset
from fieldcard.fit.assembly import footprint, rule_of
from fieldcard.fit.forms import LINKS, curve
from fieldcard.fit.groups import given
from fieldcard.fit.rounding import rounded
from fieldcard.fit.shape import Shape
from fieldcard.fit.solving import solve
from fieldcard.rule import Rule
from fieldcard.rule.saved import Search
from fieldcard.spec.schema import Spec


def fit_rule(spec: Spec, train: Dataset) -> tuple[Rule, Search]:
    form = spec.model.form.replace("auto", "linear")
    link = LINKS[form]
    shape = Shape(
        link,
        tuple(curve(form, m, spec, train) for m in train.measures),
        tuple(given(spec, i, train) for i in range(len(spec.adjust))),
        spec.model.adjust or ("multiply" if link == "log" else "add"),
    )
    fit = solve(shape, train, spec.model.scoring)
    rule, roundings, _ = rounded(rule_of(fit, train, spec.model.scoring), fit, train, spec.model.rounding)
    return replace(rule, footprint=footprint(rule, train)), Search((), roundings)
