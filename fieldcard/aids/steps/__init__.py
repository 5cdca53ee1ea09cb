"""Calculator steps, and the simulated calculators that work them."""

from fieldcard.aids.kind import AidKind
from fieldcard.aids.steps.steps import Steps

KEYED, TOO_LONG = "calculator", "too-long-to-key"  # steps of the second design are never printed
STEPS = AidKind("steps", [dict.fromkeys((KEYED, TOO_LONG), Steps.of)])
KINDS = (STEPS,)
