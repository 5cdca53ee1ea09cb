"""A formula's text as a tree. Nothing in it is ever run as code."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from fieldcard.errors import did_you_mean
from fieldcard.rule import Floats

MAX_LENGTH = 500
MAX_DEPTH = 30
FUNCTIONS = ("log10", "sqrt", "log", "exp", "ln")
_SPELLINGS = {"**": "^", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "√": "sqrt", "log": "ln"}
_RAISED = {"²": 2.0, "³": 3.0}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_Value = TypeVar("_Value")
_ARITHMETIC: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "exp": np.exp,
    "ln": np.log,
    "log10": np.log10,
    "sqrt": np.sqrt,
}


class FormulaError(Exception):
    """The cause and the cure. Whoever catches it knows the place."""


@dataclass(frozen=True)
class Column:
    name: str


@dataclass(frozen=True)
class Call:
    name: str  # one of + - * / ^, or a function
    arguments: tuple["Node", ...]


Node = float | Column | Call
_Token = float | Column | str


def parse(text: str, columns: Sequence[str]) -> Node:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"it is over {MAX_LENGTH} characters long. Shorten it.")
    parser = _Parser(_tokens(text, columns))
    tree = parser.sum(0)
    if parser.tokens:
        extra = parser.tokens[-1]
        if extra == ")":
            raise FormulaError('a ")" has no "(" before it. Check the brackets.')
        raise FormulaError(f'there is no operator before "{_shown(extra)}". Write * to multiply.')
    return tree


def fold(
    tree: Node, leaf: Callable[[float | Column], _Value], operations: Mapping[str, Callable[..., _Value]]
) -> _Value:
    """Work a tree out, with any kind of value."""
    if isinstance(tree, Call):
        return operations[tree.name](*[fold(argument, leaf, operations) for argument in tree.arguments])
    return leaf(tree)


def evaluate(tree: Node, values: Mapping[str, Floats]) -> Floats:
    """Work a formula out as it is written. The result is NaN where it gives no number."""
    shape = next(iter(values.values())).shape

    def leaf(part: float | Column) -> Floats:
        return values[part.name] if isinstance(part, Column) else np.full(shape, part)

    with np.errstate(all="ignore"):
        results = fold(tree, leaf, _ARITHMETIC)
    return np.where(np.isfinite(results), results, np.nan)


def _tokens(text: str, columns: Sequence[str]) -> list[_Token]:
    # Columns are matched as they are spelled, longest first, so they may hold spaces, brackets or any script.
    names = sorted(columns, key=len, reverse=True)
    column = "|".join(re.escape(name) + r"(?![^\W²³])" * name[-1:].isalnum() for name in names)
    pattern = re.compile(
        rf"(?P<function>(?:{'|'.join(FUNCTIONS)})(?=\s*\())|(?P<column>{column})|(?P<number>{_NUMBER})"
        r"|(?P<sign>\*\*|[-+*/^()×·÷−–√²³])|(?P<word>[^\W\d]\w*)|\S",
        re.IGNORECASE,
    )
    spelled = {name.casefold(): name for name in names}
    tokens: list[_Token] = []
    for match in pattern.finditer(text):
        found = match[0]
        if match["column"]:
            tokens.append(Column(found if found in names else spelled.get(found.casefold(), found)))
        elif match["number"]:
            tokens.append(float(found))
        elif match["function"] or match["sign"]:
            tokens += (
                ["^", _RAISED[found]] if found in _RAISED else [_SPELLINGS.get(found.lower(), found.lower())]
            )
        elif match["word"]:
            raise FormulaError(
                f'"{found}" is not one of the measures ({", ".join(columns)}), nor ln(), log(), log10(),'
                f" exp() or sqrt().{did_you_mean(found, columns)}"
            )
        else:
            cure = (
                "Write decimals with a point." if found == "," else "Use only + - * / ^ and round brackets."
            )
            raise FormulaError(f'"{found}" cannot be part of a formula. {cure}')
    return tokens


class _Parser:
    def __init__(self, tokens: Sequence[_Token]) -> None:
        self.tokens = list(reversed(tokens))

    def sum(self, depth: int) -> Node:
        tree = self._product(depth)
        while sign := self._take("+", "-"):
            tree = Call(sign, (tree, self._product(depth)))
        return tree

    def _product(self, depth: int) -> Node:
        tree = self._signed(depth)
        while sign := self._take("*", "/"):
            tree = Call(sign, (tree, self._signed(depth)))
        return tree

    def _signed(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise FormulaError(f"it is nested more than {MAX_DEPTH} deep. Simplify it.")
        if sign := self._take("+", "-"):
            return Call("*", (-1.0 if sign == "-" else 1.0, self._signed(depth + 1)))
        tree = self._atom(depth)
        return Call("^", (tree, self._signed(depth + 1))) if self._take("^") else tree

    def _atom(self, depth: int) -> Node:
        if function := self._take(*FUNCTIONS):
            if self.tokens[-1:] == ["sqrt"]:
                raise FormulaError("one √ follows another. Put brackets after each.")
            return Call(function, (self._atom(depth + 1),))
        if self._take("("):
            tree = self.sum(depth + 1)
            if self._take(")"):
                return tree
            if self.tokens:
                raise FormulaError(
                    f'there is no operator before "{_shown(self.tokens[-1])}". Write * to multiply.'
                )
            raise FormulaError('a "(" is never closed. Check the brackets.')
        token = self.tokens.pop() if self.tokens else ""
        if isinstance(token, str):
            where = f'before "{token}"' if token else "at the end"
            raise FormulaError(f"a number or a measure is missing {where}. Add it.")
        return token

    def _take(self, *signs: str) -> str | None:
        return str(self.tokens.pop()) if self.tokens and self.tokens[-1] in signs else None


def _shown(token: _Token) -> str:
    return token.name if isinstance(token, Column) else token if isinstance(token, str) else f"{token:g}"
