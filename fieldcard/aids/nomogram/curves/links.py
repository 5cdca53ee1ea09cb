"""Write a formula as a chain of links, each of which is a function of two quantities.

Two measures form a link if the formula depends on them only through one number. That number is either a
written part of the formula, or the formula itself with the other measures held still.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from fieldcard.aids.axis import ValueAxis
from fieldcard.rule import Floats, Rule
from fieldcard.rule.expression.tree import Expression, evaluate, list_columns, walk

Values = Mapping[int, Floats]  # the measures are numbered first, and then each link's output
Function = Callable[[Values], Floats]
Span = tuple[float, float]

MOST_CHAINS = 6
_HELD_AT = (0.47, 0, 1)  # shares of a range; just off centre, where a symmetric formula would be level
_AGREEMENT = 1e-3  # of a value, or of a hundredth of the span if that is more


class ChartLink(NamedTuple):
    inputs: tuple[int, ...]
    output: int
    function: Function
    spans: Mapping[int, Span]  # of its inputs and its output


Chain = tuple[ChartLink, ...]  # the last link takes the output of the one before it


@lru_cache(maxsize=4)
def list_chains(rule: Rule, joined: bool) -> list[Chain]:
    """List the chains. Unless the last two links are joined, every inner link gives points."""
    columns, whole = list(rule.ranges), rule.printed.expression

    def work_out(node: Expression, values: Values) -> Floats:
        return evaluate(node, {columns[i]: x for i, x in values.items()})

    written: dict[tuple[int, ...], Function] = {}
    for node in walk(whole):
        written.setdefault(tuple(sorted(map(columns.index, list_columns(node)))), partial(work_out, node))
    chains = _find_chains(partial(work_out, whole), dict(enumerate(rule.ranges.values())), written, joined)
    return list(islice(chains, MOST_CHAINS))


def _find_chains(
    whole: Function, spans: dict[int, Span], written: Mapping[tuple[int, ...], Function], joined: bool
) -> Iterator[Chain]:
    output = max(spans) + 1
    if len(spans) == 2:
        yield (_make_link(whole, spans, output)[0],)
        return
    for pair in combinations(spans, 2):
        rest = {i: span for i, span in spans.items() if i not in pair}
        held = [partial(_hold, whole, rest, share) for share in _HELD_AT]
        for inner in filter(None, (*held, written.get(pair))):
            link, least, most = _make_link(inner, {i: spans[i] for i in pair}, output)
            if not np.ptp(link.spans[output]) > 0:
                continue
            if len(rest) > 1 or not joined:
                link = _turn_into_points(link)
            outer = _make_outer(whole, link, least, most)
            if _agrees(whole, link, outer, spans):
                later = _find_chains(outer, rest | {output: link.spans[output]}, written, joined)
                yield from ((link, *links) for links in later)
                break


def _hold(whole: Function, rest: Mapping[int, Span], share: float, values: Values) -> Floats:
    return whole({**values, **{i: np.asarray(low + share * (high - low)) for i, (low, high) in rest.items()}})


def _make_link(function: Function, spans: dict[int, Span], output: int) -> tuple[ChartLink, Values, Values]:
    """Return the link, and the places of its least and its greatest output."""
    least, most = (_find_extreme(function, spans, sign) for sign in (1, -1))
    span = float(function(least)), float(function(most))
    return ChartLink(tuple(spans), output, function, spans | {output: span}), least, most


def _turn_into_points(link: ChartLink) -> ChartLink:
    """A number that the reader carries runs from 0 to 100, so that it does not pass for the answer."""
    low, high = link.spans[link.output]
    axis = ValueAxis(low, high, 100, logarithmic=high > 3 * low > 0)
    spans = {**link.spans, link.output: (0, 100)}
    return link._replace(function=lambda values: axis.place(link.function(values)), spans=spans)


def _find_extreme(function: Function, spans: dict[int, Span], sign: int) -> Values:
    box = spans
    for _ in range(4):
        grid = np.meshgrid(*(np.linspace(*span, 41) for span in box.values()))
        best = np.argmin(sign * function(dict(zip(box, grid, strict=True))))
        place = {i: np.asarray(x.flat[best]) for i, x in zip(box, grid, strict=True)}
        reach = {i: (high - low) / 30 for i, (low, high) in box.items()}
        box = {
            i: (max(a, place[i].item() - reach[i]), min(b, place[i].item() + reach[i]))
            for i, (a, b) in spans.items()
        }
    return place


def _make_outer(whole: Function, link: ChartLink, least: Values, most: Values) -> Function:
    """Return the formula in terms of the link's output, by standing in any two inputs that give it."""
    along = (1 - np.cos(np.linspace(0, np.pi, 4001))) / 2
    path = {i: least[i] + along * (most[i] - least[i]) for i in link.inputs}
    outputs = link.function(path) + np.zeros_like(along)
    highest = np.maximum.accumulate(outputs)

    @np.errstate(all="ignore")
    def outer(values: Values) -> Floats:
        sought = values[link.output]
        after = np.clip(np.searchsorted(highest, sought), 1, len(along) - 1)
        share = np.nan_to_num((sought - outputs[after - 1]) / (outputs[after] - outputs[after - 1]))
        inputs = {i: x[after - 1] + share.clip(0, 1) * (x[after] - x[after - 1]) for i, x in path.items()}
        return whole({i: x for i, x in values.items() if i != link.output} | inputs)

    return outer


def _agrees(whole: Function, link: ChartLink, outer: Function, spans: dict[int, Span]) -> bool:
    random = np.random.RandomState(0)
    values = {i: low + (high - low) * random.beta(0.5, 0.5, 500) for i, (low, high) in spans.items()}
    rest = {i: x for i, x in values.items() if i not in link.inputs}
    true = whole(values)
    found = outer(rest | {link.output: link.function({i: values[i] for i in link.inputs})})
    return bool((np.abs(found - true) <= _AGREEMENT * np.maximum(np.abs(true), np.ptp(true) / 100)).all())
