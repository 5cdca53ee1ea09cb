"""Charts that are read with a ruler or by eye."""

from collections.abc import Callable
from dataclasses import replace

from fieldcard.aids.kind import AidKind, Designs, allow_between_steps
from fieldcard.aids.nomogram.adjusted import AdjustedStraightedge, TwoSidedStraightedge
from fieldcard.aids.nomogram.curved import CurvedStraightedge
from fieldcard.aids.nomogram.curved_costs import CLOSE
from fieldcard.aids.nomogram.curves.curve_chart import CurveChart
from fieldcard.aids.nomogram.curves.plans import Ruling
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram
from fieldcard.aids.nomogram.rulers import Rulers, SpacedRuler
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.rule import Rule
from fieldcard.rule.units import SYSTEMS

# The pocket sizes fit A6 and 4 × 6 in, and the page sizes fit A4 and Letter.
POCKET_SIZES = (ChartSize(56, 90, 3.7), ChartSize(76, 90, 3.7), ChartSize(104, 90, 3.7))
PAGE_SIZES = (ChartSize(190, 128, 5.5), ChartSize(190, 146, 5.5), ChartSize(216, 146, 5.5))


def _define(kind: str, sizes: tuple[ChartSize, ...], *, other_units: bool = False) -> AidKind:
    def design(name: str, chart: Callable[..., Nomogram], size: ChartSize, **options: object) -> Designs:
        def make(rule: Rule) -> Nomogram:
            return chart(rule, size, next(s for s in SYSTEMS if (s != rule.system) == other_units), **options)

        return {f"{name}-{size.length}x{size.width}": make}

    is_pocket = sizes == POCKET_SIZES
    designs = [design("straightedge", Straightedge, s) | design("rulers", Rulers, s) for s in sizes]
    spaced = [design("spaced-ruler", SpacedRuler, s) for s in sizes]
    last_resorts = [*map(allow_between_steps, designs), *spaced, *map(allow_between_steps, spaced)]
    if not other_units:
        curved = [design("curved", CurvedStraightedge, s) for s in sizes]
        close = design("curved-close", CurvedStraightedge, sizes[-1], gaps=CLOSE)
        # With its titles and instructions, a chart of this length just fills one side of A6 or of Letter.
        fine = sizes[1]._replace(length=96 if is_pocket else 194)
        last_resorts += [
            *curved,
            *map(allow_between_steps, [*curved, close]),
            design("curves", CurveChart, sizes[is_pocket], ruling=Ruling(1.6, 2.1 if is_pocket else 3, True)),
            design("fine-curves", CurveChart, fine, ruling=Ruling(1, 2.1, False)),
        ]
    preferred: Designs = {}
    # The shortest chart that takes in the adjustments leaves room on its page for a dose chart.
    for size in sizes[1:2] if is_pocket else (ChartSize(130, 146, 4.5), *sizes[1:]):
        preferred |= design("adjusted", AdjustedStraightedge, size)
    if not is_pocket:
        preferred |= design("adjusted-two-sided", TwoSidedStraightedge, sizes[1])
    return AidKind(kind, designs, last_resorts, preferred=preferred, guards_rounding=not other_units)


POCKET_NOMOGRAM = _define("pocket nomogram", POCKET_SIZES)
NOMOGRAM = _define("nomogram", PAGE_SIZES)
SECOND_SCALES = replace(
    _define("second scales", PAGE_SIZES, other_units=True),
    applies=lambda rule, extras: extras.both_units,
    drawn_on=NOMOGRAM,
)
KINDS = (POCKET_NOMOGRAM, NOMOGRAM, SECOND_SCALES)
