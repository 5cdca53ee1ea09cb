"""Which measures, which form, which adjustments and which tick boxes. It sees training rows only."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import (
    MOST_LOST,
    MOST_LOST_TO_OPTIONAL,
    count_animals_needed,
    find_rare_levels,
    quantities,
)
from fieldcard.fit.descent import Unfit
from fieldcard.fit.selection.candidates import Candidate, CandidateScores
from fieldcard.fit.selection.forms import LINKS, LOGGED, make_curve
from fieldcard.fit.selection.level_groups import make_finest_groups
from fieldcard.fit.selection.merge_levels import merge_levels
from fieldcard.fit.selection.stated_groups import effects_from_spec
from fieldcard.fit.terms import Curve, Effects, Shape
from fieldcard.rule import Ints, Measure
from fieldcard.spec.columns import AdjustSpec
from fieldcard.spec.schema import MOST_MEASURES, Spec

# Enough rows to rank any two forms that differ enough to matter. Rare levels need more.
FORM_ROWS = 3_000
LEVEL_ROWS = 20_000
ROWS_A_LEVEL = 30
# What each measure's curve may be swapped for in a four-function rule, as a form and a degree.
_SWAPS = (("linear", 1), ("polynomial", 2), ("polynomial", 3), ("spline", 1), ("spline", 2))


def rank_candidates(spec: Spec, train: Dataset) -> list[Candidate]:
    """Every shape that was tried, with the best sensible one first."""
    contest = CandidateScores(_sample(train, FORM_ROWS), spec.model.scoring)
    chooser = _Chooser(spec, train, contest, _sample_levels(spec, train))
    usable = {index: part for index, part in enumerate(spec.adjust) if not _too_thin(part, train)}
    groupings = [effects_from_spec(spec, index, train) for index, part in usable.items() if part.groups]
    free = {part.column for part in usable.values() if not part.groups}
    if free:
        # Boxes and form each depend on the other, so start from a form that is about right.
        pilot = replace(chooser, contest=CandidateScores(contest.rows, contest.loss)).pilot(groupings)
        groupings = list(chooser.boxed(pilot, free).groupings)
    chooser.forms(groupings)
    chooser.drop_adjustments()
    chooser.forms(contest.ranking()[0].shape.groupings)
    return contest.ranking()


@dataclass(frozen=True)
class _Chooser:
    spec: Spec
    train: Dataset
    contest: CandidateScores
    level_rows: Dataset

    def pilot(self, groupings: Sequence[Effects]) -> Shape:
        return self.contest.best(self._selected(form, groupings) for form in self._families()[:2])

    def forms(self, groupings: Sequence[Effects]) -> None:
        bests = [self._selected(form, groupings) for form in self._families()]
        if self.spec.model.form != "auto":
            return
        measures = self._measures(self.contest.best(bests))
        for form in ("linear", "power", "exponential", "root-log"):
            if self._possible(form, measures):
                bests.append(self._shape(form, measures, groupings))
        self.contest.best(bests)
        shape = self.contest.best(shape for shape in bests if shape.link == "identity")
        for index in range(len(shape.curves)):
            shape = self.contest.best([shape, *self._swapped(shape, index)])

    def boxed(self, shape: Shape, columns: set[str]) -> Shape:
        """Merge these columns' levels afresh. A single box is kept only to shut out the other levels."""
        rows = self.level_rows
        parts = {part.column: part for part in self.spec.adjust}
        free = [index for index, part in enumerate(self.spec.adjust) if part.column in columns]
        partitions = [make_finest_groups(self.spec, index, rows) for index in free]
        lone = [p.grouping(self.spec, rows) for p in partitions if len(p.members) == 1]
        lone = [g for g in lone if (g.group_of_level < 0).any() and not parts[g.column].optional]
        partitions = [partition for partition in partitions if len(partition.members) > 1]
        fixed = replace(shape, groupings=(*(g for g in shape.groupings if parts[g.column].groups), *lone))
        with suppress(Unfit):  # the contest will meet the same fault, and report it
            found = [
                *fixed.groupings,
                *(merge_levels(self.spec, fixed, partitions, rows) if partitions else ()),
            ]
            return replace(shape, groupings=tuple(sorted(found, key=lambda g: list(parts).index(g.column))))
        return replace(
            fixed, groupings=(*fixed.groupings, *(p.grouping(self.spec, rows) for p in partitions))
        )

    def drop_adjustments(self) -> None:
        """Drop the least useful, again and again. The rest get new boxes, as they may now say more."""
        optional = {part.column for part in self.spec.adjust if part.optional}
        shape, before = self.contest.ranking()[0].shape, None
        shape = self.contest.best([shape, self._without(shape, None)])
        while shape != before:
            before = shape
            fewer = [self._without(shape, g.column) for g in shape.groupings if g.column in optional]
            shape = self.contest.best([shape, *fewer])

    def _without(self, shape: Shape, column: str | None) -> Shape:
        kept = tuple(grouping for grouping in shape.groupings if grouping.column != column)
        free = {g.column for g in kept} & {part.column for part in self.spec.adjust if not part.groups}
        return self.boxed(replace(shape, groupings=kept), free)

    def _families(self) -> list[str]:
        """The forms in which sets of measures are compared."""
        form = self.spec.model.form
        if form != "auto":
            return [form]
        return [f for f in ("linear", "power", "polynomial") if self._possible(f, self._required())]

    def _selected(self, form: str, groupings: Sequence[Effects]) -> Shape:
        """Add the most useful optional measure, again and again, and keep the best set along the way."""
        chosen = self._required()
        path = [self._shape(form, chosen, groupings)] if chosen else []
        while len(chosen) < MOST_MEASURES and (spare := [m for m in self.train.measures if m not in chosen]):
            larger = ([m for m in self.train.measures if m in (*chosen, extra)] for extra in spare)
            path.append(self.contest.best(self._shape(form, measures, groupings) for measures in larger))
            chosen = self._measures(path[-1])
        return self.contest.best(path)

    def _swapped(self, shape: Shape, index: int) -> Iterator[Shape]:
        measure = self._measures(shape)[index]
        for form, degree in _SWAPS:
            curves = list(shape.curves)
            curves[index] = self._curve(form, measure, degree)
            yield replace(shape, curves=tuple(curves))

    def _shape(self, form: str, measures: Sequence[Measure], groupings: Sequence[Effects]) -> Shape:
        link = LINKS[form]
        adjust = self.spec.model.adjust or ("multiply" if link == "log" else "add")
        return Shape(link, tuple(self._curve(form, m) for m in measures), tuple(groupings), adjust)

    def _curve(self, form: str, measure: Measure, degree: int | None = None) -> Curve:
        return make_curve(form, measure, self.spec, self.train, degree)

    def _possible(self, form: str, measures: Sequence[Measure]) -> bool:
        logs = form not in LOGGED or all(measure.low > 0 for measure in measures)
        return logs and (LINKS[form] == "identity" or self.train.target.positive)

    def _required(self) -> list[Measure]:
        return [
            m for m, part in zip(self.train.measures, self.spec.measure, strict=True) if not part.optional
        ]

    def _measures(self, shape: Shape) -> list[Measure]:
        return [m for m in self.train.measures if any(c.column == m.column for c in shape.curves)]


