"""Accuracy by size and by level, where a rule that is good on the whole may still be weak."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from fieldcard.aids.graduation import round_steps
from fieldcard.dataset.model import Dataset
from fieldcard.dataset.table import clipped
from fieldcard.language.words import Words
from fieldcard.render.names import group_name, heading, level_name
from fieldcard.rule import Adjustment, Floats, Group, Ints, Rule, percent_error
from fieldcard.rule.digits import significant
from fieldcard.rule.levels import level_key
from fieldcard.spec import Spec
from fieldcard.spec.columns import AdjustSpec
from fieldcard.verify import gates
from fieldcard.verify.intervals import clearly_fails
from fieldcard.verify.record import Score, SystemResult

SIZE_BANDS = 5
FEWEST = 20  # rows that a size band should have
LONGEST_NAME = 36  # letters
MOST_LEVELS = 12  # past this, a column is shown by tick box, and only its weak levels by name


class Subgroup(NamedTuple):
    name: Markup
    score: Score


class Breakdown(NamedTuple):
    heading: Markup
    subgroups: list[Subgroup]


def breakdowns(
    spec: Spec, rule: Rule, result: SystemResult, rows: Dataset, estimates: Floats, words: Words
) -> list[Breakdown]:
    errors = percent_error(rows.actual, estimates)

    def scored(names: Sequence[Markup], codes: Ints) -> list[Subgroup]:
        order = np.argsort(codes, kind="stable")
        starts = np.searchsorted(codes[order], np.arange(len(names) + 1))
        return [
            Subgroup(name, gates.score(errors[order[start:stop]], -result.tolerance, result.tolerance))
            for name, (start, stop) in zip(names, pairwise(starts), strict=True)
            if stop > start
        ]

    def levels_of(part: AdjustSpec) -> Iterator[Subgroup]:
        levels = rows.animals.levels[part.column]
        adjustment = next((a for a in rule.adjustments if a.column == part.column), None)
        few = len(levels.names) <= MOST_LEVELS
        if adjustment and not few:
            boxes = [box_name(spec, words, adjustment, group) for group in adjustment.groups]
            yield from scored(boxes, adjustment.group_of(levels))
        # Each value of a numeric column is a level, and a row's own value must not be given away.
        if few or len(levels.names) <= len(rows) / 5:
            named = part.named
            names = [_short(level_name(words, named.get(level_key(name), name))) for name in levels.names]
            each = scored(names, levels.codes)
            boxed = {g.levels for g in adjustment.groups} if adjustment else set()
            alone = {name for name, level in zip(names, levels.names, strict=True) if (level,) in boxed}
            weak = (s for s in each if s.name not in alone and clearly_fails(s.score, danger, result.share))
            yield from each if few else sorted(weak, key=lambda s: s.score.share)[:MOST_LEVELS]

    danger, target = rule.loss.danger, rule.target
    title = words.text("{name}, as estimated").format(name=heading(spec, words, target.column, target.unit))
    found = [Breakdown(title, scored(*_size_bands(estimates, words)))]
    found += [Breakdown(heading(spec, words, a.column, a.unit), list(levels_of(a))) for a in spec.adjust]
    return [breakdown for breakdown in found if breakdown.subgroups]


def box_name(spec: Spec, words: Words, adjustment: Adjustment, group: Group) -> Markup:
    """As on the card, unless that is too long for a row of a table."""
    name = group_name(spec, words, adjustment, group)
    if len(name.striptags()) <= LONGEST_NAME or len(group.levels) < 2:
        return _short(name)
    first = _short(group_name(spec, words, adjustment, Group(group.levels[:1])))
    return words.text("{first} and {more} more").format(first=first, more=len(group.levels) - 1)


def _short(name: Markup) -> Markup:
    return Markup.escape(clipped(name.striptags()))


def _size_bands(estimates: Floats, words: Words) -> tuple[list[Markup], Ints]:
    """By the estimate, which is all that is known in the field. They hold about equal shares."""
    known = np.isfinite(estimates)
    count = int(np.clip(known.sum() // FEWEST, 2, SIZE_BANDS))
    cuts = np.quantile(estimates[known], np.linspace(0, 1, count + 1)).tolist() if known.any() else []
    rounded = set()
    for before, cut, after in zip(cuts, cuts[1:], cuts[2:], strict=False):
        if (room := significant(min(cut - before, after - cut), 6)) > 0:
            step = next(round_steps(room, room / 10))
            rounded.add(significant(round(round(cut / step, 6)) * step, 9))
    if not (edges := sorted(rounded)):
        return [], np.full(len(estimates), -1)
    digits = [words.digits(edge) for edge in edges]
    names = [f"<{digits[0]}", *(f"{a} – <{b}" for a, b in pairwise(digits)), f"≥{digits[-1]}"]
    bands = np.searchsorted(edges, estimates + np.abs(estimates) * 1e-9, side="right")
    return [Markup.escape(name) for name in names], np.where(known, bands, -1)
