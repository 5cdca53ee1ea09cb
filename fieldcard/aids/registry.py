"""Every aid, with the designs to try for it. To add an aid, add it to AIDS."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from fieldcard.aids.aid import Aid, Unsuitable
from fieldcard.aids.nomogram.nomogram import ChartSize
from fieldcard.aids.nomogram.rulers import Rulers
from fieldcard.aids.nomogram.straightedge import Straightedge
from fieldcard.aids.steps.steps import Steps
from fieldcard.aids.table.lookup_table import LookupTable
from fieldcard.aids.tape.weigh_tape import Tape, has_tape
from fieldcard.rule import Rule
from fieldcard.rule.units import SYSTEMS

Designs = Mapping[str, Callable[[Rule], Aid]]

_BETWEEN_STEPS = ", between steps"
POCKET_SIZES = (
    ChartSize(56, 90, 3.7),
    ChartSize(76, 90, 3.7),
    ChartSize(104, 90, 3.7),
)  # these fit A6 and 4 × 6 in
PAGE_SIZES = (
    ChartSize(190, 128, 5.5),
    ChartSize(190, 146, 5.5),
    ChartSize(216, 146, 5.5),
)  # these fit A4 and Letter


def _charts(size: ChartSize, *, second: bool = False) -> Designs:
    def make(kind: type[Straightedge | Rulers], rule: Rule) -> Aid:
        return kind.of(rule, size, next(s for s in SYSTEMS if (s != rule.system) == second))

    return {
        f"{kind.__name__.lower()} {size.length} × {size.width} mm": partial(make, kind)
        for kind in (Straightedge, Rulers)
    }


def _between_steps(level: Designs) -> Designs:
    """Return the same designs with ticks and rows that can be closer than a measure's own step."""

    def make(design: Callable[[Rule], Aid], rule: Rule) -> Aid:
        return design(replace(rule, measures=tuple(replace(m, step=m.step / 100) for m in rule.measures)))

    return {f"{name}{_BETWEEN_STEPS}": partial(make, design) for name, design in level.items()}


def _chart_levels(sizes: tuple[ChartSize, ...], *, second: bool = False) -> list[Designs]:
    levels = [_charts(size, second=second) for size in sizes]
    return [*levels, *map(_between_steps, levels)]


def _table(divisions: int, *, fine: bool = False) -> Designs:
    return {f"{divisions} divisions": partial(LookupTable.of, divisions=divisions, fine=fine)}


# For each aid, its levels from coarse to fine. The designs on one level are rivals.
AIDS: dict[str, list[Designs]] = {
    "steps": [{"calculator": Steps.of}],
    "pocket nomogram": _chart_levels(POCKET_SIZES),
    "nomogram": _chart_levels(PAGE_SIZES),
    "second scales": _chart_levels(PAGE_SIZES, second=True),
    "table": [
        *map(_table, (25, 50, 100, 200, 400, 800)),
        *(_between_steps(_table(n, fine=True)) for n in (25, 50, 100, 200, 400)),
    ],
    "tape": [{"plain": partial(Tape.of, fine=False)}, {"fine": partial(Tape.of, fine=True)}],
}


def is_last_resort(level: Designs) -> bool:
    """Say whether a level is tried only when no design that keeps to the measures' steps can be read."""
    return all(name.endswith(_BETWEEN_STEPS) for name in level)


def list_aids(rule: Rule, *, both_units: bool) -> list[str]:
    wanted = {"tape": has_tape(rule), "second scales": both_units}
    return [name for name in AIDS if wanted.get(name, True)]


def make_aid(name: str, design: str, rule: Rule) -> Aid:
    for level in AIDS[name]:
        if design in level:
            return level[design](rule)
    raise Unsuitable(f'there is no design "{design}"')
