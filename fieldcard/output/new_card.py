"""Write a new card into a folder. No file is ever overwritten."""

import os.path
from pathlib import Path
from typing import Any

from fieldcard.bundled import SPEC_NAME, find_spec
from fieldcard.errors import InputError
from fieldcard.spec import load_spec
from fieldcard.workflows.new.request import SCHEMA_NAME, NewCard, NewRequest
from fieldcard.workflows.new.start import start_card
from fieldcard.workflows.pack.options import Options


def new(data: Any = None, *, like: str | Path | None = None, out: str | Path = ".", **given: Any) -> NewCard:
    """Write card.toml in `out`, for your own data, for a `formula`, or `like` another card."""
    folder, data = Path(out), Options.of(data=data).data
    _check_free(folder / SPEC_NAME)  # before anything is asked
    given |= {key: [given[key]] for key in ("measure", "adjust", "units") if isinstance(given.get(key), str)}
    name = _name_data(data, folder) if isinstance(data, Path) else ""
    card = start_card(NewRequest(data, load_spec(find_spec(like)) if like else None, data_name=name, **given))
    paths = {folder / name: content for name, content in card.files.items()}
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
    return card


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
