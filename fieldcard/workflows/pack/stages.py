"""Find a card's rule and its verification: by fitting and verifying, or from files saved earlier."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fieldcard.aids.sample_animals import sample_animals
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import leave_out_rare_levels
from fieldcard.dataset.filters.wild_rows import leave_out_wild_rows, name_wild_test_rows
from fieldcard.dataset.locate import has_data
from fieldcard.dataset.pair_limits import add_stated_limits, find_pair_limits
from fieldcard.dataset.unit_systems import check_convertible, convert_dataset
from fieldcard.errors import InputError, Problem
from fieldcard.fit.procedure import merge_equal_boxes, refit_rule
from fieldcard.fit.published import build_formula_rule, check_formula
from fieldcard.fit.weight_for_girth import check_herd_for_girth
from fieldcard.rule import Rule
from fieldcard.rule.card import FILE_NAME as RULE
from fieldcard.rule.card import FORMAT, Card, read_rule
from fieldcard.rule.search_record import SearchRecord
from fieldcard.rule.units import known_unit
from fieldcard.spec import Spec
from fieldcard.verify.compare_formulas import check_comparisons
from fieldcard.verify.folds import split_for_training
from fieldcard.verify.verdict import Evidence, verify_rule
from fieldcard.verify.verification import FILE_NAME as VERIFICATION
from fieldcard.verify.verification import Verification, fingerprint_rules
from fieldcard.workflows.pack import fingerprints
from fieldcard.workflows.pack.look import gather_look
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.rounding_choice import fit_for_paper
from fieldcard.workflows.pack.saved_cards import SavedCard, update_verification
from fieldcard.workflows.pack.wording import gather_wording


class FittedCard(NamedTuple):
    saved: Card
    verification: Verification | None = None
    evidence: Evidence | None = None  # for the system that is printed
    notes: tuple[Problem, ...] = ()


class _SystemFit(NamedTuple):
    """A rule in one system of units, with what it was fitted to."""

    dataset: Dataset | None
    repeated: Spec  # the spec that cross-validation fits again, which may round more finely
    rule: Rule
    search: SearchRecord
    refits: dict[str, Rule]  # the folds' rules, once they have been fitted, by a fingerprint of their rows

    def refit(self, rows: Dataset) -> Rule:
        if (key := fingerprints.fingerprint_data(rows)) not in self.refits:
            self.refits[key] = refit_rule(self.repeated, rows)
        return self.refits[key]


KnownFits = dict[str, tuple[Card, dict[str, _SystemFit]]]  # by the settings that they were made with


def fit_card(spec: Spec, options: Options, data: Dataset | None = None) -> FittedCard:
    """Fit a rule, and leave it unverified. `data` is the spec's dataset, if it has been loaded already."""
    saved, fits = _fit_card(spec, options, data)
    return FittedCard(_with_wording(spec, saved), notes=_list_notes(saved, fits))


def with_advice(spec: Spec, options: Options, fitted: FittedCard) -> FittedCard:
    verification, evidence = fitted.verification, fitted.evidence
    if not (verification and evidence) or verification.passed:
        return fitted
    from fieldcard.workflows.pack.advice import advise  # late, since only a failure needs it

    advice = advise(spec, verification.systems[fitted.saved.system], evidence.holdout, options.data)
    return fitted._replace(evidence=replace(evidence, advice=advice))


def fit_and_verify(
    spec: Spec, options: Options, data: Dataset | None = None, fits: KnownFits | None = None
) -> FittedCard:
    """Fit and verify. A caller can keep `fits` while the data stay the same, so a new dose needs no fit."""
    needs_data = "report" in options.only or options.report_lang
    if has_saved_rule(spec) and not can_verify(spec, options) and not needs_data:
        fitted = open_verified_card(spec, options, SavedCard.read(spec.source.files), may_change_doses=True)
        if spec.card.units:
            fitted = _keep_systems(spec, options, fitted)
        note = Problem("saved rule", "No data here, so the saved rule is used.")
        return fitted._replace(notes=(note, *fitted.notes))
    fits = {} if fits is None else fits
    settings = spec.model_dump_json(exclude={"title", "dose", "card"}, exclude_defaults=True)
    key = f"{settings} {spec.card.units} {options.units}"
    if key not in fits:
        fits.clear()
        fits[key] = _fit_card(spec, options, data)
    return _verify(spec, *fits[key])


def _keep_systems(spec: Spec, options: Options, fitted: FittedCard) -> FittedCard:
    """Give a saved card the systems of units that a fit to its data would give it."""
    saved, verification, _, notes = fitted
    assert verification
    saved = replace(saved, system=saved.rule(options.units or spec.systems[0]).system)
    systems = [key for key in _list_systems(spec, options) if key in saved.rules]
    rules = {key: saved.rules[key] for key in systems}
    searches = {key: saved.searches[key] for key in systems}
    verification = replace(verification, systems={key: verification.systems[key] for key in systems})
    return _complete(spec, replace(saved, rules=rules, searches=searches), verification)._replace(notes=notes)


