"""Calculator steps: measure into boxes, work each line, then apply the ticked adjustments."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fieldcard.aids.calculator import SCIENTIFIC_KEYS, Key, press
from fieldcard.aids.keying import PLUS, TIMES, Choice, Keyer, Line
from fieldcard.rule import Animals, Floats, Rule

# No I, O or X, which pass for a digit or a key.
LETTERS = "ABCDEFGHJKLMNPQRSTUVWYZabdefghkmnpqrstuvwyz"


@dataclass(frozen=True)
class Steps:
    rule: Rule
    measures: tuple[str, ...]  # the letter of each one's box
    work: tuple[Line | Choice, ...]
    base: str  # the box that holds the estimate before adjustments
    effects: tuple[str, ...]  # a box for each adjustment
    total: Line | None  # applies the adjustments

    @classmethod
    def of(cls, rule: Rule) -> Self:
        letters = iter(LETTERS)
        measures = tuple(next(letters) for _ in rule.measures)
        keyer = Keyer(letters)
        base = keyer.base(rule.printed, rule.measures, measures)
        effects = tuple(next(letters) for _ in rule.adjustments)
        join = PLUS if rule.printed.adjust == "add" else TIMES
        keys = (Key("box", base), *(key for effect in effects for key in (join, Key("box", effect))))
        return cls(
            rule, measures, tuple(keyer.work), base, effects, Line(keys, next(letters)) if effects else None
        )

    @property
    def answer(self) -> str:
        return self.total.into if self.total else self.base

    @property
    def scientific_keys(self) -> list[str]:
        """The keys it needs that a four-function calculator lacks."""
        pressed = {key.text for step in self.work if isinstance(step, Line) for key in step.keys}
        return [key for key in SCIENTIFIC_KEYS if key in pressed]

    def boxes(self, animals: Animals, *, precedence: bool = False) -> dict[str, Floats]:
        """What is written in each box."""
        boxes = dict(zip(self.measures, self.rule.readings(animals), strict=True))
        for letter, effects, group in zip(
            self.effects, self.rule.printed.effects, self.rule.groups(animals), strict=True
        ):
            boxes[letter] = np.array([*effects, np.nan])[group]
        for step in (*self.work, *filter(None, [self.total])):
            if isinstance(step, Line):
                boxes[step.into] = press(step.keys, boxes, precedence=precedence)
                continue
            for band in step.bands:
                inside = boxes[step.box] >= band.low
                for line in band.lines:
                    answer = press(line.keys, boxes, precedence=precedence)
                    boxes[line.into] = np.where(inside, answer, boxes.get(line.into, np.nan))
        return boxes

    def read(self, animals: Animals, *, precedence: bool = False) -> Floats:
        return self.boxes(animals, precedence=precedence)[self.answer]
