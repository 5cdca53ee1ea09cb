"""Gather what `predict` says of each drug beside its amounts, in the English of the printed card."""

from markupsafe import Markup

from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.doses.drug_words import describe_drug, list_foods
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug


def gather_facts(chart: DoseChart, drug: Drug, weight_unit: str, band: int | None = None) -> dict[str, str]:
    """Return each fact that the drug has, by its name. Given a band's index, one of them is its amount."""
    words = Words(Language())
    said = describe_drug(words, chart, drug, weight_unit)
    periods = [
        words.say(f"food_{food}") + ": " + days
        for food, days in zip(list_foods(chart), said.withdrawal, strict=True)
    ]
    amount = Markup() if band is None else said.amounts[band]
    if band is not None and said.at_maximum[band]:
        amount += " · " + words.say("dose_maximum")
    facts = {
        "strength": said.strength,
        "not_for": said.exclusions,
        "mixing": said.mixing,
        "amount": amount,
        "route": said.route,
        "site_limit": said.site_limit,
        "note": said.note,
        "dose": said.dose,
        "withdrawal": words.say("withdrawal") + " " + Markup(" · ").join(periods) if periods else Markup(),
    }
    return {key: text.striptags() for key, text in facts.items() if text}


def write_drug_note(chart: DoseChart, drug: Drug, weight_unit: str, band: int | None) -> str:
    """Write the drug's facts, a line each. An animal that gets none of it needs none of them."""
    if band is not None and band not in drug.dosed_bands:
        return f"{drug.name}: no dose at this weight."
    facts = gather_facts(chart, drug, weight_unit, band)
    unit = "mL" if drug.unit == "mL" else "tablets"
    if "amount" in facts:
        facts["amount"] = f"Give {facts['amount']}"
    return "\n  ".join([f"{drug.name} is in {unit}, at {facts.pop('strength')}.", *facts.values()])
