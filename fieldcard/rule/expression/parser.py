"""Read a formula's text into an expression. Nothing in it is ever run as code."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from math import log, pi
from typing import NamedTuple

from fieldcard.errors import InputError, Place, did_you_mean
from fieldcard.rule.expression.operations import FUNCTIONS, OPERATIONS, PICKS
from fieldcard.rule.expression.tree import Call, Expression, call

MAX_LENGTH = 500
MAX_DEPTH = 30
MAX_CHAIN = 60  # operations that each work on the last one's answer; every walk recurses this deep
# Functions that are written with others, so that an expression has few kinds of operation.
_SHORTHANDS: dict[str, Callable[[Expression], Expression]] = {
    "log10": lambda x: call("÷", call("ln", x), log(10)),
    "sqrt": lambda x: call("^", x, 0.5),
    "sin": lambda x: call("sin°", call("×", x, 180 / pi)),
    "cos": lambda x: call("cos°", call("×", x, 180 / pi)),
    "tan": lambda x: call("tan°", call("×", x, 180 / pi)),
}
_NAMES = sorted([*(FUNCTIONS | PICKS | _SHORTHANDS), "log"], key=len, reverse=True)
_LISTED = ", ".join(sorted(name for name in _NAMES if "°" not in name and name != "log"))
_SPELLINGS = {"**": "^", "*": "×", "·": "×", "/": "÷", "-": "−", "–": "−", "√": "sqrt", "[": "(", "]": ")"}
_COMMA = (
    "Write thousands with no separator, as in 10840, and decimals with a point. "
    "In min and max, put a space after each comma."
)
_UNOPENED = 'a ")" has no "(" before it. Check the brackets.'
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(f"⁻{_RAISED}", "-0123456789")
_IN_WORD = rf"[^\W{_RAISED}½]"
_FUNCTION = rf"(?:{'|'.join(_NAMES)})(?=\s*[(\[])"
# The base of natural logs. Before a plain number, as in e^2, it is more likely a measure.
_EULER = r"(?-i:e)(?=\s*(?:\^|\*\*)\s*[^\s\d])"
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"


class FormulaError(Exception):
    """A formula cannot be used. The message gives the cause and the cure, and the caller knows the place."""


@contextmanager
def report_formula_errors(place: Place, subject: str = "this formula") -> Iterator[None]:
    """Turn a FormulaError into an InputError that names the formula's place in the spec."""
    try:
        yield
    except FormulaError as error:
        raise InputError.of("formula", f"{subject} cannot be used: {error}", at=place) from None


class _MeasureToken(NamedTuple):
    name: str


_Token = float | _MeasureToken | str


def parse_formula(text: str, columns: Sequence[str]) -> Expression:
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"it is over {MAX_LENGTH} characters long. Shorten it.")
    parser = _Parser(_tokens(text, columns))
    tree = parser.group(0)
    if parser.tokens:
        raise FormulaError(f'"," cannot stand here. {_COMMA}' if parser.tokens[-1] == "," else _UNOPENED)
    if _count_chain(tree) > MAX_CHAIN:
        raise FormulaError(
            f"it is too long, with over {MAX_CHAIN} operations in a row. Gather its like terms."
        )
    return tree


def _count_chain(tree: Expression) -> int:
    """Count the operations on the longest way down, a level at a time, since recursion could overflow."""
    count, level = 0, [tree]
    while level := [operand for node in level if isinstance(node, Call) for operand in node.operands]:
        count += 1
    return count


def find_names(text: str, known: Sequence[str] = ()) -> list[str]:
    """List the measures in a formula, in order: the known ones, and each other word that is no function."""
    longest_first = sorted(known, key=len, reverse=True)
    named = "".join(f"{re.escape(name)}(?!{_IN_WORD})|" for name in longest_first)
    words = re.findall(
        rf"{_NUMBER}|{_FUNCTION}|{_match_euler(known)}|({named}(?!\d){_IN_WORD}+)", text, re.IGNORECASE
    )
    return list(dict.fromkeys(word for word in words if word.casefold() not in ("", "pi", "π")))


def _match_euler(columns: Sequence[str]) -> str:
    return "(?!)" if "e" in columns else _EULER


