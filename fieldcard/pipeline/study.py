"""Find a card's rule and its verification: by fitting and verifying, or from files saved earlier."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from fieldcard.aids.samples import spread
from fieldcard.bundled import is_bundled
from fieldcard.dataset.locate import find_data
from fieldcard.dataset.model import Dataset
from fieldcard.errors import InputError, VerificationError
from fieldcard.fit import formula_rule
from fieldcard.pipeline.fingerprints import data_fingerprint, fit_fingerprint, verdict_fingerprint
from fieldcard.pipeline.options import Options
from fieldcard.rule import Rule
from fieldcard.rule.saved import FORMAT, SavedRule, read_rule
from fieldcard.rule.search import Search
from fieldcard.rule.units import known_unit
from fieldcard.spec import Spec
from fieldcard.verify.legible import fit_for_paper
from fieldcard.verify.saved import Verification, rule_fingerprint, verification_for
from fieldcard.verify.trial import training_split
from fieldcard.verify.verdict import Evidence, verify_rule

Datasets = dict[str, Dataset | None]
Fits = dict[str, tuple[Spec, Rule, Search]]  # the spec is the one that the folds must repeat


@dataclass(frozen=True)
class Study:
    saved: SavedRule
    verification: Verification | None = None
    evidence: Evidence | None = None  # for the system that is printed
    notes: tuple[str, ...] = ()


def fit_card(spec: Spec, options: Options) -> Study:
    datasets = _datasets(spec, options, _systems(spec, options))
    return Study(_to_save(spec, options, datasets, _fits(spec, datasets)), notes=_left_out(datasets))


def verify_card(spec: Spec, options: Options, folder: Path) -> Study:
    saved = _saved(spec, options, folder)
    datasets = _datasets(spec, options, list(saved.rules))
    if saved.data != data_fingerprint(_first(datasets)):
        raise InputError(
            f"The data have changed since {folder / 'rule.json'} was fitted. Run `fieldcard fit` again."
        )
    fits = _fits(spec, datasets)
    for system, rule in saved.rules.items():
        # Only test rows can judge other numbers than the fit's, and only against the true exact fit.
        dataset, fresh = datasets[system], fits[system][1]
        tested = (
            dataset is not None and training_split(spec, dataset)[1] is not None and not spec.model.formula
        )
        fitted = replace(fresh, printed=rule.printed) if tested else fresh
        if fitted.code != rule.code or not _same_fit(fitted, rule):
            raise InputError(
                f"{folder / 'rule.json'} is not what this spec and data give. Run `fieldcard fit` again."
            )
    return _verify(spec, saved, datasets, fits)


def fit_and_verify(spec: Spec, options: Options) -> Study:
    if has_saved_rule(spec) and not find_data(spec, options.data) and "report" not in options.only:
        study = verified_card(spec, options, spec.folder)
        return Study(study.saved, study.verification, notes=("No data here, so the saved rule is used.",))
    datasets = _datasets(spec, options, _systems(spec, options))
    fits = _fits(spec, datasets)
    return _verify(spec, _to_save(spec, options, datasets, fits), datasets, fits)


def verified_card(spec: Spec, options: Options, folder: Path) -> Study:
    saved = _saved(spec, options, folder)
    verification = verification_for(folder, saved)
    if not verification or verification.spec != verdict_fingerprint(spec):
        raise VerificationError(
            f"{folder / 'rule.json'} is not verified, or was edited after verification, or the spec's gates "
            "have changed since. Nothing was printed. Run `fieldcard verify`, or `fieldcard build`."
        )
    return Study(saved, verification)


def has_saved_rule(spec: Spec) -> bool:
    return is_bundled(spec.path) and (spec.folder / "rule.json").is_file()


def _systems(spec: Spec, options: Options) -> list[str]:
    listed: list[str] = [*spec.card.units] or [spec.own_system]
    systems = list(dict.fromkeys([*listed, options.units or listed[0]]))
    if systems != [spec.own_system] and not any(known_unit(p.unit) for p in (spec.target, *spec.measure)):
        raise InputError(
            f"{spec.where('target')}: no unit here can be converted. Give each column a unit, "
            'such as unit = "kg".'
        )
    return systems


def _datasets(spec: Spec, options: Options, systems: list[str]) -> Datasets:
    if not spec.data and not options.data:
        return dict.fromkeys(systems)
    from fieldcard.dataset.load import load_dataset
    from fieldcard.dataset.systems import in_system

    dataset = load_dataset(spec, options.data)
    return {system: in_system(dataset, spec, system) for system in systems}


def _fits(spec: Spec, datasets: Datasets) -> Fits:
    return {
        system: fit_for_paper(spec, training_split(spec, dataset)[0])
        if dataset
        else (spec, formula_rule(spec, system), Search())
        for system, dataset in datasets.items()
    }


def _to_save(spec: Spec, options: Options, datasets: Datasets, fits: Fits) -> SavedRule:
    return SavedRule(
        format=FORMAT,
        title=spec.title,
        population=spec.card.population,
        spec=fit_fingerprint(spec),
        data=data_fingerprint(_first(datasets)),
        system=options.units or next(iter(fits)),
        rules={system: rule for system, (_, rule, _) in fits.items()},
        searches={system: search for system, (_, _, search) in fits.items()},
    )


def _verify(spec: Spec, saved: SavedRule, datasets: Datasets, fits: Fits) -> Study:
    found = {
        system: verify_rule(fits[system][0], rule, datasets[system]) for system, rule in saved.rules.items()
    }
    results = {system: result for system, (result, _) in found.items()}
    verification = Verification(
        FORMAT, results[saved.system].passed, rule_fingerprint(saved), verdict_fingerprint(spec), results
    )
    return Study(saved, verification.sealed(), found[saved.system][1], _left_out(datasets))


def _saved(spec: Spec, options: Options, folder: Path) -> SavedRule:
    saved = read_rule(folder / "rule.json")
    if saved.spec != fit_fingerprint(spec):
        raise InputError(
            f"{spec.path} has changed since {folder / 'rule.json'} was fitted. Run `fieldcard build`."
        )
    return replace(saved, system=saved.rule(options.units).system)


def _same_fit(fresh: Rule, saved: Rule) -> bool:
    animals = spread(fresh)
    return bool(
        np.allclose(fresh.estimate(animals, exact=True), saved.estimate(animals, exact=True), rtol=1e-6)
    )


def _first(datasets: Datasets) -> Dataset | None:
    return next(iter(datasets.values()))


def _left_out(datasets: Datasets) -> tuple[str, ...]:
    dataset = _first(datasets)
    if not dataset:
        return ()
    reasons = [f"{each.count} left out: {each.reason}" for each in dataset.left_out]
    return ("; ".join([f"{len(dataset)} rows used", *reasons]) + ".",)
