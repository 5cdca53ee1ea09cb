"""Write an expression on one line, for the terminal and the report."""

from collections.abc import Mapping

from fieldcard.rule.digits import plain
from fieldcard.rule.expression.operations import OPERATORS
from fieldcard.rule.expression.tree import Call, Expression, Piecewise


def write_expression(expression: Expression, labels: Mapping[str, str]) -> str:
    """Write, for example, "Girth × 2 + Length − 177". A column with no label stands as it is."""

    def write(node: Expression, least: int = 0) -> str:
        """`least` is the lowest precedence that needs no brackets here."""
        match node:
            case Call(name, arguments) if name not in OPERATORS:
                return f"{name}({', '.join(map(write, arguments))})"
            case Call(operator, (left, right)):
                rank = OPERATORS[operator].precedence
                sign = operator if operator == "^" else f" {operator} "
                text = write(left, rank + (operator == "^")) + sign + write(right, rank + 1)
            case Piecewise(column, knots, (*lower, last)):
                bands = zip(lower, knots, strict=True)
                pieces = [f"{write(piece)} if {write(column)} < {write(knot)}" for piece, knot in bands]
                rank, text = 0, "; else ".join([*pieces, write(last)])
            case str():
                return labels.get(node, node)
            case float():
                rank, text = 0 if node < 0 else least, plain(node).replace("-", "−")
        return f"({text})" if rank < least else text

    return write(expression)