def open_verified_card(
    spec: Spec, options: Options, saved: SavedCard, *, may_change_doses: bool = False
) -> FittedCard:
    """Give a saved card the spec's words as they are now, and its doses if they may change."""
    check_formula(spec)
    check_comparisons(spec)
    saved, has_data = saved._replace(card=_match_spec(spec, options, saved)), can_verify(spec, options)
    card, verification, notes = update_verification(
        spec, saved, has_data=has_data, may_change_doses=may_change_doses
    )
    if verification.format == 1 and has_data:
        return verify_saved_card(spec, options, saved)
    return _complete(spec, card, verification)._replace(notes=tuple(notes))


def reword(spec: Spec, fitted: FittedCard) -> FittedCard:
    """Give a verified card the spec's words as they are now."""
    assert fitted.verification
    saved, verification, *_ = _complete(spec, fitted.saved, fitted.verification)
    return fitted._replace(saved=saved, verification=verification)


def has_saved_rule(spec: Spec) -> bool:
    """Say whether the card was handed on with its rule, so that it can be printed without its data."""
    is_saved = all(map(spec.source.files.has, (RULE, VERIFICATION)))
    return is_saved and spec.model.recalibrate != RULE


def can_verify(spec: Spec, options: Options) -> bool:
    return not spec.data or not isinstance(options.data, Path | None) or has_data(spec, options.data)


def check_report_has_data(spec: Spec, options: Options) -> None:
    if "report" in options.only and not spec.data and options.data is None:
        cause = f'"{spec.title}" is a formula with no data, so it has no report.'
        raise InputError.of("report without data", cause, "Validate it on weighed animals.")


def load_solver() -> None:
    import_module("scipy.optimize")


def load_data(spec: Spec, options: Options) -> Dataset | None:
    if not spec.data and options.data is None:
        return None
    from fieldcard.dataset.load import load_dataset  # late, since printing a saved card needs no pandas

    return load_dataset(spec, options.data)


def _list_systems(spec: Spec, options: Options) -> list[str]:
    """List the systems of units to fit: the spec's, unless the options ask for one that it does not list."""
    return [options.units] if options.units and options.units not in spec.systems else spec.systems


def _fit_card(spec: Spec, options: Options, data: Dataset | None) -> tuple[Card, dict[str, _SystemFit]]:
    systems = _list_systems(spec, options)
    if systems != [spec.own_system] and not any(known_unit(p.unit) for p in (spec.target, *spec.measure)):
        cure = 'Give each column a unit, such as unit = "kg".'
        cause = "no unit here can be converted."
        raise InputError.of("no unit to convert", cause, cure, spec.where("target"))
    check_convertible(spec, spec.own_system, spec.target.unit)
    datasets = _prepare_datasets(spec, data or load_data(spec, options), systems)
    fits = {system: _fit(spec, system, datasets[system]) for system in systems}
    saved = Card(
        format=FORMAT,
        title=spec.title,
        population=spec.card.population,
        spec=fingerprints.fingerprint_fit_settings(spec),
        data=fingerprints.fingerprint_data(datasets[spec.systems[0]]),
        system=options.units or systems[0],
        rules={system: _merge_boxes(spec, fit) for system, fit in fits.items()},
        searches={system: fit.search for system, fit in fits.items()},
    )
    return saved, fits


def _prepare_datasets(spec: Spec, dataset: Dataset | None, systems: list[str]) -> dict[str, Dataset | None]:
    """Convert the data to each of `systems`, and to the spec's first, in which they are fingerprinted."""
    check_formula(spec, dataset)
    check_comparisons(spec, dataset)
    systems = list(dict.fromkeys([spec.systems[0], *systems]))
    if dataset is None:
        return dict.fromkeys(systems)
    dataset = leave_out_rare_levels(spec, dataset)
    return {system: convert_dataset(dataset, spec, system) for system in systems}


def _fit(spec: Spec, system: str, dataset: Dataset | None) -> _SystemFit:
    if not dataset:
        return _SystemFit(
            None, spec, add_stated_limits(build_formula_rule(spec, system), spec), SearchRecord(), {}
        )
    train = split_for_training(spec, dataset)[0]
    repeated, rule, search = fit_for_paper(spec, train)
    search = replace(search, notes=(*search.notes, *name_wild_test_rows(dataset, train)))
    if not spec.model.formula:  # a formula holds wherever its authors say, whatever these animals are like
        rule = replace(rule, pair_limits=find_pair_limits(rule, leave_out_wild_rows(dataset)))
    if rule.origin and spec.model.recalibrate:
        parent = read_rule(spec.model.recalibrate, spec.source.files).rule().wording
        rule = replace(rule, origin=replace(rule.origin, cautions=parent.cautions if parent else ()))
    return _SystemFit(dataset, repeated, add_stated_limits(rule, spec), search, {})


def _merge_boxes(spec: Spec, fit: _SystemFit) -> Rule:
    animals = split_for_training(spec, fit.dataset)[0].animals if fit.dataset else None
    return merge_equal_boxes(fit.rule, animals)


