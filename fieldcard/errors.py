"""Failures that a user can cause and cure. Anything else is a bug, and keeps its traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class FieldcardError(Exception):
    """The message names the place, the cause and the cure."""

    exit_code = 2


class InputError(FieldcardError):
    """A spec, data file, translation, template or option cannot be used."""


class VerificationError(FieldcardError):
    """A rule or an aid has not passed its gates, so it may not be printed."""

    exit_code = 1


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, with its leading space; empty if nothing is close."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""
