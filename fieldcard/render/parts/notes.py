"""What every page says about the rule: its purpose, limits, accuracy and origin."""

import re
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.aids.band_table import BAND_TABLE
from fieldcard.aids.steps import STEPS
from fieldcard.aids.trend import find_trends
from fieldcard.language.words import Words
from fieldcard.render.doses.drug_words import write_scale_note
from fieldcard.render.parts.names import Names, bold, find_span, name_band
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.rule import Rule
from fieldcard.rule.dose_chart import DoseChart
from fieldcard.rule.drug import Side
from fieldcard.rule.pair_limits import PairLimit
from fieldcard.verify.record import SystemResult

_PLURAL = re.compile(r"(?<=inch)es$|(?<=[a-z]{2}[^isu])s$")
# Only a name may follow. Other words would go untranslated.
_PLACE = re.compile(r"Made for animals in ((?:[^\W\d_a-z][\w'’-]*+,? ?)+)\.")


class RuleText(NamedTuple):
    """These are the words about the rule that every page and export prints. What is unstated is empty."""

    title: Markup
    purpose: Markup
    ranges: list[Markup]
    scale_note: Markup
    cautions: list[Markup]
    accuracy: Markup
    population: list[Markup]
    credits: list[Markup]
    dates: list[Markup]
    organisation: list[Markup]
    not_for_use: Markup
    version: Markup


def describe_rule(inputs: PageInputs) -> RuleText:
    rule, wording, words = inputs.rule, inputs.wording, inputs.words
    cautions = [words.text(text, "An item in the list after 'Do not use:'.") for text in wording.cautions]
    formula = "formula_rescaled" if rule.origin and rule.origin.is_rescaled else "formula_credit"
    credits = ((formula, rule.origin and rule.origin.citation), ("data_credit", wording.credit))
    dates = (("issued", wording.issued), ("review_by", wording.review_by))
    example = inputs.write_not_for_use()
    return RuleText(
        title=words.text(wording.title, "The title of the card."),
        purpose=_write_purpose(inputs),
        ranges=_write_ranges(rule, inputs.names, words),
        scale_note=write_scale_note(words, rule.doses, rule.target.unit) if rule.doses else Markup(),
        cautions=[*cautions, words.say("unknown_value")] if rule.adjustments else cautions,
        accuracy=_write_accuracy(inputs),
        population=write_population(inputs),
        credits=[words.say(key, names=words.proper(names)) for key, names in credits if names],
        dates=[words.say(key, date=words.proper(day.isoformat())) for key, day in dates if day],
        organisation=[words.proper(text) for text in inputs.assets.organisation],
        not_for_use=example,
        version=Markup(" ").join(filter(None, [example, words.say("version", code=words.proper(rule.code))])),
    )


def mark_not_for_use(text: Markup) -> Markup:
    return text and Markup('<span class="not-for-use">{}</span>').format(text)


def write_aid_accuracy(inputs: PageInputs, aid: str, name: str) -> Markup:
    """Say how accurate a "chart" or "table" beside the steps is, or else how closely it follows them."""
    words, result = inputs.words, inputs.result.aids[aid]
    if result.accuracy is not None:
        return words.say(f"accuracy_{name}", count=result.accuracy)
    error, unit = result.reading_error, inputs.result.error_unit
    return Markup() if error is None else words.say(f"{name}_reading_error", error=words.error(error, unit))


def write_made_for(words: Words, stated: str, note: str = "") -> Markup:
    """Write a spec's `population`. A sentence that only names a place needs no translation."""
    if (place := _PLACE.fullmatch(stated)) and stated not in words.language.messages:
        return words.say("made_in", place=words.proper(place[1]))
    return words.text(stated, note)


def write_population(inputs: PageInputs) -> list[Markup]:
    words, result, origin, lines = inputs.words, inputs.result, inputs.rule.origin, []
    if stated := inputs.wording.population:
        lines.append(write_made_for(words, stated, "Which animals or things the card was made for."))
    elif result.rows:
        key = "checked_on" if result.method == "all rows" else "made_from"
        lines.append(words.say(key, count=result.rows))
    if origin and origin.code:
        lines.append(words.say("rescaled", code=words.proper(origin.code)))
    if origin and origin.population:
        earlier = write_made_for(words, origin.population, "Which animals the earlier rule was made for.")
        lines.append(words.say("earlier_card", words=earlier))
    return lines


