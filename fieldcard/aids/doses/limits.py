"""How far a dose chart may stray from a drug's label, and how wide its bands may be."""

from collections.abc import Iterable
from math import inf

from fieldcard.rule.drug import Drug, Side
from fieldcard.rule.routes import read_route

LEAST_SHARE, MOST_SHARE = 2 / 3, 1.5  # of the stated dose
# The ratio of a band's heaviest weight to its lightest. It is less where no range says what is safe.
WIDEST_BAND, WIDEST_CAREFUL_BAND = 1.3, 1.15
USUAL_SITE = 20  # mL: a label that gives more than this at once says how much may go in one place
SAFE_SIDES: dict[str | None, Side] = {"over": "low", "under": "high"}  # by the side on which a miss is worse


def find_dose_limits(drug: Drug) -> tuple[float, float]:
    """Return the least and the greatest dose for each kg that the chart may give at any estimate."""
    (low, high), stated = drug.safe_range or (0, inf), drug.mg_per_kg
    return (
        max(low, stated * (1 if drug.safe_side == "high" else LEAST_SHARE)),
        min(high, stated * (1 if drug.safe_side == "low" else MOST_SHARE)),
    )


def find_widest_band(drugs: Iterable[Drug]) -> float:
    is_careful = any(not drug.safe_range and drug.safe_side != "high" for drug in drugs)
    return WIDEST_CAREFUL_BAND if is_careful else WIDEST_BAND


def find_unshared_injection(drug: Drug) -> float | None:
    """Return the drug's greatest amount, if that is a large injection with no limit for each place."""
    most = max(filter(None, drug.amounts))
    needs_limit = drug.unit == "mL" and read_route(drug.route).needs_site_limit and not drug.max_ml_per_site
    return most if needs_limit and most > USUAL_SITE else None
