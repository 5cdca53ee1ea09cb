"""Find a card's rule and its verification: by fitting and verifying, or from files saved earlier."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from fieldcard.aids.sample_animals import sample_animals
from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.filters.rare_levels import leave_out_rare_levels
from fieldcard.dataset.filters.wild_rows import leave_out_wild_rows, name_wild_test_rows
from fieldcard.dataset.locate import find_data
from fieldcard.dataset.pair_limits import find_pair_limits
from fieldcard.dataset.unit_systems import check_convertible, convert_dataset
from fieldcard.errors import InputError, VerificationError
from fieldcard.fit.equal_boxes import merge_equal_boxes
from fieldcard.fit.procedure import refit_rule
from fieldcard.fit.published import build_formula_rule
from fieldcard.rule import Rule
from fieldcard.rule.card import FORMAT, Card, read_rule
from fieldcard.rule.search_record import Search
from fieldcard.rule.units import known_unit
from fieldcard.spec import Spec
from fieldcard.verify.compare_formulas import check_comparisons
from fieldcard.verify.folds import split_for_training
from fieldcard.verify.verdict import Evidence, verify_rule
from fieldcard.verify.verification import Verification, fingerprint_rules, read_verification
from fieldcard.workflows.build.fingerprints import (
    fingerprint_data,
    fingerprint_fit_settings,
    fingerprint_gate_settings,
)
from fieldcard.workflows.build.format_1_verification import migrate_result
from fieldcard.workflows.build.options import Options
from fieldcard.workflows.build.rounding_choice import fit_for_paper
from fieldcard.workflows.build.wording import gather_wording, read_drawing, read_pictures

Datasets = dict[str, Dataset | None]
Fits = dict[str, tuple[Spec, Rule, Search]]  # the spec is the one that the folds must repeat


@dataclass(frozen=True)
class FittedCard:
    saved: Card
    verification: Verification | None = None
    evidence: Evidence | None = None  # for the system that is printed
    notes: tuple[str, ...] = ()


def fit_card(spec: Spec, options: Options) -> FittedCard:
    datasets = _load_datasets(spec, options, _list_systems(spec, options))
    saved = _with_wording(spec, _make_card(spec, options, datasets, _fit_each(spec, datasets)))
    return FittedCard(saved, notes=_list_notes(saved, datasets))


def verify_card(spec: Spec, options: Options, folder: Path) -> FittedCard:
    saved = _read_saved_card(spec, options, folder)
    datasets = _load_datasets(spec, options, list(saved.rules))
    if saved.data != fingerprint_data(_first_dataset(datasets)):
        raise InputError(
            f"The data have changed since {folder / 'rule.json'} was fitted. Run `fieldcard fit` again."
        )
    fits, rules = _fit_each(spec, datasets), {}
    for system, rule in saved.rules.items():
        # Only test rows can judge other numbers than the fit's, and only against the true exact fit.
        dataset, fresh = datasets[system], fits[system][1]
        tested = dataset and split_for_training(spec, dataset)[1] and not spec.model.formula
        if fresh.adjustments != rule.adjustments:  # they are the same in a rule saved with its boxes unmerged
            fresh = _merge_boxes(spec, fresh, dataset)
        same_boxes = fresh.adjustments == rule.adjustments
        rules[system] = replace(fresh, printed=rule.printed) if same_boxes else fresh
        if not (
            rules[system].numbers_code == rule.numbers_code
            and _agree(fresh, rule, exact=True)
            and (tested or _agree(fresh, rule, exact=False))
        ):
            raise InputError(
                f"{folder / 'rule.json'} is not what this spec and data give. Run `fieldcard fit` again."
            )
    return _verify(spec, replace(saved, rules=rules), datasets, fits)


def fit_and_verify(spec: Spec, options: Options) -> FittedCard:
    if has_saved_rule(spec) and not can_verify(spec, options) and "report" not in options.only:
        fitted = open_verified_card(spec, options, spec.folder)
        notes = ("No data here, so the saved rule is used.", *fitted.notes)
        return FittedCard(fitted.saved, fitted.verification, notes=notes)
    datasets = _load_datasets(spec, options, _list_systems(spec, options))
    fits = _fit_each(spec, datasets)
    return _verify(spec, _make_card(spec, options, datasets, fits), datasets, fits)


def open_verified_card(spec: Spec, options: Options, folder: Path) -> FittedCard:
    """Open a saved card, and give it the spec's words as they are now."""
    check_comparisons(spec)
    saved = _read_saved_card(spec, options, folder)
    verification = read_verification(folder, saved)
    if not verification or verification.spec != fingerprint_gate_settings(spec):
        raise VerificationError(
            f"{folder / 'rule.json'} is not verified, or was edited after verification, or the spec's gates "
            "have changed since. Nothing was printed. Run `fieldcard verify`, or `fieldcard build`."
        )
    notes: tuple[str, ...] = ()
    if verification.format < FORMAT:
        if can_verify(spec, options):
            again = verify_card(spec, options, folder)
            # Verifying can choose other dose bands, and printing alone must never change an approved dose.
            if not (spec.dose and again.verification and again.verification.passed):
                return again
        results = {
            system: migrate_result(spec, saved.rule(system), result)
            for system, result in verification.systems.items()
        }
        verification = replace(verification, systems=results)
        notes = ("This rule was verified by an earlier release. Build it again with its data.",)
    return FittedCard(*_complete(spec, saved, verification), notes=notes)


def has_saved_rule(spec: Spec) -> bool:
    """Whether the card was handed on with its rule, so that it can be printed without its data."""
    saved = all((spec.folder / name).is_file() for name in ("rule.json", "verification.json"))
    return saved and spec.model.recalibrate != "rule.json"


