"""Choose between a fit and a published formula with one fitted number, from the training rows alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.split import make_folds
from fieldcard.errors import InputError
from fieldcard.fit.minimise import Unfit
from fieldcard.fit.published import apply_formula
from fieldcard.fit.recalibration import rescale_rule
from fieldcard.rule import Floats, Origin, Rule
from fieldcard.rule.digits import plain, significant
from fieldcard.rule.search_record import SearchRecord, Tried
from fieldcard.spec import Spec
from fieldcard.spec.method import CompareSpec

# No breed is this far from a formula for its species. Pounds for kg are 2.2 times off, and inches more.
MOST_FACTOR = 1.7

Fitter = Callable[[Dataset], tuple[Rule, SearchRecord]]


def find_factor(actual: Floats, estimates: Floats) -> float:
    """Return the median ratio of the actual values to their estimates."""
    with np.errstate(all="ignore"):
        ratios = actual / estimates
    return float(np.median(ratios[np.isfinite(ratios)])) if np.isfinite(ratios).any() else 0


def choose_formula_or_fit(
    spec: Spec, index: int, compare: CompareSpec, train: Dataset, fit: Fitter, refit: Fitter
) -> tuple[Rule, SearchRecord]:
    """Take the rescaled formula, unless the fit beats it by more than a standard error.

    `refit` gives the same rule as `fit`, and is used for the folds.
    """
    place, published = spec.where("compare", index), apply_formula(spec, train, rival=index)[0]
    factor = find_factor(train.actual, published.estimate(train.animals))
    if train.target.positive and not 1 / MOST_FACTOR < factor < MOST_FACTOR:
        cause = f"the data are {factor:.2g} times what this formula gives, which is too far to rescale."
        cure = "A unit is probably wrong, such as inches for cm. Set data_unit under that column."
        raise InputError.of("far from formula", cause, cure, place)
    published = replace(published, origin=Origin(compare.citation, compare.formula, is_rescaled=True))

    def rescale(rows: Dataset) -> tuple[Rule, SearchRecord]:
        try:
            return rescale_rule(published, rows, spec.model.rounding, compare.citation)
        except Unfit as reason:
            cause = f"this formula cannot be rescaled: it {reason}."
            cure = "Check the units, narrow the range, or set rescale = false."
            raise InputError.of("unscalable formula", cause, cure, place) from None

    scaled, scaling = rescale(train)
    folded = (estimate_by_folds(train, fitter) for fitter in (lambda r: rescale(r)[0], lambda r: refit(r)[0]))
    losses = np.array([spec.loss.each(train.actual, estimates, "identity") for estimates in folded])
    scored = np.isfinite(losses).all(axis=0)
    if scored.sum() < 2:
        raise InputError.of("too few rows", "too few animals to compare it with a fit.", at=place)
    formula_loss, fit_loss = (float(each) for each in losses[:, scored].mean(axis=1))
    gains = (losses[0] - losses[1])[scored]
    is_beaten = gains.mean() > _find_standard_error(gains, train.take(scored))

    name = scaling.tried[0].model
    if is_beaten:
        finding, outcome = f"Your own fit does better than {name}, so the card uses your fit.", "it is worse"
    else:
        verb = "better than" if formula_loss < fit_loss else "as well as"
        finding = f"The formula of {name}, does {verb} your own fit, so the card uses it."
        outcome = "it is worse" if formula_loss < fit_loss else "within a standard error of the formula"
    figures = [plain(significant(loss, 3)) for loss in (formula_loss, fit_loss)]
    note = (
        f"{finding} The cross-validated loss is {figures[0]} for the formula, and {figures[1]} for the fit."
    )
    rescaled = Tried(name, significant(formula_loss, 5), outcome if is_beaten else "chosen")
    fitted = Tried("a fit, chosen afresh in each fold", significant(fit_loss, 5), outcome)
    if not is_beaten:
        return scaled, replace(scaling, tried=(rescaled, fitted), choice=note)
    rule, search = fit(train)
    return rule, replace(
        search, tried=(replace(fitted, outcome="chosen"), rescaled, *search.tried), choice=note
    )


def estimate_by_folds(rows: Dataset, refit: Callable[[Dataset], Rule]) -> Floats:
    """Estimate each row by the printed rule that was fitted without its fold."""
    estimates = np.full(len(rows), np.nan)
    for kept, held in make_folds(rows):
        estimates[held] = refit(rows.take(kept)).estimate(rows.animals.take(held))
    return estimates


def _find_standard_error(gains: Floats, rows: Dataset) -> float:
    """Return the standard error of the mean. The rows of one herd or animal count as one observation."""
    together = rows.individuals if rows.herds is None else rows.herds
    groups = np.arange(len(rows)) if together is None else np.unique(together, return_inverse=True)[1]
    sums = np.bincount(groups, gains - gains.mean())
    return float(np.sqrt(np.sum(sums**2) * len(sums) / max(len(sums) - 1, 1)) / len(gains))
