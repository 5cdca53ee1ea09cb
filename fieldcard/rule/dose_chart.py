"""A dose chart, exactly as it is printed: bands of weight, and how much of each drug to give in each."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fieldcard.fingerprint import fingerprint
from fieldcard.rule.animals import Floats, Ints

Food = Literal["meat", "milk", "eggs"]
Withdrawal = int | Literal["never"]  # days


@dataclass(frozen=True)
class Drug:
    """Everything about one drug that a reader acts on. The version code covers every field."""

    name: str
    route: str
    mg_per_kg: float
    strength: float  # mg in one of its unit
    unit: Literal["mL", "tablet"]
    step: float  # the smallest mark on the syringe, or the smallest piece of a tablet
    approved_by: str
    amounts: tuple[float, ...]  # in its unit, for each band from the first until it ends
    withdrawal: tuple[tuple[Food, Withdrawal], ...] = ()
    percent: float | None = None  # the strength, if its label gives it so
    max_mg: float | None = None
    last_is_maximum: bool = False  # max_mg holds down every band that has the last amount
    ends_at_maximum: bool = False  # the card can estimate heavier animals, and max_mg leaves them no dose

    def amount_in(self, bands: Ints) -> Floats:
        """Return the amount for each band's index, or NaN where there is none."""
        return np.array([*self.amounts, np.nan])[np.where(bands < len(self.amounts), bands, -1)]


@dataclass(frozen=True)
class DoseChart:
    """The bands that all of a card's drugs share. On paper they are numbered from 1."""

    edges: tuple[float, ...]  # band i runs from edges[i] up to, but not including, edges[i + 1]
    resolution: float  # a band names the weights from its edge to this much under the next edge
    drugs: tuple[Drug, ...]

    @property
    def spans(self) -> list[tuple[float, float]]:
        """List the first and last weight that each band names."""
        lasts = (round(edge - self.resolution, 9) for edge in self.edges[1:])
        return list(zip(self.edges, lasts, strict=False))

    def find_bands(self, weights: Floats) -> Ints:
        """Return each weight's band by its index, or -1. Between two bands a reader takes the lighter."""
        bands = np.searchsorted(self.edges, weights * (1 + 1e-12), side="right") - 1
        return np.where(weights * (1 - 1e-12) <= self.spans[-1][1], bands, -1)

    @property
    def format_1_fingerprint(self) -> str:
        """Format 1 had one drug, and saved only this of it."""
        first, *others = self.drugs
        return fingerprint((first.name, first.strength, first.route, self.edges, first.amounts, *others))
