"""What a drug's label says, in words, for every page and export.

Each number has a phrase of its own, and the phrases are joined here, so no translation can swap two numbers.
"""

import re
from collections.abc import Iterable
from math import ceil, floor, isclose, modf
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.language.words import Words, pad_three_decimals
from fieldcard.rule.digits import magnitude, plain, significant
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import MILKING, PREGNANT, Drug, Food, Withdrawal
from fieldcard.rule.routes import read_route

FOODS: tuple[Food, ...] = ("meat", "milk", "eggs")
_FRACTIONS = {0.25: "¼", 0.5: "½", 0.75: "¾", 0: ""}
_NOISE = 1e-9
_PHRASE = Markup('<span class="phrase">{}</span>')  # the dose chart breaks it only if it must


class DrugText(NamedTuple):
    """All this must stand on any side that holds one of a drug's amounts. What is unstated is empty."""

    name: Markup
    strength: Markup
    label: Markup  # "Label: 7.5 mg/kg."
    given: Markup  # "This chart: 8.3–11 mg/kg"
    route: Markup  # with its course
    exclusions: Markup  # goes before the amounts
    mixing: Markup  # goes before the amounts
    site_limit: Markup
    note: Markup
    withdrawal: list[Markup]  # for each of the chart's foods
    amounts: list[Markup]  # for each band, with its unit and sites, or saying that there is none
    at_maximum: list[bool]  # for each band

    @property
    def dose(self) -> Markup:
        return self.label + " " + self.given

    @property
    def instructions(self) -> list[Markup]:
        """The sentences that a reader needs before the amounts, in the order in which they are acted on."""
        return [text for text in (self.exclusions, self.mixing, self.site_limit, self.note) if text]


def describe_drug(words: Words, chart: DoseChart, drug: Drug, weight_unit: str) -> DrugText:
    amounts, periods = [drug.amount_at(band) for band in range(len(chart.spans))], dict(drug.withdrawal)
    label, given = write_label_and_range(words, drug, *chart.find_dose_range(drug, weight_unit))
    if not (drug.in_units or drug.mixture):  # in a narrow column, the unit may go under a long range
        given = Markup(" ").join(given.rsplit("\xa0", 1))
    return DrugText(
        words.proper(drug.name),
        write_full_strength(words, drug),
        words.say("dose_label", dose=label),
        words.say("dose_given", range=_PHRASE.format(given)),
        _join_clauses(words, [write_route(words, drug), *_list_course(words, drug)]),
        write_exclusions(words, drug),
        write_mixing(words, drug),
        write_site_limit(words, drug),
        words.text(drug.note, "An instruction from a drug's label."),
        [write_withdrawal(words, periods.get(food)) for food in list_foods(chart)],
        [write_amount_with_sites(words, drug, amount) for amount in amounts],
        [drug.last_is_maximum and amount == drug.amounts[-1] for amount in amounts],
    )


def list_foods(chart: DoseChart) -> list[Food]:
    """List the foods for which any of the drugs has a withdrawal period."""
    return [food for food in FOODS if any(food in dict(drug.withdrawal) for drug in chart.drugs)]


def write_amount(words: Words, drug: Drug, amount: float) -> Markup:
    """Write an amount with its unit, as "0.5 mL" or "1½ tablets"."""
    if drug.unit == "mL":
        return _write_ml(words, amount)
    return words.say("tablets", count=ceil(amount), amount=write_tablets(words, amount))


def write_amount_with_sites(words: Words, drug: Drug, amount: float | None) -> Markup:
    """Write "5 mL", "36 mL, in 4 places" or "No dose"."""
    if amount is None:
        return words.say("dose_none")
    sites = drug.count_sites(amount)
    shared = words.say("dose_sites", count=sites) if sites > 1 else Markup()
    return _join_clauses(words, [write_amount(words, drug, amount), shared])


def split_amount(text: Markup) -> list[Markup]:
    """Part an amount from its sites, which may stand on a line of their own."""
    return list(map(Markup, re.split("(?<=[,،]</span>) ", text)))


def write_tablets(words: Words, amount: float) -> Markup:
    part, whole = modf(round(amount, 6))
    if part not in _FRACTIONS:  # only a label's own figure, since a chart cuts no finer than quarters
        return words.number(_shorten(amount))
    return words.unmirrored((words.digits(whole) if whole else "") + _FRACTIONS[part])


