"""The words that a tape carries, since it travels without its page."""

from collections.abc import Iterable
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from markupsafe import Markup

from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.tape.lane_plan import merge_boxes
from fieldcard.aids.tape.weigh_tape import Tape
from fieldcard.render.doses.band_margin import write_band_margin
from fieldcard.render.parts.names import bold, join, with_unit_after, write_letter
from fieldcard.render.parts.notes import describe_rule, mark_not_for_use
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.score_words import GUIDE_NOTE, write_score_word
from fieldcard.render.parts.steps import write_effect, write_sum
from fieldcard.render.parts.text_size import measure_line
from fieldcard.rule import Equation, Group

START_LETTERS = "ABCDE"
LANE_LETTERS = "PQRSTU"
NAME_POINTS = 8
MOST_NET = 16  # entries in a list that gives the net effect of several adjustments
LONGEST_NAME = 85  # mm: lanes and start lines with longer names get letters, and a key


class Paragraph(NamedTuple):
    style: str  # its class in styles/tape.css
    text: Markup


class Topic(NamedTuple):
    style: str
    paragraphs: list[Paragraph]
    optional: bool = False  # it is printed only where the tape is blank anyway


class TapeWording(NamedTuple):
    identities: list[Markup]  # the first that fits heads each strip
    species: Markup
    lanes: list[Markup]
    starts: dict[float, Markup]  # by mm from the end of the tape
    topics: list[Topic]


def write_tape(inputs: PageInputs, tape: Tape, *, bands: bool, doses: bool) -> TapeWording:
    """Write a tape's words. `bands` and `doses` say whether the tape shows bands and their amounts."""
    words, told = inputs.words, describe_rule(inputs)
    title, version, population = told.title, told.version, join(told.population)
    laned = (zip(tape.plan.laned, lane.boxes, strict=True) for lane in tape.lanes)
    names = [_part([_name_choice(inputs, i, box) for i, box in each if _varies(inputs, i)]) for each in laned]
    lanes, lane_key = _shorten(names, LANE_LETTERS)
    starts = _name_starts(inputs, tape)
    start_names, start_key = _shorten(list(starts.values()), START_LETTERS)
    if not start_key:
        start_names = [write_letter(a) + " " + b for a, b in zip(START_LETTERS, start_names, strict=False)]
    lines = mark_not_for_use(told.not_for_use), told.purpose, population
    about = [Paragraph("title", title), *(Paragraph("", line) for line in lines)]
    limits = _list(words.say("do_not_use"), told.cautions) + _list(words.say("use_only"), told.ranges)
    limits.append(Paragraph("", told.scale_note))
    letter = write_letter(START_LETTERS[0])
    edge = words.say("tape_edge_from", letter=letter) if starts else words.say("tape_edge")
    checks = [Paragraph("", told.accuracy), Paragraph("", edge)]
    topics = [
        Topic("about", about),
        Topic("warning", limits),
        Topic("steps", _write_steps(inputs, tape, bands=bands, doses=doses)),
        Topic("key", [*start_key, *lane_key]),
        *(Topic("effects", _list_effects(inputs, listed)) for listed in _group_sums(tape)),
        Topic("notes", [Paragraph("example", _write_example(inputs, tape)), *checks]),
        *_write_guides(inputs),
    ]
    kept = [topic._replace(paragraphs=[p for p in topic.paragraphs if p.text]) for topic in topics]
    return TapeWording(
        [_part([title, bold(version)]), bold(version)],
        Markup("{} {} {}.").format(bold(title + "."), population, version),
        [_part([name, _name_result(inputs, tape, alone=not name)]) for name in lanes],
        dict(zip(starts, start_names, strict=True)),
        [topic for topic in kept if topic.paragraphs],
    )


def _part(texts: list[Markup]) -> Markup:
    """Part short phrases with a bar, since a dot would pass for an Arabic zero."""
    return join(texts, " | ")


def _list(heading: Markup, items: list[Markup]) -> list[Paragraph]:
    return [Paragraph("heading", heading), *(Paragraph("entry", item) for item in items)] if items else []


def _shorten(names: list[Markup], letters: str) -> tuple[list[Markup], list[Paragraph]]:
    """Return the names to print, and the key to them if they had to become letters."""
    if all(measure_line(name, NAME_POINTS) <= LONGEST_NAME for name in names):
        return names, []
    marks = [write_letter(letter) for letter in letters[: len(names)]]
    return marks, [Paragraph("", mark + " " + name) for mark, name in zip(marks, names, strict=True)]


def _name_boxes(inputs: PageInputs, index: int, boxes: tuple[int, ...]) -> Markup:
    """Name boxes that share an effect, by one range where they are neighbours."""
    adjustment, names = inputs.rule.adjustments[index], inputs.names
    groups = [adjustment.groups[box] for box in boxes]
    if all(group.levels for group in groups):
        groups = [Group(tuple(level for group in groups for level in group.levels))]
    elif all(a.high == b.low and not a.levels for a, b in pairwise(groups)):
        groups = [Group((), groups[0].low, groups[-1].high)]
    return Markup(" / ").join(names.group(adjustment, group) for group in groups)


def _name_choice(inputs: PageInputs, index: int, boxes: tuple[int, ...]) -> Markup:
    adjustment = inputs.rule.adjustments[index]
    name = inputs.names.value(adjustment.column, bold(_name_boxes(inputs, index, boxes)))
    stated = inputs.wording.of(adjustment.column)
    scores = [write_score_word(inputs.words, stated, adjustment, box) for box in boxes]
    # A word for the lowest or the highest box describes the others only if they adjoin it.
    word = Markup().join(scores) if boxes[-1] - boxes[0] < len(boxes) else ""
    return Markup("{} ({})").format(name, word) if word else name


