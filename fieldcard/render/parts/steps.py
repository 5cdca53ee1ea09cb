"""The calculator steps, tick boxes and worked example, as data for the templates."""

from collections.abc import Sequence
from functools import partial
from math import ceil, isfinite

import numpy as np
from markupsafe import Markup

from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.steps.calculator import SIGN
from fieldcard.language.words import Words, pad_three_decimals
from fieldcard.render.document import TemplateData
from fieldcard.render.parts.names import find_span, name_range
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.score_words import GUIDE_NOTE, write_score_word
from fieldcard.render.parts.text_size import measure_longest_word
from fieldcard.rule import Adjustment, Floats, Group, Ints, Rule
from fieldcard.rule.digits import magnitude, plain, significant
from fieldcard.rule.expression.keys import EQUALS, LETTERS, Line
from fieldcard.rule.levels import level_key
from fieldcard.rule.units import known_unit

TICKS_WIDTH = 21.3  # ems for a row of tick boxes, in the narrowest column that holds one


def describe_steps(inputs: PageInputs) -> TemplateData:
    return {
        "measures": _describe_measures(inputs),
        "adjustments": _describe_adjustments(inputs),
        "calculation": _describe_calculation(inputs),
        "animal": _describe_example_animal(inputs),
    }


def _describe_measures(inputs: PageInputs) -> list[TemplateData]:
    columns = [inputs.wording.of(measure.column) for measure in inputs.rule.measures]
    return [
        {
            "letter": letter,
            "name": inputs.names.column(stated.column),
            "heading": inputs.names.heading(stated.column),
            "how": inputs.names.how(stated.column),
            "mark": stated.mark,
        }
        for letter, stated in zip(inputs.steps.measures, columns, strict=True)
    ]


def _describe_adjustments(inputs: PageInputs) -> list[TemplateData]:
    rule, words, names = inputs.rule, inputs.words, inputs.names

    def describe(letter: str, adjustment: Adjustment, values: Sequence[float], ticked: Ints) -> TemplateData:
        stated = inputs.wording.of(adjustment.column)
        labels = [names.group(adjustment, group) for group in adjustment.groups]
        column, pictures = adjustment.column, inputs.assets.level_pictures[adjustment.column]
        levels = {level_key(level): level for level in (*pictures, *dict(stated.guide))}
        effects = [write_effect(rule, words, value) for value in values]
        across = _count_across(labels, effects)
        return {
            "letter": letter,
            "name": names.column(adjustment.column),
            "heading": names.heading(adjustment.column),
            "choices": [
                {
                    "name": label,
                    "value": effect,
                    "word": partial(write_score_word, words, stated, adjustment, index),
                    "in_example": index == ticked[0],
                }
                for index, (label, effect) in enumerate(zip(labels, effects, strict=True))
            ],
            "across": across,
            "share": 76 // across,
            # These are functions, so that only a page that prints them needs them translated.
            "pictures": lambda: {names.level(column, v): pictures.get(k, "") for k, v in levels.items()},
            "how": lambda: words.text(stated.how, "How to judge a trait."),
            "guide": lambda: [
                (names.level(column, level), words.text(dict(stated.guide).get(level, ""), GUIDE_NOTE))
                for level in levels.values()
            ],
            "explained": bool(stated.how or levels),
        }

    ticked = rule.groups(make_example(rule))
    return list(map(describe, inputs.steps.effects, rule.adjustments, rule.printed.effects, ticked))


def _count_across(labels: list[Markup], effects: list[Markup]) -> int:
    """Choose how many tick boxes stand in a row, so that no word is broken and the rows are even."""
    longest = max(len(label.striptags()) for label in labels)
    width = max(measure_longest_word(*labels), 1.05 + 1.11 * measure_longest_word(*effects)) + 0.2
    most = max(1, min(6 if longest <= 10 else 3 if longest <= 30 else 1, int(TICKS_WIDTH / width)))
    return ceil(len(labels) / ceil(len(labels) / most))


def write_effect(rule: Rule, words: Words, value: float) -> Markup:
    if rule.printed.adjust == "add":
        return words.number(value, signed=True)
    return words.unmirrored("×" + words.digits(value))


