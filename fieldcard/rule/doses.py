"""A dose table, exactly as it is printed."""

from msgspec import Struct


class DoseTable(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Everything about one drug that a reader acts on. The version code covers every field."""

    drug: str
    route: str
    mg_per_kg: float
    mg_per_ml: float
    approved_by: str
    edges: tuple[float, ...]  # band i runs from edges[i] up to, but not including, edges[i + 1]
    volumes: tuple[float, ...]  # mL
    max_mg: float | None = None
