"""The same-band gate: whether an aid leads every animal to the dose band that the calculator steps give."""

from math import ceil

import numpy as np

from fieldcard.aids.aid import Aid, BandedAid, Unsuitable, read_by_band
from fieldcard.aids.marks import list_fine_marks, list_marks, make_every_animal
from fieldcard.aids.registry import AID_KINDS, make_aid
from fieldcard.aids.sample_animals import sample_between_marks
from fieldcard.aids.steps.steps import Steps
from fieldcard.aids.tape import TAPE
from fieldcard.aids.tape.weigh_tape import Tape
from fieldcard.rule import Animals, Floats, Mask, Rule
from fieldcard.verify.record import Gate

ON_THE_LINE = 1e-5  # of a weight: a spot this near the line between two drawn bands touches both
TRIED = 10_000  # made-up animals in each sample
SLACK = 1.15  # a sample can stop short of the very worst reading


def apply_same_band_gate(kind: str, design: str, rule: Rule) -> Gate | None:
    """Try every box at every mark, and for a single measure at every tenth between the marks too.

    A chart, or a tape that leaves a sum, has no such gate. Its page states a margin instead.
    """
    if not (rule.doses and (AID_KINDS[kind].follows_bands or kind == TAPE.id)):
        return None
    try:
        aid = make_aid(kind, design, rule)
        if isinstance(aid, Tape) and aid.plan.summed:
            return None
        marks = [list_marks(m, m.step) if rule.measures[1:] else list_fine_marks(m) for m in rule.measures]
        animals = make_every_animal(rule, marks)
    except Unsuitable as reason:
        return Gate("same band", False, str(reason), "every reading checked")
    found, true = read_by_band(aid, animals), Steps.of(rule).read(animals)
    differs = _find_other_bands(rule, animals, found, true)
    if isinstance(aid, BandedAid):
        differs &= ~np.isclose(found, true, rtol=ON_THE_LINE, atol=0)
    figure = f"{differs.sum():,} of {len(animals):,} readings give another band than the steps"
    return Gate("same band", not differs.any(), figure, "none")


def find_band_margin(aid: Aid, rule: Rule) -> int:
    """Return the whole percent from a band's edge beyond which a reading surely has the steps' band."""
    steps, worst = Steps.of(rule), 0.0
    for animals in sample_between_marks(rule, TRIED):
        true = steps.read(animals)
        for found in (aid.read(animals), read_by_band(aid, animals)):
            differs = _find_other_bands(rule, animals, found, true)
            worst = np.abs(found[differs] / true[differs] - 1).max(initial=worst)
    return max(1, ceil(100 * SLACK * worst))


def _find_other_bands(rule: Rule, animals: Animals, found: Floats, true: Floats) -> Mask:
    """Mark the likely animals whose two estimates are in different bands. A missing estimate is safe."""
    assert rule.doses
    differs = rule.doses.find_bands(found) != rule.doses.find_bands(true)
    return np.asarray(differs & np.isfinite(found) & (true > 0) & ~rule.unlikely(animals))
