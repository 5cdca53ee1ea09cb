"""Charts that are read with a ruler or by eye. The card, the sheet and the full page each have their own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldcard.aids.kind import AidKind, Designs, allow_between_steps
from fieldcard.aids.nomogram.adjusted import AdjustedStraightedge, BandedStraightedge, TwoSidedStraightedge
from fieldcard.aids.nomogram.curved import CurvedStraightedge
from fieldcard.aids.nomogram.curved_costs import CLOSE
from fieldcard.aids.nomogram.curves.curve_chart import CurveChart
from fieldcard.aids.nomogram.curves.plans import Ruling
from fieldcard.aids.nomogram.folded import FoldedRuler
from fieldcard.aids.nomogram.nomogram import ChartSize, Nomogram
from fieldcard.aids.nomogram.rulers import Rulers, SpacedRuler
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.aids.steps.steps import Steps
from fieldcard.rule import Rule
from fieldcard.rule.units import SYSTEMS

Choice = tuple[str, Callable[..., Nomogram], ChartSize]

# The first size of each list is what its page has room for in any language. A later one crowds the page.
# The pocket sizes fit A6 and 4 × 6 in, and the others fit A4 and Letter.
POCKET_SIZES = (ChartSize(76, 90, 3.7, 120), ChartSize(104, 90, 3.7, 120))
SHEET_SIZES = (ChartSize(165, 90, 4, 220),)
PAGE_SIZES = (ChartSize(190, 128, 4.5, 245), ChartSize(190, 146, 4.5, 245), ChartSize(216, 146, 4.5, 245))
FRONT_SIZE = ChartSize(56, 90, 3.7, 112)  # under the drawing, on the front of a card
SHORT_SHEET_SIZE = ChartSize(110, 90, 3.7, 210)  # under the drawing, or above the pictures of a score
ABOVE_DOSES_SIZE = ChartSize(130, 146, 4, 240)


class _Grids(NamedTuple):
    """The sizes of a chart of curves on a grid, and how far apart in mm its curves are."""

    plain: ChartSize
    curve_gap: float
    fine: ChartSize  # with its titles and instructions, it just fills its page


_POCKET_GRIDS = _Grids(POCKET_SIZES[0], 2.1, POCKET_SIZES[0]._replace(length=96))
_SHEET_GRIDS = _Grids(SHORT_SHEET_SIZE, 2.1, SHEET_SIZES[0])
_PAGE_GRIDS = _Grids(PAGE_SIZES[0]._replace(label_gap=5.5), 3, ChartSize(194, 146, 5.5, 245))


def name_design(chart: str, size: ChartSize) -> str:
    return f"{chart}-{size.length}x{size.width}{'' if size.is_retired else '-2'}"


def _define(
    kind: str, sizes: Sequence[ChartSize], grids: _Grids, *choices: Choice, other_units: bool = False
) -> AidKind:
    """`choices` are the preferred designs."""

    def design(name: str, chart: Callable[..., Nomogram], size: ChartSize, **options: object) -> Designs:
        def make(rule: Rule) -> Nomogram:
            return chart(rule, size, next(s for s in SYSTEMS if (s != rule.system) == other_units), **options)

        return {name_design(name, size): make}

    designs = [design("straightedge", Straightedge, s) | design("rulers", Rulers, s) for s in sizes]
    spaced = [design("spaced-ruler", SpacedRuler, s) for s in sizes]
    last_resorts = [*map(allow_between_steps, designs), *spaced, *map(allow_between_steps, spaced)]
    if not other_units:
        curved = [design("curved", CurvedStraightedge, s) for s in sizes]
        close = design("curved-close", CurvedStraightedge, sizes[-1], gaps=CLOSE)
        last_resorts += [
            *curved,
            *map(allow_between_steps, [*curved, close]),
            design("curves", CurveChart, grids.plain, ruling=Ruling(1.6, grids.curve_gap, True)),
            design("fine-curves", CurveChart, grids.fine, ruling=Ruling(1, 2.1, False)),
        ]
    preferred = {name: make for choice in choices for name, make in design(*choice).items()}
    names = [name for rivals in last_resorts for name in rivals]
    finer = {name.removesuffix("-between-steps"): name for name in names if name.endswith("-between-steps")}
    if grids is not _POCKET_GRIDS:  # it would crowd a card
        finer[name_design("curves", grids.plain)] = name_design("fine-curves", grids.fine)
    return AidKind(kind, designs, last_resorts, preferred=preferred, finer=finer)


def _adjusted(*sizes: ChartSize) -> list[Choice]:
    return [("adjusted", AdjustedStraightedge, size) for size in sizes]


def _banded(*sizes: ChartSize) -> list[Choice]:
    return [
        ("adjusted" if size.is_retired else "adjusted-banded", BandedStraightedge, size) for size in sizes
    ]


def _folded(size: ChartSize) -> Choice:
    return "folded-ruler", FoldedRuler, size


def _retire(grids: _Grids) -> _Grids:
    return grids._replace(plain=grids.plain._replace(tallest=0), fine=grids.fine._replace(tallest=0))


def _leads(rule: Rule, is_dosing: bool) -> bool:
    return Steps.of(rule).gives_way


def _is_dosing(rule: Rule, is_dosing: bool) -> bool:
    return is_dosing


def _define_pocket(kind: str) -> AidKind:
    size, old = POCKET_SIZES[0], [ChartSize(length, 90, 3.7) for length in (56, 76, 104)]
    # The lines' numbers take no row of their own under a pocket chart, so it can be a little longer.
    longer = size._replace(length=81)
    return replace(
        _define(kind, POCKET_SIZES, _POCKET_GRIDS, *_adjusted(longer), _folded(size)),
        guards_rounding=True,
        variants=(
            (_leads, _define(kind, (FRONT_SIZE, *POCKET_SIZES), _POCKET_GRIDS)),
            (_is_dosing, _define(kind, POCKET_SIZES, _POCKET_GRIDS, *_banded(size))),
        ),
        retired=_define(kind, old, _retire(_POCKET_GRIDS), *_banded(old[1])).all_designs,
    )


def _define_sheet(kind: str) -> AidKind:
    size, short = SHEET_SIZES[0], SHORT_SHEET_SIZE
    return replace(
        _define(kind, SHEET_SIZES, _SHEET_GRIDS, *_adjusted(short), _folded(size)),
        applies=lambda rule, extras: not extras.doses,  # the doses take its place
        variants=((_leads, _define(kind, (short, size), _SHEET_GRIDS, _folded(short))),),
    )


def _define_page(kind: str, *, other_units: bool = False) -> AidKind:
    def define(sizes: Sequence[ChartSize], grids: _Grids, *choices: Choice) -> AidKind:
        two_sided = "adjusted-two-sided", TwoSidedStraightedge, sizes[1]
        return _define(kind, sizes, grids, *choices, two_sided, other_units=other_units)

    folded, old = _folded(PAGE_SIZES[0]), [size._replace(label_gap=5.5, tallest=0) for size in PAGE_SIZES]
    dosing = define(PAGE_SIZES, _PAGE_GRIDS, *_banded(ABOVE_DOSES_SIZE, *PAGE_SIZES[1:]), folded)
    return replace(
        define(PAGE_SIZES, _PAGE_GRIDS, *_adjusted(*PAGE_SIZES[1:]), folded),
        guards_rounding=not other_units,
        variants=((_is_dosing, dosing),),
        retired=define(old, _retire(_PAGE_GRIDS), *_banded(ChartSize(130, 146, 4.5), *old[1:])).all_designs,
    )


POCKET_NOMOGRAM = _define_pocket("pocket nomogram")
SHEET_NOMOGRAM = _define_sheet("sheet nomogram")
NOMOGRAM = _define_page("nomogram")
SECOND_SCALES = replace(
    _define_page("second scales", other_units=True),
    applies=lambda rule, extras: extras.both_units,
    drawn_on=NOMOGRAM,
)
KINDS = (POCKET_NOMOGRAM, SHEET_NOMOGRAM, NOMOGRAM, SECOND_SCALES)
