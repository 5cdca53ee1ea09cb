"""The doses in pictures, for someone who does not read."""

from fieldcard.aids.kind import AidKind
from fieldcard.aids.pictures.measure_ranges import MOST_BOXES, MeasureRanges, has_ranges

PICTURES = AidKind(
    "pictures",
    [{"tenths": MeasureRanges.of}],
    applies=lambda rule, extras: extras.doses and has_ranges(rule),
    follows_bands=True,
    needs=(
        "Pictures need a card with a [[dose]], only one measure, which is a length, "
        f"and at most one adjustment, of up to {MOST_BOXES} boxes."
    ),
)
KINDS = (PICTURES,)
