"""Open a project as the commands do, and remember the work that an edit leaves standing."""

from collections.abc import Callable
from functools import lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any

from fieldcard.browser.saving.project import Project
from fieldcard.browser.saving.settings_text import SettingChanges, change_settings, find_setting
from fieldcard.browser.steps import list_tables
from fieldcard.browser.workers import report_progress
from fieldcard.errors import InputError, Place
from fieldcard.file_fingerprints import fingerprint_files
from fieldcard.output.inputs import list_fit_inputs
from fieldcard.output.watching import WORD_SETTINGS
from fieldcard.spec import Spec
from fieldcard.spec.load import parse_spec, read_spec_text
from fieldcard.spec.programme.load import parse_programme
from fieldcard.spec.programme.schema import ProgrammeSpec
from fieldcard.workflows.pack import stages
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.plan import plan_pack
from fieldcard.workflows.pack.print_tasks import warm_up
from fieldcard.workflows.programme.species import collect_species, naming_species

Shown = dict[str, Any]  # what a panel's template is given
WARM_UPS: list[Callable[[], object]] = [
    partial(import_module, "fieldcard.browser.jobs.starting"),
    partial(import_module, "fieldcard.browser.jobs.cards"),
    stages.load_solver,
    partial(warm_up, Options(only=("card",)), fonts=True),
]


def open_project(project: Project, changes: SettingChanges = ()) -> Spec | ProgrammeSpec:
    """Make the project's spec, after any changes that are not to be saved."""
    settings, text = project.read_settings(), read_spec_text(project.path)
    text = change_settings(text, changes) if changes else text
    if not project.is_programme:
        if "data" in settings and not find_setting(settings, ("data", "file")) and project.find_spreadsheet():
            cause, place = "The spreadsheet’s columns are not settled yet.", Place(setting=("data",))
            raise InputError.of("columns not settled", cause, "Say what each one is.", place)
        return _keep_inside(project, parse_spec(text, project.path))
    for species in list_tables(settings, "species"):
        project.locate(f"{find_setting(species, ('card',))}/card.toml")
    programme = parse_programme(text, project.path)
    for spec in programme.specs.values():
        _keep_inside(project, spec)
    return programme


def _keep_inside(project: Project, spec: Spec) -> Spec:
    """Refuse a spec that names a file outside the page's folder. The core checks its pictures and fonts."""
    names = [*(each.file for each in (spec.data.sources if spec.data else ())), spec.model.recalibrate]
    for name in () if spec.source.is_bundled else filter(None, names):
        project.locate(name, spec.folder)
    return spec


def list_specs(opened: Spec | ProgrammeSpec) -> dict[str, Spec]:
    return opened.specs if isinstance(opened, ProgrammeSpec) else {"": opened}


def verify_card(spec: Spec, *, is_whole: bool = False) -> stages.FittedCard:
    """Fit and verify a card. Unless it must be whole, it gets only the system of units that is printed."""
    if not is_whole and spec.card.units[1:]:
        spec = spec.with_systems(spec.systems[0])
    inputs = spec.path, *fingerprint_files(list_fit_inputs(spec, Options())).items()
    settings = spec.model_dump_json(exclude=WORD_SETTINGS, exclude_defaults=True)
    if not (verified := _remember(inputs, settings)):
        report_progress("Fitting and checking the rule")
        fitted = stages.fit_and_verify(spec, Options(), fits=_remember(inputs, "fits"))
        verified["card"] = stages.with_advice(spec, Options(), fitted)
    return stages.reword(spec, verified["card"])


def require_card(spec: Spec, *, is_whole: bool = False) -> stages.FittedCard:
    """Return a card that has passed, or raise the problems that say why it has not."""
    with naming_species(spec):
        fitted = verify_card(spec, is_whole=is_whole)
        if not (fitted.verification and fitted.verification.passed):
            raise plan_pack(fitted, spec, Options(), []).error or AssertionError(spec.path)
    return fitted


def require_cards(opened: Spec | ProgrammeSpec, *, is_whole: bool = False) -> dict[str, stages.FittedCard]:
    specs = list_specs(opened).items()
    return collect_species((name, partial(require_card, spec, is_whole=is_whole)) for name, spec in specs)


@lru_cache(maxsize=64)
def _remember(inputs: tuple[Path | tuple[str, str], ...], name: str) -> dict[Any, Any]:
    """Return the place for results that hold while a card's input files stay the same."""
    return {}
