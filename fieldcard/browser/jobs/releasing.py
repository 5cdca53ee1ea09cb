"""Check a card on new animals, review what has changed since its last release, and release it."""

import tomllib
from collections.abc import Mapping

from fieldcard.browser.jobs.opening import Shown, list_specs, open_project, require_card, require_cards
from fieldcard.browser.jobs.printing import zip_files
from fieldcard.browser.saving.project import READING, Project
from fieldcard.browser.saving.settings_text import change_settings
from fieldcard.browser.workers import report_progress, track_jobs
from fieldcard.card_files import CardFiles, NamedFile
from fieldcard.dataset.reading.data_file import read_table
from fieldcard.errors import InputError, Problem
from fieldcard.output import release as releases
from fieldcard.spec.toml_writing import toml_value
from fieldcard.workflows.diff.since_release import compare_with_releases
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.releases import FOLDER, list_releases, read_release
from fieldcard.workflows.validate.parent_card import ParentCard
from fieldcard.workflows.validate.validate import validate


def check_animals(project: Project, sheet: NamedFile, chosen: Mapping[str, str]) -> Shown:
    """`chosen` may say which header is each of the card's columns, and its unit."""
    specs = list_specs(open_project(project))
    spec = specs[next(name for name in (chosen.get("species"), *specs) if name in specs)]
    card, verification, *_ = require_card(spec)
    report_progress("Checking the card on these animals")
    reading = {key: chosen.get(key) for key in (*READING, "keep")}
    table = read_table(sheet, sheet=reading["sheet"], encoding=reading["encoding"])
    rule, headers = card.rule(), [column.header for column in table.columns if column.header]
    boxes = [part.column for part in rule.adjustments]
    names = [rule.target.column, *(part.column for part in rule.measures), *boxes]
    column, unit = (
        {n: text for n in names if (text := chosen.get(f"{key}:{n}"))} for key in ("column", "unit")
    )
    absent = [name for name in names if column.get(name) == "-" and column.pop(name)]
    matches = [
        (n, spec.column(n).name, chosen.get(f"column:{n}"), unit.get(n, ""), n in boxes) for n in names
    ]
    shown = {"headers": headers, "matches": matches}
    try:
        found = validate(
            ParentCard.of(card, verification), sheet, column=column, unit=unit, not_recorded=absent, **reading
        )
    except InputError as error:
        return shown | {"problems": [_offer_keep(each, reading["keep"]) for each in error.problems]}
    return shown | {
        key: getattr(found, key) for key in ("passed", "verdict", "code", "left_out", "outside", "gates")
    }


def _offer_keep(problem: Problem, keep: str | None) -> Problem:
    """A cure that leaves rows out must do so for this check, and not for the card's own animals."""
    if changes := problem.values.pop("changes", None):
        changed = tomllib.loads(change_settings(f"[data]\nkeep = {keep or '{}'}", changes))
        problem.values["options"] = {"keep": toml_value(changed["data"]["keep"])}
    return problem


def show_changes(project: Project, _: Mapping[str, str]) -> Shown:
    opened = open_project(project)
    fitted, files = require_cards(opened, is_whole=True), opened.source.files
    cards = {name: SavedCard(each.saved, each.verification, project.path) for name, each in fitted.items()}
    earlier = {name: _list_versions(read_release(files, name)) for name in reversed(list_releases(files))}
    return {
        "cards": {name: each.card for name, each in cards.items()},
        "languages": next(iter(list_specs(opened).values())).card.languages,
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
