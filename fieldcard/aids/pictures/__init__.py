"""The doses in pictures, for someone who does not read."""

from fieldcard.aids.kind import AidKind
from fieldcard.aids.pictures.measure_ranges import MOST_BOXES, MeasureRanges, has_ranges
from fieldcard.rule import Rule
from fieldcard.rule.routes import read_route

PICTURES = AidKind(
    "pictures",
    [{"tenths": MeasureRanges.of}],
    applies=lambda rule, extras: extras.doses and extras.routes_are_drawn and has_ranges(rule),
    follows_bands=True,
    needs=(
        "Pictures need a card with a [[dose]], only one measure, which is a length, "
        f"and at most one adjustment, of up to {MOST_BOXES} boxes."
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
