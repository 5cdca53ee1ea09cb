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
from fieldcard.fit import fit_rule, formula_rule
from fieldcard.pipeline.fingerprints import data_fingerprint, fit_fingerprint, verdict_fingerprint
from fieldcard.pipeline.options import Options
from fieldcard.rule import Rule
from fieldcard.rule.saved import FORMAT, SavedRule, Search, read_rule
from fieldcard.spec import Spec
from fieldcard.verify.record import Verification, rule_fingerprint, verification_for
from fieldcard.verify.trial import training_split
from fieldcard.verify.verdict import Evidence, verify_rule

Datasets = dict[str, Dataset | None]


@dataclass(frozen=True)
class Study:
    saved: SavedRule
    verification: Verification | None = None
    evidence: Evidence | None = None  # for the system that is printed
    notes: tuple[str, ...] = ()


def fit_card(spec: Spec, options: Options) -> Study:
    datasets = _datasets(spec, options, _systems(spec, options))
    return Study(_fit(spec, options, datasets), notes=_left_out(datasets))


def verify_card(spec: Spec, options: Options, folder: Path) -> Study:
    saved = _saved(spec, options, folder)
    datasets = _datasets(spec, options, list(saved.rules))
    if saved.data != data_fingerprint(_first(datasets)):
        raise InputError(
            f"The data have changed since {folder / 'rule.json'} was fitted. Run `fieldcard fit` again."
        )
    fresh = _fit(spec, options, datasets)
    for system, rule in saved.rules.items():
        # Only test rows can judge other numbers than the fit's, and only against the true exact fit.
        dataset = datasets[system]
        tested = (
            dataset is not None and training_split(spec, dataset)[1] is not None and not spec.model.formula
        )
        fitted = replace(fresh.rules[system], printed=rule.printed) if tested else fresh.rules[system]
        if fitted.code != rule.code or not _same_fit(fitted, rule):
            raise InputError(
                f"{folder / 'rule.json'} is not what this spec and data give. Run `fieldcard fit` again."
            )
    return _verify(spec, saved, datasets)


def fit_and_verify(spec: Spec, options: Options) -> Study:
    if has_saved_rule(spec) and not find_data(spec, options.data):
        study = verified_card(spec, options, spec.folder)
        return Study(study.saved, study.verification, notes=("No data here, so the saved rule is used.",))
    datasets = _datasets(spec, options, _systems(spec, options))
    return _verify(spec, _fit(spec, options, datasets), datasets)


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
    return list(dict.fromkeys([*listed, options.units or listed[0]]))


def _datasets(spec: Spec, options: Options, systems: list[str]) -> Datasets:
    if not spec.data and not options.data:
        return dict.fromkeys(systems)
    from fieldcard.dataset.load import load_dataset
    from fieldcard.dataset.systems import in_system

    dataset = load_dataset(spec, options.data)
    return {system: in_system(dataset, spec, system) for system in systems}


def _fit(spec: Spec, options: Options, datasets: Datasets) -> SavedRule:
    fits = {
        system: fit_rule(spec, training_split(spec, dataset)[0])
        if dataset
        else (formula_rule(spec, system), Search())
        for system, dataset in datasets.items()
    }
    return SavedRule(
        format=FORMAT,
        title=spec.title,
        population=spec.card.population,
        spec=fit_fingerprint(spec),
        data=data_fingerprint(_first(datasets)),
        system=options.units or next(iter(fits)),
        rules={system: rule for system, (rule, _) in fits.items()},
        searches={system: search for system, (_, search) in fits.items()},
    )


def _verify(spec: Spec, saved: SavedRule, datasets: Datasets) -> Study:
    found = {system: verify_rule(spec, rule, datasets[system]) for system, rule in saved.rules.items()}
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
