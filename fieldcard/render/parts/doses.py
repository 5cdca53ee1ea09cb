"""The dose chart and its drugs, as data for the templates."""

from collections.abc import Callable
from functools import partial
from math import ceil, modf
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.language.words import Words, pad_three_decimals
from fieldcard.render.drawing.bands import draw_band
from fieldcard.render.drawing.svg import Svg, SvgImage
from fieldcard.render.parts.dose_layout import ChartLayout, DrugText, arrange_chart
from fieldcard.render.parts.notes import write_checked_ranges
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.rule.digits import plain
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Drug, Food, Withdrawal

FOODS: tuple[Food, ...] = ("meat", "milk", "eggs")
_FRACTIONS = {0.25: "¼", 0.5: "½", 0.75: "¾", 0: ""}


class BandText(NamedTuple):
    weights: Markup  # without their unit
    alt: str
    mark: Callable[[float, float], SvgImage]  # given its width and height in mm


class DoseText(NamedTuple):
    """What the templates know as `doses`."""

    weight: Markup  # the heading of the bands' weights
    foods: list[Markup]  # those for which any drug has a withdrawal period
    drugs: list[DrugText]
    bands: list[BandText]
    notes: Callable[
        [], list[Markup]
    ]  # a function, so that only a page that prints them needs them translated
    arrange: Callable[[float, float, float, float], ChartLayout]


def describe_doses(inputs: PageInputs) -> DoseText | None:
    words, chart = inputs.words, inputs.rule.doses
    if not chart:
        return None
    foods = [food for food in FOODS if any(food in dict(drug.withdrawal) for drug in chart.drugs)]

    def draw_mark(index: int, width: float, height: float) -> SvgImage:
        svg = Svg(width, height, inputs.assets.fonts, words.digits)
        draw_band(
            svg, index, (0.1, 0.1, width - 0.1, height - 0.1), max(2.85, min(0.62 * height, 0.4 * width))
        )
        return svg.image()

    bands = [
        BandText(_write_weights(words, *span), words.digits(index + 1), partial(draw_mark, index))
        for index, span in enumerate(chart.spans)
    ]
    drugs = [_describe_drug(words, drug, foods, len(bands)) for drug in chart.drugs]
    return DoseText(
        inputs.names.heading(inputs.rule.target.column),
        [words.say(f"food_{food}") for food in foods],
        drugs,
        bands,
        partial(_write_notes, inputs, chart),
        partial(arrange_chart, drugs, [band.weights for band in bands]),
    )


def write_amount(words: Words, drug: Drug, amount: float) -> Markup:
    """Write an amount with its unit, as "0.5 mL" or "1½ tablets"."""
    if drug.unit == "mL":
        return words.with_unit(words.number(amount), "mL")
    return words.say("tablets", count=ceil(amount), amount=write_tablets(words, amount))


def write_tablets(words: Words, amount: float) -> Markup:
    part, whole = modf(amount)
    return words.unmirrored((words.digits(whole) if whole else "") + _FRACTIONS[part])


def write_strength(words: Words, drug: Drug) -> Markup:
    """Write a strength in symbols alone. That of a tablet is its mg."""
    if drug.unit == "tablet":
        return _write_mg(words, "", drug.strength)
    return _write_mg(words, "/mL", drug.strength)


def _describe_drug(words: Words, drug: Drug, foods: list[Food], bands: int) -> DrugText:
    strength, periods = write_strength(words, drug), dict(drug.withdrawal)
    if drug.unit == "tablet":
        strength = words.say("tablet_strength", amount=strength)
    elif drug.percent and "%" not in drug.name:
        strength = Markup("{} ({})").format(words.number(drug.percent, after="%"), strength)
    amounts = [write_amount(words, drug, amount) for amount in drug.amounts]
    amounts += [words.say("dose_none") for _ in range(bands - len(amounts))]
    held = [drug.last_is_maximum and amount == drug.amounts[-1] for amount in drug.amounts]
    return DrugText(
        words.proper(drug.name),
        strength,
        _write_mg(words, "/kg", drug.mg_per_kg),
        words.text(drug.route, "How a drug is given."),
        [_write_withdrawal(words, periods.get(food)) for food in foods],
        amounts,
        held + [False] * (bands - len(held)),
    )


def _write_withdrawal(words: Words, days: Withdrawal | None) -> Markup:
    """A period that was not stated says so, since a blank would pass for none."""
    if isinstance(days, int):
        return words.say("days", count=days)
    return words.say("food_never" if days else "food_unstated")


def _write_notes(inputs: PageInputs, chart: DoseChart) -> list[Markup]:
    words, unit, notes = inputs.words, inputs.rule.target.unit, []
    for drug, result in zip(chart.drugs, inputs.result.doses, strict=True):
        said = [words.say("dose_most", amount=_write_mg(words, "", drug.max_mg))] if drug.max_mg else []
        if drug.ends_at_maximum:
            last = words.number(chart.spans[len(drug.amounts) - 1][1])
            said.append(words.say("dose_none_above", weight=words.with_unit(last, unit)))
        if result.accuracy is not None:
            reach = _write_mg(words, "/kg", result.low, result.high)
            said.append(words.say("dose_accuracy", count=result.accuracy, range=reach))
        if said:
            name = Markup("<b>{}:</b> ").format(words.proper(drug.name)) if chart.drugs[1:] else Markup()
            notes.append(name + Markup(" ").join(said))
    if any(result.accuracy is not None for result in inputs.result.doses):
        notes += write_checked_ranges(inputs, [inputs.rule.target.column, *inputs.rule.ranges])
    return [*notes, write_approval(words, chart)]


def write_approval(words: Words, chart: DoseChart) -> Markup:
    approvers: dict[str, list[str]] = {}
    for drug in chart.drugs:
        approvers.setdefault(drug.approved_by, []).append(drug.name)
    names = [f"{who} ({', '.join(drugs)})" if len(approvers) > 1 else who for who, drugs in approvers.items()]
    return words.say("dose_approved", names=words.proper("; ".join(names)))


def _write_weights(words: Words, first: float, last: float) -> Markup:
    return words.span(first, last) if last > first else words.number(first)


def _write_mg(words: Words, per: str, *mg: float) -> Markup:
    """Write an amount or a range of them, in mcg where mg would need a string of zeros or a padding one."""

    def is_padded(scale: int) -> bool:
        return any(pad_three_decimals(digits := plain(scale * value)) != digits for value in mg)

    scale = 1000 if (max(mg) < 0.1 or is_padded(1)) and not is_padded(1000) else 1
    values = [scale * value for value in mg]
    number = words.span(values[0], values[1]) if len(values) > 1 else words.number(values[0])
    return words.with_unit(number, ("mcg" if scale > 1 else "mg") + per)