def can_verify(spec: Spec, options: Options) -> bool:
    return not spec.data or not isinstance(options.data, Path | None) or bool(find_data(spec, options.data))


def _list_systems(spec: Spec, options: Options) -> list[str]:
    listed: list[str] = [*spec.card.units] or [spec.own_system]
    systems = list(dict.fromkeys([*listed, options.units or listed[0]]))
    if systems != [spec.own_system] and not any(known_unit(p.unit) for p in (spec.target, *spec.measure)):
        raise InputError(
            f"{spec.where('target')}: no unit here can be converted. Give each column a unit, "
            'such as unit = "kg".'
        )
    check_convertible(spec, spec.own_system, spec.target.unit)
    return systems


def _load_datasets(spec: Spec, options: Options, systems: list[str]) -> Datasets:
    if not spec.data and options.data is None:
        check_comparisons(spec)
        return dict.fromkeys(systems)
    from fieldcard.dataset.load import load_dataset

    dataset = load_dataset(spec, options.data)
    check_comparisons(spec, dataset)
    dataset = leave_out_rare_levels(spec, dataset)
    return {system: convert_dataset(dataset, spec, system) for system in systems}


def _fit_each(spec: Spec, datasets: Datasets) -> Fits:
    return {system: _fit(spec, system, dataset) for system, dataset in datasets.items()}


def _fit(spec: Spec, system: str, dataset: Dataset | None) -> tuple[Spec, Rule, Search]:
    if not dataset:
        return spec, build_formula_rule(spec, system), Search()
    train = split_for_training(spec, dataset)[0]
    repeated, rule, search = fit_for_paper(spec, train)
    search = replace(search, notes=(*search.notes, *name_wild_test_rows(dataset, train)))
    if not spec.model.formula:  # a formula holds wherever its authors say, whatever these animals are like
        rule = replace(rule, pair_limits=find_pair_limits(rule, leave_out_wild_rows(dataset)))
    if rule.origin and spec.model.recalibrate:
        parent = read_rule(spec.folder / spec.model.recalibrate).rule().wording
        rule = replace(rule, origin=replace(rule.origin, cautions=parent.cautions if parent else ()))
    return repeated, rule, search


def _merge_boxes(spec: Spec, rule: Rule, dataset: Dataset | None) -> Rule:
    return merge_equal_boxes(rule, split_for_training(spec, dataset)[0].animals if dataset else None)


def _make_card(spec: Spec, options: Options, datasets: Datasets, fits: Fits) -> Card:
    return Card(
        format=FORMAT,
        title=spec.title,
        population=spec.card.population,
        spec=fingerprint_fit_settings(spec),
        data=fingerprint_data(_first_dataset(datasets)),
        system=options.units or next(iter(fits)),
        rules={system: _merge_boxes(spec, rule, datasets[system]) for system, (_, rule, _) in fits.items()},
        searches={system: search for system, (_, _, search) in fits.items()},
    )


def _verify(spec: Spec, saved: Card, datasets: Datasets, fits: Fits) -> FittedCard:
    found = {
        system: verify_rule(spec, rule, datasets[system], partial(refit_rule, fits[system][0]))
        for system, rule in saved.rules.items()
    }
    results = {system: result for system, (result, _) in found.items()}
    verification = Verification(
        FORMAT, results[saved.system].passed, "", fingerprint_gate_settings(spec), results
    )
    return FittedCard(
        *_complete(spec, saved, verification), found[saved.system][1], _list_notes(saved, datasets)
    )


def _with_wording(spec: Spec, saved: Card) -> Card:
    drawing, pictures = read_drawing(spec), read_pictures(spec)
    rules = {
        system: replace(
            rule,
            wording=gather_wording(spec, rule, drawing, pictures),
            tolerance=spec.verify.tolerance_in(system),
        )
        for system, rule in saved.rules.items()
    }
    saved = replace(saved, drawing=drawing, pictures=tuple(pictures.values()))
    return replace(saved, format=FORMAT, title=spec.title, population=spec.card.population, rules=rules)


def _complete(spec: Spec, saved: Card, verification: Verification) -> tuple[Card, Verification]:
    """Give each rule its words and its verified doses, and tie the verification to the whole."""
    saved, rules, results = _with_wording(spec, saved), {}, {}
    for system, result in verification.systems.items():
        rules[system] = replace(saved.rules[system], doses=result.dose_chart if result.passed else None)
        results[system] = replace(result, code=rules[system].code)
    saved = replace(saved, rules=rules)
    return saved, replace(verification, rule=fingerprint_rules(saved), systems=results).sealed()


def _read_saved_card(spec: Spec, options: Options, folder: Path) -> Card:
    saved = read_rule(folder / "rule.json")
    if saved.spec != fingerprint_fit_settings(spec):
        raise InputError(
            f"{spec.path} has changed since {folder / 'rule.json'} was fitted. Run `fieldcard build`."
        )
    return replace(saved, system=saved.rule(options.units).system)


def _agree(fresh: Rule, saved: Rule, *, exact: bool) -> bool:
    animals = sample_animals(fresh)
    first, second = (rule.estimate(animals, exact=exact) for rule in (fresh, saved))
    return bool(np.allclose(first, second, rtol=1e-6 if exact else 1e-12))


def _first_dataset(datasets: Datasets) -> Dataset | None:
    return next(iter(datasets.values()))


def _list_notes(saved: Card, datasets: Datasets) -> tuple[str, ...]:
    dataset = _first_dataset(datasets)
    if not dataset:
        return ()
    reasons = [f"{each.count} left out: {each.reason}" for each in dataset.left_out]
    used = "; ".join([f"{len(dataset)} rows used", *reasons]) + "."
    return used, *dataset.notes, *saved.searches[saved.system].notes
