"""What every page says about the rule: its purpose, limits, accuracy and origin."""

import re
from collections.abc import Iterable
from math import inf
from typing import Any

from markupsafe import Markup

from fieldcard.aids.trend import find_trends
from fieldcard.language.words import Words
from fieldcard.render.job import Job
from fieldcard.render.parts.names import band_name, column_name, covered
from fieldcard.rule import Measure, Rule, Target
from fieldcard.spec import Spec
from fieldcard.verify.record import SystemResult

_PLURAL = re.compile(r"(?<=inch)es$|(?<=[a-z]{2}[^isu])s$")


def notes(job: Job, words: Words) -> dict[str, Any]:
    spec, card, origin = job.spec, job.spec.card, job.rule.origin
    population = [words.text(card.population, "Which animals or things the card was made for.")] * bool(
        card.population
    )
    if not population and job.result.rows:
        key = "checked_on" if job.result.method == "all rows" else "made_from"
        population.append(words.say(key, count=job.result.rows))
    if origin and origin.code:
        population.append(words.say("rescaled", code=words.proper(origin.code)))
    if origin and origin.population:
        earlier = words.text(origin.population, "Which animals the earlier rule was made for.")
        population.append(words.say("earlier_card", words=earlier))
    credits = (("formula_credit", origin.citation if origin else ""), ("data_credit", card.credit))
    dates = (("issued", card.issued), ("review_by", card.review_by))
    return {
        "title": words.text(spec.title, "The title of the card."),
        "purpose": _purpose(job, words),
        "ranges": _ranges(job, words),
        "cautions": [
            *(
                words.text(text, "An item in the list after 'Do not use:'.")
                for text in (job.rule.wording or card).cautions
            ),
            *([words.say("unknown_value")] if job.rule.adjustments else []),
        ],
        "accuracy": accuracy(job, words),
        "population": population,
        "credits": [words.say(key, names=words.proper(names)) for key, names in credits if names],
        "dates": [words.say(key, date=words.proper(day.isoformat())) for key, day in dates if day],
        "organisation": [words.proper(text) for text in (card.organisation, card.contact) if text],
        "version": words.say("version", code=words.proper(job.rule.code)),
    }


def accuracy(job: Job, words: Words) -> Markup:
    count = job.result.aids[job.main_aid].accuracy
    if count is None:
        unchecked = Markup("<b>{}</b>").format(words.say("unchecked"))
        read = "pocket nomogram" if job.main_aid == "steps" else job.main_aid
        if not job.passed(read) or (error := job.result.aids[read].reading_error) is None:
            return unchecked
        key = "reading_error" if read == job.main_aid else "chart_reading_error"
        return unchecked + " " + words.say(key, error=words.number(error, after="%"))
    claim = words.say("accuracy", count=count, tolerance=words.number(job.result.tolerance, after="%"))
    return Markup(" ").join([claim, *name_checked_ranges(job, words, job.rule.measures)])


def name_checked_ranges(job: Job, words: Words, columns: Iterable[Measure | Target]) -> list[Markup]:
    """Say for which part of these columns' ranges a claim was checked, unless it was for the whole."""
    checked = job.result.checked
    ranges = [
        column_name(job.spec, words, c.column) + " " + words.with_unit(words.span(*checked[c.column]), c.unit)
        for c in columns
        if c.column in checked
    ]
    return [words.say("checked_only", ranges=Markup(", ").join(ranges))] if ranges else []


def _purpose(job: Job, words: Words) -> Markup:
    loss, stated = job.rule.loss, job.spec.card.purpose
    lines = [words.text(stated, "Under the title: what the card is for.")] if stated else []
    if job.result.errs_safe and loss.name in ("anaesthetic", "antibiotic"):
        lines.append(words.say(f"purpose_{loss.name}"))
    elif job.result.errs_safe:
        lines.append(words.say("errs_low" if loss.danger == "over" else "errs_high"))
    return Markup(" ").join(lines) or words.say("estimate_only")


def _ranges(job: Job, words: Words) -> list[Markup]:
    spans = [(m.column, words.with_unit(words.span(m.low, m.high), m.unit)) for m in job.rule.measures]
    for adjustment in job.rule.adjustments:
        ends, stated = covered(adjustment.groups), job.spec.column(adjustment.column)
        if ends and -inf < ends[0] < ends[1] < inf and not getattr(stated, "names", None):
            text = words.span(*ends) if adjustment.groups[0].levels else band_name(words, adjustment, *ends)
            spans.append((adjustment.column, words.with_unit(text, adjustment.unit)))
    ranges = [column_name(job.spec, words, column) + " " + span for column, span in spans]
    for limit in job.rule.pair_limits:
        first, second = (column_name(job.spec, words, column) for column in (limit.first, limit.second))
        span = words.with_unit(words.span(limit.low, limit.high), limit.unit)
        ranges.append(Markup("{} {} {}: {}").format(first, limit.sign, second, span))
    return ranges


def likely_range(result: SystemResult, words: Words) -> list[Markup]:
    if not result.likely:
        return []
    low, high = (words.number(percent, signed=True, after="%") for percent in result.likely)
    return [words.say("likely", low=low, high=high)]


def trend_sentences(spec: Spec, rule: Rule, words: Words) -> list[Markup]:
    sentences = []
    for measure, kind, rising, amount, end in find_trends(rule):
        values: dict[str, object] = {"measure": column_name(spec, words, measure.column)}
        if kind == "step":
            key = "trend_more" if rising else "trend_less"
            # "for each year", where the scale says "years".
            unit = _PLURAL.sub("", measure.unit) if spec.card.written_in == "en" else measure.unit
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
