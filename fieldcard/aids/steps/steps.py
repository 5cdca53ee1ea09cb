"""Calculator steps: measure into boxes, work each line, then apply the ticked adjustments."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Self

import numpy as np

from fieldcard.aids.steps.calculator import KINDS, SIGN, Calculator
from fieldcard.rule import Animals, Floats, Mask, Rule
from fieldcard.rule.expression.keys import (
    EQUALS,
    FUNCTION_KEYS,
    LETTERS,
    MINUS,
    PLUS,
    SCIENTIFIC_KEYS,
    TIMES,
    BandChoice,
    Key,
    Line,
    count_keystrokes,
    write_keys,
)
from fieldcard.rule.expression.operations import PICKS
from fieldcard.rule.expression.tree import sample_grid

MOST_EASY_KEYSTROKES = 30


@dataclass(frozen=True)
class Steps:
    """A rule as lines of calculator keys, with a lettered box for each number that is written down."""

    rule: Rule
    measures: tuple[str, ...]  # the letter of each one's box
    work: tuple[Line | BandChoice, ...]
    base: str  # the box that holds the estimate before adjustments
    effects: tuple[str, ...]  # a box for each adjustment
    total: Line | None  # applies the adjustments
    is_too_long: bool = False  # to print; they still give the estimate that the other aids are held to

    @classmethod
    def of(cls, rule: Rule) -> Self:
        labels = [each.label for each in rule.wording.columns] if rule.wording else []
        names = re.findall(r"[^\W_]+", " ".join(labels))
        work, base, spare, is_too_long = write_keys(rule.printed.expression, rule.ranges, names)
        measures, letters = tuple(LETTERS[: len(rule.measures)]), iter(spare)
        effects = tuple(next(letters) for _ in rule.adjustments)
        join = PLUS if rule.printed.adjust == "add" else TIMES
        keys = (Key("box", base), *(key for effect in effects for key in (join, Key("box", effect))))
        total = Line(keys, next(letters)) if effects else None
        return cls(rule, measures, work, base, effects, total, is_too_long)

    @property
    def answer(self) -> str:
        return self.total.into if self.total else self.base

    @property
    def scientific_keys(self) -> list[str]:
        """The keys that the steps need that a cheap calculator lacks."""
        return self._find_pressed(SCIENTIFIC_KEYS)

    @property
    def function_keys(self) -> list[str]:
        """The keys that the steps need that are printed before their number, and often pressed after it."""
        return self._find_pressed(FUNCTION_KEYS)

    @property
    def is_hard_work(self) -> bool:
        """Whether it takes a table of bands, a scientific key or many keys, so that another aid is easier."""
        banded = any(isinstance(step, BandChoice) for step in self.work)
        return banded or bool(self.scientific_keys) or count_keystrokes(self.work) > MOST_EASY_KEYSTROKES

    @property
    def gives_way(self) -> bool:
        """Whether a chart or a table comes before the steps on a page."""
        return self.is_hard_work and not self.rule.adjustments

    @property
    def needs_sign_key(self) -> bool:
        """Whether a box can hold a negative number where the minus key will not do.

        The minus key replaces the operation before it, and at the start of a line it subtracts from the last
        answer. So it is right only after "+".
        """
        boxes = dict(zip(self.measures, sample_grid(self.rule.ranges).values(), strict=True))
        for letter, effects in zip(self.effects, self.rule.printed.effects, strict=True):
            boxes[letter] = np.full(len(boxes[self.measures[0]]), min(effects))
        boxes = self._fill(boxes)
        return any(
            key.kind == "box" and before != PLUS and (used & (boxes[key.text] < 0)).any()
            for line, used in self.list_lines(boxes)
            if not line.pick
            for before, key in pairwise((EQUALS, *line.keys))
        )

    def boxes(self, animals: Animals) -> dict[str, Floats]:
        boxes = dict(zip(self.measures, self.rule.readings(animals), strict=True))
        for letter, effects, group in zip(
            self.effects, self.rule.printed.effects, self.rule.groups(animals), strict=True
        ):
            boxes[letter] = np.array([*effects, np.nan])[group]
        return self._fill(boxes)

    def read(self, animals: Animals) -> Floats:
        return self.boxes(animals)[self.answer]

    def disagreements(self, animals: Animals) -> int:
        """Count the animals within the card's limits whose answer overflows, or depends on the calculator."""
        boxes, sign_key = self.boxes(animals), self.needs_sign_key
        lines = list(self.list_lines(boxes))
        # Animals in the same bands and with the same signs take the same keys, and are worked together.
        left = np.isfinite([boxes[letter] for letter in (*self.measures, *self.effects)]).all(axis=0)
        traits = [*(box < 0 for box in boxes.values()), *(used for _, used in lines)]
        count = 0
        while left.any():
            first, alike = left.argmax(), left.copy()
            for trait in traits:
                alike &= trait == trait[first]
            left &= ~alike
            theirs = {letter: box[alike] for letter, box in boxes.items()}
            keyed = [line for line, used in lines if used[first] and not line.pick]
            count += _count_differing(keyed, theirs, sign_key)
        return count

    def list_lines(self, boxes: Mapping[str, Floats]) -> Iterator[tuple[Line, Mask]]:
        """Yield each line with the animals that use it. On the edge of two bands, they use the higher."""
        everyone = np.full(len(boxes[self.measures[0]]), True)
        for step in (*self.work, *filter(None, [self.total])):
            if isinstance(step, Line):
                yield step, everyone
                continue
            ends = [*(band.low for band in step.bands[1:]), np.inf]
            for band, end in zip(step.bands, ends, strict=True):
                inside = (boxes[step.box] >= band.low) & (boxes[step.box] < end)
                yield from ((line, inside) for line in band.lines)

    def _find_pressed(self, texts: tuple[str, ...]) -> list[str]:
        pressed = {key for step in self.work if isinstance(step, Line) for key in step.keys}
        return [text for text in texts if Key("key", text) in pressed]

    def _fill(self, given: Mapping[str, Floats]) -> dict[str, Floats]:
        boxes = dict(given)
        for line, used in self.list_lines(given):
            answer = _pick(line, boxes) if line.pick else Calculator().work(line.keys, boxes)
            boxes[line.into] = np.where(used, answer, boxes.get(line.into, np.nan))
        return boxes


def _pick(line: Line, boxes: Mapping[str, Floats]) -> Floats:
    numbers = [boxes[text] if kind == "box" else np.array(float(text)) for kind, text in line.keys]
    pick = PICKS[line.pick]
    return reduce(pick.apply, numbers) if pick.operands == 2 else pick.apply(*numbers)


def _count_differing(lines: list[Line], boxes: Mapping[str, Floats], sign_key: bool) -> int:
    """Type the lines on each kind of calculator, for animals whose boxes have the same signs."""

    def typed(key: Key) -> tuple[Key, ...]:
        if key.kind == "box" and boxes[key.text][0] < 0:
            return (key, SIGN) if sign_key else (MINUS, key)
        return (key,)

    sizes = {letter: np.abs(box) for letter, box in boxes.items()}
    differs = np.array(False)
    for calculator in map(Calculator, KINDS):
        for line in lines * 2:  # the second time, it starts from the last animal's answer
            keys = [each for key in line.keys for each in typed(key)]
            differs = differs | (calculator.work(keys, sizes) != boxes[line.into])
    return int(differs.sum())