def verify_saved_card(spec: Spec, options: Options, earlier: SavedCard) -> FittedCard:
    """Put a saved rule through the gates again. Its numbers may have been edited by hand."""
    if spec.dose and not can_verify(spec, options):
        return open_verified_card(spec, options, earlier, may_change_doses=True)
    saved, cure = _match_spec(spec, options, earlier), "Fit it again."
    datasets = _prepare_datasets(spec, load_data(spec, options), list(saved.rules))
    # The spec may have listed another system first when the data were fingerprinted.
    if saved.data not in map(fingerprints.fingerprint_data, datasets.values()):
        raise InputError.of("changed fit", f"The data have changed since {earlier.path} was fitted.", cure)
    fits, rules = {system: _fit(spec, system, datasets[system]) for system in saved.rules}, {}
    for system, (dataset, _, fresh, *_) in fits.items():
        # Only test rows can judge other numbers than the fit's, and only against the true exact fit.
        tested = dataset and split_for_training(spec, dataset)[1] and not spec.model.formula
        rule = saved.rules[system]
        if fresh.adjustments != rule.adjustments:  # they are the same in a rule saved with its boxes unmerged
            fresh = _merge_boxes(spec, fits[system])
        rules[system] = (
            replace(fresh, printed=rule.printed) if fresh.adjustments == rule.adjustments else fresh
        )
        same_fit = rules[system].numbers_code == rule.numbers_code and _agree(fresh, rule, exact=True)
        if not (same_fit and (tested or _agree(fresh, rule, exact=False))):
            raise InputError.of("changed fit", f"{earlier.path} is not what this spec and data give.", cure)
    return _verify(spec, replace(saved, rules=rules), fits)


def _verify(spec: Spec, saved: Card, fits: dict[str, _SystemFit]) -> FittedCard:
    rules, results, evidence = {}, {}, {}
    for system, fit in fits.items():
        if spec.dose and fit.dataset:
            check_herd_for_girth(spec, fit.dataset)
        rules[system], results[system], evidence[system] = verify_rule(
            spec, saved.rules[system], fit.dataset, fit.refit
        )
    verification = Verification(FORMAT, False, "", fingerprints.fingerprint_gate_settings(spec), results)
    fitted = _complete(spec, replace(saved, rules=rules), verification)
    return fitted._replace(evidence=evidence[saved.system], notes=_list_notes(saved, fits))


def _with_wording(spec: Spec, saved: Card) -> Card:
    look, files = gather_look(spec)
    rules = {
        system: replace(rule, wording=gather_wording(spec, rule, files), tolerance=spec.tolerance_in(system))
        for system, rule in saved.rules.items()
    }
    saved = replace(saved, format=FORMAT, title=spec.title, population=spec.card.population)
    return replace(saved, rules=rules, look=look, files=files)


def _complete(spec: Spec, saved: Card, verification: Verification) -> FittedCard:
    """Give the card its words and its look, and tie the verification to the whole."""
    saved = _with_wording(spec, saved)
    results = {
        key: replace(result, code=saved.rules[key].code) for key, result in verification.systems.items()
    }
    passed, rule = results[saved.system].passed, fingerprint_rules(saved)
    return FittedCard(saved, replace(verification, passed=passed, rule=rule, systems=results).sealed())


def _match_spec(spec: Spec, options: Options, saved: SavedCard) -> Card:
    """Return a saved card in the units that are asked for, if it was fitted with the spec's settings."""
    if saved.card.spec == fingerprints.fingerprint_fit_settings(spec):
        return replace(saved.card, system=saved.card.rule(options.units).system)
    cause = f"{spec.path} has changed since {saved.path} was fitted."
    if can_verify(spec, options):
        raise InputError.of("changed spec", cause, "Build it again.")
    unchecked = ", or remove its [data] table to print the formula unchecked" * bool(spec.model.formula)
    cure = f"Its data are not here, so undo that change, or get the data{unchecked}."
    raise InputError.of("changed without data", cause, cure)


def _agree(fresh: Rule, saved: Rule, *, exact: bool) -> bool:
    animals = sample_animals(fresh)
    first, second = (rule.estimate(animals, exact=exact) for rule in (fresh, saved))
    return bool(np.allclose(first, second, rtol=1e-6 if exact else 1e-12))


def _list_notes(saved: Card, fits: dict[str, _SystemFit]) -> tuple[Problem, ...]:
    if not (dataset := next(iter(fits.values())).dataset):
        return ()
    reasons = [f"{each.count} left out: {each.reason}" for each in dataset.left_out]
    used = "; ".join([f"{len(dataset)} rows used", *reasons]) + "."
    search = saved.searches[saved.system]
    fitting = (Problem("fitting", note) for note in (*search.notes, search.choice) if note)
    return (
        Problem("rows used", used, left_out=len(reasons)),
        *(Problem("data", note) for note in dataset.notes),
        *fitting,
    )
