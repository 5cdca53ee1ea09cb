"""Choose the measures, the form, the adjustments and their groups, from the training rows alone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters import rare_levels
from fieldcard.fit.input_checks import MAX_DEGREE
from fieldcard.fit.minimise import Unfit
from fieldcard.fit.selection.candidates import Candidate, CandidateScores
from fieldcard.fit.selection.draft_groups import draft_groups
from fieldcard.fit.selection.merge_levels import merge_levels
from fieldcard.fit.selection.stated_groups import make_stated_grouping
from fieldcard.fit.terms import Grouping, Shape, make_curve
from fieldcard.rule import Ints, Measure
from fieldcard.rule.forms import FORMS
from fieldcard.spec import Spec
from fieldcard.spec.columns import AdjustSpec
from fieldcard.spec.schema import MOST_MEASURES

# Enough rows to rank any two forms that differ enough to matter. Rare levels need more.
FORM_ROWS = 3_000
LEVEL_ROWS = 20_000
ROWS_A_LEVEL = 30
ROWS_A_DEGREE = 50  # of a log-polynomial, whose ends would otherwise rest on a few animals
# What each measure's curve may be swapped for in a four-function rule, as a form and a degree.
_SWAPS = (("linear", 1), ("polynomial", 2), ("polynomial", 3), ("spline", 1), ("spline", 2))


def rank_candidates(spec: Spec, train: Dataset) -> list[Candidate]:
    """Return every shape that was tried, with the best sensible one first."""
    shuffled = np.random.RandomState(0).permutation(len(train))
    sample = train if len(train) <= FORM_ROWS else train.take(np.sort(shuffled[:FORM_ROWS]))
    scores = CandidateScores(sample, spec.loss)
    chooser = _Chooser(spec, train, scores, _sample_levels(spec, train, shuffled))
    usable = {i: part for i, part in enumerate(spec.adjust) if not _is_too_thin(part, train)}
    groupings = [make_stated_grouping(spec, i, train) for i, part in usable.items() if part.groups]
    free = {part.column for part in usable.values() if not part.groups}
    if free:
        # Groups and form each depend on the other, so start from a form that is about right.
        unlisted = replace(chooser, scores=CandidateScores(scores.rows, scores.loss))
        rough = (unlisted.select_measures(form, groupings) for form in unlisted.list_base_forms()[:2])
        groupings = list(chooser.regroup(unlisted.scores.pick_best(rough), free).groupings)
    chooser.try_forms(groupings)
    chooser.drop_adjustments()
    chooser.try_forms(scores.rank()[0].shape.groupings)
    return scores.rank()


@dataclass(frozen=True)
class _Chooser:
    """The chooser proposes shapes, all of which `scores` keeps."""

    spec: Spec
    train: Dataset
    scores: CandidateScores
    level_rows: Dataset  # the sample on which groups and degrees are found

    def try_forms(self, groupings: Sequence[Grouping]) -> None:
        """Choose the measures, try each simple form on them, and then try other curves for each one."""
        bests = [self.select_measures(form, groupings) for form in self.list_base_forms()]
        if self.spec.model.form != "auto":
            return
        measures = self._list_measures(self.scores.pick_best(bests))
        for form, parts in FORMS.items():
            if parts.curve in ("line", "log") and self._is_possible(form, measures):
                bests.append(self._make_shape(form, measures, groupings))
        self.scores.pick_best(bests)
        self._swap_curves(self.scores.pick_best(s for s in bests if s.link == "identity"), _SWAPS)
        if self._is_possible("log-polynomial", measures):
            self._try_log_curves(measures, groupings)

    def _try_log_curves(self, measures: Sequence[Measure], groupings: Sequence[Grouping]) -> None:
        """Choose each measure's degree, if two trial fits show that it is worth a search."""
        form, degrees = "log-polynomial", range(1, min(len(self.train) // ROWS_A_DEGREE, MAX_DEGREE) + 1)
        # A curve with two bends may gain nothing from the second degree.
        trials = [degree for degree in degrees[1:] if degree in (2, min(4, len(degrees)))]
        starts = [self._make_shape(form, measures, groupings, degree) for degree in trials]
        if not any(map(self.scores.could_win, starts)):
            return
        # Degrees differ by as little as boxes do, so they too are chosen on the larger sample.
        is_whole = len(self.train) <= FORM_ROWS
        scores = self.scores if is_whole else CandidateScores(self.level_rows, self.scores.loss)
        chooser = replace(self, scores=scores)
        shape = chooser.scores.pick_best(starts)
        for _ in range(2):  # one measure's best degree depends on the others'
            shape = chooser._swap_curves(shape, [(form, degree) for degree in degrees])
        self.scores.pick_best([chooser.scores.rank()[0].shape])

    def _swap_curves(self, shape: Shape, choices: Sequence[tuple[str, int]]) -> Shape:
        for index, measure in enumerate(self._list_measures(shape)):
            before, after = shape.curves[:index], shape.curves[index + 1 :]
            swaps = (make_curve(form, measure, self.spec, self.train, degree) for form, degree in choices)
            others = [replace(shape, curves=(*before, curve, *after)) for curve in swaps]
            shape = self.scores.pick_best([shape, *others])
        return shape

    def regroup(self, shape: Shape, columns: set[str]) -> Shape:
        """Merge these columns' levels afresh. A single group is kept only to shut out the other levels."""
        rows, parts = self.level_rows, {part.column: part for part in self.spec.adjust}
        drafts = [draft_groups(self.spec, i, rows) for i, column in enumerate(parts) if column in columns]
        lone = [draft.to_grouping() for draft in drafts if len(draft.members) == 1]
        lone = [g for g in lone if (g.group_of_level < 0).any() and not parts[g.column].optional]
        drafts = [draft for draft in drafts if len(draft.members) > 1]
        fixed = replace(shape, groupings=(*(g for g in shape.groupings if parts[g.column].groups), *lone))
        with suppress(Unfit):  # scoring will meet the same fault, and report it
            merged = merge_levels(fixed, drafts, rows, self.scores.loss) if drafts else []
            in_order = sorted([*fixed.groupings, *merged], key=lambda g: list(parts).index(g.column))
            return replace(shape, groupings=tuple(in_order))
        return replace(fixed, groupings=(*fixed.groupings, *(draft.to_grouping() for draft in drafts)))

    def drop_adjustments(self) -> None:
        """Drop the least useful optional adjustment in turn, and regroup the levels of those that stay."""
        optional = {part.column for part in self.spec.adjust if part.optional}
        shape, before = self.scores.rank()[0].shape, None
        shape = self.scores.pick_best([shape, self._drop_adjustment(shape, None)])
        while shape != before:
            before = shape
            fewer = [self._drop_adjustment(shape, g.column) for g in shape.groupings if g.column in optional]
            shape = self.scores.pick_best([shape, *fewer])

    def _drop_adjustment(self, shape: Shape, column: str | None) -> Shape:
        kept = tuple(grouping for grouping in shape.groupings if grouping.column != column)
        free = {g.column for g in kept} & {part.column for part in self.spec.adjust if not part.groups}
        return self.regroup(replace(shape, groupings=kept), free)

    def list_base_forms(self) -> list[str]:
        """List the forms in which sets of measures are compared."""
        form = self.spec.model.form
        if form != "auto":
            return [form]
        return [f for f in ("linear", "power", "polynomial") if self._is_possible(f, self._list_required())]

    def select_measures(self, form: str, groupings: Sequence[Grouping]) -> Shape:
        """Add the most useful optional measure, again and again, and keep the best set along the way."""
        chosen = self._list_required()
        path = [self._make_shape(form, chosen, groupings)] if chosen else []
        while len(chosen) < MOST_MEASURES and (spare := [m for m in self.train.measures if m not in chosen]):
            larger = ([m for m in self.train.measures if m in (*chosen, extra)] for extra in spare)
            path.append(self.scores.pick_best(self._make_shape(form, each, groupings) for each in larger))
            chosen = self._list_measures(path[-1])
        return self.scores.pick_best(path)

    def _make_shape(
        self, form: str, measures: Sequence[Measure], groupings: Sequence[Grouping], degree: int | None = None
    ) -> Shape:
        link = FORMS[form].link
        adjust = self.spec.model.adjust or ("multiply" if link == "log" else "add")
        curves = tuple(make_curve(form, measure, self.spec, self.train, degree) for measure in measures)
        return Shape(link, curves, tuple(groupings), adjust)

    def _is_possible(self, form: str, measures: Sequence[Measure]) -> bool:
        logs = not FORMS[form].logs_measures or all(measure.low > 0 for measure in measures)
        positive = self.train.actual.min() > 0 if self.spec.loss.absolute else self.train.target.positive
        return logs and (FORMS[form].link == "identity" or bool(positive))

    def _list_required(self) -> list[Measure]:
        pairs = zip(self.train.measures, self.spec.measure, strict=True)
        return [measure for measure, part in pairs if not part.optional]

    def _list_measures(self, shape: Shape) -> list[Measure]:
        return [m for m in self.train.measures if any(c.column == m.column for c in shape.curves)]


def _is_too_thin(part: AdjustSpec, train: Dataset) -> bool:
    """Say whether too many animals have a level too rare to judge for the adjustment to be of use."""
    least = rare_levels.count_animals_needed(train) if part.optional else 2
    rare = rare_levels.find_rare_levels(part, train, least)[train.animals.levels[part.column].codes]
    return bool(rare.mean() > (rare_levels.MOST_LOST_TO_OPTIONAL if part.optional else rare_levels.MOST_LOST))


def _sample_levels(spec: Spec, rows: Dataset, shuffled: Ints) -> Dataset:
    """Take a sample that has rows of every named level, since a level with none gets no group."""
    if len(rows) <= LEVEL_ROWS:
        return rows
    taken = [shuffled[:LEVEL_ROWS]]
    for part in spec.adjust:
        levels = rows.animals.levels[part.column]
        if rare_levels.quantities(part, levels) is None and not _is_too_thin(part, rows):
            short = np.bincount(levels.codes[taken[0]], minlength=len(levels.names)) < ROWS_A_LEVEL
            spare = shuffled[short[levels.codes[shuffled]]]
            spare = spare[np.argsort(levels.codes[spare], kind="stable")]
            codes = levels.codes[spare]
            taken.append(spare[np.arange(len(spare)) - np.searchsorted(codes, codes) < ROWS_A_LEVEL])
    return rows.take(np.unique(np.concatenate(taken)))
