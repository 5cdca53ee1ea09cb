"""Fit a rule: set wild rows aside, choose a shape, solve it, round it and merge equal tick boxes."""

from dataclasses import replace
from functools import partial

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.wild_rows import find_wild_rows, name_wild_rows
from fieldcard.errors import InputError
from fieldcard.fit.directions import with_direction
from fieldcard.fit.formula_choice import choose_formula_or_fit
from fieldcard.fit.input_checks import check_inputs
from fieldcard.fit.minimise import Unfit
from fieldcard.fit.published import apply_formula
from fieldcard.fit.recalibration import recalibrate_rule
from fieldcard.fit.rounding.search import round_rule
from fieldcard.fit.selection.candidates import Candidate, list_tried
from fieldcard.fit.selection.search import rank_candidates
from fieldcard.fit.sense import find_fit_problem
from fieldcard.fit.solving import solve
from fieldcard.fit.terms import EXACT_DIGITS
from fieldcard.rule import Animals, Rule
from fieldcard.rule.digits import significant
from fieldcard.rule.search_record import SearchRecord, Tried
from fieldcard.spec import Spec

MAX_FINALISTS = 6


def fit_rule(spec: Spec, train: Dataset, *, trade_off: bool = True) -> tuple[Rule, SearchRecord]:
    """Return the spec's rule for these rows, and the record of what was tried.

    If no candidate makes sense, the best one comes back all the same, for verification to refuse.
    Without `trade_off`, finer roundings than the chosen one are not sought. The rule is the same.
    """
    if not spec.model.formula:
        check_inputs(spec, train)
    wild = find_wild_rows(train)
    rows = replace(train.take(~wild), measures=tuple(with_direction(each, spec) for each in train.measures))
    if spec.loss.absolute:
        rows = replace(rows, target=replace(rows.target, positive=rows.target.is_weight))
    if spec.model.formula:
        rule, search = apply_formula(spec, rows)
    elif spec.model.recalibrate:
        rule, search = recalibrate_rule(spec, rows)
    elif rivals := [(index, each) for index, each in enumerate(spec.compare) if each.rescale]:
        fit, refit = (partial(_choose_rule, spec, trade_off=each) for each in (trade_off, False))
        rule, search = choose_formula_or_fit(spec, *rivals[0], rows, fit, refit)
    else:
        rule, search = _choose_rule(spec, rows, trade_off)
    return rule, replace(search, notes=name_wild_rows(train, wild, "training"))


def _choose_rule(spec: Spec, train: Dataset, trade_off: bool) -> tuple[Rule, SearchRecord]:
    """Fit the best candidates to all the rows in turn, until one has rounded numbers that pass."""
    candidates, loss = rank_candidates(spec, train), spec.loss
    best: tuple[Rule, SearchRecord, Candidate] | None = None
    for place, candidate in enumerate(candidates[:MAX_FINALISTS]):
        if best and candidate.fault:
            break
        try:
            fit = solve(candidate.shape, train, loss)
        except Unfit as reason:
            candidates[place] = replace(candidate, fault=f"it {reason}")
            continue
        exact = fit.build_rule(train, loss)
        rule, search, passed = round_rule(exact, fit, train, spec.model.rounding, trade_off=trade_off)
        if passed or not best:
            best = rule, search, candidate
        if passed:
            break
        fault = find_fit_problem(rule, train) or "it needs numbers too long to key"
        candidates[place] = replace(candidate, fault=fault)
    if not best:
        cause = f"the {candidates[0].shape.form} rule cannot be fitted: {candidates[0].fault}."
        cure = "Use a simpler form, fewer measures or fewer groups, or measure more animals."
        raise InputError.of("no fit", cause, cure, spec.where("model"))
    rule, search, winner = best
    kept = {adjustment.column for adjustment in rule.adjustments}
    dropped = (
        Tried(f"adjusting for {part.column}", None, "left out: too few animals share its levels")
        for part in spec.adjust
        if not part.optional and part.column not in kept
    )
    return rule, replace(search, tried=(*list_tried(candidates, winner), *dropped))


def refit_rule(spec: Spec, rows: Dataset) -> Rule:
    """Repeat the whole procedure for one fold of a cross-validation."""
    return merge_equal_boxes(fit_rule(spec, rows, trade_off=False)[0], rows.animals)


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
