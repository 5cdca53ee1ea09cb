"""The entry to the fitting stage, which sets wild rows aside, chooses a shape, fits it and rounds it."""

from dataclasses import replace
from functools import partial

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.wild_rows import find_wild_rows, name_wild_rows
from fieldcard.errors import InputError
from fieldcard.fit.equal_boxes import merge_equal_boxes
from fieldcard.fit.formula_choice import choose_formula_or_fit
from fieldcard.fit.input_checks import check_inputs
from fieldcard.fit.minimise import Unfit
from fieldcard.fit.published import apply_formula
from fieldcard.fit.recalibration import recalibrate_rule
from fieldcard.fit.rounding.search import round_rule
from fieldcard.fit.selection.candidates import Candidate, list_tried
from fieldcard.fit.selection.search import rank_candidates
from fieldcard.fit.sense import find_fit_problem
from fieldcard.fit.settings import FitSettings, with_direction
from fieldcard.fit.solving import solve
from fieldcard.rule import Rule
from fieldcard.rule.search_record import SearchRecord, Tried
from fieldcard.spec.schema import Spec

MAX_FINALISTS = 6


def fit_rule(spec: Spec, train: Dataset, *, trade_off: bool = True) -> tuple[Rule, SearchRecord]:
    """Return the spec's rule for these rows, and the record of what was tried.

    If no candidate makes sense, the best one comes back all the same, for verification to refuse.
    Without `trade_off`, finer roundings than the chosen one are not sought. The rule is the same.
    """
    settings = FitSettings.from_spec(spec)
    if not settings.model.formula:
        check_inputs(settings, train)
    wild = find_wild_rows(train)
    rows = train.take(np.flatnonzero(~wild)) if wild.any() else train
    rows = replace(rows, measures=tuple(with_direction(measure, settings) for measure in rows.measures))
    if settings.loss.absolute:
        rows = replace(rows, target=replace(rows.target, positive=rows.target.is_weight))
    if settings.model.formula:
        rule, search = apply_formula(settings, rows)
    elif settings.model.recalibrate:
        rule, search = recalibrate_rule(settings, rows)
    elif rivals := [(index, each) for index, each in enumerate(spec.compare) if each.rescale]:
        fit, refit = (partial(_choose_rule, settings, trade_off=each) for each in (trade_off, False))
        rule, search = choose_formula_or_fit(settings, *rivals[0], rows, fit, refit)
    else:
        rule, search = _choose_rule(settings, rows, trade_off)
    return rule, replace(search, notes=name_wild_rows(train, wild, "training"))


def _choose_rule(settings: FitSettings, train: Dataset, trade_off: bool) -> tuple[Rule, SearchRecord]:
    """Fit the best candidates to all the rows in turn, until one has rounded numbers that pass."""
    candidates, loss = rank_candidates(settings, train), settings.loss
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
        rule, search, passed = round_rule(exact, fit, train, settings.model.rounding, trade_off=trade_off)
        if passed or not best:
            best = rule, search, candidate
        if passed:
            break
        fault = find_fit_problem(rule, train) or "it needs numbers too long to key"
        candidates[place] = replace(candidate, fault=fault)
    if not best:
        raise InputError(
            f"{settings.where('model')}: the {candidates[0].shape.form} rule cannot be fitted:"
            f" {candidates[0].fault}. Use a simpler form, fewer measures or fewer groups, or measure more"
            " animals."
        )
    rule, search, winner = best
    kept = {adjustment.column for adjustment in rule.adjustments}
    dropped = (
        Tried(f"adjusting for {part.column}", None, "left out: too few animals share its levels")
        for part in settings.adjust
        if not part.optional and part.column not in kept
    )
    return rule, replace(search, tried=(*list_tried(candidates, winner), *dropped))


def refit_rule(spec: Spec, rows: Dataset) -> Rule:
    """Repeat the whole procedure for one fold of a cross-validation."""
    return merge_equal_boxes(fit_rule(spec, rows, trade_off=False)[0], rows.animals)
