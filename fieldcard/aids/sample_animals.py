"""Made-up animals: one for the worked example, and a spread across the whole valid range."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from fieldcard.aids.aid import Aid
from fieldcard.aids.steps.steps import Steps
from fieldcard.fingerprint import fingerprint
from fieldcard.rule import Animals, Floats, Ints, Levels, Mask, Measure, Rule
from fieldcard.rule.digits import magnitude, significant
from fieldcard.rule.expression.tree import Piecewise, walk

_BAND_MARGIN = 0.2  # of a dose band's width


def make_example(rule: Rule) -> Animals:
    """Make the likely animal nearest the typical one that shows every step and tick box at work.

    It keeps clear of the edges of the dose bands, so an aid's design must not depend on it.
    """
    reach = 12 if len(rule.measures) < 3 else 3
    axes = [_list_marks_near_typical(m, reach) for m in rule.measures]
    measures = {m.column: x.ravel() for m, x in zip(rule.measures, np.meshgrid(*axes), strict=True)}
    distance = sum(np.abs(measures[m.column] - m.typical) / (m.high - m.low) for m in rule.measures)
    animals = make_animals(rule, measures, [np.full(np.size(distance), box) for box in _choose_boxes(rule)])
    lacks_dose, near_edge = _find_band_faults(rule, animals)
    faults = lacks_dose, _is_trivial(rule, animals), near_edge, _is_off_card(rule, animals)
    return animals.take(np.lexsort((np.round(distance, 9), *faults))[:1])


def _list_marks_near_typical(m: Measure, reach: int) -> Floats:
    """List values that are about as round as the typical one, and up to `reach` strides from it."""
    size = min(m.high - m.low, abs(m.typical) or np.inf)
    steps = 10.0 ** (magnitude(size) - 1) / m.step
    stride = m.step * (steps if steps > 1 and abs(steps - round(steps)) < 1e-6 else 1)
    marks = np.array([significant(m.typical + n * stride, 9) for n in range(-reach, reach + 1)])
    return marks[(marks >= m.low) & (marks <= m.high)]


def _choose_boxes(rule: Rule) -> list[int]:
    """Tick the box nearest each baseline that has an effect, and that does not undo the ones before it."""
    neutral, chosen = float(rule.printed.adjust == "multiply"), []
    net = neutral
    for adjustment, effects in zip(rule.adjustments, rule.printed.effects, strict=True):
        nets = [net * effect if neutral else net + effect for effect in effects]
        ranks = [
            (effect == neutral, abs(after - neutral) < 1e-9, abs(box - adjustment.baseline))
            for box, (effect, after) in enumerate(zip(effects, nets, strict=True))
        ]
        chosen.append(ranks.index(min(ranks)))
        net = nets[chosen[-1]]
    return chosen


def _is_off_card(rule: Rule, animals: Animals) -> Mask:
    estimates = rule.estimate(animals)
    off = rule.unlikely(animals) | ~np.isfinite(estimates) | (rule.target.positive & (estimates <= 0))
    return off | ~rule.footprint.covers(*rule.readings(animals)[:2]) if rule.footprint else off


def _is_trivial(rule: Rule, animals: Animals) -> Mask:
    """Mark the animals that put 0 or 1 in a box, have two equal measures, or sit on a knot or a limit."""
    steps, values = Steps.of(rule), animals.measures
    boxes = [box for letter, box in steps.boxes(animals).items() if letter not in steps.effects]
    splines = [node for node in walk(rule.printed.expression) if isinstance(node, Piecewise)]
    edges = [*rule.ranges.items(), *((spline.column, spline.knots) for spline in splines)]
    trivial = [np.isin(np.abs(box), (0, 1)) for box in boxes]
    trivial += [np.isin(values[column], marks) for column, marks in edges]
    trivial += [first == second for first, second in combinations(values.values(), 2)]
    return np.asarray(np.any(trivial, axis=0))


def _find_band_faults(rule: Rule, animals: Animals) -> tuple[Ints, Floats]:
    """Count the drugs that each animal does not get, and measure how far it is inside a band's margin.

    Near an edge, a chart and the steps could give the example two different doses.
    """
    lacking = np.zeros(len(animals), np.intp)
    if not rule.doses:
        return lacking, np.zeros(len(animals))
    edges, estimates = rule.doses.edges, rule.estimate(animals)
    share = np.interp(estimates, edges, range(len(edges))) % 1
    for drug in rule.doses.drugs:
        lacking += np.isnan(drug.amount_in(rule.doses.find_bands(estimates)))
    return lacking, np.maximum(0, _BAND_MARGIN - np.minimum(share, 1 - share)).round(9)


def sample_animals(rule: Rule, count: int = 500) -> Animals:
    random, measures = np.random.RandomState(0), {}
    for m in rule.measures:
        on_steps = np.round(random.uniform(m.low, m.high, count) / m.step) * m.step
        measures[m.column] = np.clip(on_steps, m.low, m.high)
    groups = [random.randint(len(a.groups), size=count) for a in rule.adjustments]
    return make_animals(rule, measures, groups)


def sample_between_marks(rule: Rule, count: int) -> list[Animals]:
    """Return three samples that keep to no step: even, crowded at the small end, and a mix with both ends."""
    random, animals = np.random.RandomState(0), sample_animals(rule, count)

    def even(m: Measure) -> Floats:
        return random.uniform(m.low, m.high, count)

    def small(m: Measure) -> Floats:
        return np.exp(random.uniform(np.log(m.low), np.log(m.high), count)) if m.low > 0 else even(m)

    def ends(m: Measure) -> Floats:
        return m.low + (m.high - m.low) * (1.002 * random.beta(0.3, 0.3, count) - 0.001)

    def mixed(m: Measure) -> Floats:
        return np.choose(random.randint(3, size=count), [even(m), small(m), ends(m)])

    return [
        replace(animals, measures={m.column: np.clip(draw(m), m.low, m.high) for m in rule.measures})
        for draw in (even, small, mixed)
    ]


def move_animals(rule: Rule, animals: Animals, reach: float) -> Animals:
    """Move each measure at random within its range, by up to this share of the range."""
    random, measures = np.random.RandomState(0), {}
    for m in rule.measures:
        x = animals.measures[m.column]
        # At the small end of a wide range, a share of the range would dwarf the value.
        most = reach * (np.minimum(m.high - m.low, 4 * x) if m.low > 0 else m.high - m.low)
        start, stop = np.maximum(x - most, m.low), np.minimum(x + most, m.high)
        measures[m.column] = start + (stop - start) * random.random_sample(len(x))
    return replace(animals, measures=measures)


def fingerprint_readings(aid: Aid, rule: Rule) -> str:
    """Fingerprint what an aid reads, so that a page can tell that it is still the one that was verified."""
    return fingerprint([f"{value:.5g}" for value in aid.read(sample_animals(rule, 200)) * (1 + 1e-9)])


def make_animals(rule: Rule, measures: dict[str, Floats], groups: list[Ints]) -> Animals:
    pairs = zip(rule.adjustments, groups, strict=True)
    return Animals(measures, {a.column: Levels(tuple(g.sample for g in a.groups), at) for a, at in pairs})
