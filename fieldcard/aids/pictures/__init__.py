"""The doses in pictures, for someone who does not read."""

from fieldcard.aids.band_table import BAND_TABLE
from fieldcard.aids.kind import AidKind
from fieldcard.rule import Rule
from fieldcard.rule.routes import read_route
from fieldcard.rule.units import known_unit

MOST_BOXES = 5


def suits_pictures(rule: Rule) -> bool:
    """Tell whether a tape and a few pictures can stand for all of a rule's measures and tick boxes."""
    are_lengths = all((unit := known_unit(m.unit)) and unit.quantity == "length" for m in rule.measures)
    boxes = sum(len(adjustment.groups) for adjustment in rule.adjustments)
    return are_lengths and len(rule.measures) + len(rule.adjustments) <= 2 and boxes <= MOST_BOXES


PICTURES = AidKind(
    "pictures",
    BAND_TABLE.designs,
    applies=lambda rule, extras: extras.doses and extras.routes_are_drawn and suits_pictures(rule),
    follows_bands=True,
    needs=(
        "Pictures need a card with a [[dose]], and measures that are lengths: either two, "
        f"or one with at most one adjustment, of up to {MOST_BOXES} boxes."
    ),
)
KINDS = (PICTURES,)


def can_draw_route(route: str, unit: str) -> bool:
    """Say whether a picture can show where a drug in mL or in tablets goes. A tablet goes only by mouth."""
    found = read_route(route)
    return found.is_drawn and (unit == "mL" or found.kinds == ("mouth",))


def explain_undrawn_route(rule: Rule) -> str:
    """Name the first drug whose route keeps a card from having pictures, or return nothing."""
    for drug in rule.doses.drugs if rule.doses else ():
        if not can_draw_route(drug.route, drug.unit):
            return (
                f'Pictures cannot show where {drug.name} goes: its route is "{drug.route}". They show one '
                "route for each drug: by mouth, into a muscle, under the skin or into a vein at the neck, or "
                "on the skin along the back. If the label allows one of these, give it as the route."
            )
    return ""
