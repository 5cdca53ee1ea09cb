"""Review what has changed since the last release, and release."""

from collections.abc import Mapping

from fieldcard.browser.jobs.opening import Shown, list_specs, open_project, require_cards
from fieldcard.browser.jobs.printing import zip_files
from fieldcard.browser.saving.project import Project
from fieldcard.browser.workers import report_progress, track_jobs
from fieldcard.card_files import CardFiles, NamedFile
from fieldcard.errors import InputError
from fieldcard.output import release as releases
from fieldcard.workflows.diff.since_release import compare_with_releases
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.releases import FOLDER, list_releases, read_release


def show_changes(project: Project, _: Mapping[str, str]) -> Shown:
    opened = open_project(project)
    fitted, files = require_cards(opened, is_whole=True), opened.source.files
    cards = {name: SavedCard(each.saved, each.verification, project.path) for name, each in fitted.items()}
    earlier = {name: _list_versions(read_release(files, name)) for name in reversed(list_releases(files))}
    return {
        "cards": {name: each.card for name, each in cards.items()},
        "languages": next(iter(list_specs(opened).values())).card.languages,
        "has_doses": any(spec.dose for spec in list_specs(opened).values()),
        "difference": compare_with_releases(opened, cards) if earlier else None,
        "is_same": next(iter(earlier.values()), None) == _list_versions(cards),
        "earlier": earlier,
        "home": project.locate(FOLDER),
    }


def release(project: Project, seen: str) -> str:
    """Release what was reviewed at the revision `seen`, and return the release's name."""
    project.check_revision(seen)
    open_project(project)  # this and the next refuse what lies outside the page's folder
    project.locate(FOLDER)
    report_progress("Checking the rule")
    return releases.release(project.path, track=track_jobs, out=project.locate("output")).folder.name


def pack_release(project: Project, chosen: Mapping[str, str]) -> NamedFile:
    """Zip a release just as it was kept."""
    name, stem = chosen["release"], project.folder.name
    if name not in list_releases(files := CardFiles(folder=project.folder)):
        raise InputError.of("no release", "There is no such release.")
    paths = files.list(f"{FOLDER}/{name}")
    contents = {path.removeprefix(f"{FOLDER}/{name}/"): project.read(path) or b"" for path in paths}
    return zip_files(f"{stem}-{name}", contents)


def _list_versions(cards: Mapping[str, SavedCard]) -> dict[str, str]:
    return {name: each.card.rule().code for name, each in cards.items()}
