"""Errors and notes for users. Any other exception is a bug, and keeps its traceback."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Self

SettingPath = tuple[str | int, ...]  # the path to a setting in a spec, such as ("measure", 0, "column")


class Place(str):
    """This text says where a problem is. It holds the setting or the cell, for a page to point at."""

    setting: SettingPath
    row: int | None  # as numbered in the file
    column: str

    def __new__(
        cls, text: str = "", setting: SettingPath = (), row: int | None = None, column: str = ""
    ) -> Self:
        place = super().__new__(cls, text)
        place.setting, place.row, place.column = setting, row, column
        return place


class Problem(str):
    """This is one error or note. It is the text of its own message, and it holds that message's parts.

    The cure is worded for any interface. An interface can give its own for a `kind`, quoting the `values`.
    """

    kind: str
    cause: str
    cure: str
    place: Place
    values: dict[str, Any]

    def __new__(cls, kind: str, cause: str, cure: str = "", at: object = "", **values: Any) -> Self:
        place = at if isinstance(at, Place) else Place(str(at))
        gap = "" if cause.endswith("\n") else " "
        problem = super().__new__(cls, f"{place}{': ' * bool(place)}{cause}{gap}{cure}".rstrip())
        vars(problem).update(kind=kind, cause=cause, cure=cure, place=place, values=values)
        return problem

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.kind, self.cause, self.cure, self.place

    @property
    def setting(self) -> SettingPath:
        return self.place.setting

    def with_cure(self, cures: Mapping[str, str], **context: Any) -> "Problem":
        """Take the cure for this kind, if there is one. Each is a template of the values and the context."""
        if self.kind not in cures:
            return self
        cure = cures[self.kind].format_map(context | self.values)
        return Problem(self.kind, self.cause, cure, self.place, **self.values)


class FieldcardError(Exception):
    """A user can cause and cure this error. Its message has a line for each of its problems."""

    exit_code = 2

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*dict.fromkeys(problems))

    @classmethod
    def of(cls, kind: str, cause: str, cure: str = "", at: object = "", **values: Any) -> Self:
        return cls(Problem(kind, cause, cure, at, **values))

    def __str__(self) -> str:
        return "\n".join(self.args)

    @property
    def problems(self) -> list[Problem]:
        return list(self.args)


class InputError(FieldcardError):
    """A spec, data file, translation, template or option cannot be used."""


class PageError(InputError):
    """A page could not be printed. A change to one of the `files` that it asked for may cure that."""

    files: tuple[str, ...] = ()


class VerificationError(FieldcardError):
    """A rule or an aid has not passed its gates, so it may not be printed."""

    exit_code = 1


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a sentence to append to a message, with its leading space, or nothing if no name is close."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""
