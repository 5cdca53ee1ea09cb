"""Fingerprint a saved rule, and the data and settings that it and its verification depend on.

Settings at their defaults are left out, so that a setting added later outdates no saved file.
"""

from dataclasses import replace
from typing import Any

from fieldcard.dataset.dataset import Dataset
from fieldcard.fingerprint import fingerprint
from fieldcard.rule.card import Card
from fieldcard.spec import Spec
from fieldcard.spec.columns import WORDING


def fingerprint_card(saved: Card) -> str:
    """Fingerprint all but the unrounded numbers, whose last digits can differ between machines."""
    rules = {system: replace(rule, exact=rule.printed) for system, rule in saved.rules.items()}
    searches = {}
    for system, search in saved.searches.items():
        tried = tuple(replace(each, loss=None) for each in search.tried)
        roundings = tuple(replace(each, loss=0, excess=0) for each in search.roundings)
        searches[system] = replace(search, tried=tried, roundings=roundings)
    return fingerprint(replace(saved, rules=rules, searches=searches))


def fingerprint_data(dataset: Dataset | None) -> str:
    """Fingerprint the values, so that a file gives one fingerprint however it was saved."""
    if not dataset:
        return ""
    animals = dataset.animals
    columns = [dataset.actual, *animals.measures.values(), *(each.codes for each in animals.levels.values())]
    columns += [] if dataset.herds is None else [dataset.herds]
    return fingerprint(b"".join(column.astype("<f4").tobytes() for column in columns))


def fingerprint_fit_settings(spec: Spec) -> str:
    """Fingerprint the settings that shape the rule. A change of wording calls for no new fit."""
    shaping: dict[str, Any] = dict.fromkeys(("target", "measure", "limit", "adjust", "model"), True)
    shaping |= {"data": {"keep", "together"}, "verify": {"holdout", "seed"}}
    wording: Any = {"target": WORDING, "measure": {"__all__": WORDING}, "adjust": {"__all__": WORDING}}
    settings = spec.model_dump(mode="json", include=shaping, exclude=wording, exclude_defaults=True)
    if rivals := [(each.formula, each.citation) for each in spec.compare if each.rescale]:
        settings["compare"] = rivals
    # The size of `within` has no say in a fit, but it changes the loss by being there.
    table = settings.pop("verify", {}) | {"within": spec.loss.absolute}
    return fingerprint(settings | {"verify": table})


def fingerprint_gate_settings(spec: Spec) -> str:
    gates: dict[str, Any] = {"verify": True, "dose": True, "card": {"both_units"}}
    return fingerprint(spec.model_dump(mode="json", include=gates, exclude_defaults=True))
