"""Write a rule as a function of a sum, in which each part has one measure or two."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fieldcard.aids.aid import Unsuitable
from fieldcard.rule import Floats, Rule
from fieldcard.rule.expression.tree import Call, Expression, evaluate, list_columns, sample_grid, substitute

Indices = tuple[int, ...]  # the measures of one part
_Function = Callable[[Floats], Floats]
_INNER = ""  # no column has this name


@dataclass(frozen=True)
class PartSum:
    """The rule's expression is `result` of the sum of the parts, and rises with that sum."""

    groups: tuple[Indices, ...]
    part: Callable[[Indices, Sequence[Floats]], Floats]
    result: _Function


def find_part_sum(rule: Rule) -> PartSum:
    if rule.splits:
        split = rule.split
        singles = tuple((index,) for index in range(len(rule.measures)))
        return PartSum(singles, lambda group, values: split.parts[group[0]](values[0]), split.result)
    for inner, outer in _peel(rule.printed.expression):
        # Points that stand for a ratio are equally fine at both ends of a wide range, so logs come first.
        for logs in (True, False):
            if found := _try_sum(rule, inner, outer, logs=logs):
                return found
    raise Unsuitable("its formula does not split into parts of one or two measures")


def _peel(expression: Expression) -> Iterator[tuple[Expression, Expression]]:
    """Yield the expression and each smaller one that holds all its measures, with what is then done to it."""
    inner = expression
    while isinstance(inner, Call):
        yield inner, substitute(expression, {inner: _INNER})
        inner, *others = {each for each in inner.operands if list_columns(each)}
        if others:
            return


@np.errstate(all="ignore")
def _try_sum(rule: Rule, inner: Expression, outer: Expression, *, logs: bool) -> PartSum | None:
    columns, grid = list(rule.ranges), list(sample_grid(rule.ranges).values())
    # Off centre, where a symmetric formula would be level.
    middle = {m.column: np.asarray(m.low + 0.4683 * (m.high - m.low)) for m in rule.measures}
    side = np.sign(evaluate(inner, middle))

    def link(group: Indices, values: Sequence[Floats]) -> Floats:
        found = evaluate(inner, middle | {columns[index]: x for index, x in zip(group, values, strict=True)})
        return (np.log(side * found) if logs else found) + 0 * sum(values)

    def undo(change: Floats) -> Floats:
        total = link((), ()) + change
        return evaluate(outer, {_INNER: side * np.exp(total) if logs else total})

    def change(group: Indices) -> Floats:
        return link(group, [grid[index] for index in group]) - link((), ())

    everything = tuple(range(len(columns)))
    whole = change(everything)
    if not np.isfinite(whole).all():
        return None
    # A group is a part if the other measures make no difference to what it adds.
    groups: list[Indices] = []
    for group in (*combinations(everything, 1), *combinations(everything, 2)):
        rest = tuple(index for index in everything if index not in group)
        is_new = not any(set(group) & set(each) for each in groups)
        if rest and is_new and np.abs(change(group) + change(rest) - whole).max() <= 1e-9 * np.ptp(whole):
            groups.append(group)
    if sum(map(len, groups)) < len(columns):
        return None
    sign = 1 if undo(whole.max()) >= undo(whole.min()) else -1
    return PartSum(
        tuple(sorted(groups)),
        lambda group, values: sign * (link(group, values) - link((), ())),
        lambda total: undo(sign * total),
    )