def _write_bare_strength(words: Words, drug: Drug) -> Markup:
    """Write a strength briefly. A tablet's is its content, and a powder's is as mixed."""
    if drug.mixture:
        if words.language.rtl:
            return words.proper(drug.mixture.strength)
        return Markup(" ").join(map(words.unmirrored, drug.mixture.strength.split()))
    return write_content(words, drug, "/mL" if drug.unit == "mL" else "", _shorten(drug.strength))


def write_full_strength(words: Words, drug: Drug) -> Markup:
    """Write a strength. A liquid's is also in percent, so that "10%" typed as 10 mg/mL stands out."""
    strength = _write_bare_strength(words, drug)
    if drug.powder:
        return words.say("mixed_strength", amount=strength)
    if drug.unit == "tablet" and not drug.mixture:
        return words.say("tablet_strength", amount=strength)
    if drug.mixture or drug.in_units or "%" in drug.name:  # a percent in the name was checked against it
        return strength
    percent = words.number(drug.percent or _shorten(drug.strength / 10), after="%")
    return Markup("{} ({})").format(*((percent, strength) if drug.percent else (strength, percent)))


def write_route(words: Words, drug: Drug) -> Markup:
    route = read_route(drug.route)
    if route.is_plain:
        return words.say(f"route_{route.kinds[0]}")
    return words.text(drug.route, "How a drug is given.")


def write_course(words: Words, drug: Drug) -> Markup:
    """Write "3 doses, one every 24 hours"."""
    return _join_clauses(words, _list_course(words, drug)) if drug.course else Markup()


def write_exclusions(words: Words, drug: Drug) -> Markup:
    animals = [
        words.say(f"not_for_{each}")
        if each in (MILKING, PREGNANT)
        else words.text(each, "Animals that must not get a drug, in the list after 'Not for:'.")
        for each in drug.exclusions
    ]
    if not animals:
        return Markup()
    return words.say("not_for") + " " + Markup("؛ " if words.language.rtl else "; ").join(animals)


def write_mixing(words: Words, drug: Drug) -> Markup:
    if not (powder := drug.powder):
        return Markup()
    water = "mix_sterile_water" if read_route(drug.route).is_injected else "mix_water"
    steps = [
        words.say("mix_sachet", amount=write_content(words, drug, "", powder.mg)),
        words.say(water, amount=_write_ml(words, powder.water_ml)),
        words.say("mix_makes", amount=_write_ml(words, powder.makes_ml)),
    ]
    if any(amount and amount > powder.makes_ml for amount in drug.amounts):
        steps.append(words.say("mix_more"))
    return Markup(" ").join(steps)


def write_site_limit(words: Words, drug: Drug) -> Markup:
    most = drug.max_ml_per_site
    return words.say("dose_site_most", amount=_write_ml(words, most)) if most else Markup()


def write_withdrawal(words: Words, days: Withdrawal | None) -> Markup:
    """A period that was not stated says so, since a blank would pass for none."""
    if isinstance(days, int):
        return words.say("days", count=days)
    return words.say("food_never" if days else "food_unstated")


def write_scale_note(words: Words, chart: DoseChart, weight_unit: str) -> Markup:
    """Say that young stock may be weighed, if the chart has bands for them."""
    if chart.scale_from is None:
        return Markup()
    lightest = words.number(max(chart.scale_from, chart.edges[0]))
    return words.say("dose_scale", weight=words.with_unit(lightest, weight_unit))


def write_label_and_range(words: Words, drug: Drug, low: float, high: float) -> tuple[Markup, Markup]:
    """Write the label's dose, and a range of doses for each kg that is rounded outwards, in one unit."""
    limits = (drug.mg_per_kg * 2 / 3, drug.mg_per_kg * 1.5, *(drug.safe_range or ()))
    stated, *rest = (_as_on_label(drug, dose) for dose in (drug.mg_per_kg, low, high, *limits))
    least, most = sorted(rest[:2])
    ends = _round_end(least, stated, rest[2:], up=False), _round_end(most, stated, rest[2:], up=True)
    return _write_figures(words, drug, [_shorten(stated)]), _write_figures(words, drug, ends)


def write_dose(words: Words, drug: Drug, *per_kg: float) -> Markup:
    """Write a dose for each kg, or a range of them, as the label counts: "7.5 mg/kg" or "1 mL per 25 kg"."""
    return _write_figures(words, drug, sorted(_shorten(_as_on_label(drug, dose)) for dose in per_kg))


