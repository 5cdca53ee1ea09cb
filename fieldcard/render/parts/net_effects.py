"""A small grid of the tick boxes' combined effects, so that a reader applies them all in one sum."""

from itertools import product

from fieldcard.aids.sample_animals import make_example
from fieldcard.render.document import TemplateData
from fieldcard.render.parts.page_inputs import PageInputs
from fieldcard.render.parts.steps import write_effect
from fieldcard.render.parts.table_cells import name_boxes
from fieldcard.render.parts.text_size import BOLD, POINT, measure_longest_word
from fieldcard.rule import Floats

BESIDE = 0.6  # the share of the width that it takes where the sum stands beside it
SHORT_NAME = 20  # letters: a box's name that is longer needs the whole width


def describe_net_effects(inputs: PageInputs, effects: Floats, width: float) -> TemplateData:
    """Set one adjustment's boxes across the grid, and nest the other adjustments' boxes down its side."""
    rule, words = inputs.rule, inputs.words
    counts = [len(adjustment.groups) for adjustment in rule.adjustments]
    names = [inputs.names.heading(adjustment.column) for adjustment in rule.adjustments]
    boxes = [name_boxes(inputs, adjustment) for adjustment in rule.adjustments]
    em = BOLD * POINT * max(9, 0.92 * inputs.paper.type_size)
    digits = measure_longest_word(*(write_effect(rule, words, effect) for effect in effects.ravel().tolist()))

    def measure(across: int | None) -> float:
        down = sum(measure_longest_word(names[i], *boxes[i]) + 0.8 for i in range(len(names)) if i != across)
        cells = [digits] if across is None else [max(digits, measure_longest_word(b)) for b in boxes[across]]
        return em * (down + sum(cells) + 0.6 * len(cells))

    longest = max(len(box.striptags()) for each in boxes for box in each)
    widest_first = sorted(range(len(counts)), key=lambda index: -counts[index])
    across = next((index for index in widest_first if measure(index) <= width), None)
    down = [index for index in range(len(counts)) if index != across]
    example, rows = tuple(int(group[0]) for group in rule.groups(make_example(rule))), []
    for way in product(*(range(counts[index]) for index in down)):
        ticks = [way]
        if across is not None:
            ticks = [(*way[:across], at, *way[across:]) for at in range(counts[across])]
        # Each row names all of its boxes, since a page may break above any row.
        heads = [boxes[index][box] for index, box in zip(down, way, strict=True)]
        cells = [(write_effect(rule, words, float(effects[at])), at == example) for at in ticks]
        rows.append({"starts": len(way) > 1 and not way[-1], "heads": heads, "cells": cells})
    return {
        "down": [names[index] for index in down],
        "across": "" if across is None else names[across],
        "columns": [""] if across is None else boxes[across],
        "rows": rows,
        "beside": width > 150 and measure(across) <= BESIDE * width and longest <= SHORT_NAME,
    }
