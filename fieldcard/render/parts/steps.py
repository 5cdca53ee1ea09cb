"""The calculator steps, tick boxes and worked example, as data for the templates."""

from math import ceil
from typing import Any

from markupsafe import Markup

from fieldcard.aids.sample_animals import make_example
from fieldcard.aids.steps.calculator import SIGN
from fieldcard.aids.steps.steps import Steps
from fieldcard.language.words import Words, pad_three_decimals
from fieldcard.render.job import Job
from fieldcard.render.parts.names import column_name, covered, group_name, heading, level_name
from fieldcard.rule import Floats, Group, Rule
from fieldcard.rule.digits import magnitude, plain
from fieldcard.rule.expression.keys import LETTERS, POWER, Choice, Key, Line
from fieldcard.rule.units import known_unit

MOST_ACROSS = 6  # tick boxes in one row


def measures(job: Job, words: Words, steps: Steps) -> list[dict[str, Any]]:
    stated = {measure.column: measure for measure in job.spec.measure}
    return [
        {
            "letter": letter,
            "heading": heading(job.spec, words, measure.column, measure.unit),
            "how": words.text(stated[measure.column].how, "How to take a measurement."),
            "mark": stated[measure.column].mark,
        }
        for letter, measure in zip(steps.measures, job.rule.measures, strict=True)
    ]


def adjustments(job: Job, words: Words, steps: Steps) -> list[dict[str, Any]]:
    stated = {adjust.column: adjust for adjust in job.spec.adjust}
    rows = []
    for letter, adjustment, values in zip(
        steps.effects, job.rule.adjustments, job.rule.printed.effects, strict=True
    ):
        adjust = stated[adjustment.column]
        choices = [
            {"name": group_name(job.spec, words, adjustment, group), "value": effect(job.rule, words, value)}
            for group, value in zip(adjustment.groups, values, strict=True)
        ]
        longest = max(len(choice["name"].striptags()) for choice in choices)
        most = MOST_ACROSS if longest <= 10 else 3 if longest <= 30 else 1
        across = ceil(len(choices) / ceil(len(choices) / most))
        rows.append(
            {
                "letter": letter,
                "name": column_name(job.spec, words, adjustment.column),
                "heading": heading(job.spec, words, adjustment.column, adjustment.unit),
                "choices": choices,
                "across": across,
                "how": lambda adjust=adjust: words.text(adjust.how, "How to judge a trait."),
                "guide": lambda adjust=adjust: [
                    (level_name(words, level), words.text(text, "What one score of a trait looks like."))
                    for level, text in adjust.guide.items()
                ],
                "explained": bool(adjust.how or adjust.guide),
            }
        )
    return rows


def effect(rule: Rule, words: Words, value: float) -> Markup:
    if rule.printed.adjust == "add":
        return words.number(value, signed=True)
    return words.unmirrored("×" + words.digits(value))


