"""Failures that a user can cause and cure. Anything else is a bug, and keeps its traceback."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Self


@dataclass(frozen=True)
class Problem:
    """This is one thing that is wrong. Its cure is worded for a spec, and a command can word its own."""

    kind: str
    place: str
    cause: str
    cure: str
    values: Mapping[str, str] = field(default_factory=dict)  # what another wording of the cure can quote

    def __str__(self) -> str:
        text = f"{self.cause} {self.cure}".rstrip()
        return f"{self.place}: {text}" if self.place else text


class FieldcardError(Exception):
    """It holds problems or finished messages, a line for each. Each names the place, cause and cure."""

    exit_code = 2

    def __str__(self) -> str:
        return "\n".join(dict.fromkeys(map(str, self.args)))

    @property
    def problems(self) -> list[Problem]:
        return [part for part in self.args if isinstance(part, Problem)]

    def with_cures(self, cures: Mapping[str, str]) -> Self:
        """Return this error with a command's own cures: for each kind, a template of the problem's values."""
        parts = list(self.args)
        for index, part in enumerate(parts):
            if isinstance(part, Problem) and part.kind in cures:
                parts[index] = replace(part, cure=cures[part.kind].format_map(part.values))
        return type(self)(*parts)


class InputError(FieldcardError):
    """A spec, data file, translation, template or option cannot be used."""


class PageError(InputError):
    """A page could not be printed. A change to one of the files that it asked for may cure that."""

    def __init__(self, message: str, names: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.names = names


class VerificationError(FieldcardError):
    """A rule or an aid has not passed its gates, so it may not be printed."""

    exit_code = 1


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence to append to a message, with its leading space, or nothing if no name is close."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""
