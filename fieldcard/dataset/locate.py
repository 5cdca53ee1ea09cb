"""Find a spec's data file."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from fieldcard.errors import InputError
from fieldcard.spec import Spec


def locate_download(spec: Spec) -> Path | None:
    """Return where a download goes. The checksum is in the path, so two cards' "data.csv" never meet."""
    if not spec.data or not spec.data.sha256:
        return None
    return user_cache_path("fieldcard") / "data" / spec.data.sha256[:16].lower() / Path(spec.data.file).name


def list_data_paths(spec: Spec) -> list[Path]:
    """List the places to look for the data file, in order."""
    if not spec.data:
        return []
    places = [spec.folder / spec.data.file]
    if folder := os.environ.get("FIELDCARD_DATA"):
        places += [Path(folder) / spec.data.file, Path(folder) / Path(spec.data.file).name]
    if cached := locate_download(spec):
        places.append(cached)
    return list(dict.fromkeys(places))


def find_data(spec: Spec, override: Path | None = None) -> Path | None:
    # os.path.isfile, since Path.is_file raises on a name that is too long or a folder that is closed.
    if override and not os.path.isfile(override):  # noqa: PTH113
        raise InputError(f"{override}: there is no such file. Give --data the path of a data file.")
    return override or next(filter(os.path.isfile, list_data_paths(spec)), None)


def require_data(spec: Spec, override: Path | None = None) -> Path:
    if found := find_data(spec, override):
        return found
    if not spec.data:
        raise InputError(f'{spec.where()}: there is no data file. Add a [data] table with file = "...".')
    places = " or ".join(dict.fromkeys(str(place.parent) for place in list_data_paths(spec)))
    cure = f"Get it with: fieldcard download {spec.argument}" if spec.data.url else "Correct the name"
    raise InputError(
        f'{spec.where("data", "file")}: "{spec.data.file}" is not in {places}.\n'
        f"{cure}\nOr give its path with --data FILE."
    )
