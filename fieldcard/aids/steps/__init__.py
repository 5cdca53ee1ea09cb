"""Calculator steps, and the simulated calculators that work them."""

from fieldcard.aids.kind import AidKind
from fieldcard.aids.steps.steps import Steps

STEPS = AidKind("steps", [{"calculator": Steps.of}])
KINDS = (STEPS,)
