"""A kind of aid says when it applies, and lists its designs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

from fieldcard.aids.aid import Aid
from fieldcard.rule import Rule

MakeAid = Callable[[Rule], Aid]  # raises Unsuitable if the rule cannot be put on paper in this design
Designs = dict[str, MakeAid]  # rival designs, by the id that verification.json saves


class Extras(NamedTuple):
    """The aids that a card gets only if its spec asks for them."""

    both_units: bool = False
    doses: bool = False
    routes_are_drawn: bool = True  # every drug goes where a picture can show it


@dataclass(frozen=True)
class AidKind:
    """One kind of aid. Its id and its designs' ids are saved, so they must never change."""

    id: str
    designs: Sequence[Designs]  # from coarse to fine
    last_resorts: Sequence[Designs] = ()  # tried only if none of `designs` can be read closely enough
    applies: Callable[[Rule, Extras], bool] = lambda rule, extras: True
    needs: str = ""  # a sentence on when it applies, for a user who asks for it in vain
    drawn_on: "AidKind | None" = None  # another aid, with which it must pass in one design
    guards_rounding: bool = False  # a rule is rounded more finely if that is what it takes to keep this aid
    follows_bands: bool = False  # on a dosing card it is designed last, from a rule that has its dose chart
    preferred: Designs = field(default_factory=dict)  # easier to use, so taken whenever one is good enough
    with_doses: "AidKind | None" = None  # a rule with doses chooses among these designs instead
    # The first whose test holds, for the rule and whether it is to get doses, gives the designs instead.
    variants: Sequence[tuple[Callable[[Rule, bool], bool], "AidKind"]] = ()
    finer: dict[str, str] = field(
        default_factory=dict
    )  # for a design, one like it that may read more closely
    retired: Designs = field(default_factory=dict)  # never chosen, but a saved verification can name one

    @cached_property
    def all_designs(self) -> Designs:
        dosing = self.with_doses.all_designs if self.with_doses else {}
        varied = (kind.all_designs for _, kind in self.variants)
        groups = *self.designs, *self.last_resorts, self.preferred, dosing, *varied, self.retired
        return {name: make for rivals in groups for name, make in rivals.items()}


def allow_between_steps(designs: Designs) -> Designs:
    """Return the same designs with ticks and rows that can be closer than a measure's own step."""

    def make_finer(make: MakeAid, rule: Rule) -> Aid:
        return make(replace(rule, measures=tuple(replace(m, step=m.step / 100) for m in rule.measures)))

    return {f"{name}-between-steps": partial(make_finer, make) for name, make in designs.items()}
