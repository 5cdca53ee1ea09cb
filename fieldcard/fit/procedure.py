"""The whole fitting stage: choose, fit, round."""

from dataclasses import replace

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.wild_rows import find_wild_rows, name_wild_rows
from fieldcard.errors import InputError
from fieldcard.fit.build_rule import build_fitted_rule
from fieldcard.fit.descent import Unfit
from fieldcard.fit.direction import with_direction
from fieldcard.fit.input_checks import check_model, check_rows
from fieldcard.fit.published import apply_formula
from fieldcard.fit.recalibration import recalibrate_rule
from fieldcard.fit.rounding.search import round_rule
from fieldcard.fit.selection.candidates import Candidate, list_tried
from fieldcard.fit.selection.search import rank_candidates
from fieldcard.fit.sense import find_fit_problem
from fieldcard.fit.solving import solve
from fieldcard.rule import Rule
from fieldcard.rule.search import Rounding, Search, Tried
from fieldcard.spec.schema import Spec

MAX_FINALISTS = 6


def fit_rule(spec: Spec, train: Dataset, *, trade_off: bool = True) -> tuple[Rule, Search]:
    """If no candidate makes sense, the best one comes back all the same, for verification to refuse.

    Without `trade_off`, finer roundings than the chosen one are not sought. The rule is the same.
    """
    if not spec.model.formula:
        check_rows(spec, train)
    if not (spec.model.formula or spec.model.recalibrate):
        check_model(spec, train)
    wild = find_wild_rows(train)
    rows = train.take(np.flatnonzero(~wild)) if wild.any() else train
    rows = replace(rows, measures=tuple(with_direction(measure, spec) for measure in rows.measures))
    if spec.model.formula:
        rule, search = apply_formula(spec, rows)
    else:
        rule, search = (
            recalibrate_rule(spec, rows) if spec.model.recalibrate else _fitted(spec, rows, trade_off)
        )
    return rule, replace(search, notes=name_wild_rows(train, wild, "training"))


def _fitted(spec: Spec, train: Dataset, trade_off: bool) -> tuple[Rule, Search]:
    entries, loss = rank_candidates(spec, train), spec.model.scoring
    best: tuple[Rule, tuple[Rounding, ...], Candidate] | None = None
    for place, entry in enumerate(entries[:MAX_FINALISTS]):
        if best and entry.fault:
            break
        try:
            fit = solve(entry.shape, train, loss)
        except Unfit as reason:
            entries[place] = replace(entry, fault=f"it {reason}")
            continue
        rule, roundings, passed = round_rule(
            build_fitted_rule(fit, train, loss), fit, train, spec.model.rounding, trade_off=trade_off
        )
        if passed or not best:
            best = rule, roundings, entry
        if passed:
            break
        entries[place] = replace(
            entry, fault=find_fit_problem(rule, train) or "it needs numbers too long to key"
        )
    if not best:
        raise InputError(
            f"{spec.where('model')}: the {entries[0].shape.form} rule cannot be fitted: {entries[0].fault}."
            " Use a simpler form, fewer measures or fewer groups, or measure more animals."
        )
    rule, roundings, winner = best
    kept = {adjustment.column for adjustment in rule.adjustments}
    dropped = (
        Tried(f"adjusting for {part.column}", None, "left out: too few animals share its levels")
        for part in spec.adjust
        if not part.optional and part.column not in kept
    )
    return rule, Search((*list_tried(entries, winner), *dropped), roundings)


def refit_rule(spec: Spec, rows: Dataset) -> Rule:
    """Repeat the whole procedure for one fold of a cross-validation."""
    return fit_rule(spec, rows, trade_off=False)[0]