def _describe_calculation(inputs: PageInputs) -> TemplateData:
    rule, words, names, steps = inputs.rule, inputs.words, inputs.names, inputs.steps
    columns = [m.column for m in rule.measures] + [a.column for a in rule.adjustments] + [rule.target.column]
    letters = (*steps.measures, *steps.effects, steps.answer)
    captions = {letter: names.column(c) for letter, c in zip(letters, columns, strict=True)}
    if steps.total:
        captions.setdefault(steps.base, words.say("subtotal"))

    boxes = steps.boxes(make_example(rule))

    def write_sample(box: str) -> str:
        """Write what the example puts in a box, exactly as the calculator shows it."""
        return pad_three_decimals(plain(boxes[box][0])).replace("-", "−") if isfinite(boxes[box][0]) else "–"

    def line(line: Line) -> list[TemplateData]:
        return [
            {
                "kind": kind,
                "text": pad_three_decimals(text),
                "caption": captions.get(text, "") if kind == "box" else "",
                "is_measure": kind == "box" and text in steps.measures,
                "answer": kind == "box" and text == steps.answer,
                "sample": write_sample(text) if kind == "box" else "",
            }
            for kind, text in (*line.keys, ("arrow", "→") if line.pick else EQUALS, ("box", line.into))
        ]

    work: list[TemplateData] = []
    kept = set(letters)
    for step in () if steps.is_too_long else steps.work:
        if isinstance(step, Line):
            work.append({"line": line(step), "bands": None, "pick": step.pick})
            kept.add(step.into)
        else:
            bands = [
                {"range": name_range(words, b.low, b.high, b.holds_high), "lines": [*map(line, b.lines)]}
                for b in step.bands
            ]
            shown = [line(each)[-1] for each in (Line((), step.box), *step.longest)]
            work.append({"box": step.box, "bands": bands, "boxes": shown})
            kept.update(each.into for each in step.longest)
    units = [known_unit(measure.unit) for measure in rule.measures]
    return {
        "taped": any(unit and unit.quantity == "length" for unit in units),
        "work": work,
        "total": line(steps.total) if steps.total else None,
        "scientific": steps.scientific_keys,
        "functions": steps.function_keys,
        "degrees": bool({"sin", "cos", "tan"} & set(steps.function_keys)),
        "sign_key": SIGN.text if steps.needs_sign_key else "",
        "adds": rule.printed.adjust == "add",
        "columns": [(name, captions.get(name, "")) for name in sorted(kept, key=LETTERS.index)],
        "answer": steps.answer,
        "unit": words.unit(rule.target.unit) if rule.target.unit else "",
        "target": names.heading(rule.target.column),
        "about": lambda: _write_rounded(inputs, float(boxes[steps.answer][0])),
    }


def _write_rounded(inputs: PageInputs, answer: float) -> Markup:
    """Write "about 34 kg" for an answer of 33.735467. It keeps the digits that decide its dose band."""
    rule, words, result = inputs.rule, inputs.words, inputs.result
    error = result.tolerance * (1 if result.error_unit.absolute else abs(answer) / 100)
    if not (isfinite(answer) and error):
        return Markup()
    for places in range(max(0, -magnitude(error / 2)), 9):
        rounded = float(plain(answer, places))
        if not rule.doses or not np.ptp(rule.doses.find_bands(np.array([answer, rounded]))):
            break
    amount = words.with_unit(words.number(rounded), rule.target.unit)
    return Markup() if rounded == answer else words.say("about", amount=amount)


def _describe_example_animal(inputs: PageInputs) -> list[Markup]:
    rule, names = inputs.rule, inputs.names
    example = make_example(rule)
    values = [names.value(column, inputs.words.number(x[0])) for column, x in example.measures.items()]
    for adjustment, (index,) in zip(rule.adjustments, rule.groups(example), strict=True):
        group = adjustment.groups[index]
        name = names.group(adjustment, group if find_span((group,)) else Group(group.levels[:1]))
        values.append(names.value(adjustment.column, name))
    return values


def describe_looked_up_example(
    inputs: PageInputs, base: Floats, points: Sequence[Floats] = ()
) -> TemplateData:
    """Finish the example from the number that a chart or a table gives, after adding up any points."""
    words = inputs.words
    groups = inputs.rule.groups(make_example(inputs.rule))
    ticked = [row[group[0]] for row, group in zip(inputs.rule.printed.effects, groups, strict=True)]
    answer = float(inputs.rule.printed.adjusted(base, groups)[0])
    written = write_sum(inputs, words.digits(base[0]), ticked, answer)
    sums = write_points_sum(words, points) + [words.unmirrored(written)] * bool(ticked)
    rounded = words.number(float(plain(answer, max(0, 3 - magnitude(answer)))))
    result = inputs.names.value(inputs.rule.target.column, rounded)
    return {"sums": sums, "answer": with_band(inputs, result, answer)}


def write_sum(inputs: PageInputs, start: str, effects: Sequence[float], answer: float) -> str:
    """Write "120 + 5 − 10 = 115", or the product if the rule's adjustments multiply."""
    digits, adds = inputs.words.digits, inputs.rule.printed.adjust == "add"
    terms = (f"{'×' if not adds else '−' if each < 0 else '+'} {digits(abs(each))}" for each in effects)
    return " ".join([start, *terms, "=", digits(answer)])


def write_points_sum(words: Words, points: Sequence[Floats]) -> list[Markup]:
    found = [significant(float(each[0]), 9) for each in points]
    total = words.digits(significant(sum(found), 9))
    return [words.unmirrored(f"{' + '.join(map(words.digits, found))} = {total}")] if found else []


def with_band(inputs: PageInputs, answer: Markup, estimate: float) -> Markup:
    """Follow an example's answer with its dose band, if it has one."""
    doses, words = inputs.rule.doses, inputs.words
    if not doses or (band := int(doses.find_bands(np.array([estimate]))[0])) < 0:
        return answer
    return Markup("{}&emsp;{}\N{NO-BREAK SPACE}{}").format(answer, words.say("band"), words.number(band + 1))
