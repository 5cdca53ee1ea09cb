"""Foresee, without drawing them, which of a rule's charts could not be read closely enough."""

from collections.abc import Sequence

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.rule import Ints, Rule

CHART_LENGTHS = (104, 190)  # mm of scale on the pocket card and on the page
WORST_READING = 0.65  # mm that the worst reading strays along the answer's scale
USUAL_TOLERANCE = 0.1  # stands in for the spec's, which has no say in a fit


@np.errstate(all="ignore")
def count_lost_charts(rule: Rule, rows: Dataset, groups: Sequence[Ints]) -> int:
    """Count the charts on which some row's reading could stray beyond a tolerance that suits the rule.

    A chart's answers are evenly spaced in the total, so under a plain sum the smallest animals suffer most.
    A lone measure's ruler is spaced by the measure instead, and the form makes no difference to it.
    """
    if len(rule.measures) < 2 or rule.loss.absolute or not (rule.target.positive and rule.splits):
        return 0
    split = rule.split
    totals = split.total([rows.animals.measures[column] for column in rule.ranges])
    slips = np.ptp(split.totals) * WORST_READING / np.array([np.inf, *CHART_LENGTHS])
    answers = rule.printed.adjusted(split.result(totals + slips[:, None]), groups)
    worst = np.abs(answers[1:] / answers[0] - 1).max(axis=1)
    if not (worst > USUAL_TOLERANCE).any():
        return 0
    # A rule that often misses by more than the usual tolerance will be given a wider one.
    tolerance = max(USUAL_TOLERANCE, np.percentile(np.abs(rows.actual / answers[0] - 1), 90))
    return int((worst > tolerance).sum())
