"""Make a programme from its settings or its file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fieldcard.bundled import PROGRAMME_NAME
from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError, Problem
from fieldcard.spec.load import check_settings, parse_settings, read_spec_text
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.spec.programme.tables import SpeciesSpec
from fieldcard.spec.source import SpecSource


def make_programme(settings: Mapping[str, Any], files: Mapping[str, bytes] | None = None) -> ProgrammeSpec:
    """Make a programme from settings that are shaped like programme.toml, and from its files by their paths.

    The files of a card of the user's own are those under its folder, such as "camels/card.toml".
    """
    source = SpecSource(Path(PROGRAMME_NAME), files=CardFiles(dict(files or {})))
    return _check(dict(settings), source)


def load_programme(path: Path) -> ProgrammeSpec:
    return parse_programme(read_spec_text(path), path)


def parse_programme(text: str, path: Path, files: Mapping[str, bytes] | None = None) -> ProgrammeSpec:
    """Make a programme from the text of the file at `path`. Any `files` count as lying beside it."""
    source = SpecSource.of_file(path, re.sub(r"\r+\n?", "\n", text), files or {})
    return _check(parse_settings(source), source)


def _check(settings: dict[str, Any], source: SpecSource) -> ProgrammeSpec:
    try:
        return check_settings(ProgrammeSpec, settings, source)
    except InputError as error:
        raise InputError(*(_name_species(problem, settings) for problem in error.problems)) from None


def _name_species(problem: Problem, settings: dict[str, Any]) -> Problem:
    """Put a species' name before a problem in its table, unless its card has done so already."""
    keys = problem.setting
    if keys[:1] == ("species",) and "species" not in problem.values:
        with suppress(LookupError, TypeError, ValidationError):
            table = settings["species"][keys[1]]
            name = SpeciesSpec(card=table["card"], name=table.get("name", "")).folder_name
            return Problem(
                problem.kind, f"{name}: {problem.cause}", problem.cure, problem.place, species=name
            )
    return problem
