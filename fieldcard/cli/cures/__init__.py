"""The cures that name a command or a flag, by the kind of problem that each cures.

Each is a template of the problem's values, and of `card`, which is the card as it is typed.
"""

from collections.abc import Iterable

from fieldcard.cli.cures import animals, building, fitting, starting
from fieldcard.errors import Problem
from fieldcard.shell_quoting import quote_argument

CURES = animals.CURES | building.CURES | fitting.CURES | starting.CURES


def word_problems(problems: Iterable[Problem], card: str = "CARD") -> list[Problem]:
    return [animals.add_flags(problem).with_cure(CURES, card=quote_argument(card)) for problem in problems]
