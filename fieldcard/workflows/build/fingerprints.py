"""What a rule and a verification depend on. Wording is left out: changing it calls for no new fit.

So are settings at their defaults, so that a setting added later outdates no saved file.
"""

from typing import Any

from fieldcard.dataset.dataset import Dataset
from fieldcard.fingerprint import fingerprint
from fieldcard.spec import Spec
from fieldcard.spec.columns import WORDING


def fingerprint_data(dataset: Dataset | None) -> str:
    """Of the values, so that a file gives one fingerprint however it was saved."""
    if not dataset:
        return ""
    animals = dataset.animals
    columns = [dataset.actual, *animals.measures.values(), *(each.codes for each in animals.levels.values())]
    columns += [] if dataset.herds is None else [dataset.herds]
    return fingerprint(b"".join(column.astype("<f4").tobytes() for column in columns))


def fingerprint_fit_settings(spec: Spec) -> str:
    shaping: dict[str, Any] = dict.fromkeys(("target", "measure", "adjust", "model"), True)
    shaping |= {"data": {"keep", "together"}, "verify": {"holdout", "seed"}}
    wording = {"target": WORDING, "measure": {"__all__": WORDING}, "adjust": {"__all__": WORDING}}
    return _of_settings(spec, shaping, wording)


def fingerprint_gate_settings(spec: Spec) -> str:
    return _of_settings(spec, {"verify": True, "dose": True, "card": {"both_units"}}, {})


def _of_settings(spec: Spec, include: dict[str, Any], exclude: dict[str, Any]) -> str:
    return fingerprint(spec.model_dump(mode="json", include=include, exclude=exclude, exclude_defaults=True))
