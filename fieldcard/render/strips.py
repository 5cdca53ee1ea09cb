"""Cut a weigh tape into true-scale strips."""

from math import ceil
from typing import Any

from fieldcard.aids.graduation import Graduation, Tick
from fieldcard.aids.scale import DIGIT_WIDTH
from fieldcard.aids.tape import Tape
from fieldcard.language.words import Words
from fieldcard.render.ink import Ink
from fieldcard.rule.units import convert

HEIGHT = 17.0  # mm
OVERLAP = 12
TAIL = 15  # past the last mark, to hold
LARGE = 1.35  # the estimate's ticks and labels, against the plain ruler's
BORDER = 0.5  # so that the cutting line is not clipped
CHECK_LENGTH = 100


def strips(tape: Tape, words: Words, fonts: tuple[str, ...], width: float) -> list[dict[str, Any]]:
    """The estimate runs along the top edge, and a plain ruler along the bottom."""
    unit = tape.rule.measures[0].unit
    end = ceil(tape.scale.ticks[-1].at) + TAIL
    per_unit = convert(1.0, unit, "mm")
    ruler = Graduation(lambda x: x * per_unit, 0, end / per_unit, 22, 5 / per_unit).ticks()[1:-1]
    labels = [
        (tick.at, DIGIT_WIDTH * size * len(words.digits(tick.value)) / 2 + 0.8)
        for ticks, size in ((tape.scale.ticks, LARGE), (ruler, 1))
        for tick in ticks
        if tick.labelled
    ]
    longest = int(width - OVERLAP - 2 * BORDER)
    drawn: list[dict[str, Any]] = []
    start = 0
    while start < end:
        # A join falls between labels, since half of one would be glued over.
        clear = (
            j for j in range(start + longest, start, -1) if all(abs(j - at) > half for at, half in labels)
        )
        stop = end if end - start <= longest + OVERLAP else next(clear)
        ink = Ink(width, HEIGHT + 2 * BORDER, fonts, words.digits)
        _draw(ink, start, stop, tape.scale.ticks, ruler, last=stop == end)
        drawn.append(
            ink.image()
            | {
                "number": words.number(len(drawn) + 1),
                "blank": stop < tape.scale.ticks[0].at - 6,
                "length": f"{stop - start - 14}mm",
            }
        )
        start = stop
    return drawn


def _draw(ink: Ink, start: int, stop: int, marks: tuple[Tick, ...], ruler: list[Tick], *, last: bool) -> None:
    top, bottom = BORDER, BORDER + HEIGHT
    join = BORDER + stop - start
    right = join if last else join + OVERLAP
    ink.line((BORDER, top), (right, top), (right, bottom), (BORDER, bottom), (BORDER, top), weight=0.3)
    for ticks, y, down, size in ((marks, top, 1, LARGE), (ruler, bottom, -1, 1)):
        inside = [tick for tick in ticks if start <= tick.at < stop]
        ink.scale(inside, lambda at, y=y: (BORDER + at - start, y), (0, down), size)  # type: ignore[misc]
    if not last:
        ink.line((join, top), (join, bottom), weight=0.3)
        for step in range(0, int(HEIGHT) - 3, 2):
            ink.line((join, top + step + 4), (right, top + step), weight=0.18)


def check_ruler(words: Words, fonts: tuple[str, ...]) -> dict[str, str]:
    ink = Ink(CHECK_LENGTH + 2 * BORDER, 4, fonts, words.digits)
    ink.line((BORDER, 3.5), (BORDER + CHECK_LENGTH, 3.5), weight=0.35)
    ticks = [Tick(mm, mm, 0 if mm % 50 == 0 else 1, False) for mm in range(0, CHECK_LENGTH + 1, 10)]
    ink.scale(ticks, lambda at: (BORDER + at, 3.5), (0, -1))
    return ink.image()
