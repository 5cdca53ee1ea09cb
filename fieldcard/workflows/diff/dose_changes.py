"""Compare two dose charts: each drug's label, and what an animal of each weight gets."""

from collections.abc import Iterator
from dataclasses import fields, replace
from difflib import get_close_matches
from itertools import pairwise

import numpy as np

from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.doses.drug_words import write_full_strength
from fieldcard.rule.digits import plain
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug, describe_dose
from fieldcard.rule.units import convert
from fieldcard.workflows.diff.changes import CardChange, compare

Doses = DoseChart | str  # format 1 kept only a fingerprint; empty for a card with no doses
_SHOWN_APART = {"mg_per_kg", "strength", "percent", "in_units"}
_SHOWN_APART |= {"amounts", "last_is_maximum", "ends_at_maximum"}
_NOT_ACTED_ON = ("approved_by", "safe_range", "safe_side")


def compare_doses(old: Doses, new: Doses, old_unit: str, new_unit: str) -> Iterator[CardChange]:
    """A new drug outdates nothing. Any change to what a reader does with an old one does."""
    if not isinstance(old, DoseChart) or not isinstance(new, DoseChart):
        was, now = (each.format_1_fingerprint if isinstance(each, DoseChart) else each for each in (old, new))
        if was != now:
            yield compare("Dose chart", was and "as printed", now and "changed", was)
        return
    was, now = (
        ", ".join("–".join(dict.fromkeys(map(plain, span))) for span in each.spans) for each in (old, new)
    )
    yield compare("Dose bands", was, now, True)
    yield compare("Doses from a scale", old.scale_from, new.scale_from, old.scale_from)
    pairs = _pair_drugs(old, new)
    was, now = (", ".join(drug.name for drug in chart.drugs) for chart in (old, new))
    yield compare("Drugs", was, now, len(pairs) < len(old.drugs))
    for before, after in pairs:
        yield compare(f"{before.name}: strength", _write_strength(before), _write_strength(after), True)
        was, now = (describe_dose(drug, drug.mg_per_kg) for drug in (before, after))
        yield compare(f"{before.name}: label dose", was, now, True)
        for key in (each.name for each in fields(Drug) if each.name not in _SHOWN_APART):
            was, now = getattr(before, key), getattr(after, key)
            yield compare(f"{before.name}: {key}", was, now, key not in _NOT_ACTED_ON)
        if old_unit == new_unit:
            for low, high in pairwise(sorted({*old.edges, *new.edges})):
                was, now = (_describe_amount(*p, low, high, old_unit) for p in ((old, before), (new, after)))
                yield compare(f"{before.name} at {plain(low)} to <{plain(high)} {old_unit}", was, now, True)


def _write_strength(drug: Drug) -> str:
    """Write a strength in the same way whether it was typed in percent or in mg/mL."""
    return write_full_strength(Words(Language()), replace(drug, name="", percent=None)).striptags()


def _pair_drugs(old: DoseChart, new: DoseChart) -> list[tuple[Drug, Drug]]:
    """Pair drugs by name, or else by a like name, since a new strength usually changes the name too."""
    after, pairs = {drug.name: drug for drug in new.drugs}, []
    unpaired = [name for name in after if name not in (drug.name for drug in old.drugs)]
    for drug in old.drugs:
        if drug.name in after:
            pairs.append((drug, after[drug.name]))
        elif close := get_close_matches(drug.name, unpaired, n=1, cutoff=0.6 * (len(unpaired) > 1)):
            unpaired.remove(close[0])
            pairs.append((drug, after[close[0]]))
    return pairs


def _describe_amount(chart: DoseChart, drug: Drug, low: float, high: float, weight_unit: str) -> str:
    """Describe what the chart gives between two weights that share a band, as "9 mL (7.5–9 mg/kg)"."""
    if not (amount := drug.amount_at(int(chart.find_bands(np.array([low]))[0]))):
        return "no dose"
    doses = (amount * drug.strength / convert(weight, weight_unit, "kg") for weight in (high, low))
    unit = "tablets" if drug.unit == "tablet" and amount > 1 else drug.unit
    return f"{plain(amount)} {unit} ({describe_dose(drug, *doses)})"
