"""Charts that are read with a ruler or by eye."""

from dataclasses import replace
from functools import partial

from fieldcard.aids.aid import Aid
from fieldcard.aids.kind import AidKind, Designs, allow_between_steps
from fieldcard.aids.nomogram.adjusted import AdjustedStraightedge, TwoSidedStraightedge
from fieldcard.aids.nomogram.curved import list_curved_designs
from fieldcard.aids.nomogram.curves.designs import PAGE_CURVES, POCKET_CURVES
from fieldcard.aids.nomogram.nomogram import ChartSize
from fieldcard.aids.nomogram.rulers import Rulers
from fieldcard.aids.nomogram.spaced_ruler import SpacedRuler
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.rule import Rule
from fieldcard.rule.units import SYSTEMS

# The pocket sizes fit A6 and 4 × 6 in, and the page sizes fit A4 and Letter.
POCKET_SIZES = (ChartSize(56, 90, 3.7), ChartSize(76, 90, 3.7), ChartSize(104, 90, 3.7))
PAGE_SIZES = (ChartSize(190, 128, 5.5), ChartSize(190, 146, 5.5), ChartSize(216, 146, 5.5))
# The shortest chart that takes in the adjustments leaves room on its page for a dose chart.
ADJUSTED_SIZES: dict[tuple[ChartSize, ...], tuple[ChartSize, ...]] = {
    POCKET_SIZES: (ChartSize(76, 90, 3.7),),
    PAGE_SIZES: (ChartSize(130, 146, 4.5), *PAGE_SIZES[1:]),
}


def _define(kind: str, sizes: tuple[ChartSize, ...], *, other_units: bool = False) -> AidKind:
    def make(chart: type[Straightedge | Rulers | AdjustedStraightedge], size: ChartSize, rule: Rule) -> Aid:
        return chart(rule, size, next(s for s in SYSTEMS if (s != rule.system) == other_units))

    designs = [
        {
            f"straightedge-{size.length}x{size.width}": partial(make, Straightedge, size),
            f"rulers-{size.length}x{size.width}": partial(make, Rulers, size),
        }
        for size in sizes
    ]
    adjusted = {
        f"adjusted-{size.length}x{size.width}": partial(make, AdjustedStraightedge, size)
        for size in ADJUSTED_SIZES[sizes]
    }
    if sizes == PAGE_SIZES:
        adjusted["adjusted-two-sided-190x146"] = partial(make, TwoSidedStraightedge, sizes[1])
    spaced = [{f"spaced-ruler-{s.length}x{s.width}": partial(make, SpacedRuler, s)} for s in sizes]
    last_resorts: list[Designs] = [
        *map(allow_between_steps, designs),
        *spaced,
        *map(allow_between_steps, spaced),
    ]
    if not other_units:
        last_resorts += list_curved_designs(sizes)
        last_resorts += POCKET_CURVES if sizes == POCKET_SIZES else PAGE_CURVES
    return AidKind(
        kind,
        designs,
        last_resorts,
        preferred=adjusted,
        guards_rounding=not other_units,
    )


POCKET_NOMOGRAM = _define("pocket nomogram", POCKET_SIZES)
NOMOGRAM = _define("nomogram", PAGE_SIZES)
SECOND_SCALES = replace(
    _define("second scales", PAGE_SIZES, other_units=True),
    applies=lambda rule, extras: extras.both_units,
    drawn_on=NOMOGRAM,
)
KINDS = (POCKET_NOMOGRAM, NOMOGRAM, SECOND_SCALES)
