"""A dose chart, exactly as it is printed: bands of weight, and how much of each drug to give in each."""

from dataclasses import dataclass

import numpy as np

from fieldcard.fingerprint import fingerprint
from fieldcard.rule.animals import Floats, Ints
from fieldcard.rule.drug import Drug
from fieldcard.rule.units import convert


@dataclass(frozen=True)
class DoseChart:
    """All of a card's drugs share these bands, in its unit of weight. Pages number the bands from 1."""

    edges: tuple[float, ...]  # band i runs from edges[i] up to, but not including, edges[i + 1]
    resolution: float  # a band names the weights from its edge to this much under the next edge
    drugs: tuple[Drug, ...]
    lasts: tuple[float, ...] = ()  # the last weight that each band names, if light ones have more decimals
    scale_from: float | None = None  # from this weight up, an animal on a scale is dosed by its own weight

    @property
    def spans(self) -> list[tuple[float, float]]:
        """List the first and last weight that each band names."""
        lasts = self.lasts or (round(edge - self.resolution, 9) for edge in self.edges[1:])
        return list(zip(self.edges, lasts, strict=False))

    def find_bands(self, weights: Floats) -> Ints:
        """Return each weight's band by its index, or -1. Between two bands a reader takes the lighter."""
        bands = np.searchsorted(self.edges, weights * (1 + 1e-12), side="right") - 1
        return np.where(weights * (1 - 1e-12) <= self.spans[-1][1], bands, -1)

    def find_dose_range(self, drug: Drug, weight_unit: str) -> tuple[float, float]:
        """Return the least and the greatest dose for each kg that the chart gives, at any estimate."""
        bands = np.array(drug.dosed_bands)
        given, kg = drug.amount_in(bands) * drug.strength, convert(np.array(self.edges), weight_unit, "kg")
        return float((given / kg[bands + 1]).min()), float((given / kg[bands]).max())

    @property
    def format_1_fingerprint(self) -> str:
        """Format 1 had one drug, and saved only this fingerprint of its chart."""
        first, *others = self.drugs
        return fingerprint((first.name, first.strength, first.route, self.edges, first.amounts, *others))
