"""The record of how a rule was found: the models and the roundings that were tried."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tried:
    model: str
    loss: float | None  # cross-validated on the training rows; None if it could not be fitted
    outcome: str  # "chosen", or why it lost


@dataclass(frozen=True)
class Rounding:
    numbers: str
    keystrokes: int
    loss: float  # on the training rows
    excess: float  # percent above the exact fit's
    chosen: bool


@dataclass(frozen=True)
class SearchRecord:
    tried: tuple[Tried, ...] = ()
    roundings: tuple[Rounding, ...] = ()
    notes: tuple[str, ...] = ()  # what the user should know about this fit, in whole sentences
    choice: str = ""  # says whether a rescaled formula or the fit did better
