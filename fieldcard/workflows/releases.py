"""Read what a card or a programme has released, and mark as a draft whatever doses differently.

A release is a folder under releases/, named for its day. A programme's has a folder for each species.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from fieldcard.card_files import CardFiles
from fieldcard.errors import InputError, Problem
from fieldcard.rule import programme
from fieldcard.rule.card import FILE_NAME
from fieldcard.spec import Spec
from fieldcard.workflows.diff.verdict import compare_cards
from fieldcard.workflows.pack.options import Options
from fieldcard.workflows.pack.saved_cards import SavedCard
from fieldcard.workflows.pack.stages import FittedCard

FOLDER = "releases"
RELEASE_NAME = re.compile(r"\d{4}-\d\d-\d\d(?:-\d+)?")
SPEC_PREFIX = "released-"  # of the copy of its spec that each release holds


def list_releases(files: CardFiles) -> list[str]:
    """List the names of the releases, oldest first."""
    found = (re.match(rf"{FOLDER}/({RELEASE_NAME.pattern})/", name) for name in files.list(FOLDER))
    names = sorted({each[1] for each in found if each}, key=lambda name: [*map(int, name.split("-"))])
    _refuse_renamed(files, names)
    return names


def _refuse_renamed(files: CardFiles, releases: list[str]) -> None:
    """If a renamed release were passed over, changed doses would be printed as approved."""
    pattern = f"{FOLDER if releases else '*'}/*/{SPEC_PREFIX}*.toml"
    for path in sorted(files.folder.glob(pattern)) if files.folder else ():
        if path.parent.name not in releases and not path.parent.name.startswith("."):
            cause = (
                f"{path.parent} is a release that was renamed or moved, so a changed dose could be missed."
            )
            cure = f"Put it back in {files.locate(FOLDER)}, with its day as its name, such as 2025-03-31."
            raise InputError.of("renamed release", cause, f"{cure} If it is a copy, keep it somewhere else.")


def read_release(files: CardFiles, release: str) -> dict[str, SavedCard]:
    """Read a release's cards by species. A single card has an empty name."""
    folder = f"{FOLDER}/{release}"
    names = (
        name.removeprefix(folder).removesuffix(FILE_NAME) for name in files.list(folder, f"/{FILE_NAME}")
    )
    cards = {name.strip("/"): SavedCard.read(files.under(folder + name.rstrip("/"))) for name in names}
    is_whole = cards and _list_species(files.under(folder)) <= cards.keys()
    if not is_whole or not all(each.verification for each in cards.values()):
        cause = f"The release of {release} has lost a file or been edited, so its doses are not known."
        cure = f"Restore {files.locate(folder)} from a copy."
        raise InputError.of("damaged release", cause, cure)
    return cards


def _list_species(files: CardFiles) -> set[str]:
    if not (files.folder and files.has(programme.FILE_NAME)):
        return set()
    return {each.name for each in programme.read_programme(files.folder).species}


def follow_renames(released: Mapping[str, SavedCard], cards: Mapping[str, SavedCard]) -> dict[str, SavedCard]:
    """Give each released card the name that its very version has now, since no page prints that name."""
    names = {each.card.rule().code: name for name, each in cards.items()}
    renamed = {names.get(each.card.rule().code, name): each for name, each in released.items()}
    return renamed if len(renamed) == len(released) else dict(released)


def mark_draft(spec: Spec, fitted: FittedCard, options: Options) -> FittedCard:
    return mark_drafts(spec.source.files, {"": fitted}, options)[""]


def mark_drafts(
    files: CardFiles, fitted: Mapping[str, FittedCard], options: Options
) -> dict[str, FittedCard]:
    """Mark all the cards if any doses differently from the last release, since they are issued together."""
    if options.is_release or not (releases := list_releases(files)):
        return dict(fitted)
    cards = {name: SavedCard(each.saved, each.verification, Path(name)) for name, each in fitted.items()}
    released = follow_renames(read_release(files, releases[-1]), cards)
    is_draft = any(_doses_differ(released.get(name), cards.get(name)) for name in released | cards)
    if not is_draft:
        return dict(fitted)
    cause = f"The doses differ from the release of {releases[-1]}, so every side is marked as a draft."
    note = Problem("draft doses", cause, "Have the changes approved, and release them.")
    return {name: _mark(each, note) for name, each in fitted.items()}


def _mark(fitted: FittedCard, note: Problem) -> FittedCard:
    card = replace(fitted.saved, look=replace(fitted.saved.look, is_draft=True))
    return fitted._replace(saved=card, notes=(*fitted.notes, note))


def _doses_differ(old: SavedCard | None, new: SavedCard | None) -> bool:
    """Say whether the chart has changed, or what leads a reader to it, such as a limit or a landmark."""
    before, after = (each.card.rule() if each else None for each in (old, new))
    if not (old and new and before and after):
        return any(rule and rule.doses for rule in (before, after))
    if before.code == after.code or not (before.doses or after.doses):
        return False
    return before.doses != after.doses or compare_cards(old, new).cards[0].replace
