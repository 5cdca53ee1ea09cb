"""A formula's tree, rearranged into the one shape that a Rule has."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from fieldcard.fit.input_checks import MAX_DEGREE
from fieldcard.fit.syntax import Column, FormulaError, Node, evaluate, fold
from fieldcard.rule import Floats, Link
from fieldcard.rule.equation import undo_link

# A column and a power of it, where 0 stands for its log.
Key = tuple[str, int]
CONSTANT: Key = ("", 0)
_POINTS = 2_500
_SHAPES = (
    "A card can hold a sum of terms in one measure each (a*x + b*x^2 + c*ln(y) + d), the square of such"
    " a sum, or a product of powers and exponentials (a * x^b * exp(c*y))."
)


@dataclass(frozen=True)
class Form:
    """factor × unlink(the sum of each coefficient times its key)"""

    link: Link
    total: Mapping[Key, float]
    factor: float = 1

    @property
    def number(self) -> float | None:
        """Its value, if no measure has any part in it."""
        if self.link != "identity" or set(self.total) - {CONSTANT}:
            return None
        return self.total.get(CONSTANT, 0.0)


def rearranged(tree: Node, ranges: Mapping[str, tuple[float, float]]) -> Form:
    """Return a form that equals the formula all over these ranges of its measures.

    The laws of powers and logs hold only above zero, so each result is checked against plain arithmetic.
    """
    form = _fold_finite(tree)
    used = fold(tree, lambda leaf: {leaf.name} if isinstance(leaf, Column) else set(), _UNION)
    if not used:
        return form
    values = _sample_ranges({name: ends for name, ends in ranges.items() if name in used})
    written = evaluate(tree, values)
    noise = 1e-9 * np.abs(np.nan_to_num(written)).max()
    # A power of one measure is a product, but as a polynomial it can take either sign.
    signed = form.link == "log" and (form.factor < 0 or np.isnan(_evaluate_form(form, values)).any())
    form = (signed and _as_sum(form)) or form
    differs = ~np.isclose(_evaluate_form(form, values), written, rtol=1e-7, atol=noise, equal_nan=True)
    if differs.any():
        point = int(np.argmax(differs))
        place = " and ".join(f"{name} is {x[point]:g}" for name, x in values.items())
        cause = "it gives no number" if np.isnan(written[point]) else "a card cannot work it out"
        raise FormulaError(
            f"{cause} where {place}. A log, a root or a product of measures needs them above zero."
            " Narrow the `range`, or write the formula another way."
        )
    if form.link == "sqrt" and (_total(form, values) <= 0).all():
        # The square is the same, and nobody has to key a negative number.
        return Form("sqrt", {key: -value for key, value in form.total.items()}, form.factor)
    return form


def _sample_ranges(ranges: Mapping[str, tuple[float, float]]) -> dict[str, Floats]:
    """Return a grid of points that takes in every corner, and zero where a range holds it."""
    count = max(int(_POINTS ** (1 / len(ranges))), 2)
    axes = [np.append(np.linspace(low, high, count), np.clip(0, low, high)) for low, high in ranges.values()]
    return {name: x.ravel() for name, x in zip(ranges, np.meshgrid(*axes), strict=True)}


def _total(form: Form, values: Mapping[str, Floats]) -> Floats:
    total = np.full_like(next(iter(values.values())), form.total.get(CONSTANT, 0))
    with np.errstate(all="ignore"):
        for (column, power), value in form.total.items():
            if column:
                total += value * (values[column] ** power if power else np.log(values[column]))
    return total


def _evaluate_form(form: Form, values: Mapping[str, Floats]) -> Floats:
    with np.errstate(all="ignore"):
        results = form.factor * undo_link(form.link, _total(form, values))
    return np.where(np.isfinite(results), results, np.nan)


def _fold_finite(tree: Node) -> Form:
    try:
        form = fold(tree, _leaf, _OPERATIONS)
        finite = all(1e-60 < abs(number) < 1e60 for number in (form.factor, *form.total.values()))
    except (OverflowError, ZeroDivisionError, ValueError):
        finite = False
    if not finite:
        raise FormulaError(
            "it divides by zero, takes an impossible log or root, or has a wild number. Check it."
        )
    return form


def _leaf(leaf: float | Column) -> Form:
    return _sum({(leaf.name, 1): 1.0} if isinstance(leaf, Column) else {CONSTANT: leaf})


def _sum(total: Mapping[Key, float]) -> Form:
    return Form("identity", {key: value for key, value in total.items() if value})


def _product(total: Mapping[Key, float], factor: float) -> Form:
    factor *= math.exp(total.get(CONSTANT, 0))
    total = {key: value for key, value in total.items() if value and key != CONSTANT}
    return Form("log", total, factor) if total and factor else _sum({CONSTANT: factor})


def _as_sum(form: Form) -> Form | None:
    if form.link == "identity":
        return form
    if form.link == "sqrt":
        square = _expanded(_sum(form.total), _sum(form.total))
        return square and _scaled(square, form.factor)
    ((column, power), exponent), *others = form.total.items()
    whole = not others and not power and exponent in range(1, MAX_DEGREE + 1)
    return _sum({(column, int(exponent)): form.factor}) if whole else None


def _as_product(form: Form) -> Form | None:
    if form.link == "log":
        return form
    if (single := _as_sum(form)) is None or len(single.total) != 1:
        return None
    [((column, power), coefficient)] = single.total.items()
    if column and not power:
        return None
    return Form("log", {(column, 0): power} if column else {}, coefficient)


def _expanded(left: Form, right: Form) -> Form | None:
    """The product of two polynomials in one measure."""
    keys = {*left.total, *right.total} - {CONSTANT}
    columns = {column for column, _ in keys}
    if len(columns) != 1 or not all(power for _, power in keys):
        return None
    total: dict[Key, float] = {}
    for (_, p), a in left.total.items():
        for (_, q), b in right.total.items():
            key = (min(columns), p + q) if p + q else CONSTANT
            total[key] = total.get(key, 0) + a * b
    return _sum(total) if all(power <= MAX_DEGREE for _, power in total) else None


def _scaled(form: Form, by: float) -> Form:
    if form.link == "identity" or not by:
        return _sum({key: value * by for key, value in form.total.items()})
    return Form(form.link, form.total, form.factor * by)


def _both(left: Mapping[Key, float], right: Mapping[Key, float]) -> dict[Key, float]:
    return {key: left.get(key, 0) + right.get(key, 0) for key in {**left, **right}}


def _add(left: Form, right: Form) -> Form:
    if (a := _as_sum(left)) and (b := _as_sum(right)):
        return _sum(_both(a.total, b.total))
    raise FormulaError(f"it adds something to a product, a power or an exponential. {_SHAPES}")


def _multiply(left: Form, right: Form) -> Form:
    if left.number is not None:
        return _scaled(right, left.number)
    if right.number is not None:
        return _scaled(left, right.number)
    if (a := _as_sum(left)) and (b := _as_sum(right)) and (polynomial := _expanded(a, b)):
        return polynomial
    if (a := _as_product(left)) and (b := _as_product(right)):
        return _product(_both(a.total, b.total), a.factor * b.factor)
    raise FormulaError(f"it multiplies or divides a sum or a log by a measure. {_SHAPES}")


def _power(base: Form, raised: Form) -> Form:
    exponent = raised.number
    if exponent is None:
        if base.number is None:
            raise FormulaError(f"it raises one measure to the power of another. {_SHAPES}")
        return _exp(_scaled(raised, math.log(base.number)))
    if base.number is not None:
        return _sum({CONSTANT: math.pow(base.number, exponent)})
    if product := _as_product(base):
        total = {key: value * exponent for key, value in product.total.items()}
        return _product(total, math.pow(product.factor, exponent))
    if exponent in range(1, MAX_DEGREE + 1) and (line := _as_sum(base)):
        result: Form | None = line
        for _ in range(int(exponent) - 1):
            result = result and _expanded(result, line)
        if result or exponent == 2:
            return result or Form("sqrt", line.total)
    raise FormulaError(f"it divides by a sum or a log, or raises one to a power other than 2. {_SHAPES}")


def _exp(form: Form) -> Form:
    if total := _as_sum(form):
        return _product(total.total, 1)
    raise FormulaError(f"it has a product or a power in an exponent. {_SHAPES}")


def _ln(form: Form) -> Form:
    if form.number is not None:
        return _sum({CONSTANT: math.log(form.number)})
    if product := _as_product(form):
        return _sum({**product.total, CONSTANT: math.log(product.factor)})
    raise FormulaError(f"it takes the log of a sum or of a log. {_SHAPES}")


_OPERATIONS: dict[str, Callable[..., Form]] = {
    "+": _add,
    "-": lambda left, right: _add(left, _scaled(right, -1)),
    "*": _multiply,
    "/": lambda left, right: _multiply(left, _power(right, _leaf(-1.0))),
    "^": _power,
    "exp": _exp,
    "ln": _ln,
    "log10": lambda form: _scaled(_ln(form), 1 / math.log(10)),
    "sqrt": lambda form: _power(form, _leaf(0.5)),
}
_UNION: dict[str, Callable[..., set[str]]] = dict.fromkeys(_OPERATIONS, set.union)
