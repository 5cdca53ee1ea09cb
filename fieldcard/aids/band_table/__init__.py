"""The table on the front of a dosing card, which leads from the measurements straight to a band."""

from fieldcard.aids.band_table.band_grid import BandGrid
from fieldcard.aids.band_table.measure_ranges import MeasureRanges
from fieldcard.aids.kind import AidKind

BAND_TABLE = AidKind(
    "band table",
    [{"tenths": MeasureRanges.of, "grid": BandGrid.of}],
    applies=lambda rule, extras: extras.doses and len(rule.measures) <= 2,
    follows_bands=True,
)
KINDS = (BAND_TABLE,)
