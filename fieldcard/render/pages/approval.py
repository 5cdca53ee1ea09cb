"""approval.pdf: one card's doses and what they rest on, for the person who must sign for them."""

from dataclasses import replace
from functools import partial

from markupsafe import Markup

from fieldcard.aids.band_table import BAND_TABLE
from fieldcard.language.language import Language
from fieldcard.language.words import Words
from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.doses.drug_words import write_amount, write_dose
from fieldcard.render.job import Job, build_document
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.steps_page import MOST_SIDES
from fieldcard.rule.digits import significant
from fieldcard.rule.drug import Drug

MOST_CHARTED = 4  # drugs; the amounts of any more would not fit above the signature
_BASES = {"weighed": "approval_here", "saved check": "approval_elsewhere", "assumed": "approval_assumed"}


def build_approval(job: Job, heading: str = "") -> Document:
    """Build the page in the job's language, or in English if that lacks any of its text.

    `heading` names the programme that the card belongs to.
    """
    document = build_approval_page(job, heading)
    for layout in document.layouts:
        document.html(layout)
    if document.words.missing and not job.draft:
        document = build_approval_page(replace(job, language=Language()), heading)
        document.words.written_in = "en"  # so the spec's own words stand as they were typed
        document.words.missing.clear()
    return document


def build_approval_page(job: Job, heading: str = "") -> Document:
    document = build_document(job, partial(_build_page, has_data=job.has_data))
    context = document.context | {"kind": "approval", "heading": document.words.proper(heading)}
    return replace(document, name="approval.pdf", template="approval.html", context=context)


def _build_page(inputs: PageInputs, *, has_data: bool) -> Page:
    rule, words, paper = inputs.rule, inputs.words, inputs.paper
    paper = paper._replace(type_size=max(9, round(0.9 * paper.type_size, 1)))
    drugs = rule.doses.drugs if rule.doses else ()
    data: TemplateData = {
        "safe_ranges": [_write_safe_range(words, drug) for drug in drugs],
        "volumes": [_write_volume(words, drug) for drug in drugs],
        "bases": _write_bases(inputs, has_data=has_data),
        "code": words.proper(rule.code),
        "chart_room": (paper.text_width, 0.14 * paper.height, 0.9 * paper.type_size, paper.type_size),
    }
    if inputs.result.allows(BAND_TABLE.id):  # the card then states that table's accuracy
        data["accuracy"] = describe_rule(replace(inputs, main_aid=BAND_TABLE.id)).accuracy
    charted = [Layout("tight", 1, elastic=False)] * (0 < len(drugs) <= MOST_CHARTED)
    return Page(paper, (*charted, Layout("tight", MOST_SIDES, elastic=False, brief=True)), data)


def _write_volume(words: Words, drug: Drug) -> Markup:
    """Write the dose as "1 mL per 10 kg", which the signer can set against a label that is worded so."""
    if drug.mixture:  # its dose is stated so already
        return Markup()
    weight = words.with_unit(words.number(significant(drug.strength / drug.mg_per_kg, 3)), "kg")
    return words.say("approval_volume", amount=write_amount(words, drug, 1), weight=weight)


def _write_safe_range(words: Words, drug: Drug) -> Markup:
    """In its narrow column, the unit may go under a long range."""
    text = write_dose(words, drug, *drug.safe_range) if drug.safe_range else words.say("approval_unstated")
    return Markup(" ").join(text.rsplit("\xa0", 1)) if text.endswith(("g/kg", "g/kg</span>")) else text


def _write_bases(inputs: PageInputs, *, has_data: bool) -> list[Markup]:
    """Say what the doses were tried on. The drugs are named only if that differs among them."""
    words, drugs = inputs.words, dict[str, list[str]]()
    keys = _BASES if has_data else _BASES | {"weighed": "approval_earlier"}
    for dose in inputs.result.doses:
        if dose.score:  # a drug that is only for animals on a scale rests on no estimate
            drugs.setdefault(dose.basis, []).append(dose.drug)
    return [
        Markup("{}<b>{}</b> {}").format(
            words.proper(", ".join(names)) + ": " if len(drugs) > 1 else "",
            words.say(keys[basis]),
            words.say(f"{keys[basis]}_means"),
        )
        for basis, names in drugs.items()
    ]
