"""training.pdf: a page on measuring, practice animals for each species, and their answers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np
from markupsafe import Markup

from fieldcard.aids.aid import Aid
from fieldcard.aids.band_table import BAND_TABLE
from fieldcard.aids.band_table.band_grid import BandGrid
from fieldcard.aids.band_table.measure_ranges import MeasureRanges
from fieldcard.aids.practice_animals import BandReader, PracticeAnimal, choose_practice_animals
from fieldcard.render.document import Document, Layout, TemplateData
from fieldcard.render.job import Job, build_document
from fieldcard.render.paper import PAPERS
from fieldcard.render.parts.names import bold, find_span
from fieldcard.render.parts.notes import describe_rule
from fieldcard.render.parts.page_inputs import Page, PageInputs
from fieldcard.render.parts.steps import describe_steps
from fieldcard.render.parts.steps_page import MOST_SIDES
from fieldcard.render.programme.inputs import ProgrammeInputs
from fieldcard.rule import Animals, Group, Ints, Rule
from fieldcard.rule.digits import significant
from fieldcard.rule.drug import MILKING, PREGNANT
from fieldcard.rule.levels import level_number
from fieldcard.rule.programme import Programme


def build_measuring(programme: Programme, jobs: Mapping[str, Job]) -> Document:
    inputs = ProgrammeInputs.of(programme, jobs)
    paper, count = PAPERS[inputs.job.paper], len(jobs)
    animals = [
        {
            "said": describe_rule(species),
            "drawing": inputs.locate_drawing(name),
            "measures": describe_steps(species)["measures"],
            "size": partial(
                _size_drawing, species.assets.drawing_shape, 0.9 * paper.text_width / (2 + (count > 4))
            ),
        }
        for name, species in inputs.species.items()
    ]
    across = 2 + (count > 4)
    tallest = min(0.25, 0.3 / ceil(count / across)) * paper.height
    layouts = [Layout("roomy", 1, elastic=False, heights={"animal": tallest * each}) for each in (1, 0.8)]
    layouts.append(Layout("tight", 1, elastic=False, heights={"animal": max(16, 0.6 * tallest)}))
    layouts.append(Layout("tight", MOST_SIDES, elastic=False, heights={"animal": 25}))
    return inputs.make_document("measuring", paper, tuple(layouts), {"animals": animals, "across": across})


def _size_drawing(shape: float, widest: float, height: float) -> str:
    height = min(height, widest / shape)
    return f"height:{height:.2f}mm;width:{height * shape:.2f}mm"


def build_practice(job: Job) -> Document:
    """Build one species' page of questions, and that of its answers."""
    document = build_document(job, _build_page)
    name, context = f"{job.language.code}/training.pdf", document.context | {"kind": "programme practice"}
    return replace(document, name=name, template="programme/practice.html", context=context, is_tagged=False)


def _build_page(inputs: PageInputs) -> Page:
    read_bands = partial(_read_bands, inputs.rule, _make_printed_aid(inputs))
    animals = choose_practice_animals(inputs.rule, read_bands)
    practice = [_describe_animal(inputs, each, read_bands) for each in animals]
    has_room = len(practice[0]["cells"]) <= 3  # each takes a line of an answer
    layouts = (*[Layout("roomy", 2, elastic=False)] * has_room, Layout("tight", MOST_SIDES, elastic=False))
    height, code = inputs.paper.text_height, inputs.words.proper(inputs.rule.code)
    rows = {"tall_row": round(0.066 * height, 1), "short_row": round(0.052 * height, 1)}
    return Page(inputs.paper, layouts, {"practice": practice, "code": code, **rows})


def _make_printed_aid(inputs: PageInputs) -> Aid:
    """Make the aid that the booklet prints, which is the band table if that passed."""
    if not inputs.result.allows(BAND_TABLE.id):
        return inputs.steps
    if len(inputs.rule.measures) == 1:
        return inputs.make_aid(BAND_TABLE.id, MeasureRanges)
    return inputs.make_aid(BAND_TABLE.id, BandGrid)


def _read_bands(rule: Rule, aid: Aid, animals: Animals) -> Ints:
    weights = aid.read(animals)
    return rule.doses.find_bands(weights) if rule.doses else np.where(weights > 0, 0, -1)


def _describe_animal(inputs: PageInputs, practice: PracticeAnimal, read_bands: BandReader) -> TemplateData:
    rule, words, names, animal = inputs.rule, inputs.words, inputs.names, practice.animal
    values = [words.number(animal.measures[measure.column][0]) for measure in rule.measures]
    for adjustment, (index,) in zip(rule.adjustments, rule.groups(animal), strict=True):
        group = adjustment.groups[index]
        is_span = find_span((group,)) and not (group.levels and level_number(group.levels[0]) is not None)
        values.append(names.group(adjustment, group if is_span else Group(group.levels[:1])))
    columns = [*rule.ranges, *(adjustment.column for adjustment in rule.adjustments)]
    is_read = practice.lesson not in ("outside", "caution")
    weight = (
        words.number(significant(inputs.steps.read(animal)[0], 3)) if is_read and not rule.doses else None
    )
    return {
        "cells": values,
        "named": list(map(names.value, columns, map(bold, values))),
        "sign": _write_sign(inputs, practice),
        "drug": practice.drug,
        "band": int(read_bands(animal)[0]) if is_read else None,
        "weight": weight and words.with_unit(weight, rule.target.unit),
        "is_dosed": practice.lesson in ("usual", "edge"),
        "reason": _explain(inputs, practice, read_bands),
    }


def _write_sign(inputs: PageInputs, practice: PracticeAnimal) -> Markup:
    if practice.lesson == "excluded" and practice.sign in (MILKING, PREGNANT):
        return inputs.words.say(f"practice_{practice.sign}")
    return inputs.words.text(practice.sign) and inputs.words.say(
        "practice_among", animals=inputs.words.text(practice.sign)
    )


def _explain(inputs: PageInputs, practice: PracticeAnimal, read_bands: BandReader) -> Markup:
    words, first = inputs.words, inputs.rule.measures[0].column
    if practice.smaller is not None:
        smaller = {**practice.animal.measures, first: np.array([practice.smaller])}
        band = int(read_bands(replace(practice.animal, measures=smaller))[0]) + 1
        value = inputs.names.value(first, words.number(practice.smaller))
        return words.say("practice_edge") + " " + words.say("practice_neighbour", measure=value, band=band)
    if practice.lesson == "outside":
        return (
            words.say("practice_outside")
            + " "
            + words.say("use_only")
            + " "
            + describe_rule(inputs).ranges[0]
        )
    if practice.lesson == "caution":
        return words.say("do_not_use") + " " + words.text(practice.sign)
    return words.say("practice_excluded") if practice.lesson == "excluded" else Markup()
