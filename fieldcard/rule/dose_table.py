"""A dose table, exactly as it is printed."""

from dataclasses import dataclass

from fieldcard.fingerprint import fingerprint


@dataclass(frozen=True)
class DoseTable:
    """Everything about one drug that a reader acts on. The version code covers every field."""

    drug: str
    route: str
    mg_per_kg: float
    mg_per_ml: float
    approved_by: str
    edges: tuple[float, ...]  # band i runs from edges[i] up to, but not including, edges[i + 1]
    volumes: tuple[float, ...]  # mL
    max_mg: float | None = None
    resolution: float = 1  # a row names the weights from its edge to this much under the next edge
    last_is_maximum: bool = False  # max_mg holds the last row down
    ends_at_maximum: bool = False  # the card can estimate heavier animals, and max_mg leaves them no dose

    @property
    def fingerprint(self) -> str:
        """Hash the drug, its strength and every band's volume, which is all that format 1 saved."""
        return fingerprint((self.drug, self.mg_per_ml, self.route, self.edges, self.volumes))

    @property
    def rows(self) -> list[tuple[float, float, float]]:
        """List the first and last weight that each row names, and its volume."""
        return [
            (low, round(high - self.resolution, 9), volume)
            for low, high, volume in zip(self.edges, self.edges[1:], self.volumes, strict=False)
        ]
