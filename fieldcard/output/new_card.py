"""Write a new card or programme into a folder. No file is ever overwritten."""

import os.path
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fieldcard.bundled import CARDS, PROGRAMME_NAME, SPEC_NAME, find_spec
from fieldcard.errors import InputError
from fieldcard.spec import load_spec
from fieldcard.spec.programme.load import parse_programme
from fieldcard.workflows.new.request import SCHEMA_NAME, NewCard, NewRequest
from fieldcard.workflows.new.start import start_card
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.programme.start import write_programme_text


def new(data: Any = None, *, like: str | Path | None = None, out: str | Path = ".", **given: Any) -> NewCard:
    """Write card.toml in `out`, for your own data, for a `formula`, or `like` another card."""
    folder, data = Path(out), Options.of(data=data).data
    _check_free(folder / SPEC_NAME)  # before anything is asked
    given |= {key: [given[key]] for key in ("measure", "adjust", "units") if isinstance(given.get(key), str)}
    name = _name_data(data, folder) if isinstance(data, Path) else ""
    card = start_card(NewRequest(data, load_spec(find_spec(like)) if like else None, data_name=name, **given))
    _write_new_files(folder, card.files)
    return card


def new_programme(like: Sequence[str | Path], out: str | Path = ".") -> Path:
    """Write programme.toml in `out`, with a species for each card that it is to be `like`."""
    folder, path = Path(out), Path(out) / PROGRAMME_NAME
    if not like:
        raise InputError.of("no species", "A programme needs at least one species.", "Name its card.")
    _check_free(path)
    _check_free(folder / SPEC_NAME)  # the folder would then stand for that card
    specs = [find_spec(card) for card in like]
    cards = [spec.parent.name if spec.is_relative_to(CARDS) else _name_card(spec, folder) for spec in specs]
    text = write_programme_text(cards)
    # The folder may not be there yet, so the cards are checked by their whole paths.
    parse_programme(write_programme_text([spec.resolve().as_posix() for spec in specs]), path)
    _write_new_files(folder, {PROGRAMME_NAME: text.encode()})
    return path


def _name_card(spec: Path, folder: Path) -> str:
    card = (spec.parent if spec.name == SPEC_NAME else spec).resolve()
    return (
        Path(os.path.relpath(card, folder.resolve())) if card.drive == folder.resolve().drive else card
    ).as_posix()


def _write_new_files(folder: Path, files: dict[str, bytes]) -> None:
    paths = {folder / name: content for name, content in files.items()}
    for path, content in paths.items():
        if path.name != SCHEMA_NAME and not (path.is_file() and path.read_bytes() == content):
            _check_free(path)
    try:
        for path in (path for path in paths if not os.path.lexists(path)):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(paths[path])
    except OSError as error:
        cause, place = f"{error.strerror}.", error.filename or folder
        raise InputError.of("start elsewhere", cause, "Choose another folder.", place) from None


def _check_free(path: Path) -> None:
    if os.path.lexists(path):
        cause = f"{path} is already there, and is never overwritten."
        raise InputError.of("start elsewhere", cause, "Choose another folder.")


def _name_data(data: Path, folder: Path) -> str:
    """Data in or beside the spec's folder get a relative path, so that the two can be moved together."""
    data, home = data.absolute(), folder.absolute()
    if data.parent.resolve() == folder.resolve().parent:
        return f"../{data.name}"
    return (data.relative_to(home) if data.is_relative_to(home) else data).as_posix()
