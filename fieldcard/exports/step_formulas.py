"""Write a card's calculator steps as formulas, which cut each answer to 8 digits where a calculator does."""

from collections.abc import Callable, Sequence
from functools import cache, reduce

from fieldcard.aids.steps.steps import Steps
from fieldcard.exports.formulas import Syntax, write_number
from fieldcard.rule import Rule
from fieldcard.rule.expression.keys import BandChoice, Key, Line
from fieldcard.rule.expression.operations import FUNCTIONS, OPERATORS, PICKS

_OPERATION_OF_KEY = {each.key: name for name, each in (OPERATORS | FUNCTIONS).items()}


def write_estimate(
    syntax: Syntax, rule: Rule, measures: Sequence[str], effects: Sequence[str], keep: Callable[[str], str]
) -> str:
    """Return a reference to the estimate, given one to each measure and to the effect of each ticked box.

    `keep` gives a formula a cell or a variable of its own, and returns the reference to it. So no formula
    grows with the rule.
    """
    steps = Steps.of(rule)
    writer = _StepWriter(syntax, cache(keep))
    writer.boxes |= zip((*steps.measures, *steps.effects), (*measures, *map(keep, effects)), strict=True)
    for step in (*steps.work, *filter(None, [steps.total])):
        writer.fill(step)
    return writer.boxes[steps.answer]


class _StepWriter:
    """This turns each step's keys into formulas, from left to right, as a cheap calculator works them."""

    def __init__(self, syntax: Syntax, keep: Callable[[str], str]) -> None:
        self.call, self.keep = syntax.call, keep
        self.boxes: dict[str, str] = {}  # the reference to each box's number, by its letter
        self.already_cut: set[str] = set()

    def fill(self, step: Line | BandChoice) -> None:
        if isinstance(step, BandChoice):
            self._choose(step)
        else:
            self.boxes[step.into] = self._pick(step) if step.pick else self._work(step)

    def _work(self, line: Line) -> str:
        window, operator, function = "", "", ""
        for key in line.keys:
            if key.kind == "key":
                name = _OPERATION_OF_KEY[key.text]
                operator, function = (operator, name) if name in FUNCTIONS else (name, "")
                continue
            number = self._apply(function, self._type(key)) if function else self._type(key)
            window = self._apply(operator, window, number) if operator else number
        self.already_cut.add(answer := self.keep(window))
        return answer

    def _apply(self, operation: str, *operands: str) -> str:
        return self.call("cut", self.keep(self.call(operation, *operands)))

    def _type(self, key: Key) -> str:
        number = self._read(key)
        is_cut = key.kind == "digits" or number in self.already_cut
        return number if is_cut else self.keep(self.call("cut", number))

    def _read(self, key: Key) -> str:
        return self.boxes[key.text] if key.kind == "box" else write_number(float(key.text))

    def _pick(self, line: Line) -> str:
        numbers = map(self._read, line.keys)
        if PICKS[line.pick].operands == 2:
            return reduce(lambda first, second: self.keep(self.call(line.pick, first, second)), numbers)
        return self.keep(self.call(line.pick, *numbers))

    def _choose(self, choice: BandChoice) -> None:
        """Work the lines of every band, and take the answer of the band that holds the measure."""
        answer = ""
        for band in choice.bands:
            for line in band.lines:
                self.fill(line)
            own, is_below = self.boxes[line.into], self.call("<", self.boxes[choice.box], band.low)
            answer = self.keep(self.call("if", is_below, answer, own)) if answer else own
        self.boxes[line.into] = answer
        self.already_cut.add(answer)
