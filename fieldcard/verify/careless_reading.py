"""Read an aid carelessly. The report shows the results, and no gate depends on them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np

from fieldcard.aids.aid import Aid
from fieldcard.aids.nomogram.nomogram import Nomogram
from fieldcard.rule import Animals, Floats, Measure, Rule
from fieldcard.rule.units import convert, known_unit

SLIP = 0.5  # mm
TAPE_ERRORS = (1, 2)  # cm, as standard deviations
CarelessReading = Callable[[Aid, Animals], Floats]


def list_careless_readings(aid: Aid, rule: Rule) -> dict[str, CarelessReading]:
    """Return each way in which this aid can be misread, by its heading in the report."""
    taped = [m for m in rule.measures if (unit := known_unit(m.unit)) and unit.symbol in ("mm", "cm", "in")]
    readings: dict[str, CarelessReading] = {}
    if isinstance(aid, Nomogram):
        readings[f"{SLIP} mm slip"] = lambda chart, animals: cast(Nomogram, chart).read(animals, SLIP)
    for cm in TAPE_ERRORS if taped else ():
        readings[f"{cm} cm tape error"] = partial(_read_mismeasured, taped, cm)
    return readings


def _read_mismeasured(taped: list[Measure], cm: float, aid: Aid, animals: Animals) -> Floats:
    random = np.random.RandomState(0)
    measures = dict(animals.measures)
    for measure in taped:
        error = random.normal(0, convert(cm, "cm", measure.unit), len(animals))
        measures[measure.column] = measures[measure.column] + np.round(error / measure.step) * measure.step
    return aid.read(replace(animals, measures=measures))
