"""Choose a card's output folder, so that no build replaces the cards of another spec or system of units."""

from contextlib import suppress
from pathlib import Path

from fieldcard.bundled import CARDS
from fieldcard.errors import InputError
from fieldcard.output.last_build import recall, remember
from fieldcard.output.manifest import Maker, read_manifest
from fieldcard.rule.card import FILE_NAME, read_rule
from fieldcard.spec import Spec, load_spec
from fieldcard.verify.verification import fingerprint_rules
from fieldcard.workflows.pack.fingerprints import fingerprint_fit_settings


def describe_maker(spec: Spec, units: str | None) -> Maker:
    default = spec.systems[0]
    units, settings = units or default, fingerprint_fit_settings(spec)
    return Maker(spec.path.resolve().name, spec.title, settings, units, units == default)


def remember_maker(spec: Spec, folder: Path) -> None:
    """A bundled card is the same card in every installation, so its path is kept from the bundle down."""
    path = spec.path.resolve()
    remember(folder.resolve(), str(path.relative_to(CARDS) if spec.source.is_bundled else path))


def find_folders(spec: Spec, out: Path) -> dict[Path, Maker]:
    """Find the folders in `out` that this spec made, in any system of units."""
    names = (spec.output_name, f"{spec.output_name}-{spec.path.resolve().stem}")
    folders = [out / (name + units) for name in names for units in ("", "-metric", "-imperial")]
    makers = {folder: _read_maker(folder, spec) for folder in folders}
    return {folder: maker for folder, maker in makers.items() if maker and _is_own(maker, spec, folder)}


def choose_folder(spec: Spec, out: Path, units: str | None) -> Path:
    """Return the folder that this spec made in these units, or else the plainest name that is free."""
    wanted, own = describe_maker(spec, units), find_folders(spec, out)
    same = [folder for folder, maker in own.items() if maker.units == wanted.units]
    # If both follow the spec and yet differ, then the spec was edited, and its cards are to be replaced.
    edited = [folder for folder, maker in own.items() if maker.default_units and wanted.default_units]
    if same or edited:
        return (edited or same)[0]
    folder = out / spec.output_name
    if folder not in own and (other := _read_maker(folder, spec)) and other.spec != wanted.spec:
        folder = out / f"{spec.output_name}-{Path(wanted.spec).stem}"
    if folder in own:
        folder = out / f"{folder.name}-{wanted.units}"
    if other := _read_maker(folder, spec):
        cause = f'{folder} holds "{other.title}", which another spec made.'
        raise InputError.of("folder taken", cause, "Give this card another name.", spec.where("name"))
    return folder


def choose_rule_folder(path: Path, out: Path, units: str | None) -> Path:
    """Name the folder for a rule that is printed with no spec. It may hold no card but this one."""
    card = read_rule(path)
    name = path.resolve().parent.name if path.name == FILE_NAME else path.stem
    folder = out / ((name or "card") + (f"-{units}" if units not in (None, card.system) else ""))
    other = read_rule(folder) if (folder / FILE_NAME).is_file() else card
    if fingerprint_rules(other) != fingerprint_rules(card):
        cause = f'{folder} holds "{other.title}", version {other.rule().code}, which {path} would replace.'
        raise InputError.of("folder of another rule", cause, "Choose another folder.")
    return folder


def _is_own(maker: Maker, spec: Spec, folder: Path) -> bool:
    path = spec.path.resolve()
    if (known := CARDS / str(recall(folder.resolve()) or "")).is_file():
        return known.samefile(path)
    # The project was moved, or came from another machine, so only the manifest can tell.
    if maker.spec != path.name:
        return not (spec.folder / maker.spec).is_file() and _likeness(maker, spec) == 2
    return _likeness(maker, spec) > 0 or spec.folder in folder.resolve().parents


def _likeness(maker: Maker, spec: Spec) -> int:
    return (maker.title == spec.title) + (maker.settings == fingerprint_fit_settings(spec))


def _read_maker(folder: Path, spec: Spec) -> Maker | None:
    """Say which spec made a folder. With no manifest, take the nearby spec that is most like its rule."""
    if maker := read_manifest(folder).maker:
        return maker
    try:
        saved = read_rule(folder / FILE_NAME)
    except InputError:
        return None
    specs = [spec]
    for path in sorted(spec.folder.glob("*.toml")):
        with suppress(InputError):
            specs += [other] if (other := load_spec(path)).output_name == spec.output_name else []
    found = Maker("", saved.title, saved.spec, saved.system, default_units=False)
    likeliest = describe_maker(max(specs, key=lambda each: _likeness(found, each)), saved.system)
    return Maker(likeliest.spec, saved.title, saved.spec, saved.system, likeliest.default_units)
