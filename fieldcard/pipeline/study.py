"""Find a card's rule and its verification: by fitting and verifying, or from files saved earlier."""

from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from fieldcard.aids.samples import spread
from fieldcard.bundled import is_bundled
from fieldcard.dataset.locate import find_data
from fieldcard.dataset.model import Dataset
from fieldcard.errors import InputError, VerificationError
from fieldcard.fingerprint import fingerprint
from fieldcard.fit import fit_rule, formula_rule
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
    if saved.data != _data_fingerprint(datasets):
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
    if not verification or verification.spec != _verdict_fingerprint(spec):
        raise VerificationError(
            f"{folder / 'rule.json'} is not verified, or it, its verification or the spec's gates were changed "
            "after verification, so nothing was printed. Run `fieldcard verify`, or `fieldcard build`."
        )
    return Study(saved, verification)


def has_saved_rule(spec: Spec) -> bool:
    return is_bundled(spec.path) and (spec.folder / "rule.json").is_file()


def _systems(spec: Spec, options: Options) -> list[str]:
    listed: list[str] = [*spec.card.units] or [spec.own_system]
    return list(dict.fromkeys([*listed, options.units or listed[0]]))


def _datasets(spec: Spec, options: Options, systems: list[str]) -> Datasets:
    if not spec.data and not options.data:
        if systems != [spec.own_system]:
            raise InputError(f"{spec.path}: a formula without data can only be printed in its own units.")
        return {spec.own_system: None}
    from fieldcard.dataset.load import load_dataset
    from fieldcard.dataset.systems import in_system

    dataset = load_dataset(spec, options.data)
    return {system: in_system(dataset, spec, system) for system in systems}


def _fit(spec: Spec, options: Options, datasets: Datasets) -> SavedRule:
    fits = {
        system: fit_rule(spec, training_split(spec, dataset)[0])
        if dataset
        else (formula_rule(spec), Search())
        for system, dataset in datasets.items()
    }
    return SavedRule(
        format=FORMAT,
        title=spec.title,
        population=spec.card.population,
        spec=_fit_fingerprint(spec),
        data=_data_fingerprint(datasets),
        system=options.units or next(iter(fits)),
        rules={system: rule for system, (rule, _) in fits.items()},
        searches={system: search for system, (_, search) in fits.items()},
    )


def _verify(spec: Spec, saved: SavedRule, datasets: Datasets) -> Study:
    found = {system: verify_rule(spec, rule, datasets[system]) for system, rule in saved.rules.items()}
    results = {system: result for system, (result, _) in found.items()}
    verification = Verification(
        FORMAT, results[saved.system].passed, rule_fingerprint(saved), _verdict_fingerprint(spec), results
    )
    return Study(saved, verification.sealed(), found[saved.system][1], _left_out(datasets))


def _saved(spec: Spec, options: Options, folder: Path) -> SavedRule:
    saved = read_rule(folder / "rule.json")
    if saved.spec != _fit_fingerprint(spec):
        raise InputError(
            f"{spec.path} has changed since {folder / 'rule.json'} was fitted. Run `fieldcard build`."
        )
    return replace(saved, system=saved.rule(options.units).system)


def _same_fit(fresh: Rule, saved: Rule) -> bool:
    animals = spread(fresh)
    return bool(
        np.allclose(fresh.estimate(animals, exact=True), saved.estimate(animals, exact=True), rtol=1e-6)
    )


def _left_out(datasets: Datasets) -> tuple[str, ...]:
    dataset = next(iter(datasets.values()))
    if not dataset:
        return ()
    reasons = [f"{each.count} left out: {each.reason}" for each in dataset.left_out]
    return ("; ".join([f"{len(dataset)} rows used", *reasons]) + ".",)


def _data_fingerprint(datasets: Datasets) -> str:
    """Of the values, so a file gives one fingerprint however it was saved."""
    dataset = next(iter(datasets.values()))
    if not dataset:
        return ""
    columns = [
        dataset.actual,
        *dataset.animals.measures.values(),
        *(v.codes for v in dataset.animals.levels.values()),
    ]
    columns += [] if dataset.herds is None else [dataset.herds]
    return sha256(b"".join(column.astype("<f4").tobytes() for column in columns)).hexdigest()[:24]


def _fit_fingerprint(spec: Spec) -> str:
    """Of the settings that shape the rule. Defaults are left out, so a new setting outdates no saved rule."""
    words = {"label", "how", "mark", "names", "guide"}
    shaping = {"data": {"keep", "together"}, "verify": {"holdout", "seed"}} | dict.fromkeys(
        ("target", "measure", "adjust", "model"), True
    )
    wording = {"target": words, "measure": {"__all__": words}, "adjust": {"__all__": words}}
    return fingerprint(spec.model_dump(mode="json", include=shaping, exclude=wording, exclude_defaults=True))  # type: ignore[arg-type]


def _verdict_fingerprint(spec: Spec) -> str:
    shaping = {"verify": True, "dose": True, "card": {"both_units"}}
    settings = spec.model_dump(mode="json", include=shaping, exclude_defaults=True)  # type: ignore[arg-type]
    return fingerprint({key: value for key, value in settings.items() if value})