def _too_thin(part: AdjustSpec, train: Dataset) -> bool:
    """Say whether too many animals have a level too rare to judge for the adjustment to be of use."""
    least, most = (count_animals_needed(train), MOST_LOST_TO_OPTIONAL) if part.optional else (2, MOST_LOST)
    return bool(find_rare_levels(part, train, least)[train.animals.levels[part.column].codes].mean() > most)


def _sample(rows: Dataset, size: int) -> Dataset:
    return rows if len(rows) <= size else rows.take(np.sort(_shuffle(rows)[:size]))


def _sample_levels(spec: Spec, rows: Dataset) -> Dataset:
    """Take a sample that has rows of every named level, since a level with none gets no box."""
    if len(rows) <= LEVEL_ROWS:
        return rows
    order = _shuffle(rows)
    taken = [order[:LEVEL_ROWS]]
    for part in spec.adjust:
        levels = rows.animals.levels[part.column]
        if quantities(part, levels) is None and not _too_thin(part, rows):
            short = np.bincount(levels.codes[taken[0]], minlength=len(levels.names)) < ROWS_A_LEVEL
            spare = order[short[levels.codes[order]]]
            spare = spare[np.argsort(levels.codes[spare], kind="stable")]
            codes = levels.codes[spare]
            taken.append(spare[np.arange(len(spare)) - np.searchsorted(codes, codes) < ROWS_A_LEVEL])
    return rows.take(np.unique(np.concatenate(taken)))


def _shuffle(rows: Dataset) -> Ints:
    return np.random.RandomState(0).permutation(len(rows))