def _write_accuracy(inputs: PageInputs) -> Markup:
    words, result, aid = inputs.words, inputs.result, inputs.main_aid
    if (count := result.aids[aid].accuracy) is not None:
        claim = words.say("accuracy", count=count, tolerance=words.error(result.tolerance, result.error_unit))
        return Markup(" ").join([claim, *write_checked_ranges(inputs, inputs.rule.ranges)])
    unchecked = bold(words.say("unchecked"))
    # A chart or a table that is printed beside the steps says for itself how closely it reads.
    if aid in (STEPS.id, BAND_TABLE.id) or (error := result.aids[aid].reading_error) is None:
        return unchecked
    return unchecked + " " + words.say("reading_error", error=words.error(error, result.error_unit))


def write_checked_ranges(inputs: PageInputs, columns: Iterable[str]) -> list[Markup]:
    """Say for which part of these columns' ranges a claim was checked, unless it was for the whole."""
    words, names, checked = inputs.words, inputs.names, inputs.result.checked
    ranges = [names.value(column, words.span(*checked[column])) for column in columns if column in checked]
    return [words.say("checked_only", ranges=Markup(", ").join(ranges))] if ranges else []


def _write_purpose(inputs: PageInputs) -> Markup:
    """Say what the card is for, and whether it errs low or high. The loss's name is the last resort."""
    words, loss, leans = inputs.words, inputs.rule.loss, inputs.result.errs_safe
    if stated := inputs.wording.purpose:
        use = words.text(stated, "Under the title: what the card is for.")
    elif inputs.rule.doses:
        use = words.say("purpose_doses")
    elif leans and loss.name in ("anaesthetic", "antibiotic"):
        use = words.say(f"purpose_{loss.name}")
    else:
        use = words.say("estimate_only")
    side: Side = "low" if loss.danger == "over" else "high"
    if chart := inputs.rule.doses:
        leans = leans and do_doses_err(chart, inputs.rule.target.unit, side)
    return Markup("<b>{}</b> {}").format(use, words.say(f"kept_{side}") if leans else "")


def do_doses_err(chart: DoseChart, weight_unit: str, side: Side) -> bool:
    """Tell whether every amount in the chart is on this side of its label's dose, at any estimate."""
    shares = [dose / d.mg_per_kg for d in chart.drugs for dose in chart.find_dose_range(d, weight_unit)]
    return max(shares) <= 1 + 1e-9 if side == "low" else min(shares) >= 1 - 1e-9


def _write_ranges(rule: Rule, names: Names, words: Words) -> list[Markup]:
    ranges = [names.value(m.column, words.span(m.low, m.high)) for m in rule.measures]
    for adjustment in rule.adjustments:
        ends = find_span(adjustment.groups)
        if ends and -inf < ends[0] < ends[1] < inf and not names.columns[adjustment.column].names:
            text = words.span(*ends) if adjustment.groups[0].levels else name_band(words, adjustment, *ends)
            ranges.append(names.value(adjustment.column, text))
    return [*ranges, *(write_pair_limit(limit, names) for limit in rule.pair_limits)]


def write_pair_limit(limit: PairLimit, names: Names) -> Markup:
    span = names.words.with_unit(names.words.span(limit.low, limit.high), limit.unit)
    return names.column(limit.first) + f" {limit.sign} " + names.column(limit.second) + ": " + span


def write_likely_range(result: SystemResult, words: Words) -> list[Markup]:
    if not result.likely:
        return []
    low, high = (words.error(end, result.error_unit, signed=True) for end in result.likely)
    return [words.say("likely", low=low, high=high)]


def write_trends(rule: Rule, names: Names) -> list[Markup]:
    """Say in a sentence for each measure how the estimate changes with it."""
    assert rule.wording
    words, sentences = names.words, []
    for measure, kind, rising, amount, end in find_trends(rule):
        values: dict[str, object] = {"measure": names.column(measure.column)}
        if kind == "step":
            key = "trend_more" if rising else "trend_less"
            # "for each year", where the scale says "years".
            unit = _PLURAL.sub("", measure.unit) if rule.wording.written_in == "en" else measure.unit
            values["amount"] = words.with_unit(words.number(amount), rule.target.unit)
            values["unit"] = words.unit(unit) if unit else words.say("step_of_one")
        elif kind == "doubling":
            key = "trend_doubles" if rising else "trend_halves"
            values["amount"] = words.with_unit(words.number(amount), measure.unit)
        elif kind == "percent":
            key = "trend_percent_more" if rising else "trend_percent_less"
            values["amount"] = words.number(amount, after="%")
        else:
            key = "trend_rises" if rising else "trend_falls"
            values["range"] = words.with_unit(words.span(amount, end), measure.unit)
        sentences.append(words.say(key, **values))
    return sentences
