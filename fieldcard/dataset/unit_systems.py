"""Convert animals to what would have been measured in the other system of units."""

from dataclasses import replace

import numpy as np

from fieldcard.dataset.dataset import Dataset
from fieldcard.dataset.ranges import find_instrument_step, find_stated_step, pick_typical_value, round_to_step
from fieldcard.errors import InputError
from fieldcard.rule import Animals, Measure, Target
from fieldcard.rule.units import choose_unit, convert
from fieldcard.spec import Spec


def convert_dataset(dataset: Dataset, spec: Spec, system: str) -> Dataset:
    check_convertible(spec, system, dataset.target.unit)
    if system == dataset.system:
        return dataset
    measures = tuple(convert_measure(measure, spec, system) for measure in dataset.measures)
    readings = dict(dataset.animals.measures)
    for old, new in zip(dataset.measures, measures, strict=True):
        if new.unit != old.unit:
            readings[old.column] = round_to_step(convert(readings[old.column], old.unit, new.unit), new.step)
    unit = choose_unit(system, dataset.target.unit)
    actual = convert(dataset.actual, dataset.target.unit, unit)
    target = Target(dataset.target.column, unit, bool(np.all(actual > 0)))
    animals = Animals(readings, dataset.animals.levels)
    return replace(dataset, system=system, target=target, measures=measures, animals=animals, actual=actual)


def check_convertible(spec: Spec, system: str, unit: str) -> None:
    """Stop if this system or a second scale converts the target's unit, and the spec does not say how."""
    moves = system != spec.own_system and choose_unit(system, unit) != unit
    if spec.target.is_unclear(unit) and (moves or spec.card.both_units):
        raise InputError.of("temperature", spec.target.temperature_question, at=spec.where("target", "unit"))


def convert_measure(measure: Measure, spec: Spec, system: str) -> Measure:
    """Convert a measure. The ends of its range are rounded as readings are, so no animal falls outside."""
    check_convertible(spec, system, spec.target.unit)
    unit = choose_unit(system, measure.unit)
    if unit == measure.unit:
        return measure
    index, part = next((i, part) for i, part in enumerate(spec.measure) if part.column == measure.column)
    if part.is_unclear(measure.unit, (measure.low, measure.high)):
        raise InputError.of("temperature", part.temperature_question, at=spec.where("measure", index, "unit"))
    points = convert(np.array([measure.low, measure.high, measure.typical]), measure.unit, unit)
    step = find_stated_step(part, system, spec.own_system) or find_instrument_step(unit, *points[:2].tolist())
    low, high, middle = round_to_step(points, step).tolist()
    if low == high:
        cause = f'read to {step:g} {unit}, every "{measure.column}" is the same.'
        place = spec.where("measure", index, "read_to")
        raise InputError.of("coarse step", cause, "Make read_to smaller.", place)
    return Measure(measure.column, unit, low, high, step, pick_typical_value(middle, low, high, step))