def calculation(job: Job, words: Words, steps: Steps) -> dict[str, Any]:
    rule = job.rule
    columns = [m.column for m in rule.measures] + [a.column for a in rule.adjustments] + [rule.target.column]
    letters = (*steps.measures, *steps.effects, steps.answer)
    captions = {letter: column_name(job.spec, words, c) for letter, c in zip(letters, columns, strict=True)}

    if steps.total:
        captions.setdefault(steps.base, words.say("subtotal"))

    def line(line: Line) -> list[dict[str, Any]]:
        return [
            {
                "kind": kind,
                "text": pad_three_decimals(text),
                "caption": captions.get(text, "") if kind == "box" else "",
                "answer": kind == "box" and text == steps.answer,
            }
            for kind, text in (*line.keys, Key("key", "="), Key("box", line.into))
        ]

    work: list[dict[str, Any]] = []
    for step in steps.work:
        if isinstance(step, Line):
            work.append({"line": line(step), "bands": None})
        else:
            bands = [
                {"range": words.span(b.low, b.high), "lines": list(map(line, b.lines))} for b in step.bands
            ]
            answer = line(step.bands[-1].lines[-1])[-1]
            kept = [line(each)[-1] for each in step.bands[-1].lines[:-1]]
            work.append({"box": step.box, "bands": bands, "boxes": [*kept, answer]})
    kept_letters = [
        each.into
        for step in steps.work
        for each in ([step] if isinstance(step, Line) else step.bands[-1].lines)
    ]
    units = [known_unit(measure.unit) for measure in rule.measures]
    return {
        "taped": any(unit and unit.quantity == "length" for unit in units),
        "work": work,
        "total": line(steps.total) if steps.total else None,
        "scientific": steps.scientific_keys,
        "functions": [key for key in steps.scientific_keys if key != POWER.text],
        "sign_key": SIGN.text if steps.needs_sign_key else "",
        "adds": rule.printed.adjust == "add",
        "columns": [
            (name, captions.get(name, "")) for name in sorted({*letters, *kept_letters}, key=LETTERS.index)
        ],
        "answer": steps.answer,
        "unit": words.unit(rule.target.unit) if rule.target.unit else "",
        "target": heading(job.spec, words, rule.target.column, rule.target.unit),
    }


def example_animal(job: Job, words: Words) -> list[Markup]:
    rule = job.rule
    values = [(m.column, words.with_unit(words.number(m.typical), m.unit)) for m in rule.measures]
    for adjustment, (group,) in zip(rule.adjustments, rule.groups(make_example(rule)), strict=True):
        box = adjustment.groups[group]
        name = group_name(job.spec, words, adjustment, box if covered((box,)) else Group(box.levels[:1]))
        values.append((adjustment.column, words.with_unit(name, adjustment.unit)))
    return [column_name(job.spec, words, column) + " " + value for column, value in values]


def keyed_example(job: Job, words: Words, steps: Steps) -> dict[str, Any]:
    """Each line with the example's numbers in its boxes, exactly as the calculator shows them."""
    boxes = {letter: float(value[0]) for letter, value in steps.boxes(make_example(job.rule)).items()}
    lines: list[Line] = []
    for step in (*steps.work, *filter(None, [steps.total])):
        if isinstance(step, Choice):
            lines += [band for band in step.bands if band.low <= boxes[step.box]][-1].lines
        else:
            lines.append(step)

    def written(line: Line) -> str:
        keys = (*line.keys, Key("key", "="), Key("box", line.into))
        texts = [plain(boxes[text]) if kind == "box" else text for kind, text in keys]
        texts = [
            f"({t})" if t[0] == "-" and i and texts[i - 1] not in "+=" else t for i, t in enumerate(texts)
        ]
        return pad_three_decimals(" ".join(texts).replace("+ -", "− ").replace("-", "−"))

    answer = boxes[steps.answer]
    return {
        "sums": [written(line) for line in lines],
        "answer": _answer(job, words, answer, max(0, 2 - magnitude(answer))),
    }


def looked_up_example(job: Job, words: Words, base: Floats) -> dict[str, Any]:
    """The example, from what a chart or a table gives for it."""
    groups = job.rule.groups(make_example(job.rule))
    ticked = [row[group[0]] for row, group in zip(job.rule.printed.effects, groups, strict=True)]
    answer = float(job.rule.printed.adjusted(base, groups)[0])
    if job.rule.printed.adjust == "add":
        terms = [f"{'−' if value < 0 else '+'} {words.digits(abs(value))}" for value in ticked]
    else:
        terms = [f"× {words.digits(value)}" for value in ticked]
    written = " ".join([words.digits(base[0]), *terms, "=", words.digits(answer)])
    sums = [words.unmirrored(written)] if ticked else []
    return {"sums": sums, "answer": _answer(job, words, answer, max(0, 3 - magnitude(answer)))}


def _answer(job: Job, words: Words, value: float, places: int) -> Markup:
    number = words.with_unit(words.number(float(plain(value, places))), job.rule.target.unit)
    return column_name(job.spec, words, job.rule.target.column) + " " + number