def _varies(inputs: PageInputs, index: int) -> bool:
    return len(set(inputs.rule.printed.effects[index])) > 1


def _name_result(inputs: PageInputs, tape: Tape, *, alone: bool) -> Markup:
    words, target = inputs.words, inputs.rule.target
    if tape.plan.summed:
        return bold(with_unit_after(words.say("subtotal"), words, target.unit))
    return bold(inputs.names.heading(target.column) if alone or not target.unit else words.unit(target.unit))


def _name_starts(inputs: PageInputs, tape: Tape) -> dict[float, Markup]:
    if (index := tape.plan.started) is None:
        return {}
    merged = sorted(merge_boxes(inputs.rule.printed.effects[index]), key=lambda boxes: tape.starts[boxes[0]])
    return {tape.starts[boxes[0]]: _name_choice(inputs, index, boxes) for boxes in merged}


def _write_steps(inputs: PageInputs, tape: Tape, *, bands: bool, doses: bool) -> list[Paragraph]:
    rule, words, names, plan = inputs.rule, inputs.words, inputs.names, tape.plan
    column = rule.measures[0].column
    traits = [names.column(rule.adjustments[i].column) for i in plan.laned if _varies(inputs, i)]
    steps = [words.say("tape_measure", measure=bold(names.column(column))) + " " + names.how(column)]
    if traits:
        steps.append(words.say("tape_row", traits=bold(Markup(", ").join(traits))))
    steps.append(words.say("tape_number"))
    if plan.started is not None:
        trait = bold(names.column(rule.adjustments[plan.started].column))
        steps.insert(0, words.say("tape_fold", trait=trait))
        steps[-1] += " " + words.say("tape_between")
    if plan.summed:
        steps.append(words.say("then_add" if rule.printed.adjust == "add" else "then_multiply"))
    if rule.doses:
        found = words.say("tape_band") if bands else words.say("dose_give") + "."
        if not bands:
            found += " " + write_band_margin(inputs, tape)
        steps.append(found if doses else found + " " + words.say("tape_chart_elsewhere"))
    step = Markup('<b class="number">{}</b>{}')
    return [Paragraph("step", step.format(words.number(n), text)) for n, text in enumerate(steps, 1)]


def _group_sums(tape: Tape) -> list[tuple[int, ...]]:
    """Group the adjustments that a reader must apply. One list needs only one sum, but may be too long."""
    summed, effects = tape.plan.summed, tape.rule.printed.effects
    is_short = summed and prod(len(set(effects[index])) for index in summed) <= MOST_NET
    return [summed] if is_short else [(index,) for index in summed]


def _find_net_effect(equation: Equation, boxes: Iterable[tuple[int, int]]) -> float:
    effects = [equation.effects[index][box] for index, box in boxes]
    return round(sum(effects) if equation.adjust == "add" else prod(effects), 12)


def _list_effects(inputs: PageInputs, listed: tuple[int, ...]) -> list[Paragraph]:
    rule, entries = inputs.rule, []
    for choice in product(*(merge_boxes(rule.printed.effects[index]) for index in listed)):
        pairs = list(zip(listed, choice, strict=True))
        effect = _find_net_effect(rule.printed, ((index, boxes[0]) for index, boxes in pairs))
        name = _part([_name_boxes(inputs, index, boxes) for index, boxes in pairs])
        entries.append(name + ": " + bold(write_effect(rule, inputs.words, effect)))
    return _list(_part([inputs.names.heading(rule.adjustments[index].column) for index in listed]), entries)


def _write_example(inputs: PageInputs, tape: Tape) -> Markup:
    rule, words, names, animal = inputs.rule, inputs.words, inputs.names, make_example(inputs.rule)
    (measure,), groups, answer = rule.measures, rule.groups(animal), tape.read(animal)
    said = [names.value(measure.column, words.number(animal.measures[measure.column][0]))]
    for index, (adjustment, effects) in enumerate(zip(rule.adjustments, rule.printed.effects, strict=True)):
        boxes = next(boxes for boxes in merge_boxes(effects) if groups[index][0] in boxes)
        said += [names.value(adjustment.column, _name_boxes(inputs, index, boxes))] * _varies(inputs, index)
    if tape.plan.summed:
        ticked = ([(index, groups[index][0]) for index in listed] for listed in _group_sums(tape))
        sums = [_find_net_effect(rule.printed, each) for each in ticked]
        written = write_sum(inputs, words.digits(tape.read_lanes(animal)[0]), sums, answer[0])
        said.append(words.unmirrored(written, wraps=True))
    said.append(bold(names.value(rule.target.column, words.number(answer[0]))))
    if rule.doses and (band := rule.doses.find_bands(answer)[0]) >= 0:
        said.append(bold(words.say("band") + " " + words.number(band + 1)))
    return bold(words.say("example") + ": ") + Markup("; ").join(said)


def _write_guides(inputs: PageInputs) -> list[Topic]:
    words, names, topics = inputs.words, inputs.names, []
    for index, column in enumerate(adjustment.column for adjustment in inputs.rule.adjustments):
        scores = [
            Paragraph("", bold(names.level(column, level)) + " " + words.text(text, GUIDE_NOTE))
            for level, text in inputs.wording.of(column).guide
        ]
        if scores and _varies(inputs, index):
            heading = Paragraph("heading", words.say("how_to_judge", trait=names.column(column)))
            how = Paragraph("", words.text(inputs.wording.of(column).how, "How to judge a trait."))
            topics.append(Topic("guide", [heading, how, *scores], optional=True))
    return topics
