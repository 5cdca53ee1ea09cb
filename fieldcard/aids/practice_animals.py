"""Choose made-up animals on which a reader can practise a card."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from fieldcard.aids.sample_animals import sample_animals
from fieldcard.rule import Animals, Ints, Rule
from fieldcard.rule.digits import significant
from fieldcard.rule.drug import MILKING, PREGNANT

COUNT = 10
_CANDIDATES = 3000
_ORDER = (2, 5, 0, 7, 3, 9, 1, 8, 6, 4)  # so that the sizes are mixed, and the hard ones are among the rest

BandReader = Callable[[Animals], Ints]  # gives -1 for an animal that has no band


class PracticeAnimal(NamedTuple):
    animal: Animals  # just this one
    lesson: Literal["usual", "edge", "outside", "excluded", "caution"] = "usual"
    drug: int = 0  # the index of the drug that it is to get
    sign: str = ""  # the drug's exclusion, or the card's caution, that applies to it
    smaller: float | None = None  # at an edge, the first measure's next value down, which is in another band


def choose_practice_animals(rule: Rule, read_bands: BandReader) -> list[PracticeAnimal]:
    """Choose likely animals of all sizes, with one at a band's edge, one outside, and one that gets no drug.

    `read_bands` gives the bands that the printed aid does, or zeros for a card with no doses. An animal is
    chosen only if the rule gives it that band too, so the answers hold for a phone as well.
    """
    animals, drugs = _sample_likely_animals(rule), rule.doses.drugs if rule.doses else ()
    bands = _agree(rule, animals, read_bands)
    dosed = [np.flatnonzero(np.isin(bands, drug.dosed_bands)) for drug in drugs]
    rows = [each for each in dosed if len(each)] or [np.flatnonzero(bands >= 0)]
    turns = [index for index, each in enumerate(dosed) if len(each)] or [0]
    chosen = []
    for number in range(COUNT):
        among = rows[number % len(rows)]
        row = among[int(len(among) * (0.03 + 0.94 * number / (COUNT - 1)))]
        chosen.append(PracticeAnimal(animals.take(np.array([row])), drug=turns[number % len(rows)]))
    chosen[3] = _rule_out(rule, chosen[3], animals, dosed)
    chosen[8] = _move_outside(rule, chosen[8], animals, is_above=True)
    first = rule.measures[0]
    smaller = np.round(animals.measures[first.column] - first.step, 9)
    below = _agree(rule, replace(animals, measures={**animals.measures, first.column: smaller}), read_bands)
    among = rows[7 % len(rows)]
    if len(edges := among[(below[among] >= 0) & (below[among] != bands[among])]):
        row = edges[len(edges) // 2]
        edge = animals.take(np.array([row]))
        chosen[7] = chosen[7]._replace(animal=edge, lesson="edge", smaller=float(smaller[row]))
    # Each card starts elsewhere in the order, or a trainee would learn which rows are the hard ones.
    return [chosen[index] for index in np.roll(_ORDER, sum(rule.code.encode()))]


def _sample_likely_animals(rule: Rule) -> Animals:
    """Return different animals from the lightest up, whose measures go well together."""
    animals = sample_animals(rule, _CANDIDATES)
    measures = {column: np.round(values, 9) for column, values in animals.measures.items()}
    animals, estimates = replace(animals, measures=measures), rule.estimate(animals)
    likely = ~rule.unlikely(animals) & (estimates > 0)
    for limit in rule.pair_limits:
        middle = abs(limit.combine(measures) - (limit.low + limit.high) / 2) < (limit.high - limit.low) / 4
        likely &= middle | ((likely & middle).sum() < 10 * COUNT)
    traits = np.column_stack([*measures.values(), *rule.groups(animals)])
    rows = np.intersect1d(np.unique(traits, axis=0, return_index=True)[1], np.flatnonzero(likely))
    return animals.take(rows[np.argsort(estimates[rows].round(6), kind="stable")])


def _agree(rule: Rule, animals: Animals, read_bands: BandReader) -> Ints:
    """Return each animal's band, or -1 unless the paper and the rule agree on it."""
    bands = np.where(rule.unlikely(animals), -1, read_bands(animals))
    return (
        np.where(bands == rule.doses.find_bands(rule.estimate(animals)), bands, -1) if rule.doses else bands
    )


def _rule_out(rule: Rule, usual: PracticeAnimal, animals: Animals, dosed: list[Ints]) -> PracticeAnimal:
    """Make an animal that must not get its drug: by the label if possible, or else by the card's cautions."""
    drugs = rule.doses.drugs if rule.doses else ()
    signs = [
        (sign, index) for index, drug in enumerate(drugs) if len(dosed[index]) for sign in drug.exclusions
    ]
    if signs:
        # Most cards rule out pregnant animals altogether, so any other exclusion teaches more.
        sign, index = min(signs, key=lambda pair: (pair[0] == PREGNANT, pair[0] != MILKING))
        grown = animals.take(dosed[index][[len(dosed[index]) * 2 // 3]])
        return PracticeAnimal(grown, "excluded", index, sign)
    if rule.wording and rule.wording.cautions:
        return usual._replace(lesson="caution", sign=rule.wording.cautions[-1])
    return _move_outside(rule, usual, animals, is_above=False)


def _move_outside(rule: Rule, usual: PracticeAnimal, animals: Animals, *, is_above: bool) -> PracticeAnimal:
    """Take the largest or the smallest animal, and put its first measure a little past the card's limit."""
    first, animal = rule.measures[0], animals.take(np.array([-is_above]))
    beyond = first.step * max(1, round(0.05 * (first.high - first.low) / first.step))
    value = first.high + beyond if is_above or first.low <= beyond else first.low - beyond
    measures = {**animal.measures, first.column: np.array([significant(value, 9)])}
    return usual._replace(animal=replace(animal, measures=measures), lesson="outside")
