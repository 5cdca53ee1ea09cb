"""Find a spec's data file."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from fieldcard.card_files import NamedFile
from fieldcard.errors import InputError
from fieldcard.spec import Spec


def locate_download(spec: Spec) -> Path | None:
    """Return where a download goes. The checksum is in the path, so two cards' "data.csv" never meet."""
    if not spec.data or not spec.data.sha256:
        return None
    name = Path(spec.data.sources[0].file).name
    return user_cache_path("fieldcard") / "data" / spec.data.sha256[:16].lower() / name


def list_data_paths(spec: Spec) -> list[Path]:
    sources = spec.data.sources if spec.data else ()
    return [place for each in sources for place in _list_places(spec, each.file)]


def has_data(spec: Spec, override: Path | None = None) -> bool:
    # os.path.isfile, since Path.is_file raises on a name that is too long or a folder that is closed.
    is_held = spec.data and any(each.file in spec.source.files.held for each in spec.data.sources)
    return bool(override or is_held) or any(map(os.path.isfile, list_data_paths(spec)))


def find_data(spec: Spec, name: str) -> Path | NamedFile:
    """Return the first place that holds one of the spec's data files."""
    assert spec.data
    if name in spec.source.files.held:
        return NamedFile(name, spec.source.files.held[name])
    if found := next(filter(os.path.isfile, _list_places(spec, name)), None):
        return found
    places = " or ".join(dict.fromkeys(str(place.parent) for place in _list_places(spec, name)))
    kind = "no data given" if not places else "not downloaded" if spec.data.url else "data not found"
    cause = f'"{name}" is not in {places}.' if places else f'"{name}" is not among the files.'
    raise InputError.of(kind, cause, "Give the data, or add that file.", spec.where("data", "file"))


def _list_places(spec: Spec, name: str) -> list[Path]:
    if not spec.source.files.folder:
        return []
    places = [spec.folder / name]
    if folder := os.environ.get("FIELDCARD_DATA"):
        places += [Path(folder) / name, Path(folder) / Path(name).name]
    if cached := locate_download(spec):
        places.append(cached)
    return list(dict.fromkeys(places))
