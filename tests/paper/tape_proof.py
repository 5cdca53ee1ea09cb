"""Hold a printed tape against its rule.json and its verified aid."""

import re

import numpy as np

from .reader.charts import tick_errors
from .reader.counting import require
from .reader.equation import convert
from .reader.tapes import Tape


def prove_tape(proof, paper, **names):
    return check_tape(proof, proof.pages("tape", paper), **names)


def check_tape(proof, pages, lanes=None, starts=None, summed=()):
    """Read the tape for every animal, by the names that are printed on it.

    `lanes` gives each box's name for each adjustment that has lanes, and `starts` is an adjustment with the
    names of its boxes. Those in `summed` are worked by hand.
    """
    tape, equation, lanes = Tape(pages), proof.equation, lanes or {}
    (measure,), groups, aid = equation.measures, proof.rule.groups(proof.herd), proof.aid("tape")
    unit, adjust = measure["unit"], np.add if equation.adds else np.multiply
    require(tape.check_edge() == {{"m": "cm", "ft": "in"}.get(unit, unit)}, "the edge is in another unit")
    require(all(proof.rule.code in strip.text for strip in tape.strips), "a strip has no version code")
    readings, bands = np.full((2, len(proof.herd)), np.nan), np.zeros(len(proof.herd), int)
    chosen = [*lanes, *(starts or [])[:1]]
    for boxes in {tuple(groups[i][animal] for i in chosen) for animal in range(len(proof.herd))}:
        box = dict(zip(chosen, boxes, strict=True))
        lane = tape.find_lane([names[box[i]] for i, names in lanes.items()])
        start, scale = tape.find_start(starts[1][box[starts[0]]]) if starts else 0, lane.scale
        if starts:
            limits = np.array(tape.find_limits(starts[1][box[starts[0]]])) - start
            require(
                np.allclose(convert(limits, "mm", unit), [measure["low"], measure["high"]], atol=0.02),
                "a limit is out",
            )

        def truth(at, box=box, start=start):
            effects = [equation.effects[i][box[i]] for i in chosen]
            return adjust(equation.base([convert(at - start, "mm", unit)]), adjust.reduce(effects))

        errors = tick_errors(scale, truth)
        require((errors <= np.maximum(scale.places / 1e4, 0.01)).all(), f"the tape is {errors.max()} mm out")
        require(np.diff(scale.places).min() > 0.795, "two ticks are under 0.8 mm apart")
        own = np.all([np.ones(len(proof.herd), bool), *(groups[i] == box[i] for i in chosen)], axis=0)
        places = start + convert(proof.values[0][own], unit, "mm")
        readings[:, own] = scale.readings(places)
        if lane.band_ends:
            # On the very line between two bands, either is right.
            clear = np.abs(places[:, None] - np.array([*lane.band_ends])).min(axis=1) > 0.01
            bands[own] = lane.find_bands(places) * clear
    for index in summed:
        readings = adjust(readings, np.array(equation.effects[index])[groups[index]])
    proof.same_as("tape", readings)
    if not (starts or summed):
        _check_example(tape, unit, lanes)
    if bands.any():
        verified = proof.rule.doses.find_bands(aid.locate(proof.herd)) + 1
        require((bands == verified)[bands > 0].all(), "an animal is in another band than was verified")
    return tape


def _check_example(tape, unit, lanes):
    """The example's answer is what its own lane shows at its own measure."""
    said = " ".join(re.search(r"Example:(.*?)(?:; Band|About|The accuracy)", tape.text, re.DOTALL)[1].split())
    given, *boxes, answer = said.split("; ")
    names = [
        next(name for name in names if box.endswith(name))
        for box, names in zip(boxes, lanes.values(), strict=True)
    ]
    given, answer = (float(re.search(r"[\d.]+", text)[0]) for text in (given, answer))
    read = tape.find_lane(names).scale.readings(convert(np.array([given]), unit, "mm"))
    require(np.isclose(read, answer).any(), f"the example says {answer}, where the tape reads {read}")