def _tokens(text: str, columns: Sequence[str]) -> list[_Token]:
    # Columns are matched as they are spelled, longest first, so they may hold spaces, brackets or any script.
    names = sorted(columns, key=len, reverse=True)
    column = "|".join(re.escape(name) + f"(?!{_IN_WORD})" * name[-1:].isalnum() for name in names)
    pattern = re.compile(
        rf"(?P<function>{_FUNCTION})|(?P<euler>{_match_euler(columns)}\s*(?:\^|\*\*))|(?P<column>{column})"
        rf"|(?P<number>{_NUMBER})|(?P<raised>⁻?[{_RAISED}]+)|(?P<pi>(?:pi|π)(?!{_IN_WORD}))"
        rf"|(?P<sign>\*\*|[-+*/^()\[\]×·÷−–√]|(?<!\d),|,(?!\d))|(?P<word>(?!\d){_IN_WORD}+)|\S",
        re.IGNORECASE,
    )
    spelled = {name.casefold(): name for name in names}
    tokens: list[_Token] = []
    for match in pattern.finditer(text):
        found = match[0]
        if match["column"]:
            tokens.append(_MeasureToken(found if found in names else spelled.get(found.casefold(), found)))
        elif match["number"]:
            tokens.append(float(found))
        elif match["pi"]:
            tokens.append(pi)
        elif match["euler"]:
            tokens.append("e^")
        elif match["raised"]:
            tokens += ["^", float(found.translate(_LOWERED))]
        elif match["function"] or match["sign"]:
            tokens.append(_SPELLINGS.get(found.lower(), found.lower()))
        elif match["word"]:
            raise FormulaError(
                f'"{found}" is not one of the measures ({", ".join(columns)}), nor one of the functions'
                f" ({_LISTED}).{did_you_mean(found, columns)}"
            )
        else:
            cure = _COMMA if found == "," else "Use only + - * / ^ and brackets."
            raise FormulaError(f'"{found}" cannot be part of a formula. {cure}')
    return tokens


class _Parser:
    def __init__(self, tokens: Sequence[_Token]) -> None:
        self.tokens = list(reversed(tokens))

    def group(self, depth: int) -> Expression:
        """Read a sum, which must run to a comma, a closing bracket or the end."""
        tree = self._product(depth)
        while sign := self._take("+", "−"):
            tree = call(sign, tree, self._product(depth))
        if self.tokens and (extra := self.tokens[-1]) not in (")", ","):
            hint = f" The functions are {_LISTED}." if extra == "(" else ""
            raise FormulaError(f'there is no operator before "{_shown(extra)}". Write * to multiply.{hint}')
        return tree

    def _product(self, depth: int) -> Expression:
        tree = self._signed(depth)
        while sign := self._take("×", "÷"):
            tree = call(sign, tree, self._signed(depth))
        return tree

    def _signed(self, depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise FormulaError(f"it is nested more than {MAX_DEPTH} deep. Simplify it.")
        if sign := self._take("+", "−"):
            return call(sign, 0.0, self._signed(depth + 1))
        if self._take("e^"):
            return call("exp", self._signed(depth + 1))
        tree = self._atom(depth)
        return call("^", tree, self._signed(depth + 1)) if self._take("^") else tree

    def _atom(self, depth: int) -> Expression:
        if function := self._take(*_NAMES):
            if function == "log":
                raise FormulaError(
                    '"log" has base 10 in some papers and base e in others. Write log10 or ln.'
                )
            if self.tokens[-1:] == ["sqrt"]:
                raise FormulaError("one √ follows another. Put brackets after each.")
            if function in OPERATIONS and OPERATIONS[function].operands == 2:
                self._take("(")
                return reduce(partial(call, function), self._arguments(depth, function))
            argument = self._atom(depth + 1)
            return _SHORTHANDS[function](argument) if function in _SHORTHANDS else call(function, argument)
        if self._take("("):
            return self._arguments(depth)[0]
        token = self.tokens.pop() if self.tokens else ""
        if isinstance(token, str):
            where = f'before "{token}"' if token else "at the end"
            raise FormulaError(f"a number or a measure is missing {where}. Add it.")
        return token.name if isinstance(token, _MeasureToken) else token

    def _arguments(self, depth: int, of_several: str = "") -> list[Expression]:
        """Read up to a closing bracket: one sum, or several for the function that is named."""
        found = [self.group(depth + 1)]
        while self._take(","):
            found.append(self.group(depth + 1))
        if not self._take(")"):
            raise FormulaError('a "(" is never closed. Check the brackets.')
        if of_several and not found[1:]:
            raise FormulaError(f"{of_several} needs two values or more, with a comma between each two.")
        if found[1:] and not of_several:
            raise FormulaError(f'"," cannot stand here. {_COMMA}')
        return found

    def _take(self, *signs: str) -> str | None:
        return str(self.tokens.pop()) if self.tokens and self.tokens[-1] in signs else None


def _shown(token: _Token) -> str:
    return (
        token.name if isinstance(token, _MeasureToken) else token if isinstance(token, str) else f"{token:g}"
    )
