"""Make one tick box of neighbours that came out with the same printed number."""

from dataclasses import replace

import numpy as np

from fieldcard.fit.terms import EXACT_DIGITS
from fieldcard.rule import Animals, Rule
from fieldcard.rule.digits import significant


def merge_equal_boxes(rule: Rule, train: Animals | None) -> Rule:
    """Return a rule that gives every animal the same printed estimate, with as few boxes as that takes.

    A merged box's exact effect is the mean over its training animals, which is what a fit would give it.
    """
    adjustments, printed, exact = [], [], []
    for adjustment, shown, fitted in zip(
        rule.adjustments, rule.printed.effects, rule.exact.effects, strict=True
    ):
        merged, runs = adjustment.merge_neighbours(shown)
        groups = adjustment.group_of(train.levels[adjustment.column]) if train else np.array([], np.intp)
        counts = np.bincount(groups[groups >= 0], minlength=len(shown)) + 1e-9
        means = (float(np.average(np.take(fitted, run), weights=counts[run])) for run in runs)
        adjustments.append(merged)
        printed.append(tuple(shown[run[0]] for run in runs))
        exact.append(fitted if merged == adjustment else tuple(significant(m, EXACT_DIGITS) for m in means))
    return replace(
        rule,
        adjustments=tuple(adjustments),
        printed=replace(rule.printed, effects=tuple(printed)),
        exact=replace(rule.exact, effects=tuple(exact)),
    )