def write_content(words: Words, drug: Drug, per: str, *values: float, like: float = 0) -> Markup:
    """Write an amount of the active ingredient, or a range, in mg, mcg or units. `per` is "", "/mL" or "/kg".

    The choice between mg and mcg is the one that suits `like`, so that compared figures share a unit.
    """
    if drug.in_units:
        unbroken = Markup('<span class="whole">{}</span>').format(per) if per else ""
        return words.say("dose_units", amount=write_numbers(words, values)) + unbroken
    if drug.mixture:
        return write_amount(words, drug, values[0])
    if _needs_mcg(like or values[0]):
        return words.with_unit(write_numbers(words, [1000 * value for value in values]), "mcg" + per)
    return words.with_unit(write_numbers(words, values), "mg" + per)


def _list_course(words: Words, drug: Drug) -> list[Markup]:
    if not drug.course:
        return []
    hours = drug.course.every_hours
    in_days = hours > 72 and hours % 24 == 0  # as labels count
    every = words.say("course_days", count=hours // 24) if in_days else words.say("course_hours", count=hours)
    return [words.say("course_doses", count=drug.course.doses), every]


def _as_on_label(drug: Drug, per_kg: float) -> float:
    """Return the figure that is printed for a dose. For a mixture in tablets, that is the weight."""
    unit = drug.dose_unit
    if unit.amount == "tablet":
        return unit.weight * drug.mg_per_kg / max(per_kg, _NOISE)
    return per_kg * unit.kg


def _write_figures(words: Words, drug: Drug, figures: Iterable[float]) -> Markup:
    unit, figures = drug.dose_unit, list(dict.fromkeys(figures))
    if not drug.mixture:
        return write_content(words, drug, "/kg", *figures, like=_shorten(drug.mg_per_kg))
    amount, weight = words.with_unit(write_numbers(words, figures), "mL"), words.number(unit.weight)
    if unit.amount == "tablet":
        amount = write_amount(words, drug, round(drug.mg_per_kg * unit.kg, 6))
        weight = write_numbers(words, figures)
    return words.say("dose_per", amount=amount, weight=words.with_unit(weight, unit.weight_unit))


def _round_end(end: float, stated: float, limits: list[float], *, up: bool) -> float:
    """Round one end of a range outwards, to three digits if two would move it far or across a limit."""

    def is_crossed(limit: float) -> bool:
        return end * (1 - _NOISE) <= limit < rounded if up else rounded < limit <= end * (1 + _NOISE)

    for digits in (2, 3):
        step = 10.0 ** (magnitude(end) + 1 - digits)
        rounded = significant(step * (ceil(end / step - 1e-7) if up else floor(end / step + 1e-7)), 4)
        if isclose(rounded, end, rel_tol=0.025) and not any(map(is_crossed, (stated, *limits))):
            break
    return _shorten(stated) if is_crossed(stated) else rounded


def _shorten(value: float) -> float:
    """Keep a figure of up to seven digits. A longer figure came from a division, and gets three."""
    return significant(value, 7 if isclose(significant(value, 7), value, rel_tol=_NOISE) else 3)


def _needs_mcg(mg: float) -> bool:
    """Prefer mcg where mg would begin with zeros, or end in a zero that keeps it from reading as 1,000."""

    def is_padded(scale: int) -> bool:
        return pad_three_decimals(digits := plain(scale * mg)) != digits

    return (mg < 0.1 or is_padded(1)) and not is_padded(1000)


def write_numbers(words: Words, values: Iterable[float]) -> Markup:
    """Write a number or a range. Long ones are grouped by spaces, which no one takes for a point."""
    texts = (words.digits(value) for value in values)
    grouped = (
        re.sub(r"^\d{5,}", lambda whole: re.sub(r"\B(?=(\d{3})+$)", "\xa0", whole[0]), text) for text in texts
    )
    return words.unmirrored("–".join(grouped))


def _write_ml(words: Words, ml: float) -> Markup:
    return words.with_unit(words.number(ml), "mL")


def _join_clauses(words: Words, clauses: Iterable[Markup]) -> Markup:
    """Join clauses with commas, after which a narrow column then breaks its lines."""
    *first, last = filter(None, clauses)
    if not first:
        return last
    comma = "،" if words.language.rtl else ","
    phrases = [*(clause + comma for clause in first), last]
    return Markup(" ").join(map(_PHRASE.format, phrases))
