"""Every aid, with the designs to try for it. To add an aid, add it to AIDS."""

from collections.abc import Callable, Mapping
from functools import partial

from fieldcard.aids.aid import Aid, Unsuitable
from fieldcard.aids.nomogram import Size
from fieldcard.aids.rulers import Rulers
from fieldcard.aids.steps import Steps
from fieldcard.aids.straightedge import Straightedge
from fieldcard.aids.table import Table
from fieldcard.aids.tape import Tape, has_tape
from fieldcard.rule import Rule
from fieldcard.rule.units import SYSTEMS

Designs = Mapping[str, Callable[[Rule], Aid]]

POCKET_SIZES = (Size(56, 90, 3.7), Size(76, 90, 3.7), Size(104, 90, 3.7))  # these fit A6 and 4 × 6 in
PAGE_SIZES = (Size(190, 128, 5.5), Size(190, 146, 5.5), Size(216, 146, 5.5))  # these fit A4 and Letter


def _charts(size: Size, *, second: bool = False) -> Designs:
    def make(kind: type[Straightedge | Rulers], rule: Rule) -> Aid:
        return kind.of(rule, size, next(s for s in SYSTEMS if (s != rule.system) == second))

    return {
        f"{kind.__name__.lower()} {size.length} × {size.width} mm": partial(make, kind)
        for kind in (Straightedge, Rulers)
    }


# For each aid, its levels from coarse to fine. The designs on one level are rivals.
AIDS: dict[str, list[Designs]] = {
    "steps": [{"calculator": Steps.of}],
    "pocket nomogram": [_charts(size) for size in POCKET_SIZES],
    "nomogram": [_charts(size) for size in PAGE_SIZES],
    "second scales": [_charts(size, second=True) for size in PAGE_SIZES],
    "table": [{f"{n} divisions": partial(Table.of, divisions=n)} for n in (25, 50, 100, 200, 400, 800)],
    "tape": [{"plain": partial(Tape.of, fine=False)}, {"fine": partial(Tape.of, fine=True)}],
}


def aids_for(rule: Rule, *, both_units: bool) -> list[str]:
    wanted = {"tape": has_tape(rule), "second scales": both_units}
    return [name for name in AIDS if wanted.get(name, True)]


def make_aid(name: str, design: str, rule: Rule) -> Aid:
    for level in AIDS[name]:
        if design in level:
            return level[design](rule)
    raise Unsuitable(f'there is no design "{design}"')
