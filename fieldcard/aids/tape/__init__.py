"""The weigh tape."""

from functools import partial

from fieldcard.aids.kind import AidKind
from fieldcard.aids.tape.weigh_tape import Tape, has_tape

TAPE = AidKind(
    "tape",
    [{"lanes": partial(Tape.of, fine=False)}, {"fine-lanes": partial(Tape.of, fine=True)}],
    applies=lambda rule, extras: has_tape(rule),
    needs="A tape needs a rule with one measure, and that a length.",
)
KINDS = (TAPE,)
